"""Sharing a batch between threads. Kernels release the GIL, and no result depends on the split."""

import contextlib
import itertools
import math
import os
import time
from collections.abc import Callable
from pathlib import Path

from arcade_envs.engine.helpers import Part, helper

MIN_SECONDS_A_THREAD = 100e-6  # waking a thread costs tens of microseconds
MAX_LOSSES = 4  # steps in a row on which threads were slower, as when other work has the cores
STEPS_BETWEEN_TRIALS = 100
LEAD_STEP, MAX_LEAD = 0.01, 0.5

# Time on the CPU leaves out waits for a busy core, but Windows counts it only in steps of 16 ms.
_work_clock = time.perf_counter if os.name == "nt" else time.thread_time


def usable_cpus(root: Path = Path("/")) -> int:
    """The CPUs that this process may run on, or fewer if its container or control group has a quota."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    groups = {Path()}
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                groups.update((own := Path(path.lstrip("/")), *own.parents))
    version_2, version_1 = ("", ["cpu.max"]), ("cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"])
    for group, (mount, names) in itertools.product(groups, (version_2, version_1)):
        with contextlib.suppress(OSError):
            folder = root / "sys/fs/cgroup" / mount / group
            quota, period = " ".join((folder / name).read_text() for name in names).split()
            if quota.isdigit():  # no quota reads "max" or -1
                cpus = min(cpus, math.ceil(int(quota) / int(period)))
    return cpus


def insist(*chores: Callable[[], object]) -> None:
    """Run repeatable `chores` while an exception passes: through more Ctrl-Cs, and raising nothing new."""
    while True:
        try:
            for chore in chores:
                with contextlib.suppress(Exception):
                    chore()
            return
        except KeyboardInterrupt:
            pass


class Crew:
    """Steps a batch on a set number of threads, or on as many as pay their way."""

    def __init__(self, count: int, num_threads: int | None) -> None:
        self._count = count
        self._automatic = num_threads is None
        self._most = 1 if count == 1 else min(count, num_threads or usable_cpus())
        self._lead = 0.0
        self._losses = 0
        self.threads = 1 if self._automatic else self._most
        self.steps_alone = math.inf if self._most == 1 else 0
        """For this many steps the caller should do the work itself, and spare the cost of `run`."""

    def run(self, step: Callable[..., int], observe: Callable[..., None]) -> int:
        """Run each `Part` of the batch, even if interrupted. Returns the sum of `step`'s results."""
        count, helpers = self._count, self.threads - 1
        # The caller takes a larger share, since the others start later.
        own = min(count - helpers, max(1, int(count * (1 + self._lead) / self.threads)))
        bounds = [0, *(own + (count - own) * part // helpers for part in range(helpers)), count]
        first, *others = parts = [Part(step, observe, *span) for span in itertools.pairwise(bounds)]
        start = time.perf_counter()
        try:
            for number, part in enumerate(others):
                helper(number).offer(part)
            own_start = _work_clock()
            first.finish()
            work = (_work_clock() - own_start) * count / own
            late = not all(part.done for part in others)
            for part in others:
                part.finish()
        except BaseException:
            insist(*(part.finish for part in parts))
            raise
        for part in others:
            if part.error:
                raise part.error
        self._lead = min(max(self._lead + (LEAD_STEP if late else -LEAD_STEP), 0.0), MAX_LEAD)
        if self._automatic:
            self._choose_threads(work, time.perf_counter() - start)
        return sum(part.results[0] for part in parts)

    def _choose_threads(self, work: float, elapsed: float) -> None:
        self._losses = self._losses + 1 if self.threads > 1 and elapsed > work else 0
        worthwhile = int(work / MIN_SECONDS_A_THREAD) if self._losses < MAX_LOSSES else 1
        self.threads = max(1, min(self._most, worthwhile))
        if self.threads == 1:
            self.steps_alone = STEPS_BETWEEN_TRIALS
