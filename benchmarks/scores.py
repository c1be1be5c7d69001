"""What `arcade-envs train GAME` reaches in its default minute, or in another time.

python benchmarks/scores.py [GAME ...] [--seconds 60] [--algo ppo] [--seeds 0 1 2]
"""

import argparse
import statistics
import sys
import tempfile

from timing import print_table

import arcade_agents
from arcade_agents.evaluation.result import format_score
from arcade_envs import game_names


def score(game: str, seconds: float, algo: str, seed: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        run = arcade_agents.train(game, seconds, seed=seed, out=folder, algo=algo)
        mean = arcade_agents.evaluate(arcade_agents.load(run), game, episodes=200).mean
    print(f"{game}, seed {seed}: {run.steps:,} steps, score {format_score(mean)}", file=sys.stderr)
    return mean


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=game_names())
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--algo", default="ppo")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    arguments, rows = parser.parse_args(), []
    for game in arguments.games:
        scores = [score(game, arguments.seconds, arguments.algo, seed) for seed in arguments.seeds]
        rows.append([game, *map(format_score, [*scores, statistics.median(scores)])])
    print_table(["Game", *(f"Seed {seed}" for seed in arguments.seeds), "Median"], rows)
