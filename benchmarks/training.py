"""Our PPO beside Stable-Baselines3's default PPO on eight single environments, for the same wall time.

python benchmarks/training.py [GAME ...] [--seconds 60] [--chart docs/images/training.png]
"""

import argparse
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import gymnasium as gym
import torch
from matplotlib.figure import Figure
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from timing import print_table, short

import arcade_agents
from arcade_agents.evaluation.figures import save_figure
from arcade_agents.evaluation.result import format_score
from arcade_agents.training.curves import draw_references, style_axes
from arcade_agents.training.loop import Run
from arcade_envs import game_names, load_game

SNAPSHOTS = 12
EPISODES = 50


@dataclass
class Trial:
    steps_a_second: float
    agents: dict[float, arcade_agents.Agent]
    """By the seconds of training behind each. They are scored afterwards, off the clock."""


def ours(game: str, seconds: float, seed: int) -> Trial:
    agents, times = {}, {}
    with tempfile.TemporaryDirectory() as folder:

        def collect(run: Run) -> None:
            times[run.steps] = run.seconds
            if run.seconds >= max(agents, default=-seconds) + seconds / SNAPSHOTS:
                agent = arcade_agents.load(Path(folder, "latest.safetensors"))
                agents[times[agent.provenance["steps"]]] = agent

        saves = {"checkpoint_seconds": seconds / SNAPSHOTS}
        run = arcade_agents.train(
            game, seconds, seed=seed, out=folder, hyperparameters=saves, on_progress=collect
        )
        agents[run.seconds] = arcade_agents.load(Path(folder, "latest.safetensors"))
    return Trial(run.steps / run.seconds, agents)


def default(game: str, seconds: float, seed: int) -> Trial:
    env = make_vec_env(lambda: gym.make(load_game(game).id), 8, seed)
    model = PPO("MlpPolicy", env, seed=seed, device="cpu")
    env.reset()
    env.step([0] * 8)  # compiles the game
    agents, start, elapsed = {0.0: arcade_agents.export_agent(model, game)}, time.perf_counter(), 0.0
    while elapsed < seconds:
        model.learn(1, reset_num_timesteps=False)  # one rollout and its updates
        elapsed = time.perf_counter() - start
        if elapsed >= min(seconds, max(agents) + seconds / SNAPSHOTS):
            agents[elapsed] = arcade_agents.export_agent(model, game)
    return Trial(model.num_timesteps / elapsed, agents)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=game_names())
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--chart", type=Path, default=Path(__file__).parents[1] / "docs/images/training.png")
    arguments = parser.parse_args()

    columns = min(3, len(arguments.games))
    lines = -(-len(arguments.games) // columns)
    figure, rows = Figure((max(6, 3.6 * columns), 2.9 * lines + 0.4), layout="constrained"), []
    for place, game in enumerate(arguments.games, 1):
        axes, rates, finals = figure.add_subplot(lines, columns, place), [], []
        for label, run in {"arcade-envs train": ours, "SB3's default PPO, 8 environments": default}.items():
            trial = run(game, arguments.seconds, arguments.seed)
            scores = [arcade_agents.evaluate(agent, game, EPISODES).mean for agent in trial.agents.values()]
            axes.plot(list(trial.agents), scores, marker=".", label=label)
            rates.append(trial.steps_a_second)
            finals.append(scores[-1])
        draw_references(axes, game, [0])
        style_axes(axes, load_game(game).title, "seconds of training")
        rows.append([game, *map(short, rates), f"{rates[0] / rates[1]:.0f}x", *map(format_score, finals)])
    figure.legend(
        *axes.get_legend_handles_labels(),
        loc="outside lower center",
        ncols=2 * min(2, columns),
        frameon=False,
    )
    arguments.chart.parent.mkdir(parents=True, exist_ok=True)
    save_figure(figure, arguments.chart)
    print_table(["Game", "Steps a second", "Default PPO's", "Ratio", "Score", "Default PPO's"], rows)
    print(f"Default PPO had {torch.get_num_threads()} torch threads. Scores are of {EPISODES} episodes.")


if __name__ == "__main__":
    main()
