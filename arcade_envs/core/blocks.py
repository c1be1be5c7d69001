"""Work on a whole block of points at once, for `contacts`.

Each function says in plain Python what it does, and is followed in kernels by vector instructions that do
the same. An answer for each point comes as marks: an integer with one bit for each.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from arcade_envs.core.numba_internals import machine_code

BLOCK = 16  # integer points
HALF_BLOCK = 8  # floating-point ones

_WORD = ir.IntType(32)
_WORDS, _HALVES = ir.VectorType(_WORD, BLOCK), ir.VectorType(ir.IntType(16), 2 * BLOCK)
_REALS = ir.VectorType(ir.DoubleType(), HALF_BLOCK)


def _everywhere(builder: Any, value: Any, vector: Any = _WORDS) -> Any:
    value = value if value.type == vector.element else builder.trunc(value, vector.element)
    first = builder.insert_element(vector(None), value, _WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_WORD, vector.count)(None))


def _address(builder: Any, values: Any, start: Any) -> Any:
    return builder.bitcast(
        builder.gep(values, [start]), ir.VectorType(values.type.pointee, BLOCK).as_pointer()
    )


def _load(builder: Any, values: Any, start: Any, vector: Any = _WORDS) -> Any:
    block = builder.load(_address(builder, values, start), align=1)
    resize = builder.trunc if block.type.element.width > vector.element.width else builder.sext
    return resize(block, vector)


def _first(builder: Any, count: Any, values: Any, otherwise: int) -> Any:
    """The first `count` of `values`, and `otherwise` for the rest."""
    used = builder.icmp_signed("<", _WORDS(list(range(BLOCK))), _everywhere(builder, count))
    return builder.select(used, values, values.type([otherwise] * BLOCK))


def _marks(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), ir.IntType(64))


@machine_code(lambda builder, marks: builder.sub(marks.type(63), builder.ctlz(marks, ir.IntType(1)(0))))
def last_mark(marks: int) -> int:
    """The place of the highest bit that is set, or -1."""
    place = -1
    while marks >> (place + 1):
        place += 1
    return place


def _move(builder: Any, places: Any, speeds: Any, start: Any, count: Any) -> None:
    address = _address(builder, places, start)
    steps = _first(builder, count, _load(builder, speeds, start, address.type.pointee), 0)
    builder.store(builder.add(builder.load(address, align=1), steps), address, align=1)


@machine_code(_move)
def move(places: np.ndarray, speeds: np.ndarray, start: int, count: int) -> None:
    """Move the block's first `count` points."""
    for bit in range(BLOCK):
        places[start + bit] += speeds[start + bit] if bit < count else 0


def _inside(builder: Any, xs: Any, ys: Any, start: Any, left: Any, top: Any, right: Any, bottom: Any) -> Any:
    def between(values: Any, low: Any, high: Any) -> Any:
        least = builder.add(low, low.type(1))
        beyond = builder.sub(_load(builder, values, start), _everywhere(builder, least))
        return builder.icmp_unsigned("<", beyond, _everywhere(builder, builder.sub(high, least)))

    return _marks(builder, builder.and_(between(xs, left, right), between(ys, top, bottom)))


@machine_code(_inside)
def inside(xs: np.ndarray, ys: np.ndarray, start: int, left: int, top: int, right: int, bottom: int) -> int:
    """Marks the points in a rectangle that is not empty."""
    marks = 0
    for bit in range(BLOCK):
        marks |= int(left < int(xs[start + bit]) < right and top < int(ys[start + bit]) < bottom) << bit
    return marks


def _meeting(builder: Any, xs: Any, ys: Any, start: Any, *rest: Any) -> Any:
    """Packs the low 16 bits of x and y in one word, so it also marks points that only seem near in those."""
    other_xs, other_ys, other_start, count, *zone = rest
    left, top, width, height = (_everywhere(builder, each) for each in zone)

    def packed(x: Any, y: Any) -> Any:
        return builder.or_(builder.and_(x, _WORDS([0xFFFF] * BLOCK)), builder.shl(y, _WORDS([16] * BLOCK)))

    def halves(words: Any) -> Any:
        return builder.bitcast(words, _HALVES)

    def least(a: Any, b: Any) -> Any:
        return builder.select(builder.icmp_unsigned("<", a, b), a, b)

    points = packed(_load(builder, xs, start), _load(builder, ys, start))
    corners, size = builder.add(halves(points), halves(packed(left, top))), halves(packed(width, height))
    others = packed(_load(builder, other_xs, other_start), _load(builder, other_ys, other_start))
    others = _first(builder, count, others, 0xC000C000)  # unused slots go where they are seldom met
    misses = []
    for index in range(BLOCK):
        apart = builder.sub(halves(builder.shuffle_vector(others, others, _WORDS([index] * BLOCK))), corners)
        misses.append(builder.bitcast(builder.sub(apart, least(apart, size)), _WORDS))
    while len(misses) > 1:
        misses = list(map(least, misses[::2], misses[1::2]))
    return _marks(builder, builder.icmp_unsigned("==", misses[0], _WORDS(None)))


@machine_code(_meeting)
def meeting(
    xs: np.ndarray, ys: np.ndarray, start: int,
    other_xs: np.ndarray, other_ys: np.ndarray, other_start: int, count: int,
    left: int, top: int, width: int, height: int,
) -> int:  # fmt: skip
    """Marks the points that have one of `count` others in a zone around them, edges included."""
    marks = 0
    for other in range(other_start, other_start + min(count, BLOCK)):
        x, y = int(other_xs[other]) - left, int(other_ys[other]) - top
        marks |= inside(xs, ys, start, x - width - 1, y - height - 1, x + 1, y + 1)
    return marks


def _near(builder: Any, xs: Any, ys: Any, stride: Any, start: Any, x: Any, y: Any, reach: Any) -> Any:
    def squared_gaps(values: Any, centre: Any) -> Any:
        block = _REALS(None)
        for bit in range(HALF_BLOCK):
            address = builder.gep(values, [builder.mul(builder.add(start, start.type(bit)), stride)])
            block = builder.insert_element(block, builder.load(address), _WORD(bit))
        gaps = builder.fsub(block, _everywhere(builder, centre, _REALS))
        return builder.fmul(gaps, gaps)

    limit = _everywhere(builder, builder.fmul(reach, reach), _REALS)
    return _marks(
        builder, builder.fcmp_ordered("<=", builder.fadd(squared_gaps(xs, x), squared_gaps(ys, y)), limit)
    )


@machine_code(_near)
def near(xs: np.ndarray, ys: np.ndarray, stride: int, start: int, x: float, y: float, reach: float) -> int:
    """Marks which of half a block of points are within `reach` of (x, y). They lie `stride` values apart."""
    marks = 0
    for bit in range(HALF_BLOCK):
        dx, dy = xs[start + bit] - x, ys[start + bit] - y
        marks |= int(dx * dx + dy * dy <= reach * reach) << bit
    return marks
