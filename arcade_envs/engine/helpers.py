"""Helper threads that take a part of a step within microseconds.

Waking a sleeping thread takes as long as thousands of steps, which rules out `concurrent.futures`. So
each side of a hand-over watches for the other for a moment, without the GIL, before it sleeps.

Ctrl-C can stop the caller between any two lines. So helpers are never checked out or handed back, and
any thread may try any part at any time: it still runs once.
"""

import functools
import itertools
import os
import queue
import threading
from collections.abc import Callable

import numba
import numpy as np

from arcade_envs.core.compiler import array, kernel
from arcade_envs.core.numba_internals import machine_code

PATIENCE = 600_000  # looks at a signal, about 200 microseconds
COURTESY = 12_000  # further looks, while the sender lets go of the GIL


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
