"""An evaluation's episodes and the statistics drawn from them."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from arcade_agents.baselines.reference import reference_scores
from arcade_envs.engine.task import Task

CONFIDENCE = 0.95
RESAMPLES = 9999
VALUES_AT_ONCE = 2**22  # bounds the bootstrap's memory

# Reference scores are for the default game, and say nothing once one of these has changed it.
GAME_CHANGING_OPTIONS = ("params", "opponent", "max_num_frames_per_episode", "max_episode_steps", "wrappers")
NO_LIMIT = -1


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """`seeds`, `scores`, `returns` (summed rewards) and `lengths` (in steps) have an entry an episode."""

    game: str
    options: Mapping[str, Any]
    seeds: tuple[int, ...]
    scores: np.ndarray
    returns: np.ndarray
    lengths: np.ndarray

    @property
    def difficulty(self) -> int:
        return self.options.get("difficulty", 0)

    @property
    def settings(self) -> list[str]:
        """The options in force that differ from the defaults, as `--option` takes them."""
        return Task(
            self.game, {name: value for name, value in self.options.items() if name != "wrappers"}
        ).pairs()

    @property
    def mean(self) -> float:
        return float(self.scores.mean())

    @property
    def iqm(self) -> float:
        """The interquartile mean: that of the middle half of the scores."""
        from scipy.stats import trim_mean

        return float(trim_mean(self.scores, 0.25))

    @functools.cached_property
    def interval(self) -> tuple[float, float] | None:
        """A 95% percentile bootstrap interval for the mean, or None for a single episode."""
        from scipy.stats import bootstrap

        if len(self.scores) < 2:
            return None
        low, high = bootstrap(
            (self.scores,),
            np.mean,
            n_resamples=RESAMPLES,
            batch=VALUES_AT_ONCE // len(self.scores) + 1,
            confidence_level=CONFIDENCE,
            method="percentile",
            rng=0,
        ).confidence_interval
        return float(low), float(high)

    @property
    def reference(self) -> tuple[float, float] | None:
        """The random and scripted agents' means, or None if there are none for this game and its options."""
        if any(self.options.get(name) not in (None, {}, [], (), NO_LIMIT) for name in GAME_CHANGING_OPTIONS):
            return None
        return reference_scores(self.game, self.difficulty)

    @property
    def normalised(self) -> float | None:
        """The mean on a scale where random play is 0 and scripted play is 1."""
        return None if self.reference is None else normalise(self.mean, self.reference)

    def summary(self) -> dict[str, Any]:
        """The statistics and every episode's score, ready for JSON."""
        return {
            "game": self.game,
            "difficulty": self.difficulty,
            "episodes": len(self.scores),
            "mean": self.mean,
            "iqm": self.iqm,
            "interval": self.interval,
            "normalised": self.normalised,
            "mean_length": float(self.lengths.mean()),
            "scores": self.scores.tolist(),
        }

    def __repr__(self) -> str:
        return (
            f"Evaluation({self.game}, difficulty={self.difficulty}, "
            f"episodes={len(self.scores)}, mean={self.mean:.6g})"
        )


def normalise(score: float, reference: tuple[float, float]) -> float:
    random, scripted = reference
    return (score - random) / (scripted - random)


def format_score(score: float) -> str:
    """As many decimals as a score of its size needs."""
    return f"{score:z,.{0 if abs(score) >= 1000 else 1 if abs(score) >= 10 else 2}f}"
