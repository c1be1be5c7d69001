"""Play every game at length with bounds checks on, and fail on any crash, NaN, stray observation or leak.

Random and scripted players share each batch, at all difficulties and the ends of every parameter's range.
"""

import os

os.environ["NUMBA_BOUNDSCHECK"] = "1"  # Numba reads this when it is imported

import argparse
import math
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import psutil

import arcade_agents
from arcade_agents.agents.scripted import scripted_games
from arcade_envs import game_names, load_game
from arcade_envs.core.game import LEVELS, Game
from arcade_envs.engine.threads import usable_cpus
from arcade_envs.testing.tools import actions_for, make_batch, mixed_params

COUNT = 1024
ROUND = 200  # steps between changes of settings, and between the slower checks
DRAWN = 64  # environments whose pixels are painted after each round
MAX_GROWTH = 16 * 2**20  # bytes
PHASES: tuple[tuple[float, dict[str, Any]], ...] = (
    (0.8, {"full_action_space": True}),
    (0.2, {"continuous": True, "repeat_action_probability": 0.25, "frameskip": 3}),
)


def float_fields(states: np.ndarray, path: str = "state") -> Iterator[tuple[str, np.ndarray]]:
    if states.dtype.kind == "f":
        yield path, states
    for name in states.dtype.names or ():
        yield from float_fields(states[name], f"{path}.{name}")


def check_observations(game: Game, observations: np.ndarray) -> None:
    if not (observations.min() >= -1 and observations.max() <= 1):  # a NaN fails both
        row, entry = np.argwhere(~(np.abs(observations) <= 1))[0]
        raise AssertionError(f"{game.name}: {game.observation_names[entry]} is {observations[row, entry]}")


def rounds(game: Game, scripted: int, seed: int, options: dict[str, Any]) -> Iterator[int]:
    """Play and check one round after another, yielding the episodes that each one ended."""
    rng = np.random.default_rng(seed)
    envs = make_batch(game, COUNT, num_threads=1, **options)
    camera = make_batch(game, DRAWN, num_threads=1, obs_type="rgb")
    script = arcade_agents.load("scripted", game.name).fitted_to(options) if scripted else None
    # Some random players twitch, and some hold a direction until they are pressed against a wall.
    choices = np.arange(ROUND)[:, None] // rng.choice([1, 1, 3, 10, 40], COUNT)
    altered = np.arange(0, COUNT, 2)

    def change_settings() -> None:
        envs.configure(difficulty=rng.integers(LEVELS, size=COUNT))
        envs.configure(params=mixed_params(game, len(altered), rng), indices=altered)

    change_settings()
    observations, _ = envs.reset(seed=seed * COUNT)
    while True:
        noise = actions_for(envs.single_action_space, ROUND, COUNT, seed=int(rng.integers(2**62)))
        episodes, total_reward = 0, 0.0
        for actions in noise[choices, np.arange(COUNT)]:
            if script:
                actions[:scripted] = script.predict(observations[:scripted])[0]
            observations, rewards, terminated, truncated, _ = envs.step(actions)
            check_observations(game, observations)
            total_reward += rewards.sum()
            episodes += np.count_nonzero(terminated | truncated)
        for name, values in (("a reward", total_reward), *float_fields(envs.engine.states)):
            if not np.isfinite(values).all():
                raise AssertionError(f"{game.name}: {name} is not finite")
        for seat in range(1, game.seats):
            check_observations(game, envs.engine.observe(seat))
        camera.restore_state(envs.clone_state(range(DRAWN)))
        camera.observe()
        change_settings()
        yield episodes


def soak(name: str, steps: int, scripted: int = 32, seed: int = 0) -> str:
    game, started, process = load_game(name), time.perf_counter(), psutil.Process()
    scripted *= game.id in scripted_games()
    played = episodes = growth = 0
    for phase, (share, options) in enumerate(PHASES):
        count = max(2, math.ceil(steps * share / (COUNT * ROUND)))
        playing = rounds(game, scripted, seed * len(PHASES) + phase, options)
        episodes += next(playing)
        settled = process.memory_info().rss  # after compiling
        episodes += sum(next(playing) for _ in range(count - 1))
        growth = max(growth, process.memory_info().rss - settled)
        played += count * COUNT * ROUND
    if growth > MAX_GROWTH:
        raise AssertionError(f"{game.name}: memory grew by {growth / 2**20:.0f} MiB")
    return (
        f"{game.name}: {played:,} steps ({scripted / COUNT:.1%} scripted), {episodes:,} episodes, "
        f"memory grew {growth / 2**20:.1f} MiB, {time.perf_counter() - started:.0f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help="default: all")
    parser.add_argument("--steps", type=float, default=100e6, help="for each game; default 100e6")
    parser.add_argument(
        "--scripted", type=int, default=32, help=f"scripted players among {COUNT}; default 32"
    )
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if not 0 <= arguments.scripted <= COUNT:
        parser.error(f"--scripted takes 0 to {COUNT}")
    names = arguments.games or game_names()
    job = partial(soak, steps=int(arguments.steps), scripted=arguments.scripted, seed=arguments.seed)
    with ProcessPoolExecutor(min(len(names), usable_cpus())) as pool:
        for report in pool.map(job, names):
            print(report, flush=True)


if __name__ == "__main__":
    main()
