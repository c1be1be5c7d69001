"""Fast ways to find what touches what, and to sum up a crowd for an observation.

None of them remembers anything between calls or knows how things move, so no change to a speed, a size or
a way of moving can make one wrong. They read arrays in whole blocks, so size those with `capacity`.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy import float32, int32, uint32, uint64

from arcade_envs.core import blocks
from arcade_envs.core.blocks import BLOCK, HALF_BLOCK, last_mark
from arcade_envs.core.compiler import compiled

Crowd: TypeAlias = tuple[np.ndarray, np.ndarray, int]
"""Points with integer coordinates: an array of xs, one of ys, and how many of them are in use."""

Rect: TypeAlias = tuple[int, int, int, int]
"""Left, top, right, bottom. Points on the edge are outside."""

NONE = -1
MARKS = 3 * BLOCK  # the whole blocks whose marks fit in one integer
FAR = 2**30


@compiled
def capacity(count: int) -> int:
    """The length of an array with room for `count`."""
    return (count + BLOCK - 1) & -BLOCK


@compiled
def move_all(places: np.ndarray, speeds: np.ndarray, count: int) -> None:
    """Add each of the first `count` integer `speeds` to its place."""
    start = 0
    while True:  # a test at the top, for an empty crowd, would cost more than the first block
        blocks.move(places, speeds, start, int(count) - start)
        start += BLOCK
        if start >= count:
            return


@compiled
def close_gap(values: np.ndarray, index: int, count: int) -> None:
    """Drop `values[index]`, keeping the order of the `count` that remain."""
    for place in range(uint64(index), uint64(count)):  # unsigned, so that it becomes one block move
        values[place] = values[place + uint64(1)]


@compiled
def is_inside(x: int, y: int, rect: Rect) -> bool:
    return rect[0] < x < rect[2] and rect[1] < y < rect[3]


@compiled
def first_inside(crowd: Crowd, rect: Rect) -> int:
    """The index of the first point in `rect`, or NONE."""
    start = 0
    while True:
        marks = _inside(crowd, start, rect)
        if marks:
            first = start + last_mark(marks & -marks)
            return first if first < crowd[2] else NONE
        start += BLOCK
        if start >= crowd[2]:
            return NONE


@compiled
def shortlist(crowd: Crowd, field: Rect, others: Crowd, zone: Rect) -> int:
    """The points worth a closer look, for `last_listed` to go through.

    It has all that are outside `field`, all that have one of `others` in `zone`, which is measured from the
    point, and perhaps a few more.
    """
    (xs, ys, count), (other_xs, other_ys, other_count) = crowd, others
    left, top = int(zone[0]), int(zone[1])
    width, height = min(int(zone[2]) - left, 0xFFFF), min(int(zone[3]) - top, 0xFFFF)
    back_left, back_top = -left - width, -top - height  # the zone as the others see it
    listed = start = 0
    while start < min(count, MARKS):
        marks, other = _inside(crowd, start, field) ^ (2**BLOCK - 1), 0
        while True:
            # Asked from the others' side first, the same question needs less work for each block of them.
            if blocks.meeting(
                other_xs, other_ys, other, xs, ys, start, count - start, back_left, back_top, width, height
            ):
                marks |= blocks.meeting(
                    xs, ys, start, other_xs, other_ys, other, other_count - other, left, top, width, height
                )
            other += BLOCK
            if other >= other_count:
                break
        listed |= marks << start
        start += BLOCK
    return listed


@compiled
def last_listed(listed: int, before: int) -> int:
    """The highest index on a `shortlist` that is less than `before`, or NONE."""
    return int(before) - 1 if before > MARKS else last_mark(listed & _first_marks(before))


@compiled
def any_near(bodies: np.ndarray, count: int, body: Any, reach: float) -> bool:
    """Whether one of the first `count` bodies is within `reach` of `body`. All have "f8" x and y."""
    start = 0
    while not _near(bodies, start, body, reach) & _first_marks(count - start):
        start += HALF_BLOCK
        if start >= count:
            return False
    return True


@compiled
def any_pair_near(bodies: np.ndarray, count: int, others: np.ndarray, other_count: int, reach: float) -> bool:
    """Whether `any_near` holds for one of the first `other_count` of `others`."""
    start = 0
    while True:
        marks = 0
        for index in range(uint64(other_count)):
            marks |= _near(bodies, start, others[index], reach)
        if marks & _first_marks(count - start):
            return True
        start += HALF_BLOCK
        if start >= count:
            return False


@compiled
def cells_near(start: float, size: float, cell_size: float, pitch: float, cells: int) -> range:
    """Which of a line of `cells`, one every `pitch` from 0, a body of `size` at `start` might overlap."""
    reached = min(int((size + cell_size) / pitch) + 1, cells)  # a constant, so that loops over it unroll
    last = min(max(int((start + size) * (1 / pitch)), reached - 1), cells - 1)
    return range(last + 1 - reached, last + 1)


@compiled
def count_below(values: np.ndarray, count: int, limit: int) -> int:
    """How many of the first `count` values are less than `limit`."""
    below = int32(0)  # Numba widens integers to 64 bits, and twice as many of these fit in a vector
    for index in range(capacity(count)):
        below = int32(below + ((int32(values[index] - limit) < 0) & (int32(index) < int32(count))))
    return int(below)


@compiled
def survey_lanes(
    crowd: Crowd, left: int, top: int, height: int, nearest: np.ndarray, counts: np.ndarray
) -> None:
    """Sort points into lanes of one `height`, which run rightward from `left` and are stacked below `top`.

    Each point adds 1 to its lane in `counts`, and lowers its lane in `nearest` to its distance from `left`.
    """
    (xs, ys, count), left, top, height = crowd, int(left), int(top), int(height)
    lanes, start = (left - 1, top - 1, left + FAR, top + len(counts) * height), 0
    while start < count:
        # Going through marks is far faster than an `if` for each point, which the processor cannot guess.
        first, marks = start, 0
        while start < min(count, first + MARKS):
            marks |= _inside(crowd, start, lanes) << (start - first)
            start += BLOCK
        marks &= _first_marks(count - first)
        while marks:
            index = uint64(first + last_mark(marks & -marks))  # unsigned: no check for a negative index
            marks &= marks - 1
            lane = uint32(ys[index] - top) // uint32(height)
            nearest[lane] = min(nearest[lane], float32(xs[index] - left))
            counts[lane] += float32(1)


@compiled
def share_out(out: Any, first: int, lanes: int, place: float, amount: float) -> None:
    """Split `amount` between the two lanes either side of `place`, if there are two, filling none past 1.

    Lane 0 is `out[first]`, and the nearer lane gets more.
    """
    left = min(lanes - 2.0, max(0.0, np.floor(place)))
    amount = amount if np.floor(place) == left else 0.0  # adding nothing is faster than skipping
    entry, share = uint64(first + int(left)), place - left
    out[entry] = min(float(out[entry]) + amount * (1 - share), 1.0)
    out[entry + uint64(1)] = min(float(out[entry + uint64(1)]) + amount * share, 1.0)


@compiled
def _first_marks(count: int) -> int:
    return (1 << min(int(count), MARKS)) - 1


@compiled
def _inside(crowd: Crowd, start: int, rect: Rect) -> int:
    return blocks.inside(crowd[0], crowd[1], start, int(rect[0]), int(rect[1]), int(rect[2]), int(rect[3]))


@compiled
def _near(bodies: np.ndarray, start: int, body: Any, reach: float) -> int:
    return blocks.near(bodies["x"], bodies["y"], bodies.itemsize // 8, start, body.x, body.y, reach + 0.0)
