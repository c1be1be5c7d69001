"""A sweep's results with their seeds pooled."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arcade_agents.evaluation.result import CONFIDENCE, Evaluation, format_score
from arcade_agents.sweep.jobs import Job
from arcade_agents.sweep.runner import Result
from arcade_envs.engine.task import as_text

HEADINGS = ("Game", "Level", "Setting", "Seeds", "Mean", "95% interval", "Normalised")
INTERVAL_NOTE = (
    "Intervals are Student's t over the seeds' means, or for a single seed a bootstrap over episodes."
)


@dataclass(frozen=True, eq=False)
class Group:
    """The finished jobs that differ only in their seed."""

    game: str
    level: int
    setting: str
    results: list[Result]

    @functools.cached_property
    def evaluation(self) -> Evaluation:
        return evaluation_of(self.results)

    @property
    def means(self) -> list[float]:
        return [float(result.scores.mean()) for result in self.results]

    @property
    def interval(self) -> tuple[float, float] | None:
        """Seeds are few, and a bootstrap over so few would be far too narrow."""
        from scipy.stats import t

        count, mean = len(self.results), self.evaluation.mean
        if count == 1:
            return self.evaluation.interval
        half = float(t.ppf((1 + CONFIDENCE) / 2, count - 1) * np.std(self.means, ddof=1) / np.sqrt(count))
        return mean - half, mean + half

    def cells(self) -> list[str]:
        """A row under HEADINGS."""
        interval, normalised = self.interval, self.evaluation.normalised
        return [
            self.game,
            str(self.level),
            self.setting,
            str(len(self.results)),
            format_score(self.evaluation.mean),
            "" if interval is None else " to ".join(map(format_score, interval)),
            "" if normalised is None else f"{normalised:.2f}",
        ]


def evaluation_of(results: Sequence[Result]) -> Evaluation:
    job, scores, unknown = results[0].job, np.concatenate([result.scores for result in results]), np.empty(0)
    options = job.settings.options | {"difficulty": job.level}
    return Evaluation(job.settings.game, options, (), scores, unknown, unknown)


def setting_of(job: Job) -> str:
    return " ".join(f"{name}={as_text(value)}" for name, value in job.varied.items()) or job.settings.algo


def grouped(results: Sequence[Result]) -> list[Group]:
    groups: dict[tuple[str, int, str], list[Result]] = {}
    for result in results:
        if result.error is None:
            job = result.job
            groups.setdefault((job.settings.game, job.level, setting_of(job)), []).append(result)
    return [Group(*key, members) for key, members in groups.items()]
