"""The `arcade-envs` command."""

import io
import pkgutil
import sys
from typing import Annotated

import typer

from arcade_agents.cli.common import errors, say
from arcade_envs import __version__
from arcade_envs.core.checks import MissingExtraError

COMMANDS = {
    "list": "listing:list_games",
    "play": "play:play",
    "train": "train:train",
    "watch": "watch:watch",
    "eval": "evaluate:evaluate",
    "reference": "reference:reference",
    "replay": "replay:replay",
    "crossplay": "crossplay:crossplay",
    "sweep": "sweep:sweep",
}

app = typer.Typer(
    help="Five arcade games to play, and to train and watch agents in.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        say(f"arcade-envs {__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the release.")
    ] = False,
) -> None:
    pass


for _name, _path in COMMANDS.items():
    app.command(_name)(pkgutil.resolve_name(f"{__name__}.{_path}"))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file's name may not fit the output's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="arcade-envs")
    except (ValueError, OSError, MemoryError, MissingExtraError) as error:
        say(f"arcade-envs: {_describe(error)}", errors)
        sys.exit(1)


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return f"out of memory. {error}"
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error)
