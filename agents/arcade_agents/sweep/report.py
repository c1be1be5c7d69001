"""A sweep's report: a CSV of jobs, a picture of curves and scores, and a page that holds it all."""

import base64
import csv
import html
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from arcade_agents.evaluation.figures import save_figure
from arcade_agents.sweep.runner import REPORT_NAME, Result
from arcade_agents.sweep.summary import HEADINGS, INTERVAL_NOTE, Group, evaluation_of, grouped, setting_of
from arcade_agents.training.curves import draw_references, note_no_episodes, style_axes
from arcade_agents.training.logs import read_curve
from arcade_envs.engine.task import as_text
from arcade_envs.storage.files import write_atomically

CSV_NAME, PICTURE_NAME = "results.csv", "curves.png"
MAX_PANELS = 40

PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Sweep report</title>
<style>
body {{ font: 15px system-ui, sans-serif; max-width: 1100px; margin: 2em auto; padding: 0 1em }}
table {{ border-collapse: collapse }} img {{ max-width: 100% }}
th, td {{ padding: .3em .9em; border-bottom: 1px solid #ddd; text-align: left }}
</style>
<h1>Sweep report</h1>
{body}
</html>
"""


def write_report(results: Sequence[Result], folder: Path) -> None:
    write_atomically(folder / CSV_NAME, _csv(results).encode())
    groups, failed = grouped(results), [result for result in results if result.error is not None]
    body = (
        f"<p>{len(results) - len(failed)} of {len(results)} jobs finished. {CSV_NAME} has a row for each.</p>"
    )
    if groups:
        save_figure(_figure(groups), folder / PICTURE_NAME)
        picture = base64.b64encode((folder / PICTURE_NAME).read_bytes()).decode()
        body += f"{_table(HEADINGS, (group.cells() for group in groups))}<p>{INTERVAL_NOTE}</p>"
        body += f'<img alt="Learning curves and scores" src="data:image/png;base64,{picture}">'
    else:
        (folder / PICTURE_NAME).unlink(missing_ok=True)
    if failed:
        rows = ((result.job.name, setting_of(result.job), str(result.error)) for result in failed)
        body += f"<h2>Failed jobs</h2>{_table(('Job', 'Setting', 'Error'), rows)}"
    write_atomically(folder / REPORT_NAME, PAGE.format(body=body).encode())


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"

    return f"<table>{line('th', headings)}{''.join(line('td', row) for row in rows)}</table>"


def _csv(results: Sequence[Result]) -> str:
    varied = list(dict.fromkeys(name for result in results for name in result.job.varied if name != "algo"))
    measures = ("steps", "seconds", "mean", "iqm", "low", "high", "normalised")
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["job", "game", "algo", "level", "seed", *varied, *measures, "error"])
    for result in results:
        job, settings = result.job, result.job.settings
        figures: list[Any] = [None] * len(measures)
        if result.error is None:
            scored = evaluation_of([result])
            low, high = scored.interval or (None, None)
            figures = [
                result.steps,
                round(result.seconds, 2),
                scored.mean,
                scored.iqm,
                low,
                high,
                scored.normalised,
            ]
        row = [job.name, settings.game, settings.algo, job.level, settings.seed, *map(job.varied.get, varied)]
        writer.writerow(map(_cell, [*row, *figures, result.error]))
    return text.getvalue()


def _cell(value: Any) -> Any:
    """A leading quote keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return as_text(value) if isinstance(value, list | dict) else value


def _figure(groups: Sequence[Group]) -> Figure:
    panels: dict[tuple[str, int], list[Group]] = {}
    for group in groups:
        panels.setdefault((group.game, group.level), []).append(group)
    shown = list(panels.items())[:MAX_PANELS]
    settings = list(dict.fromkeys(group.setting for group in groups))
    height = min(12, max(3, 1 + 0.25 * len(settings)))
    figure = Figure((11, height * len(shown)), layout="constrained")
    rows = figure.subplots(len(shown), 2, squeeze=False, width_ratios=(3, 2))
    for ((game, level), members), (curves, scores) in zip(shown, rows, strict=True):
        for place, group in enumerate(members):
            colour = f"C{settings.index(group.setting) % 10}"
            _draw_curves(curves, group, colour)
            scores.plot(group.interval or [], [place] * len(group.interval or []), color=colour, linewidth=2)
            scores.plot(group.evaluation.mean, place, "o", color=colour, markersize=8)
            scores.plot(group.means, [place] * len(group.means), "|", color="0.2")
        if not curves.lines:
            note_no_episodes(curves, members[0].results[0].steps)
        if draw_references(curves, game, [level]):
            curves.legend(frameon=False, fontsize="small")
        style_axes(curves, f"{game}, level {level}: training")
        scores.set_yticks(range(len(members)), [group.setting for group in members], parse_math=False)
        scores.set(title="evaluation: mean, interval, seeds", xlabel="score", ylim=(len(members) - 0.5, -0.5))
        scores.xaxis.set_major_formatter("{x:,.10g}")
        scores.locator_params(axis="x", nbins=4)
        scores.spines[["top", "right"]].set_visible(False)
    return figure


def _draw_curves(axes: Any, group: Group, colour: str) -> None:
    """The mean over seeds, and their range, where every seed has a score."""
    curves = [curve for result in group.results if (curve := read_curve(result.folder))["steps"]]
    if curves:
        steps = np.linspace(max(c["steps"][0] for c in curves), min(c["steps"][-1] for c in curves), 200)
        scores = np.array([np.interp(steps, curve["steps"], curve["score"]) for curve in curves])
        axes.plot(steps, scores.mean(axis=0), color=colour)
        axes.fill_between(steps, scores.min(axis=0), scores.max(axis=0), color=colour, alpha=0.2, linewidth=0)
