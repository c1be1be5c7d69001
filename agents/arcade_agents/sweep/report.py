"""A sweep's report: a CSV of jobs, a picture of curves and scores, and a page that holds it all."""

import base64
import contextlib
import csv
import html
import io
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from arcade_agents.evaluation.figures import encode_figure
from arcade_agents.sweep.results import Result
from arcade_agents.sweep.summary import Group, grouped, setting_of, table_of
from arcade_agents.training.curves import draw_references, note_no_episodes, style_axes
from arcade_agents.training.logs import curve_of, read_rows
from arcade_envs.engine.task import as_text
from arcade_envs.storage.files import write_atomically, write_numbered

REPORT_NAME, CSV_NAME, PICTURE_NAME = "report.html", "results.csv", "curves.png"
TITLE, FIRST_COLUMNS = "Sweep report", ("job", "game", "algo", "level", "seed")
MARKS = {
    REPORT_NAME: f'<html lang="en"><meta charset="utf-8"><title>{TITLE}</title>'.encode(),
    CSV_NAME: ",".join(FIRST_COLUMNS).encode(),
    PICTURE_NAME: f"Title\0{TITLE}".encode(),
}
"""What each file has near its start if a sweep wrote it."""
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


def write_report(results: Sequence[Result], folder: Path) -> Path:
    """Returns the page's path."""
    csv_name = _write(folder / CSV_NAME, _csv(results).encode(errors="backslashreplace")).name
    groups, failed = grouped(results), [result for result in results if result.error is not None]
    done = len(results) - len(failed)
    body = f"<p>{done} of {len(results)} jobs finished. {csv_name} has a row for each.</p>"
    if groups:
        picture, (rows, note) = encode_figure(_figure(groups), "png", TITLE), table_of(groups)
        _write(folder / PICTURE_NAME, picture)
        source = f"data:image/png;base64,{base64.b64encode(picture).decode()}"
        body += f'{_table(rows)}<p>{note}</p><img alt="Learning curves and scores" src="{source}">'
    elif is_ours(folder / PICTURE_NAME):
        with contextlib.suppress(PermissionError):
            (folder / PICTURE_NAME).unlink()
    if failed:
        rows = [(result.folder.name, setting_of(result), str(result.error)) for result in failed]
        body += f"<h2>Failed jobs</h2>{_table([('Job', 'Setting', 'Error'), *rows])}"
    return _write(folder / REPORT_NAME, PAGE.format(body=body).encode(errors="backslashreplace"))


def _write(path: Path, data: bytes) -> Path:
    """Beside `path` if that is the user's own file, or is locked, as by a spreadsheet on Windows."""
    cause = "is not a sweep's own file, or cannot be read"
    if not os.path.lexists(path) or is_ours(path):
        try:
            write_atomically(path, data)
            return path
        except PermissionError:
            cause = "is read-only, or open in another program"
    beside = write_numbered(path.parent, path.stem, path.suffix, data)
    logging.getLogger(__name__).warning("%s %s, so the new one is %s", path, cause, beside)
    return beside


def is_ours(path: Path) -> bool:
    with contextlib.suppress(OSError), path.open("rb") as file:
        start = file.read(255)
        if MARKS[path.name] in start:
            return True
        if path.name == PICTURE_NAME:  # that of release 0.1.0 has no mark, but its page holds a copy
            return b',%b"' % base64.b64encode(start + file.read()) in path.with_name(REPORT_NAME).read_bytes()
    return False


def _table(rows: Sequence[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"

    return f"<table>{line('th', rows[0])}{''.join(line('td', row) for row in rows[1:])}</table>"


def _csv(results: Sequence[Result]) -> str:
    varied = list(dict.fromkeys(name for result in results for name in result.job.varied if name != "algo"))
    measures = ("steps", "seconds", "mean", "iqm", "low", "high", "normalised", "training_mean")
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*FIRST_COLUMNS, *varied, *measures, "earlier_recipe", "error"])
    for result in results:
        job, alone = result.job, Group([result])
        figures: list[Any] = [None] * len(measures)
        if result.error is None:
            scored = alone.evaluation
            figures = [result.steps, round(result.seconds, 2), scored.mean, scored.iqm]
            figures += [*(scored.interval or (None, None)), scored.normalised, alone.training_mean]
        row = [result.folder.name, job.task.name, job.settings.algo, job.level, job.settings.seed]
        row += [*map(job.varied.get, varied), *figures, result.earlier_recipe or None, result.error]
        writer.writerow(map(_cell, row))
    return text.getvalue()


def _cell(value: Any) -> Any:
    """A leading quote keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return as_text(value) if isinstance(value, list | tuple | dict) else value


def _figure(groups: Sequence[Group]) -> Figure:
    panels: dict[tuple[str, int], list[Group]] = {}
    for group in groups:
        panels.setdefault((group.job.task.name, group.job.level), []).append(group)
    shown = list(panels.items())[:MAX_PANELS]
    settings = list(dict.fromkeys(group.setting for group in groups))
    height = min(12, max(3, 1 + 0.25 * len(settings)))
    figure = Figure((11, height * len(shown)), layout="constrained")
    rows = figure.subplots(len(shown), 2, squeeze=False, width_ratios=(3, 2))
    for ((game, level), members), (curves, scores) in zip(shown, rows, strict=True):
        scores.set_xlabel("score")
        for place, group in enumerate(members):
            colour = f"C{settings.index(group.setting) % 10}"
            _draw_curves(curves, group, colour)
            scores.plot(group.interval or [], [place] * len(group.interval or []), color=colour, linewidth=2)
            scores.plot(group.evaluation.mean, place, "o", color=colour, markersize=8)
            if group.training_mean is not None:
                scores.plot(group.training_mean, place, "o", color=colour, markersize=8, fillstyle="none")
                scores.set_xlabel("score (a ring is the mean on the training levels)")
            scores.plot(group.means, [place] * len(group.means), "|", color="0.2")
        if not curves.lines:
            note_no_episodes(curves, members[0].results[0].steps)
        if all(group.evaluation.reference for group in members) and draw_references(curves, game, [level]):
            curves.legend(frameon=False, fontsize="small")
        style_axes(curves, f"{game}, difficulty {level}: while training")
        scores.set_yticks(range(len(members)), [group.setting for group in members], parse_math=False)
        scores.set(title="evaluation: mean, interval, seeds", ylim=(len(members) - 0.5, -0.5))
        scores.xaxis.set_major_formatter("{x:,.10g}")
        scores.locator_params(axis="x", nbins=4)
        scores.spines[["top", "right"]].set_visible(False)
    return figure


def _draw_curves(axes: Any, group: Group, colour: str) -> None:
    """The mean over seeds, and their range, where every seed has a score."""
    curves = []
    for result in group.results:
        with contextlib.suppress(OSError, ValueError, csv.Error):  # a damaged log costs only its curve
            rows = read_rows(result.folder)
            column = "score" if any("score" in row for row in rows) else "training_score"  # if not validated
            curve = np.array([curve_of(rows, column)[name] for name in ("steps", column)])
            if curve.size and np.isfinite(curve).all():
                curves.append(curve)
    if curves:
        steps = np.linspace(max(c[0, 0] for c in curves), min(c[0, -1] for c in curves), 200)
        scores = np.array([np.interp(steps, *curve) for curve in curves])
        axes.plot(steps, scores.mean(axis=0), color=colour)
        axes.fill_between(steps, scores.min(axis=0), scores.max(axis=0), color=colour, alpha=0.2, linewidth=0)
