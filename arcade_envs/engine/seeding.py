"""From the seeds that users give to the start of each environment's random stream."""

import numbers
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

Seeds: TypeAlias = int | Sequence[int | None] | np.ndarray | None


def stream_seeds(seeds: Seeds, count: int) -> tuple[np.ndarray, np.ndarray]:
    """A 64-bit seed for each environment, and a mask of those that were given one."""
    if seeds is None:
        return np.zeros(count, np.uint64), np.zeros(count, bool)
    if not isinstance(seeds, list | tuple | range | np.ndarray) or np.ndim(seeds) == 0:
        return np.arange(count, dtype=np.uint64) + np.uint64(_folded(seeds)), np.ones(count, bool)
    if len(seeds) != count:
        raise ValueError(f"expected one seed or a list of {count}, not {len(seeds)}")
    values = np.array([0 if seed is None else _folded(seed) for seed in seeds], np.uint64)
    return values, np.array([seed is not None for seed in seeds])


def _folded(seed: Any) -> int:
    if not isinstance(seed, numbers.Integral) or int(seed) < 0:
        raise ValueError(f"a seed is an integer from 0 up, not {seed!r}")
    return int(seed) % 2**64
