"""Threads, scale, start-up and the other interfaces. Name sections to run only those."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from speed import GAMES, sb3, vector
from timing import batch, print_table, rates, short

import arcade_agents
from arcade_envs.core.game import Game

Lines = Iterator[tuple[str, str]]

START_UP = """
import time
start = time.perf_counter()
import gymnasium, arcade_envs
env = gymnasium.make({env_id!r}); env.reset(); env.step(0)
print(time.perf_counter() - start)
"""

SCALE = """
import time, tracemalloc, gymnasium, numpy, arcade_envs
warm = gymnasium.make_vec({env_id!r}, 1); warm.reset(); warm.step([0])
tracemalloc.start()
envs = gymnasium.make_vec({env_id!r}, {count}); envs.reset(seed=0)
actions = numpy.random.default_rng(0).integers(envs.single_action_space.n, size=(12, {count}))
envs.step(actions[0]); envs.step(actions[1])
start = time.perf_counter()
for row in actions[2:]: envs.step(row)
print((time.perf_counter() - start) / 10, tracemalloc.get_traced_memory()[1])
"""


def in_new_process(code: str, **environment: str) -> list[float]:
    output = subprocess.check_output([sys.executable, "-c", code], env={**os.environ, **environment})
    return [float(word) for word in output.split()]


def microseconds(call: Callable[[], Any]) -> float:
    def work() -> int:
        call()
        return 1

    call()
    return 1e6 / rates({0: work}, seconds=0.15)[0]


def threads(game: Game) -> Lines:
    pair = rates({count: vector(game.id, 16384, num_threads=count) for count in (1, 2)}, seconds=1)
    yield "two threads over one, 16,384", f"{pair[2] / pair[1]:.2f}x"
    ratios = []
    for size in (1, 37, 300, 1500, 5000):
        pair = rates({count: vector(game.id, size, num_threads=count) for count in (1, None)}, 0.3, rounds=9)
        ratios.append(pair[None] / pair[1])
    yield "automatic over one thread, worst of 1, 37, 300, 1,500, 5,000", f"{min(ratios):.2f}x"


def options(game: Game) -> Lines:
    pair = rates({"native": vector(game.id, 1024, num_threads=1), "sb3": sb3(game.id, 1024)})
    yield "SB3 adapter's cost an environment a step", f"{1e6 / pair['sb3'] - 1e6 / pair['native']:.2f} µs"
    cases: dict[str, dict[str, Any]] = {
        "difficulty 3": {"difficulty": 3},
        "`frameskip=1`": {"frameskip": 1},
        "sticky actions": {"repeat_action_probability": 0.25},
        "same-step autoreset": {"autoreset_mode": "SameStep"},
    }
    works = {name: vector(game.id, 777, num_threads=1, **case) for name, case in cases.items()}
    for name, rate in rates(works, seconds=0.25).items():
        yield f"steps a second, 777, one thread, {name}", short(rate)


def scale(game: Game) -> Lines:
    yield "state an environment", f"{game.state.itemsize:,} B"
    for count in (100_000, 1_000_000):
        seconds, peak = in_new_process(SCALE.format(env_id=game.id, count=count))
        yield f"{count:,} environments: a step, peak memory", f"{seconds * 1e3:.3g} ms, {peak / 1e6:,.0f} MB"


def start_up(game: Game) -> Lines:
    with tempfile.TemporaryDirectory() as cache:
        for state in ("cold", "warm"):
            (seconds,) = in_new_process(START_UP.format(env_id=game.id), NUMBA_CACHE_DIR=cache)
            yield f"import, make, reset and step, {state} cache", f"{seconds:.2f} s"


def calls(game: Game) -> Lines:
    env: Any = gym.make(game.id, render_mode="rgb_array")
    agent = arcade_agents.load("scripted", game.name)
    observation, _ = env.reset(seed=0)
    for _ in range(200):
        observation, _, terminated, _, _ = env.step(agent.predict(observation)[0])
        if terminated:
            observation, _ = env.reset()
    yield "`rgb_array` frame", f"{microseconds(env.render) / 1e3:.2f} ms"
    yield "clone and restore", f"{microseconds(lambda: env.restore_state(env.clone_state())):.1f} µs"
    yield "scripted `predict`, one", f"{microseconds(lambda: agent.predict(observation)):.1f} µs"
    arcade_agents.evaluate(agent, game.name, episodes=2)
    start = time.perf_counter()
    arcade_agents.evaluate(agent, game.name, episodes=200)
    yield "evaluate 200 scripted episodes", f"{time.perf_counter() - start:.2f} s"


def crowded_shooter() -> None:
    """Replays the scripted agent's own actions from late positions, so that only the game is timed."""
    from arcade_envs.graphics.painter import Painter

    count, steps = 1024, 50
    envs: Any = gym.make_vec("Arcade/Shooter-v0", count, num_threads=1)
    agent = arcade_agents.load("scripted", "shooter")
    observations, _ = envs.reset(seed=0)
    for _ in range(2500):
        observations = envs.step(agent.predict(observations)[0])[0]
    fullest = np.argsort(envs.engine.states["enemy_count"])[-count // 8 :]
    envs.restore_state(envs.clone_state(np.tile(fullest, 8)))
    late, observations, actions = envs.clone_state(), envs.observe(), []
    enemies = envs.engine.states["enemy_count"].mean()
    for _ in range(steps):
        actions.append(agent.predict(observations)[0])
        observations = envs.step(actions[-1])[0]

    def replay() -> int:
        envs.restore_state(late)
        for row in actions:
            envs.step(row)
        return count * steps

    pair = rates({"late": replay, "random": vector("Arcade/Shooter-v0", count, num_threads=1)})
    cost = pair["random"] / pair["late"]
    print(f"Late Shooter, {enemies:.0f} enemies alive: {cost:.2f}x the cost of random play")

    state = envs.engine.states[0]
    state.enemy_count = 356
    state.enemy_track[:356] = state.frame * state.params.enemy_speed + np.linspace(-4000, 30000, 356)
    state.enemy_y[:356] = np.random.default_rng(0).integers(26000, size=356)
    painter = Painter(envs.game)
    milliseconds = microseconds(lambda: painter.paint(envs.engine.states)) / 1e3
    print(f"Full-size frame with 356 enemies: {milliseconds:.2f} ms")


def two_seats() -> None:
    from arcade_envs import spacewar_v0

    duel = spacewar_v0.parallel_env()
    duel.reset(seed=0)
    pairs = np.random.default_rng(0).integers(12, size=(1000, 2)).tolist()

    def parallel() -> int:
        for first, second in pairs:
            duel.step({"player_0": first, "player_1": second})
            if not duel.agents:
                duel.reset()
        return len(pairs)

    rival = arcade_agents.load("pretrained", "spacewar")
    against = batch(gym.make_vec("Arcade/Spacewar-v0", 1024, opponent=rival), 1024, 12, warm_up=100)
    for name, rate in rates({"PettingZoo parallel": parallel, "1,024 against a network": against}).items():
        print(f"{name}: {short(rate)} steps a second")


TABLES = (threads, options, scale, start_up, calls)

if __name__ == "__main__":
    wanted = [
        f for f in (*TABLES, crowded_shooter, two_seats) if f.__name__ in sys.argv[1:] or not sys.argv[1:]
    ]
    columns = [dict(line for f in TABLES if f in wanted for line in f(game)) for game in GAMES]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print_table(["", *(game.title for game in GAMES)], rows)
    for section in (crowded_shooter, two_seats):
        if section in wanted:
            section()
