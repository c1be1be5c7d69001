"""Tests of one rectangle against a crowd of integer points, in loops that compile to vector instructions.

Numba widens integers to 64 bits, so these narrow them again to fit twice as many in a vector. They also
round each loop up to whole blocks, so arrays must be sized with `capacity`.
"""

from typing import TypeAlias

import numpy as np
from numpy import float32, int32

from arcade_envs.core.compiler import compiled

Rect: TypeAlias = tuple[int, int, int, int]
"""Left, top, right, bottom. Points on the edge are outside."""

BLOCK = 16
NONE = 2**24


@compiled
def capacity(count: int) -> int:
    return (count + BLOCK - 1) & -BLOCK


@compiled
def first_inside(xs: np.ndarray, ys: np.ndarray, count: int, rect: Rect) -> int:
    """The index of the first point in `rect`, or NONE."""
    left, top, right, bottom = int32(rect[0]), int32(rect[1]), int32(rect[2]), int32(rect[3])
    first = int32(NONE)
    for index in range(capacity(count)):
        x, y = int32(xs[index]), int32(ys[index])
        inside = (left < x) & (x < right) & (top < y) & (y < bottom)
        first = min(first, int32(index if inside else NONE))
    return int(first) if first < count else NONE


@compiled
def count_below(values: np.ndarray, count: int, limit: int) -> int:
    below = int32(0)
    for index in range(capacity(count)):
        below = int32(below + ((values[index] < int32(limit)) & (int32(index) < int32(count))))
    return int(below)


@compiled
def steps_to_first(xs: np.ndarray, ys: np.ndarray, count: int, rect: Rect, vx: int, vy: int) -> int:
    """How many steps of (vx, vy), with vx > 0, until `rect` holds a point, or NONE. Never too high."""
    # One unit of slack on every side outweighs float32's rounding.
    near_x, far_x = int32(rect[2] + 1), int32(rect[0] - 1)
    near_y, far_y = (
        (int32(rect[3] + 1), int32(rect[1] - 1)) if vy >= 0 else (int32(rect[1] - 1), int32(rect[3] + 1))
    )
    per_x, per_y = float32(1 / vx), float32(1 / vy if vy else NONE)
    soonest = int32(NONE)
    for index in range(capacity(count)):
        x, y = xs[index], ys[index]
        enters = max(float32(int32(x - near_x)) * per_x, float32(int32(y - near_y)) * per_y, float32(-1))
        leaves = min(float32(int32(x - far_x)) * per_x, float32(int32(y - far_y)) * per_y, float32(NONE))
        meets = (max(enters, float32(0)) < leaves) & (int32(index) < int32(count))
        soonest = min(soonest, int32(enters + float32(1) if meets else float32(NONE)))
    return int(soonest)


@compiled
def close_gap(values: np.ndarray, index: int, count: int) -> None:
    """Drop `values[index]`, keeping the order of the `count` that remain."""
    for place in range(np.uint64(index), np.uint64(count)):  # unsigned, so that it becomes one block move
        values[place] = values[place + np.uint64(1)]
