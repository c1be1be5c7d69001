"""Runs of bytes, painted with one vector instruction each.

Small sprites have rows of a few bytes, too short for LLVM to vectorise a loop. Each function here says
in plain Python what it does, and that is what runs without Numba or with its bounds checks on. The vector
forms touch `LANES` bytes whatever `count` is, so their arrays need that many spare bytes at the end.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from arcade_envs.core.numba_internals import machine_code

LANES = 16
FILL_STEP = 15  # whole pixels of one or three bytes

_BYTES, _WORDS, _INTS = (ir.VectorType(ir.IntType(bits), LANES) for bits in (8, 16, 32))


def _address(builder: Any, array: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(array, [offset]), _BYTES.as_pointer())


def _load(builder: Any, array: Any, offset: Any) -> Any:
    return builder.load(_address(builder, array, offset), align=1)


def _repeat(builder: Any, parts: list[Any]) -> Any:
    """A vector of the low bytes of `parts`, over and over."""
    vector = ir.Constant(_BYTES, None)
    for lane, part in enumerate(parts):
        vector = builder.insert_element(vector, builder.trunc(part, _BYTES.element), _INTS.element(lane))
    return builder.shuffle_vector(vector, vector, _INTS([lane % len(parts) for lane in range(LANES)]))


def _store(builder: Any, image: Any, at: Any, vector: Any, count: Any) -> None:
    """Change only the first `count` bytes."""
    count = builder.select(builder.icmp_signed("<", count, count.type(LANES)), count, count.type(LANES))
    wanted = builder.icmp_signed("<", _BYTES(list(range(LANES))), _repeat(builder, [count]))
    merged = builder.select(wanted, vector, _load(builder, image, at))
    builder.store(merged, _address(builder, image, at), align=1)


def _blend(builder: Any, image: Any, at: Any, ink: Any, clarity: Any, start: Any, count: Any) -> None:
    weight = builder.add(builder.zext(_load(builder, clarity, start), _WORDS), _WORDS([1] * LANES))
    product = builder.mul(builder.zext(_load(builder, image, at), _WORDS), weight)
    behind = builder.trunc(builder.lshr(product, _WORDS([8] * LANES)), _BYTES)
    _store(builder, image, at, builder.add(_load(builder, ink, start), behind), count)


@machine_code(_blend)
def blend(image: np.ndarray, at: int, ink: np.ndarray, clarity: np.ndarray, start: int, count: int) -> None:
    """Lay up to `LANES` bytes of premultiplied `ink` over the image. Its `clarity` is 255 less its alpha."""
    for lane in range(min(count, LANES)):
        behind = np.int64(image[at + lane]) * (np.int64(clarity[start + lane]) + 1) >> 8
        image[at + lane] = ink[start + lane] + behind


def _fill(builder: Any, image: Any, at: Any, colour: Any, count: Any) -> None:
    pattern = _repeat(builder, [builder.lshr(colour, colour.type(bits)) for bits in (16, 8, 0)])
    _store(builder, image, at, pattern, count)


@machine_code(_fill)
def fill(image: np.ndarray, at: int, colour: int, count: int) -> None:
    """Repeat the three bytes of `colour` over up to `LANES` bytes of the image."""
    for lane in range(min(count, LANES)):
        image[at + lane] = colour >> (16 - 8 * (lane % 3)) & 255


def _copy(builder: Any, target: Any, at: Any, source: Any, start: Any, count: Any) -> None:
    arguments = [builder.gep(target, [at]), builder.gep(source, [start]), count]
    memcpy = builder.module.declare_intrinsic("llvm.memcpy", [each.type for each in arguments])
    builder.call(memcpy, [*arguments, ir.IntType(1)(0)])


@machine_code(_copy)
def copy(target: np.ndarray, at: int, source: np.ndarray, start: int, count: int) -> None:
    """Copy between C-ordered byte arrays of any shape, as if they were flat."""
    into, out_of = target.reshape(target.size), source.reshape(source.size)
    for index in range(count):
        into[at + index] = out_of[start + index]
