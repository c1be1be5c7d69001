"""The random and scripted agents' stored scores, which anchor every normalised score."""

import functools
import json
from pathlib import Path
from typing import Any

from arcade_envs.core.checks import check_int
from arcade_envs.core.game import LEVELS
from arcade_envs.core.registry import game_name

FILE = Path(__file__).with_name("reference.json")


def reference_scores(game: str, difficulty: int = 0) -> tuple[float, float] | None:
    """The random and scripted agents' mean scores with default options, or None for a game with none."""
    level = check_int("difficulty", difficulty, 0, LEVELS - 1)
    try:
        means = stored()["means"].get(game_name(game))
    except ValueError:
        return None
    return None if means is None else (means["random"][level], means["scripted"][level])


@functools.cache
def stored() -> dict[str, Any]:
    """What `arcade-envs reference --write` last measured."""
    return json.loads(FILE.read_bytes())
