"""`arcade-envs sweep`."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arcade_agents.cli.common import console, errors, exit_on_sigterm, say
from arcade_agents.cli.flags import EnvOptions, Overrides, Seconds, Steps, path_flag
from arcade_agents.evaluation.result import format_score
from arcade_envs import game_names
from arcade_envs.engine.task import parse_settings, parse_value

if TYPE_CHECKING:
    from arcade_agents.sweep import Result

OUT = Path("runs/sweep")


def sweep(
    games: Annotated[list[str] | None, typer.Argument(help="The games (all unless given).")] = None,
    seconds: Seconds = None,
    steps: Steps = None,
    seeds: Annotated[str, typer.Option(help="Such as 0,1,2 or 0-4.")] = "0-2",
    levels: Annotated[str, typer.Option(help="Difficulties to train and score on, such as 0,3.")] = "0",
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B", help="Values to try for a hyperparameter, an option or algo."),
    ] = None,
    algo: Annotated[str, typer.Option(help="ppo, a2c, dqn or sac.")] = "ppo",
    option: EnvOptions = None,
    overrides: Overrides = None,
    episodes: Annotated[int, typer.Option(help="Evaluation episodes for each job.")] = 100,
    out: Annotated[Path, path_flag("DIR", "The sweep's folder. Jobs finished there are skipped.")] = OUT,
    workers: Annotated[
        int | None, typer.Option(help="Jobs at once (one for each usable CPU unless given).")
    ] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Ray cluster, such as ray://HOST:10001.")
    ] = None,
) -> None:
    """Train and evaluate over games, seeds, difficulties and settings, and write one report."""
    from arcade_agents.sweep import plan_sweep, run_sweep
    from arcade_agents.training.api import require_training

    require_training()
    jobs = plan_sweep(
        games or game_names(),
        seconds=seconds,
        steps=steps,
        seeds=_numbers("--seeds", seeds),
        levels=_numbers("--levels", levels),
        vary=_grid(vary or []),
        algo=algo,
        options=parse_settings(option),
        hyperparameters=parse_settings(overrides),
        episodes=episodes,
    )
    exit_on_sigterm()
    say(f"Jobs: {len(jobs):,}. Any that {out} already holds are skipped.", errors)
    pages: list[Path] = []
    results = run_sweep(jobs, out, workers=workers, ray=ray, on_result=_announce, on_report=pages.append)
    _print_table(results)
    say(f"The report is {pages[0]}")
    if failed := sum(result.error is not None for result in results):
        say(f"{failed:,} of {len(results):,} jobs failed. The same command tries them again.", errors)
        raise typer.Exit(1)


def _numbers(flag: str, text: str) -> list[int]:
    numbers: list[int] = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,10})(?:-([0-9]{1,10}))?\s*", part)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not 0 < len(span) <= 10_000 - len(numbers):
            raise ValueError(f"{flag} takes up to 10,000 whole numbers, as in 0,1,2 or 0-4, not {text!r}")
        numbers += span
    return numbers


def _grid(pairs: list[str]) -> dict[str, list[Any]]:
    grid: dict[str, list[Any]] = {}
    for pair in pairs:
        name, _, text = (part.strip() for part in pair.partition("="))
        if not (name and text):
            raise ValueError(f"--vary takes NAME=A,B, not {pair!r}")
        try:
            values = json.loads(f"[{text}]")  # which keeps [64,64],[128,128] whole
        except (ValueError, RecursionError):
            values = [parse_value(word.strip()) for word in text.split(",")]
        grid.setdefault(name, []).extend(values)
    return grid


def _announce(result: "Result", remaining: int) -> None:
    from arcade_agents.sweep.summary import setting_of

    job = result.job
    verdict = f"failed: {result.error}" if result.error else f"scored {format_score(result.scores.mean())}"
    if result.training_scores is not None:
        verdict += f" on held-out levels, and {format_score(result.training_scores.mean())} on its own"
    title = f"{job.task.name}, difficulty {job.level}, {setting_of(result)}, seed {job.settings.seed}"
    say(f"[{remaining:,} left] {title} {verdict}", errors)


def _print_table(results: "list[Result]") -> None:
    from arcade_agents.sweep.summary import grouped, table_of

    (headings, *rows), note = table_of(grouped(results))
    table = Table(box=box.SIMPLE_HEAD, padding=0, pad_edge=False, show_edge=False)
    for heading in headings:
        justify: Any = "left" if heading in ("Game", "Setting") else "right"
        title = heading.replace(" levels", "\nlevels")
        table.add_column(title, justify=justify, overflow="fold", no_wrap=heading != "Setting")
    for row in rows:
        table.add_row(*map(Text, row))
    if table.rows:
        (console if console.is_terminal else Console(width=1000)).print(table)  # a file has no width to fit
        console.print(note)
