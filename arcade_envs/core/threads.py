"""Sharing a batch between threads. Kernels release the GIL, and no result depends on the split."""

import functools
import itertools
import math
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

MIN_SECONDS_A_THREAD = 100e-6  # waking a thread costs tens of microseconds
MAX_THREADS = 256
MAX_LOSSES = 4  # steps in a row on which threads were slower, as when other work has the cores
STEPS_BETWEEN_TRIALS = 100
LEAD_GAIN, LEAD_LOSS, MAX_LEAD = 0.03, 0.005, 0.6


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
    """Runs `job(first, last)` over a batch, on a set number of threads or on as many as pay their way."""

    def __init__(self, count: int, num_threads: int | None) -> None:
        self._count = count
        self._automatic = num_threads is None
        self._most = min(count, num_threads or usable_cpus())
        self._lead = 0.0
        self._losses = 0
        self.threads = 1 if self._automatic else self._most
        self.steps_alone = math.inf if self._most == 1 else 0
        """For this many steps the caller should do the work itself, and spare the cost of `run`."""

    def run(self, job: Callable[[int, int], int]) -> int:
        """Returns the sum of the jobs' results."""
        count, helpers = self._count, self.threads - 1
        # The caller takes a larger share, to cover the others' waking and so that it need not sleep itself.
        own = min(count - helpers, max(1, int(count * (1 + self._lead) / self.threads)))
        bounds = [own + (count - own) * part // helpers for part in range(helpers + 1)] if helpers else []
        start = time.perf_counter()
        others = [_pool().submit(job, *part) for part in itertools.pairwise(bounds)]
        try:
            own_start = time.thread_time()
            total = job(0, own)
            work = (time.thread_time() - own_start) * count / own
        finally:
            late = [other for other in others if not other.done()]
            if late:
                wait(late)
        self._lead = min(max(self._lead + (LEAD_GAIN if late else -LEAD_LOSS), 0.0), MAX_LEAD)
        if self._automatic:
            self._choose_threads(work, time.perf_counter() - start)
        return total + sum(other.result() for other in others)

    def _choose_threads(self, work: float, elapsed: float) -> None:
        self._losses = self._losses + 1 if self.threads > 1 and elapsed > work else 0
        worthwhile = int(work / MIN_SECONDS_A_THREAD) if self._losses < MAX_LOSSES else 1
        self.threads = max(1, min(self._most, worthwhile))
        if self.threads == 1:
            self.steps_alone = STEPS_BETWEEN_TRIALS
