"""Timing environments through their public `step`, with random actions and resets included."""

import statistics
import time
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

import numpy as np

K = TypeVar("K", bound=Hashable)
Work = Callable[[], int]
"""Does a little work and returns how many steps that was."""

STEPS_TO_STEADY_STATE = 1000  # so that episodes are spread out, and fields as full as they get
ACTION_ROWS = 512  # too many for a branch predictor to learn


def single(env: Any) -> Work:
    actions = np.random.default_rng(0).integers(env.action_space.n, size=4 * ACTION_ROWS).tolist()
    env.reset(seed=0)

    def work() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return len(actions)

    work()
    return work


def batch(envs: Any, count: int, choices: int, warm_up: int = STEPS_TO_STEADY_STATE) -> Work:
    """For anything that resets itself: a Gymnasium vector environment, an SB3 VecEnv or EnvPool."""
    rows = max(8, min(ACTION_ROWS, 2**21 // count))
    actions = list(np.random.default_rng(0).integers(choices, size=(rows, count)))
    envs.reset()
    for step in range(warm_up):
        envs.step(actions[step % rows])

    def work() -> int:
        for row in actions:
            result = envs.step(row)  # noqa: F841  (held, as a training loop holds it)
        return rows * count

    return work


def rates(works: Mapping[K, Work], seconds: float = 0.5, rounds: int = 5) -> dict[K, float]:
    """Median steps a second. The works take turns, so that drift in the machine touches them alike."""
    samples: dict[K, list[float]] = {key: [] for key in works}
    for _ in range(rounds):
        for key, work in works.items():
            steps, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < seconds / rounds:
                steps += work()
            samples[key].append(steps / elapsed)
    return {key: statistics.median(values) for key, values in samples.items()}


def short(rate: float) -> str:
    return f"{rate / 1e6:.3g} M" if rate >= 1e6 else f"{rate / 1e3:.3g} k" if rate >= 1e3 else f"{rate:.3g}"


def print_table(heading: list[str], rows: list[list[str]]) -> None:
    for cells in (heading, ["---"] * len(heading), *rows):
        print("| " + " | ".join(cells) + " |", flush=True)
    print()
