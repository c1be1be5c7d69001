"""Sharing a batch between threads. Kernels release the GIL, and no result depends on the split."""

import itertools
import math
import os
import time
from collections.abc import Callable

from arcade_envs.engine.helpers import hire

MIN_SECONDS_A_THREAD = 100e-6  # waking a thread costs tens of microseconds
MAX_LOSSES = 4  # steps in a row on which threads were slower, as when other work has the cores
STEPS_BETWEEN_TRIALS = 100
LEAD_STEP, MAX_LEAD = 0.01, 0.5

# Time on the CPU leaves out waits for a busy core, but Windows counts it only in steps of 16 ms.
_work_clock = time.perf_counter if os.name == "nt" else time.thread_time


def usable_cpus() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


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
        # The caller takes a larger share, since the others start later.
        own = min(count - helpers, max(1, int(count * (1 + self._lead) / self.threads)))
        bounds = [own + (count - own) * part // helpers for part in range(helpers + 1)] if helpers else []
        start = time.perf_counter()
        others = [hire().start(job, *part) for part in itertools.pairwise(bounds)]
        try:
            own_start = _work_clock()
            total = job(0, own)
            work = (_work_clock() - own_start) * count / own
        finally:
            late = any(other.busy for other in others)
            results = [other.finish() for other in others]
        for result in results:
            if isinstance(result, Exception):
                raise result
            total += result
        self._lead = min(max(self._lead + (LEAD_STEP if late else -LEAD_STEP), 0.0), MAX_LEAD)
        if self._automatic:
            self._choose_threads(work, time.perf_counter() - start)
        return total

    def _choose_threads(self, work: float, elapsed: float) -> None:
        self._losses = self._losses + 1 if self.threads > 1 and elapsed > work else 0
        worthwhile = int(work / MIN_SECONDS_A_THREAD) if self._losses < MAX_LOSSES else 1
        self.threads = max(1, min(self._most, worthwhile))
        if self.threads == 1:
            self.steps_alone = STEPS_BETWEEN_TRIALS
