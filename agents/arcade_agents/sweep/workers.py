"""Sending jobs to local processes or to a Ray cluster. Either way a lost worker's job is tried again."""

import collections
import logging
import socket
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from typing import Any
from urllib.parse import urlsplit

from arcade_agents.sweep.jobs import Job, Outcome, run_job
from arcade_envs.core.checks import require_extra
from arcade_envs.engine.threads import usable_cpus

ATTEMPTS = 3
LOST = f"its worker process was lost {ATTEMPTS} times, perhaps for lack of memory"
IDLE_SECONDS = 30  # after which a worker whose sweep was killed goes too
CONNECT_SECONDS = 10
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)

Outcomes = Generator[tuple[Job, Outcome], None, None]


def run_locally(jobs: Sequence[Job], workers: int | None) -> Outcomes:
    """Each worker is a pool of one, because a pool that loses a process fails all of its jobs."""
    from joblib.externals.loky import ProcessPoolExecutor

    workers = workers or max(1, usable_cpus() // max(map(_threads, jobs)))
    waiting = collections.deque((job, 1) for job in jobs)
    idle: list[Any] = []
    running: dict[Any, tuple[Any, Job, int]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                pool = idle.pop() if idle else ProcessPoolExecutor(1, timeout=IDLE_SECONDS, env=ONE_THREAD)
                try:
                    future = pool.submit(run_job, waiting[0][0])
                except BrokenExecutor:  # it died between jobs
                    pool.shutdown()
                else:
                    running[future] = (pool, *waiting.popleft())
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                pool, job, attempt = running.pop(future)
                if not isinstance(future.exception(), BrokenExecutor):
                    idle.append(pool)
                    yield job, future.result()
                    continue
                pool.shutdown()
                if attempt < ATTEMPTS:
                    waiting.appendleft((job, attempt + 1))
                else:
                    yield job, Outcome(error=LOST)
    finally:
        for pool in idle + [pool for pool, *_ in running.values()]:
            pool.shutdown(kill_workers=True)


def run_on_ray(jobs: Sequence[Job], workers: int | None, address: str) -> Outcomes:
    """Plain tasks, which go to whichever node is free; joblib's Ray back end deals jobs out in turn."""
    require_extra("ray", "ray")
    import ray

    ours = not ray.is_initialized()
    if ours:
        _check_reachable(address)
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (ray.exceptions.RayError, RuntimeError) as error:  # such as a missing token or another version
            raise ConnectionError(f"cannot join the Ray cluster at {address}: {error}") from None
    task: Any = ray.remote(max_retries=ATTEMPTS - 1, runtime_env={"env_vars": ONE_THREAD})(run_job)
    waiting = collections.deque(jobs)
    running: dict[Any, Job] = {}
    try:
        while waiting or running:
            while waiting and len(running) < (workers or len(jobs)):
                job = waiting.popleft()
                running[task.options(num_cpus=_threads(job), name=job.name).remote(job)] = job
            [finished], _ = ray.wait(list(running))
            try:
                outcome = ray.get(finished)
            except ray.exceptions.WorkerCrashedError:
                outcome = Outcome(error=LOST)
            except ray.exceptions.RayError as error:
                outcome = Outcome(error=f"{type(error).__name__}: {str(error).strip().splitlines()[-1]}")
            yield running.pop(finished), outcome
    finally:
        for unfinished in running:
            ray.cancel(unfinished, force=True)
        if ours:
            ray.shutdown()


def _threads(job: Job) -> int:
    return max(job.settings.recipe["torch_threads"], job.settings.options["num_threads"] or 1)


def _check_reachable(address: str) -> None:
    """Ray itself retries a wrong address for minutes, and starts a new cluster for an empty one."""
    if address == "auto":
        return
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not (host and port):
        raise ValueError(f"a Ray address is HOST:PORT, ray://HOST:PORT or auto, not {address!r}")
    try:
        socket.create_connection((host, port), CONNECT_SECONDS).close()
    except OSError as error:
        raise ConnectionError(f"no Ray cluster answers at {address}: {error}") from None
