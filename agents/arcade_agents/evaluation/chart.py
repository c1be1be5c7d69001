"""A picture of several agents' scores, with a panel for each task."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arcade_agents.evaluation.figures import save_figure
from arcade_agents.evaluation.result import Evaluation
from arcade_envs import load_game
from arcade_envs.engine.options import SHAPING_OPTIONS

MOST_DOTS = 300
LONGEST_LABEL = 32

Entry = tuple[str, Evaluation]
"""An agent's name and its result."""


def draw(entries: Sequence[Entry], path: Path) -> None:
    titles = dict.fromkeys(_title(result) for _, result in entries)
    panels = [[entry for entry in entries if _title(entry[1]) == title] for title in titles]
    heights = [0.75 + 0.32 * len(panel) for panel in panels]
    figure = Figure((8, sum(heights) + 0.5), layout="constrained")
    colours = {name: f"C{at}" for at, name in enumerate(dict.fromkeys(name for name, _ in entries))}
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
    for axes, panel in zip(grid.flat, panels, strict=True):
        _draw_panel(axes, panel, colours)
    keys = {
        label: key for axes in grid.flat for key, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=4, frameon=False, fontsize="small")
    save_figure(figure, path)


def _title(result: Evaluation) -> str:
    rules = [
        pair for pair in result.settings if pair.partition("=")[0] not in (*SHAPING_OPTIONS, "difficulty")
    ]
    return ", ".join([load_game(result.game).title, f"difficulty {result.difficulty}", *rules]) + ": score"


def _draw_panel(axes: Axes, panel: Sequence[Entry], colours: dict[str, str]) -> None:
    for row, (name, result) in enumerate(panel):
        scores = result.scores[:MOST_DOTS]
        spread = row + np.linspace(-0.3, 0.3, len(scores) + 2)[1:-1]
        axes.plot(scores, spread, ".", color=colours[name], alpha=0.35, markersize=4, label="an episode")
        axes.plot(result.interval or [result.mean] * 2, [row, row], "k-|", markersize=9)
        axes.plot(result.mean, row, "k-o", markersize=4, label="mean and 95% interval")
    first = panel[0][1]
    if first.reference is not None:
        for score, style, name in zip(first.reference, (":", "--"), ("random", "scripted"), strict=True):
            axes.axvline(
                score, color="0.5", linestyle=style, linewidth=1, zorder=0, label=f"{name} reference"
            )
    labels = [name if len(name) <= LONGEST_LABEL else "…" + name[1 - LONGEST_LABEL :] for name, _ in panel]
    axes.set_yticks(range(len(panel)), labels, parse_math=False)
    axes.set_ylim(len(panel) - 0.5, -0.5)
    axes.set_title(_title(first), loc="left", parse_math=False, wrap=True)
    axes.xaxis.set_major_formatter("{x:,.10g}")
    axes.spines[["top", "right"]].set_visible(False)
