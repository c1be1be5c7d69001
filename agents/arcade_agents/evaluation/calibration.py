"""Measuring the reference scores, and setting them out as tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from arcade_agents.agents.loading import BASELINES, load
from arcade_agents.baselines.reference import anchors
from arcade_agents.evaluation.episodes import evaluate
from arcade_agents.evaluation.exploits import Pattern, PatternAgent, tricks
from arcade_agents.evaluation.result import format_score, normalise
from arcade_envs.core.game import LEVELS
from arcade_envs.core.registry import game_name, load_game

EPISODES, SEED = 200, 0


def measure(game: str) -> dict[str, Any]:
    """A game's entry in `reference.json`."""
    return {"means": measure_means(game), "exploits": measure_exploits(game)}


def measure_means(game: str) -> dict[str, list[float]]:
    """Each baseline's mean score at each difficulty."""
    return {
        name: [
            evaluate(load(name, game), game, EPISODES, SEED, difficulty=difficulty).mean
            for difficulty in range(LEVELS)
        ]
        for name in BASELINES
    }


def measure_exploits(game: str) -> dict[str, float]:
    """The mean score at difficulty 0 of the best constant action, and of each known trick."""

    def mean(pattern: Pattern) -> float:
        return evaluate(PatternAgent(game, pattern), game, EPISODES, SEED).mean

    constants = {action: mean(((action, 1),)) for action in load_game(game).actions}
    best = max(constants, key=constants.__getitem__)
    known = {name: mean(pattern) for name, pattern in tricks(game).items()}
    return {f"best constant action, {best}": constants[best], **known}


def means_table(entries: Mapping[str, Any]) -> str:
    rows = (
        [game_name(game), name, *map(format_score, scores)]
        for game, entry in entries.items()
        for name, scores in entry["means"].items()
    )
    return _markdown(["Game", "Agent", *(f"Difficulty {each}" for each in range(LEVELS))], rows)


def exploits_table(entries: Mapping[str, Any]) -> str:
    rows = []
    for game, entry in entries.items():
        scale = anchors(entry, 0)
        rows += [
            [game_name(game), name, format_score(score), f"{normalise(score, scale):z.2f}" if scale else ""]
            for name, score in entry["exploits"].items()
        ]
    return _markdown(["Game", "Trick", "Score", "Normalised"], rows)


def _markdown(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Two columns of text and then numbers, padded so that it also reads well in a terminal."""
    lines = [heading, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * (width - 1) + (":" if at >= 2 else "-") for at, width in enumerate(widths)])
    formats = [f"{{:{'>' if at >= 2 else '<'}{width}}}" for at, width in enumerate(widths)]
    return "\n".join(f"| {' | '.join(formats)} |".format(*line) for line in lines)
