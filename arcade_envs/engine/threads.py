"""Sharing a batch between threads. Kernels release the GIL, and no result depends on the split.

Waking a sleeping thread takes as long as thousands of steps, which rules out `concurrent.futures`. So
each side of a hand-over watches for the other for a moment, without the GIL, before it sleeps.

Ctrl-C can stop the caller between any two lines. So helpers are never checked out or handed back, and
any thread may try any part at any time: it still runs once.
"""

import contextlib
import functools
import itertools
import math
import os
import queue
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numba
import numpy as np

from arcade_envs.core.compiler import array, kernel
from arcade_envs.core.numba_internals import machine_code

PATIENCE = 600_000  # looks at a signal, about 200 microseconds
COURTESY = 12_000  # further looks, while the sender lets go of the GIL
MIN_SECONDS_A_THREAD = 100e-6  # waking a thread costs tens of microseconds
MAX_LOSSES = 4  # steps in a row on which threads were slower, as when other work has the cores
STEPS_BETWEEN_TRIALS, SECONDS_BETWEEN_TRIALS = 100, 0.02  # a trial costs as much as several small steps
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


@machine_code(lambda builder, signal: builder.load_atomic(signal, "monotonic", 8))
def _look(signal: np.ndarray) -> int:
    """`signal[0]`, read afresh each time."""
    return signal[0]


def _watch(signal: np.ndarray) -> None:
    for _ in range(PATIENCE):
        if _look(signal):
            for _ in range(COURTESY):
                _look(signal)
            return


@functools.cache
def _watcher() -> Callable[[np.ndarray], None]:
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return lambda signal: None
    return kernel(_watch, (array(np.int64),), name="watch")


class Part:
    """`step(first, last)`, a kernel that must run once, and then `observe(first, last)`, which may repeat."""

    def __init__(self, step: Callable[..., int], observe: Callable[..., None], first: int, last: int) -> None:
        self._step = itertools.starmap(step, [(first, last)])
        self._observe = functools.partial(observe, first, last)
        self._lock = threading.RLock()
        self._helped = np.zeros(1, np.int64)
        self._helping = False
        self.done = False
        self.results: list[int] = []
        self.error: Exception | None = None

    def finish(self) -> None:
        """Wait for the helper that is running this part. If none has begun, run it here."""
        if self._helping and not self.done:
            _watcher()(self._helped)
        with self._lock:
            self._run()

    def help(self) -> None:
        if self._lock.acquire(blocking=False):
            self._helping = True
            try:
                self._run()
            except Exception as error:
                self.error, self.done = error, True
            self._lock.release()
            self._helped[0] = 1

    def _run(self) -> None:
        if not self.done:
            self.results.extend(self._step)  # all in C, so no interrupt falls between running and recording
            self._observe()
            self.done = True


class Helper:
    def __init__(self) -> None:
        self._signal = np.zeros(1, np.int64)
        self._parts: queue.SimpleQueue[Part] = queue.SimpleQueue()
        self._watch = _watcher()

    def offer(self, part: Part) -> None:
        self._parts.put(part)
        self._signal[0] = 1

    def work(self, number: int) -> None:
        while _helpers.setdefault(number, self) is self:  # a spare, left by an interrupt, ends at once
            self._next_part().help()

    def _next_part(self) -> Part:
        if self._parts.empty():
            self._watch(self._signal)
        part = self._parts.get()
        self._signal[0] = 0
        return part


_helpers: dict[int, Helper] = {}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helpers.clear)  # a child inherits the helpers but not their threads


def helper(number: int) -> Helper:
    """One of the process's helpers, which all of its batches share."""
    if number not in _helpers:
        new = Helper()
        threading.Thread(target=new.work, args=(number,), name="arcade-envs", daemon=True).start()
        _helpers.setdefault(number, new)
    return _helpers[number]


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
            self.steps_alone = max(STEPS_BETWEEN_TRIALS, int(SECONDS_BETWEEN_TRIALS / max(elapsed, 1e-6)))
