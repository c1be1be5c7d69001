"""Sharing a batch between threads. Kernels release the GIL, and no result depends on the split."""

import functools
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

MIN_SECONDS_A_THREAD = 100e-6  # waking a thread costs tens of microseconds
MAX_THREADS = 256


def usable_cpus() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="arcade-envs")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits the pool but not its threads


class Crew:
    """Runs `job(first, last)` over a batch, on a set number of threads or on as many as pay for themselves."""

    def __init__(self, count: int, num_threads: int | None) -> None:
        self._count = count
        self._automatic = num_threads is None
        self.most = min(count, num_threads or usable_cpus())
        self.threads = 1 if self._automatic else self.most

    def run(self, job: Callable[[int, int], int]) -> int:
        """Returns the sum of the jobs' results."""
        count, threads = self._count, self.threads
        others = [
            _pool().submit(job, count * part // threads, count * (part + 1) // threads)
            for part in range(1, threads)
        ]
        start = time.perf_counter()
        try:
            total = job(0, count // threads)
            work = (time.perf_counter() - start) * threads
        finally:
            if others:
                wait(others)
        if self._automatic:
            self.threads = max(1, min(self.most, int(work / MIN_SECONDS_A_THREAD)))
        return total + sum(other.result() for other in others)
