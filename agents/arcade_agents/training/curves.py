"""Pictures of learning curves."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from arcade_agents.baselines.reference import reference_scores
from arcade_agents.training.logs import Row, curve_of
from arcade_agents.training.settings import Settings
from arcade_envs import load_game

CURVE_NAME = "curve.png"


def draw_run(settings: Settings, rows: list[Row], best: tuple[int, float] | None) -> bytes:
    """A PNG picture. `best` is the best agent's steps and score."""
    figure, levels = Figure((7, 4.2), layout="constrained"), settings.recipe["levels"]
    axes = figure.subplots()
    validation, training = curve_of(rows), curve_of(rows, "training_score")
    if validation["steps"]:
        axes.plot(validation["steps"], validation["score"], marker=".", label="validation")
    if training["steps"]:
        limit = settings.recipe["time_limit"]
        label = f"training, cut at {limit:,} frames" if limit else "training episodes"
        axes.plot(training["steps"], training["training_score"], color="C0", alpha=0.3, label=label)
    if best is not None:
        axes.plot(*best, "*", markersize=12, color="C1", zorder=3, label="best agent")
    elif not training["steps"]:
        note_no_episodes(axes, int(rows[-1]["steps"]) if rows else 0)
    draw_references(axes, settings.game, levels)
    named = ", ".join(map(str, sorted(set(levels))))
    title = f"{load_game(settings.game).title}, {settings.algo.upper()}, difficulty {named}"
    style_axes(axes, f"{title}, seed {settings.seed}")
    if axes.lines:
        figure.legend(loc="outside lower center", ncols=5, frameon=False, fontsize="small")
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    return picture.getvalue()


def note_no_episodes(axes: Any, steps: int) -> None:
    axes.set_xlim(0, max(1, steps))
    axes.text(0.5, 0.5, "no score was logged", ha="center", transform=axes.transAxes)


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
