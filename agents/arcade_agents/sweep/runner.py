"""Running the unfinished jobs of a sweep, and keeping their results."""

import contextlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from arcade_agents.sweep.jobs import Job, Outcome
from arcade_agents.sweep.workers import run_locally, run_on_ray
from arcade_agents.training.api import require_training
from arcade_agents.training.folder import check_unused, locked
from arcade_envs.core.checks import check_float, check_int
from arcade_envs.storage.files import user_path, write_atomically
from arcade_envs.storage.formats import RESULT_FORMAT

JOBS_FOLDER, RESULT_NAME, REPORT_NAME = "jobs", "result.json", "report.html"


@dataclass(frozen=True, eq=False)
class Result:
    job: Job
    folder: Path
    """The job's run folder."""
    scores: np.ndarray
    """One for each evaluation episode, and none if the job failed."""
    steps: int = 0
    seconds: float = 0.0
    error: str | None = None


def run_sweep(
    jobs: Sequence[Job],
    out: str | os.PathLike[str],
    *,
    workers: int | None = None,
    ray: str | None = None,
    on_result: Callable[[Result, int], None] | None = None,
) -> list[Result]:
    """Run the jobs that `out` has no result for, write the report, and return every job's result in order.

    They run on this machine's cores, or on the cluster at the address `ray`; `workers` limits how many run
    at once. `on_result` is told each new result and how many jobs remain.
    """
    require_training()
    from arcade_agents.sweep.report import write_report

    if not jobs:
        raise ValueError("a sweep needs at least one job")
    workers = None if workers is None else check_int("workers", workers, 1, 10_000)
    root = user_path(out)
    if not (root / JOBS_FOLDER).is_dir():
        check_unused(root)
    with locked(root):
        (root / JOBS_FOLDER).mkdir(exist_ok=True)
        folders = {job.name: root / JOBS_FOLDER / job.name for job in jobs}
        results = {
            job.name: _read(job, folders[job.name])
            for job in jobs
            if (folders[job.name] / RESULT_NAME).exists()
        }
        pending = [job for job in jobs if job.name not in results]
        if pending:
            outcomes = run_locally(pending, workers) if ray is None else run_on_ray(pending, workers, ray)
            with contextlib.closing(outcomes):
                for job, outcome in outcomes:
                    results[job.name] = _keep(job, outcome, folders[job.name])
                    if on_result:
                        on_result(results[job.name], len(folders) - len(results))
        ordered = [results[name] for name in folders]
        write_report(ordered, root)
    return ordered


def _keep(job: Job, outcome: Outcome, folder: Path) -> Result:
    if outcome.error is not None:
        return Result(job, folder, np.empty(0), error=outcome.error)
    folder.mkdir(exist_ok=True)
    for name, data in outcome.files.items():
        write_atomically(folder / Path(name).name, data)
    stored = {"steps": outcome.steps, "seconds": outcome.seconds, "scores": outcome.scores}
    RESULT_FORMAT.write(folder / RESULT_NAME, stored)  # last: it marks the job as finished
    return _read(job, folder)


def _read(job: Job, folder: Path) -> Result:
    def parse(stored: dict) -> Result:
        scores = np.array([check_float("a score", score, -1e300, 1e300) for score in stored["scores"]])
        if len(scores) != job.episodes:
            raise ValueError(f"it has {len(scores)} scores, not {job.episodes}")
        steps, seconds = (
            check_int("steps", stored["steps"], 0, 2**62),
            check_float("seconds", stored["seconds"], 0, 1e12),
        )
        return Result(job, folder, scores, steps, seconds)

    try:
        return RESULT_FORMAT.read(folder / RESULT_NAME, parse)
    except ValueError as error:
        raise ValueError(f"{error}. Delete it to run that job again") from None
