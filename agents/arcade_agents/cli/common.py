"""What every command needs: printing, opening a game and stopping cleanly."""

import signal
import sys

from rich.console import Console

from arcade_envs.core.game import Game
from arcade_envs.core.registry import load_game

console = Console(highlight=False)
errors = Console(stderr=True, highlight=False)


def say(text: str, where: Console = console) -> None:
    """Print one line as it is: it may hold a user's text, which must not be read as markup."""
    where.print(text, markup=False, emoji=False, soft_wrap=True)


def open_game(name: str) -> Game:
    """The game for a name or an id. From here on, the first compilation of any kernel is announced."""
    game = load_game(name)
    from arcade_envs.core.compiler import announce_compiling

    announce_compiling(_say_compiling)
    return game


def _say_compiling() -> None:
    errors.print("Compiling, which takes some seconds the first time...", style="dim")


def exit_on_sigterm() -> None:
    """Leave through `finally` blocks, as Ctrl-C does."""
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
