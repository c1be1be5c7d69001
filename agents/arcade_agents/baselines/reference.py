"""The random and scripted agents' stored scores, which anchor every normalised score."""

import json
from typing import Any

from arcade_agents.baselines import baseline_file
from arcade_envs.core.checks import check_int
from arcade_envs.core.game import LEVELS
from arcade_envs.core.registry import game_id

FILE_NAME = "reference.json"


def reference_scores(game: str, difficulty: int = 0) -> tuple[float, float] | None:
    """The random and scripted agents' mean scores with default options, or None for a game with none."""
    difficulty = check_int("difficulty", difficulty, 0, LEVELS - 1)
    try:
        game = game_id(game)
    except ValueError:
        return None
    scores = stored(game).get(game)
    return None if scores is None else anchors(scores, difficulty)


def anchors(scores: dict[str, Any], difficulty: int) -> tuple[float, float] | None:
    """The two means that make a scale, or None if scripted play is no better than random play."""
    random, scripted = (scores["means"][name][difficulty] for name in ("random", "scripted"))
    return (random, scripted) if scripted > random else None


def stored(game: str) -> dict[str, Any]:
    """What `arcade-envs reference --write` last put among a game's baselines, by id."""
    path = baseline_file(game, FILE_NAME)
    try:
        return json.loads(path.read_bytes()) if path else {}
    except ValueError as error:
        raise ValueError(f"{path} is damaged: {error}") from None
