"""What the commands share."""

import json
from collections.abc import Iterable
from typing import Any

from rich.console import Console

from arcade_envs.core.game import Game
from arcade_envs.core.registry import load_game

console = Console(highlight=False)
errors = Console(stderr=True, highlight=False)


def open_game(name: str) -> Game:
    """The game for a name or an id. From here on, the first compilation of any kernel is announced."""
    game = load_game(name)
    from arcade_envs.core.compiler import announce_compiling

    announce_compiling(_say_compiling)
    return game


def _say_compiling() -> None:
    errors.print("Compiling, which takes some seconds the first time...", style="dim")


def parse_settings(pairs: Iterable[str] | None) -> dict[str, Any]:
    """`NAME=VALUE` pairs as a dict. Values are JSON or plain text, and `a.b=1` gives `{"a": {"b": 1}}`."""
    settings: dict[str, Any] = {}
    for pair in pairs or ():
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not (name and equals):
            raise ValueError(f"expected NAME=VALUE, not {pair!r}")
        group, dot, member = name.partition(".")
        if dot and not isinstance(settings.setdefault(group, {}), dict):
            raise ValueError(f"{group} is set both as a whole and by {name}")
        (settings[group] if dot else settings)[member if dot else name] = _parse_value(text)
    return settings


def _parse_value(text: str) -> Any:
    words = {"true": True, "false": False, "none": None}
    try:
        return words[text.lower()] if text.lower() in words else json.loads(text)
    except (ValueError, RecursionError):
        try:
            return float(text)  # such as .5, which JSON forbids
        except ValueError:
            return text
