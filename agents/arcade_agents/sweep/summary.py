"""A sweep's results with their seeds pooled."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arcade_agents.evaluation.result import CONFIDENCE, Evaluation, format_score
from arcade_agents.sweep.jobs import Job
from arcade_agents.sweep.results import Result
from arcade_envs.engine.task import as_text

HEADINGS = ("Game", "Difficulty", "Setting", "Seeds", "Mean", "95% interval", "Normalised", "Training levels")
INTERVAL_NOTE = (
    "Intervals are Student's t over the seeds' means, or for a single seed a bootstrap over episodes."
)
LEVELS_NOTE = "Scores are on held-out levels. The last column is the mean on the levels that it trained on."


@dataclass(frozen=True, eq=False)
class Group:
    """The finished jobs that differ only in their seed."""

    results: list[Result]

    @property
    def job(self) -> Job:
        return self.results[0].job

    @property
    def setting(self) -> str:
        return setting_of(self.results[0])

    @functools.cached_property
    def evaluation(self) -> Evaluation:
        task, unknown = self.job.task.held_out(), np.empty(0)
        scores = np.concatenate([result.scores for result in self.results])
        return Evaluation(task.name, task.options, (), scores, unknown, unknown)

    @property
    def means(self) -> list[float]:
        return [float(result.scores.mean()) for result in self.results]

    @property
    def training_mean(self) -> float | None:
        scores = [result.training_scores for result in self.results if result.training_scores is not None]
        return float(np.mean(scores)) if scores else None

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
        interval, normalised, trained = self.interval, self.evaluation.normalised, self.training_mean
        return [
            self.job.task.name,
            str(self.job.level),
            self.setting,
            str(len(self.results)),
            format_score(self.evaluation.mean),
            "" if interval is None else " to ".join(map(format_score, interval)),
            "" if normalised is None else f"{normalised:.2f}",
            "" if trained is None else format_score(trained),
        ]


def table_of(groups: Sequence[Group]) -> tuple[list[Sequence[str]], str]:
    """The headings, a row for each group, and a note to go beneath."""
    rows: list[Sequence[str]] = [HEADINGS, *(group.cells() for group in groups)]
    if any(row[-1] for row in rows[1:]):
        return rows, f"{LEVELS_NOTE} {INTERVAL_NOTE}"
    return [row[:-1] for row in rows], INTERVAL_NOTE


def setting_of(result: Result) -> str:
    job = result.job
    varied = " ".join(f"{name}={as_text(value)}" for name, value in job.varied.items()) or job.settings.algo
    return f"{varied} (0.1.0 recipe)" if result.earlier_recipe else varied


def grouped(results: Sequence[Result]) -> list[Group]:
    groups: dict[str, Group] = {}
    for result in results:
        if result.error is None:
            groups.setdefault(result.job.digest, Group([])).results.append(result)
    return list(groups.values())
