"""`arcade-envs train`."""

import math
import shlex
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.progress import BarColumn, Progress, TextColumn

from arcade_agents.cli.common import console, errors, open_game, parse_settings
from arcade_agents.evaluation.result import format_score
from arcade_envs.core.checks import require_extra

if TYPE_CHECKING:
    from arcade_agents.training.loop import Run

Seconds = Annotated[float | None, typer.Option(help="Train for this long (60 unless --steps is given).")]
Steps = Annotated[int | None, typer.Option(help="Train for this many steps, which makes a run repeatable.")]
EnvOptions = Annotated[
    list[str] | None,
    typer.Option("--option", metavar="NAME=VALUE", help="An environment option, such as obs_type=grayscale."),
]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A hyperparameter, such as learning_rate=1e-3."),
]


def train(
    game: Annotated[str, typer.Argument(help="A game's name or id.")],
    seconds: Seconds = None,
    steps: Steps = None,
    seed: Annotated[int | None, typer.Option(help="The run's seed (0 unless given).")] = None,
    out: Annotated[Path | None, typer.Option(help="The run folder (runs/GAME-N unless given).")] = None,
    algo: Annotated[str | None, typer.Option(help="ppo (the default), a2c, dqn or sac.")] = None,
    option: EnvOptions = None,
    overrides: Overrides = None,
    device: Annotated[str, typer.Option(help="Where torch runs: cpu, cuda, mps or auto.")] = "cpu",
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue the run in --out, or the game's newest.")
    ] = False,
    start_from: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="Begin with the weights of a run, a file or 'pretrained'."),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Show the agent playing afterwards.")] = False,
) -> None:
    """Train an agent, and write a run folder."""
    from arcade_agents.training import api

    api.require_training()
    if watch:
        require_extra("play", "pygame", "imageio")
    name = open_game(game).name
    exit_on_sigterm()
    display = _Display(name)
    try:
        run = api.train(
            name,
            seconds,
            steps=steps,
            seed=seed,
            out=out,
            algo=algo,
            options=parse_settings(option),
            hyperparameters=parse_settings(overrides),
            device=device,
            resume=resume,
            start_from=start_from,
            on_progress=display.show,
        )
    except (KeyboardInterrupt, SystemExit, OSError):
        display.close()
        if display.latest is not None:
            again = shlex.join(
                ["arcade-envs", "train", name, "--resume", "--out", str(display.latest.folder)]
            )
            say(f"Stopped. Continue from the last checkpoint with: {again}", errors)
        raise
    finally:
        display.close()
    _report(name, run)
    if watch:
        from arcade_agents.cli.watch import watch_agent

        watch_agent(name, str(run.folder.absolute()))


class _Display:
    """A progress bar on a terminal, and a line at each tenth elsewhere."""

    def __init__(self, game: str) -> None:
        self.latest: Run | None = None
        text = TextColumn("{task.description}", markup=False)
        columns = TextColumn(game, markup=False), BarColumn(24), text
        self._bar = Progress(*columns, console=errors, auto_refresh=False, disable=not errors.is_interactive)
        self._task = self._bar.add_task("", total=1)
        self._drawn = -math.inf

    def show(self, run: "Run") -> None:
        previous, self.latest = self.latest, run
        score = "-" if math.isnan(run.score) else format_score(run.score)
        text = f"{run.fraction:4.0%}  {run.seconds:,.0f} s  {run.steps:,} steps  score {score}"
        if self._bar.disable:
            if previous and int(previous.fraction * 10) < int(run.fraction * 10):
                say(text, errors)
        elif run.seconds - self._drawn > 0.25 or run.fraction == 1:
            self._bar.start()
            self._bar.update(self._task, completed=run.fraction, description=text, refresh=True)
            self._drawn = run.seconds

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()


def _report(game: str, run: "Run") -> None:
    say(f"Trained for {run.steps:,} steps in {run.seconds:,.1f} s ({run.steps / run.seconds:,.0f} a second).")
    if run.validation_score is not None:
        which = "the final one" if run.best_steps == run.steps else f"from step {run.best_steps:,}"
        say(f"The best agent, {which}, scores {format_score(run.validation_score)} on validation episodes.")
    say(f"The run is in {run.folder}. Next:")
    for command in ("watch", "eval"):
        say(f"  arcade-envs {command} {game} --agent {shlex.quote(str(run.folder))}")


def exit_on_sigterm() -> None:
    """Leave through `finally` blocks, as Ctrl-C does."""
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))


def say(text: str, where: Any = console) -> None:
    where.print(text, markup=False, emoji=False, soft_wrap=True)
