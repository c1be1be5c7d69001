"""The `arcade-envs` command."""

import pkgutil
import sys

import typer

from arcade_agents.cli.common import errors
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
)


@app.callback()
def _group() -> None:
    """Keeps commands as subcommands however many there are."""


for _name, _path in COMMANDS.items():
    app.command(_name)(pkgutil.resolve_name(f"{__name__}.{_path}"))


def main() -> None:
    try:
        app(prog_name="arcade-envs")
    except (ValueError, OSError, MissingExtraError) as error:
        errors.print(f"arcade-envs: {error}", markup=False, highlight=False, emoji=False, soft_wrap=True)
        sys.exit(1)
