"""A job's result, and keeping and finding it in the sweep's `jobs` folder."""

import contextlib
import dataclasses
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from arcade_agents.sweep.jobs import Job, Outcome, score
from arcade_agents.training.folder import read_settings
from arcade_envs.core.checks import check_float, check_int
from arcade_envs.storage.files import write_atomically
from arcade_envs.storage.formats import RESULT_FORMAT, NewerFormatError

RESULT_NAME = "result.json"


@dataclass(frozen=True, eq=False)
class Result:
    job: Job
    folder: Path
    """The job's run folder."""
    scores: np.ndarray
    """One for each evaluation episode, on levels that it did not train on. Empty if the job failed."""
    steps: int = 0
    seconds: float = 0.0
    error: str | None = None
    training_scores: np.ndarray | None = None
    """The same on the levels that it trained on, if `num_levels` limited them."""
    earlier_recipe: bool = False
    """Whether release 0.1.0 trained it, with other defaults than today's. `job.settings` then has those."""


def keep(job: Job, outcome: Outcome, folder: Path) -> Result:
    if outcome.error is not None:
        return Result(job, folder, np.empty(0), error=outcome.error)
    try:
        folder.mkdir(exist_ok=True)
        for name, data in outcome.files.items():
            write_atomically(folder / Path(name).name, data)
        RESULT_FORMAT.write(folder / RESULT_NAME, outcome.measures)  # last: it marks the job as finished
    except PermissionError as error:  # which concerns this job alone, unlike a full disk
        return Result(job, folder, np.empty(0), error=str(error))
    return _result(job, folder, outcome.measures)


def finished(jobs: Sequence[Job], root: Path) -> Iterator[tuple[Job, Result]]:
    """The jobs that `root` has a result for. One that cannot be read is a failure of that job alone."""
    released = [path.parent for path in sorted(root.glob(f"*-level?-seed*/{RESULT_NAME}"))]  # by 0.1.0
    for job in jobs:
        if (root / job.name / RESULT_NAME).exists():
            yield job, _read(job, root / job.name)
            continue
        label = job.label("level")
        for folder in released:
            if folder.name.startswith(f"{label}-") and (old := _as_released(job, folder)):
                yield job, dataclasses.replace(_read(old, folder), earlier_recipe=old.digest != job.digest)
                break


def _as_released(job: Job, folder: Path) -> Job | None:
    """The job that `folder` holds, if it differs from `job` only in defaults that have since changed."""
    try:
        old = dataclasses.replace(job, settings=read_settings(folder))
    except (ValueError, OSError):
        return None
    chosen = {*re.findall(r"--set '?(\w+)=", old.settings.command), *job.hyperparameters}
    ours, theirs = ([each.course, *map(each.settings.recipe.get, chosen)] for each in (job, old))
    if ours != theirs or "--resume" in old.settings.command:  # its scores are from before it was extended
        return None
    with contextlib.suppress(ValueError, OSError):  # `_read` reports a damaged result
        scores = RESULT_FORMAT.read(
            folder / RESULT_NAME, lambda it: [*(it["scores"] or it["training_scores"])]
        )
        if len(scores) != job.episodes:
            return None
    if marks := [path.name for path in folder.glob(".source-*")]:
        return old if f".source-{job.source}" in marks else None
    with contextlib.suppress(OSError):  # 0.1.0 kept no digest of the game's code, so today's stands for it
        (folder / f".source-{job.source}").touch()
    return old


def _read(job: Job, folder: Path) -> Result:
    path = folder / RESULT_NAME
    try:
        stored = RESULT_FORMAT.read(path, dict)
        if stored.get("scores", []) is None:  # it was scored only on the levels that it trained on
            if job.task.held_out() == job.task:
                stored |= {"scores": stored["training_scores"], "training_scores": None}
            else:
                stored["scores"] = score(folder, job.task.held_out(), job.episodes)
                with contextlib.suppress(PermissionError):  # it is only worked out again next time
                    RESULT_FORMAT.write(path, stored)
        return _result(job, folder, stored)
    except NewerFormatError as error:
        cause = str(error)
    except (ValueError, OSError, TypeError, KeyError) as error:
        cause = f"its result cannot be used ({error}). Delete {path} to run the job again"
    return Result(job, folder, np.empty(0), error=cause)


def _result(job: Job, folder: Path, stored: dict[str, Any]) -> Result:
    def scores(values: Any) -> np.ndarray:
        if len(values) != job.episodes:
            raise ValueError(f"it has {len(values)} scores, not {job.episodes}")
        return np.array([check_float("a score", value, -1e300, 1e300) for value in values])

    return Result(
        job,
        folder,
        scores(stored["scores"]),
        check_int("steps", stored["steps"], 0, 2**62),
        check_float("seconds", stored["seconds"], 0, 1e12),
        training_scores=None if stored["training_scores"] is None else scores(stored["training_scores"]),
    )
