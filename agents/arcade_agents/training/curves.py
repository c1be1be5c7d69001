"""Pictures of learning curves."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from arcade_agents.baselines.reference import reference_scores
from arcade_agents.evaluation.figures import save_figure
from arcade_agents.training.logs import read_curve
from arcade_agents.training.settings import Settings
from arcade_envs import load_game

CURVE_NAME = "curve.png"


def draw_run(folder: Path, settings: Settings, steps: int, best: tuple[int, float] | None) -> None:
    """`best` is the best agent's steps and validation score."""
    curve, levels = read_curve(folder), settings.recipe["levels"]
    figure = Figure((7, 4.2), layout="constrained")
    axes = figure.subplots()
    limit = settings.recipe["time_limit"]
    label = f"training, episodes cut at {limit:,} frames" if limit else "training"
    axes.plot(curve["steps"], curve["score"], label=label)
    if not curve["steps"]:
        note_no_episodes(axes, steps)
    if best is not None:
        axes.plot(*best, "*", markersize=12, color="C1", zorder=3, label="best agent, validation")
    draw_references(axes, settings.game, levels)
    named = ", ".join(map(str, sorted(set(levels))))
    title = f"{load_game(settings.game).title}, {settings.algo.upper()}, level {named}, seed {settings.seed}"
    style_axes(axes, title)
    figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize="small")
    save_figure(figure, folder / CURVE_NAME)


def note_no_episodes(axes: Any, steps: int) -> None:
    axes.set_xlim(0, max(1, steps))
    axes.text(0.5, 0.5, "too short for a training episode to end", ha="center", transform=axes.transAxes)


def draw_references(axes: Any, game: str, levels: Sequence[int]) -> bool:
    """Random and scripted play at default options, averaged over `levels`. Returns whether they are known."""
    known = [scores for level in levels if (scores := reference_scores(game, level)) is not None]
    if known:
        random, scripted = np.mean(known, axis=0)
        axes.axhline(scripted, color="0.25", linestyle="--", linewidth=1, label="scripted")
        axes.axhline(random, color="0.5", linestyle=":", linewidth=1, label="random")
    return bool(known)


def style_axes(axes: Any, title: str, xlabel: str = "steps") -> None:
    axes.set(title=title, xlabel=xlabel, ylabel="score")
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter("{x:,.10g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)
