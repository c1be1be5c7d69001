"""Steps a second of `train`, beside unmodified Stable-Baselines3 PPO with the same settings and one thread.

python benchmarks/training_speed.py [--seconds 10] [--repeats 3]
"""

import argparse
import multiprocessing
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import torch
from stable_baselines3 import PPO
from timing import print_table, short

import arcade_agents
from arcade_envs.sb3 import make_vec_env

GAME, N_ENVS = "breakout", 1024
SETTINGS = {"n_steps": 64, "batch_size": 4096, "n_epochs": 1}  # both have 64 x 64 networks by default
RECIPE = SETTINGS | {"n_envs": N_ENVS, "policy_layers": [64, 64], "value_layers": [64, 64]}


def unmodified(seconds: float) -> float:
    torch.set_num_threads(1)
    model = PPO("MlpPolicy", make_vec_env(GAME, N_ENVS, num_threads=1), device="cpu", **SETTINGS).learn(1)
    start, first = time.perf_counter(), model.num_timesteps
    while time.perf_counter() - start < seconds:
        model.learn(1, reset_num_timesteps=False)  # one rollout and its updates
    return (model.num_timesteps - first) / (time.perf_counter() - start)


def ours(seconds: float, options: dict[str, Any] | None = None, start: Any = None, **changes: Any) -> float:
    def wait_for_the_other(run: Any) -> None:
        if start and not run.steps:
            start.wait()

    with tempfile.TemporaryDirectory() as out:
        arguments = {
            "options": options,
            "hyperparameters": RECIPE | changes,
            "on_progress": wait_for_the_other,
        }
        run = arcade_agents.train(GAME, seconds, out=out, **arguments)
    return run.steps / run.seconds


def two_at_once(seconds: float) -> float:
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(2, context) as pool:
        return sum(pool.map(ours, [seconds] * 2, [None] * 2, [manager.Barrier(2)] * 2))


TRIALS = {
    "Unmodified SB3 PPO, one thread": unmodified,
    "`train`": ours,
    "`train` with `validation_episodes=0`": lambda seconds: ours(seconds, validation_episodes=0),
    "`train` on one thread, as in a sweep": lambda seconds: ours(seconds, {"num_threads": 1}),
    "Two `train` commands at once, together": two_at_once,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    rounds = [[trial(arguments.seconds) for trial in TRIALS.values()] for _ in range(arguments.repeats)]
    rates = [statistics.median(column) for column in zip(*rounds, strict=True)]
    rows = [[name, short(rate), f"{rate / rates[0]:.1f}"] for name, rate in zip(TRIALS, rates, strict=True)]
    print_table(["Learner", "Steps a second", "Ratio"], rows)
