"""Helper threads that take a job within microseconds.

Waking a sleeping thread takes as long as thousands of steps, which rules out `concurrent.futures`. So
each side of a hand-over watches for the other for a moment, without the GIL, before it sleeps.
"""

import functools
import os
import queue
import threading
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from arcade_envs.core.compiler import array, kernel

PATIENCE = 600_000  # looks at a signal, about 200 microseconds
COURTESY = 12_000  # further looks, while the sender lets go of the GIL


@intrinsic
def _look(_: Any, signal: Any) -> Any:
    """`signal[0]`, read afresh each time."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        return builder.load_atomic(data, "monotonic", 8)

    return numba.int64(signal), generate


def _watch(signal: np.ndarray) -> None:
    for _ in range(PATIENCE):
        if _look(signal):  # type: ignore[call-arg]
            for _ in range(COURTESY):
                _look(signal)
            return


@functools.cache
def _watcher() -> Callable[[np.ndarray], None]:
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return lambda signal: None
    return kernel(_watch, (array(np.int64),), name="watch")


class _Mailbox:
    def __init__(self) -> None:
        self._signal = np.zeros(1, np.int64)
        self._letters: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._watch = _watcher()

    def send(self, letter: Any) -> None:
        self._letters.put(letter)
        self._signal[0] = 1

    def receive(self) -> Any:
        if self._letters.empty():
            self._watch(self._signal)
        letter = self._letters.get()
        self._signal[0] = 0
        return letter


class Helper:
    """Runs one job at a time. `hire` gives an idle one, and `finish` makes it idle again."""

    def __init__(self) -> None:
        self._jobs, self._results = _Mailbox(), _Mailbox()
        self.busy = False
        threading.Thread(target=self._work, name="arcade-envs", daemon=True).start()

    def start(self, job: Callable[[int, int], int], first: int, last: int) -> "Helper":
        self.busy = True
        self._jobs.send((job, first, last))
        return self

    def finish(self) -> int | Exception:
        result = self._results.receive()
        _idle.append(self)
        return result

    def _work(self) -> None:
        while True:
            result = _attempt(*self._jobs.receive())
            self.busy = False
            self._results.send(result)


def _attempt(job: Callable[[int, int], int], first: int, last: int) -> int | Exception:
    try:
        return job(first, last)
    except Exception as error:
        return error


_idle: list[Helper] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # a child inherits the helpers but not their threads


def hire() -> Helper:
    try:
        return _idle.pop()
    except IndexError:
        return Helper()
