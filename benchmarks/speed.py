"""Steps a second for every game through every interface, beside peers measured in the same run."""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

import gymnasium as gym
from timing import Work, batch, print_table, rates, short, single

import arcade_envs
from arcade_envs.sb3 import make_vec_env

GAMES = [arcade_envs.load_game(name) for name in arcade_envs.game_names()]
Row = tuple[str, str, float | None, list[float]]  # interface, peer, the peer's rate, each game's rate


def vector(env_id: str, count: int, **options: Any) -> Work:
    envs = gym.make_vec(env_id, count, **options)
    return batch(envs, count, envs.single_action_space.n)


def sb3(env_id: str, count: int) -> Work:
    envs = make_vec_env(env_id, count, num_threads=1)
    return batch(envs, count, envs.action_space.n)


def row(interface: str, peer: str, peer_speed: Work | float | None, works: list[Work]) -> Row:
    measured = rates({**dict(enumerate(works)), **({-1: peer_speed} if callable(peer_speed) else {})})
    peer_rate = measured[-1] if callable(peer_speed) else peer_speed
    return interface, peer, peer_rate, [measured[index] for index in range(len(works))]


def measure(peers: dict[str, float]) -> list[Row]:
    ids = [game.id for game in GAMES]
    made = row("`make`", "CartPole-v1", single(gym.make("CartPole-v1")), [single(gym.make(i)) for i in ids])
    return [
        row(
            "`make_vec`, 1,024, one thread",
            "CartPole-v1 batch",
            vector("CartPole-v1", 1024),
            [vector(i, 1024, num_threads=1) for i in ids],
        ),
        row("`make_vec`, 16", "CartPole-v1 batch", vector("CartPole-v1", 16), [vector(i, 16) for i in ids]),
        made,
        ("`make`", "MinAtar Breakout", peers.get("MinAtar Breakout"), made[3]),
        ("`make`", "flappy-bird-gymnasium", peers.get("flappy-bird-gymnasium"), made[3]),
        row("SB3 adapter, 1,024, one thread", "", None, [sb3(i, 1024) for i in ids]),
        row(
            "RGB 64 x 64, 64",
            "EnvPool Procgen",
            peers.get("EnvPool Procgen"),
            [vector(i, 64, obs_type="rgb", image_size=64) for i in ids],
        ),
        row(
            "grayscale 4 x 84 x 84, 64",
            "EnvPool Atari",
            peers.get("EnvPool Atari"),
            [vector(i, 64, obs_type="grayscale") for i in ids],
        ),
    ]


def report(rows: list[Row]) -> None:
    table = []
    for interface, peer, peer_rate, ours in rows:
        cells = [short(rate) + (f" ({rate / peer_rate:.3g}x)" if peer_rate else "") for rate in ours]
        if peer_rate or [interface] not in [line[:1] for line in table]:
            table.append([interface, f"{peer}: {short(peer_rate)}" if peer_rate else "", *cells])
    print_table(["Interface", "Peer", *(game.title for game in GAMES)], table)


def chart(rows: list[Row], path: Path) -> None:
    import matplotlib.pyplot as plt

    fastest: dict[str, Row] = {}
    for entry in sorted((entry for entry in rows if entry[2]), key=lambda entry: entry[2] or 0):
        fastest[entry[0]] = entry
    shown = [entry for entry in rows if fastest.get(entry[0]) is entry]
    figure, axes = plt.subplots(1, len(shown), figsize=(2.7 * len(shown), 3.2), layout="constrained")
    for axis, (interface, peer, peer_rate, ours) in zip(axes, shown, strict=True):
        values = [*ours, peer_rate or 0]
        names = [*(game.title for game in GAMES), peer.replace(" ", "\n", 1)]
        bars = axis.barh(names, values, color=["#2a7fc1"] * len(ours) + ["#999999"])
        axis.bar_label(bars, [short(value) for value in values], padding=3, fontsize=9)
        axis.set(title=interface.replace("`", ""), xticks=[], xlim=(0, 1.5 * max(values)))
        axis.title.set_fontsize(10)
        axis.invert_yaxis()
        axis.spines[["top", "right", "bottom"]].set_visible(False)
    figure.suptitle("Steps a second, beside a peer in the same run (grey)")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", metavar="PYTHON", help="the interpreter that has the peers installed")
    parser.add_argument("--chart", type=Path, help="write a chart to this file")
    arguments = parser.parse_args()
    peers = {}
    if arguments.peers:
        command = [arguments.peers, str(Path(__file__).with_name("peers.py"))]
        peers = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])
    rows = measure(peers)
    report(rows)
    if arguments.chart:
        chart(rows, arguments.chart)


if __name__ == "__main__":
    main()
