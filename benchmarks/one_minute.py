"""What `arcade-envs train GAME` reaches in its default minute: python benchmarks/one_minute.py [GAME ...]"""

import statistics
import sys
import tempfile

from timing import print_table

import arcade_agents
from arcade_agents.evaluation.result import format_score
from arcade_envs import game_names

SEEDS = (0, 1, 2)


def score(game: str, seed: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        run = arcade_agents.train(game, seed=seed, out=folder)
        mean = arcade_agents.evaluate(arcade_agents.load(run), game, episodes=200).mean
    print(f"{game}, seed {seed}: {run.steps:,} steps, score {format_score(mean)}", file=sys.stderr)
    return mean


if __name__ == "__main__":
    rows = []
    for game in sys.argv[1:] or game_names():
        scores = [score(game, seed) for seed in SEEDS]
        rows.append([game, *map(format_score, [*scores, statistics.median(scores)])])
    print_table(["Game", *(f"Seed {seed}" for seed in SEEDS), "Median"], rows)
