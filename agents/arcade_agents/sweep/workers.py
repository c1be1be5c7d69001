"""Sending jobs to local processes or to a Ray cluster. Either way a lost worker's job is tried again."""

import collections
import contextlib
import logging
import multiprocessing
import os
import shutil
import socket
import tempfile
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from arcade_agents.sweep.jobs import Job, Outcome, run_job
from arcade_envs.core.checks import require_extra
from arcade_envs.engine.threads import usable_cpus

ATTEMPTS = 3
LOST = f"its worker process was lost {ATTEMPTS} times, perhaps for lack of memory"
SCRATCH_PREFIX = ".arcade-envs-"
CONNECT_SECONDS = 10
FROM_OUTSIDE = (
    "HOST:6379 and auto work only on one of the cluster's own nodes. "
    "From any other machine, give its client address, which is usually ray://HOST:10001"
)
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)

Outcomes = Generator[tuple[Job, Outcome], None, None]


def run_locally(jobs: Sequence[Job], workers: int | None, root: Path) -> Outcomes:
    """Each worker is a pool of one, because a pool that loses a process fails all of its jobs."""
    from joblib.externals.loky import ProcessPoolExecutor

    workers = workers or max(1, usable_cpus() // max(map(_threads, jobs)))
    waiting = collections.deque((job, 1) for job in jobs)
    idle: list[Any] = []
    running: dict[Any, tuple[Any, Job, int]] = {}
    scratch = Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX, dir=root)).absolute()
    their_end, our_end = multiprocessing.Pipe(duplex=False)
    start = {"initializer": _end_with_parent, "initargs": (their_end, scratch), "env": ONE_THREAD}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                pool = idle.pop() if idle else ProcessPoolExecutor(1, **start)
                try:
                    future = pool.submit(run_job, waiting[0][0], scratch)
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
        our_end.close()
        their_end.close()
        shutil.rmtree(scratch, ignore_errors=True)


def _end_with_parent(pipe: Any, scratch: Path) -> None:
    """The system closes the pipe's other end when the parent ends, however it ends."""

    def watch() -> None:
        with contextlib.suppress(EOFError, OSError):
            pipe.recv_bytes()
        for _ in range(3):  # the job may write a file meanwhile
            shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def run_on_ray(jobs: Sequence[Job], workers: int | None, address: str) -> Outcomes:
    """Plain tasks, which go to whichever node is free; joblib's Ray back end deals jobs out in turn."""
    require_extra("ray", "ray")
    import ray

    ours = not ray.is_initialized()
    if ours:
        _check_reachable(address)
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (ray.exceptions.RayError, RuntimeError, ConnectionError) as error:
            raise _refusal("cannot join the Ray cluster", address, error) from None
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
        raise ValueError(f"a Ray address is ray://HOST:PORT, HOST:PORT or auto, not {address!r}")
    try:
        socket.create_connection((host, port), CONNECT_SECONDS).close()
    except OSError as error:
        raise _refusal("no Ray cluster answers", address, error) from None


def _refusal(what: str, address: str, error: Exception) -> ConnectionError:
    hint = "" if "://" in address else f" {FROM_OUTSIDE}"
    return ConnectionError(f"{what} at {address}: {str(error).strip().rstrip('.')}.{hint}")
