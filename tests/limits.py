"""The cap on time and memory that every fuzzed reader works under."""

import contextlib
import time
import tracemalloc

MOST_BYTES = 2**26
MOST_CPU_SECONDS = 20  # a thousand times the usual, so that only a runaway meets it


@contextlib.contextmanager
def capped():
    """As a decorator under `@given`, it applies to each example."""
    started = time.process_time()
    tracemalloc.start()
    try:
        yield
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < MOST_BYTES
    assert time.process_time() - started < MOST_CPU_SECONDS
