"""The flags that several commands share, and reading those that take `NAME=VALUE`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from arcade_envs.core.checks import check_names
from arcade_envs.engine.options import Options
from arcade_envs.engine.task import parse_settings
from arcade_envs.storage.files import user_path


def path_flag(metavar: str, help: str) -> Any:
    """A flag for a path. Shells leave the ~ of `--flag=~/name` alone, so it is expanded here."""
    return typer.Option(metavar=metavar, help=help, parser=user_path)


Difficulty = Annotated[
    int | None,
    typer.Option(help="From 0, the classic game, to 3.", show_default="0, or a trained agent's own"),
]
Opponent = Annotated[
    str | None, typer.Option(metavar="AGENT", help="An agent for the second seat of a duel.")
]
Trusted = Annotated[
    bool, typer.Option("--trusted", help="Allow an SB3 .zip, which can run code as it loads.")
]
EnvOptions = Annotated[
    list[str] | None,
    typer.Option("--option", metavar="NAME=VALUE", help="An environment option, such as obs_type=grayscale."),
]

Seconds = Annotated[float | None, typer.Option(help="Train for this long (60 unless --steps is given).")]
Steps = Annotated[int | None, typer.Option(help="Train for this many steps, which makes a run repeatable.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A hyperparameter, such as learning_rate=1e-3."),
]

Seed = Annotated[int | None, typer.Option(min=0, help="Start from this seed, to get the same games again.")]
Mute = Annotated[bool, typer.Option("--mute", help="Start with the sound off.")]
Replays = Annotated[Path | None, path_flag("DIR", "Save a replay of every game in this folder.")]
Record = Annotated[Path | None, path_flag("FILE", "Write a .gif or .mp4, and open no window.")]
Start = Annotated[float, typer.Option(help="Begin the video this many seconds in.")]
Height = Annotated[int | None, typer.Option(help="The video's height in pixels.", show_default="the field's")]


def environment_options(pairs: Iterable[str] | None, difficulty: int | None) -> dict[str, Any]:
    """What `--option` and `--difficulty` ask for."""
    options = parse_settings(pairs)
    if difficulty is not None:
        if options.get("difficulty", difficulty) != difficulty:
            raise ValueError("--difficulty and --option difficulty disagree")
        options["difficulty"] = difficulty
    check_names("option", options, vars(Options()))
    if "opponent" in options:
        raise ValueError("name the opponent with --opponent, not --option")
    return options
