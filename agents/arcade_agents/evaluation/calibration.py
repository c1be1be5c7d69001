"""Measuring the reference scores, and setting them out as tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from arcade_agents.agents.loading import BASELINES, load
from arcade_agents.evaluation.episodes import evaluate
from arcade_agents.evaluation.exploits import TRICKS, Pattern, PatternAgent
from arcade_agents.evaluation.result import format_score, normalise
from arcade_envs import load_game
from arcade_envs.core.game import LEVELS

EPISODES, SEED = 200, 0


def measure_means(game: str) -> dict[str, list[float]]:
    """Each baseline's mean score at each level."""
    return {
        name: [
            evaluate(load(name, game), game, EPISODES, SEED, difficulty=level).mean for level in range(LEVELS)
        ]
        for name in BASELINES
    }


def measure_exploits(game: str) -> dict[str, float]:
    """The mean score at level 0 of the best constant action, and of each known trick."""

    def mean(pattern: Pattern) -> float:
        return evaluate(PatternAgent(game, pattern), game, EPISODES, SEED).mean

    constants = {action: mean(((action, 1),)) for action in load_game(game).actions}
    best = max(constants, key=constants.__getitem__)
    tricks = {name: mean(pattern) for name, pattern in TRICKS.get(game, {}).items()}
    return {f"best constant action, {best}": constants[best], **tricks}


def means_table(means: Mapping[str, Any]) -> str:
    rows = (
        [game, name, *map(format_score, scores)] for game in means for name, scores in means[game].items()
    )
    return _markdown(["Game", "Agent", *(f"Level {level}" for level in range(LEVELS))], rows)


def exploits_table(exploits: Mapping[str, Any], means: Mapping[str, Any]) -> str:
    rows = []
    for game, scores in exploits.items():
        reference = means[game]["random"][0], means[game]["scripted"][0]
        rows += [
            [game, name, format_score(score), f"{normalise(score, reference):z.2f}"]
            for name, score in scores.items()
        ]
    return _markdown(["Game", "Trick", "Score", "Normalised"], rows)


def _markdown(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Two columns of text and then numbers, padded so that it also reads well in a terminal."""
    lines = [heading, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * (width - 1) + (":" if at >= 2 else "-") for at, width in enumerate(widths)])
    formats = [f"{{:{'>' if at >= 2 else '<'}{width}}}" for at, width in enumerate(widths)]
    return "\n".join(f"| {' | '.join(formats)} |".format(*line) for line in lines)
