"""`arcade-envs train`."""

import math
import os
import shlex
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import BarColumn, Progress, TextColumn

from arcade_agents.cli.common import errors, exit_on_sigterm, open_game, say
from arcade_agents.cli.flags import EnvOptions, Overrides, Seconds, Steps
from arcade_agents.cli.viewing import require_viewing
from arcade_agents.evaluation.result import format_score
from arcade_envs.core.registry import game_name
from arcade_envs.engine.task import parse_settings

if TYPE_CHECKING:
    from arcade_agents.training.loop import Run


def train(
    game: Annotated[str, typer.Argument(help="A game's name or id.")],
    seconds: Seconds = None,
    steps: Steps = None,
    seed: Annotated[int | None, typer.Option(help="The run's seed (0 unless given).")] = None,
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="The run folder (runs/GAME-N unless given).")
    ] = None,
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
        require_viewing()
    name = game_name(open_game(game).id)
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
            same_device = ["--device", device] if device != "cpu" else []
            again = _command("train", name, "--resume", "--out", display.latest.folder, *same_device)
            say(f"Stopped. Continue from the last checkpoint with: {again}", errors)
        raise
    finally:
        display.close()
    _report(name, run)
    if watch:
        from arcade_agents.cli.watch import watch as show

        show(name, str(run.folder.absolute()))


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
    rate = run.steps / max(run.seconds, 1e-3)  # some clocks tick more slowly than a round
    say(f"Trained for {run.steps:,} steps in {run.seconds:,.1f} s ({rate:,.0f} a second).")
    if run.validation_score is not None:
        which = "the final one" if run.best_steps == run.steps else f"from step {run.best_steps:,}"
        say(f"The best agent, {which}, scores {format_score(run.validation_score)} on validation episodes.")
    say(f"The run is in {run.folder}. Next:")
    for command in ("watch", "eval"):
        say(f"  {_command(command, game, '--agent', run.folder)}")


def _command(*words: str | Path) -> str:
    """A line to paste. Windows' prompt does not understand single quotes."""
    from arcade_agents.training.settings import as_argument

    line = ["arcade-envs", *(as_argument(word) if isinstance(word, Path) else word for word in words)]
    return subprocess.list2cmdline(line) if os.name == "nt" else shlex.join(line)
