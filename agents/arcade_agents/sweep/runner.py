"""Running the unfinished jobs of a sweep, in a folder of its own."""

import contextlib
import os
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from arcade_agents.sweep.jobs import Job
from arcade_agents.sweep.results import Result, finished, keep
from arcade_agents.sweep.workers import SCRATCH_PREFIX, run_locally, run_on_ray
from arcade_agents.training.api import require_training
from arcade_agents.training.folder import LOCK_NAME, locked
from arcade_envs.core.checks import check_int
from arcade_envs.storage.files import user_path

JOBS_FOLDER = "jobs"
JOB_FOLDER = re.compile(r".+-(level|difficulty)[0-9]-seed[0-9]+-[0-9a-f]{10}")


def run_sweep(
    jobs: Sequence[Job],
    out: str | os.PathLike[str],
    *,
    workers: int | None = None,
    ray: str | None = None,
    on_result: Callable[[Result, int], None] | None = None,
    on_report: Callable[[Path], None] | None = None,
) -> list[Result]:
    """Run the jobs that `out` has no result for, write the report, and return every job's result in order.

    They run on this machine's cores, or on the cluster at the address `ray`; `workers` limits how many run
    at once. `on_result` is told each new result or failure and how many jobs remain, and `on_report` is
    told where the report's page is.
    """
    require_training()
    from arcade_agents.sweep.report import REPORT_NAME, is_ours, write_report

    if not jobs:
        raise ValueError("a sweep needs at least one job")
    workers = None if workers is None else check_int("workers", workers, 1, 10_000)
    root, jobs = user_path(out), list({job.name: job for job in jobs}.values())
    if not (_is_new_or_holds_jobs(root) or is_ours(root / REPORT_NAME)):
        raise FileExistsError(f"{root} is not empty, and holds no sweep. Choose a new folder for --out")
    with locked(root):
        for scratch in root.glob(f"{SCRATCH_PREFIX}*"):  # left if a sweep and its workers were all killed
            shutil.rmtree(scratch, ignore_errors=True)
        (root / JOBS_FOLDER).mkdir(exist_ok=True)
        results = {job.name: result for job, result in finished(jobs, root / JOBS_FOLDER)}

        def announce(result: Result) -> None:
            if on_result:
                on_result(result, len(jobs) - len(results))

        for result in results.values():
            if result.error is not None:
                announce(result)
        if left := [job for job in jobs if job.name not in results]:
            outcomes = run_locally(left, workers, root) if ray is None else run_on_ray(left, workers, ray)
            with contextlib.closing(outcomes):
                for job, outcome in outcomes:
                    results[job.name] = keep(job, outcome, root / JOBS_FOLDER / job.name)
                    announce(results[job.name])
        ordered = [results[job.name] for job in jobs]
        page = write_report(ordered, root)
    if on_report:
        on_report(page)
    return ordered


def _is_new_or_holds_jobs(root: Path) -> bool:
    if jobs := [path.name for path in root.glob(f"{JOBS_FOLDER}/*")]:
        return any(map(JOB_FOLDER.fullmatch, jobs))
    ours = (LOCK_NAME, JOBS_FOLDER)  # all that a sweep has before its first result
    return all(path.name in ours or path.name.startswith(SCRATCH_PREFIX) for path in root.glob("*"))
