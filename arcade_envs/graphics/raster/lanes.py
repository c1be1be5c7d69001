"""Runs of bytes, painted with one vector instruction each.

Small sprites have rows of a few bytes, too short for LLVM to vectorise a loop. Each function here says
in plain Python what it does, and that is what runs without Numba or with its bounds checks on. The vector
forms touch `LANES` bytes whatever `count` is, so their arrays need that many spare bytes at the end.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, overload

LANES = 16
FILL_STEP = 15  # whole pixels of one or three bytes


def blend(image: np.ndarray, at: int, ink: np.ndarray, clarity: np.ndarray, start: int, count: int) -> None:
    """Lay up to `LANES` bytes of premultiplied `ink` over the image. Its `clarity` is 255 less its alpha."""
    for lane in range(min(count, LANES)):
        behind = np.int64(image[at + lane]) * (np.int64(clarity[start + lane]) + 1) >> 8
        image[at + lane] = ink[start + lane] + behind


def fill(image: np.ndarray, at: int, colour: int, count: int) -> None:
    """Repeat the three bytes of `colour` over up to `LANES` bytes of the image."""
    for lane in range(min(count, LANES)):
        image[at + lane] = colour >> (16 - 8 * (lane % 3)) & 255


def copy(target: np.ndarray, at: int, source: np.ndarray, start: int, count: int) -> None:
    """Copy between C-ordered byte arrays of any shape, as if they were flat."""
    into, out_of = target.reshape(target.size), source.reshape(source.size)
    for index in range(count):
        into[at + index] = out_of[start + index]


_BYTES, _WORDS, _INTS = (ir.VectorType(ir.IntType(bits), LANES) for bits in (8, 16, 32))


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [offset])


def _load(builder: Any, address: Any) -> Any:
    return builder.load(builder.bitcast(address, _BYTES.as_pointer()), align=1)


def _repeat(builder: Any, parts: list[Any]) -> Any:
    """A vector of the low bytes of `parts`, over and over."""
    vector = ir.Constant(_BYTES, None)
    for lane, part in enumerate(parts):
        vector = builder.insert_element(vector, builder.trunc(part, _BYTES.element), _INTS.element(lane))
    return builder.shuffle_vector(vector, vector, _INTS([lane % len(parts) for lane in range(LANES)]))


def _store(builder: Any, address: Any, vector: Any, count: Any) -> None:
    """Change only the first `count` bytes."""
    count = builder.select(builder.icmp_signed("<", count, count.type(LANES)), count, count.type(LANES))
    wanted = builder.icmp_signed("<", _BYTES(list(range(LANES))), _repeat(builder, [count]))
    merged = builder.select(wanted, vector, _load(builder, address))
    builder.store(merged, builder.bitcast(address, _BYTES.as_pointer()), align=1)


@intrinsic
def _blend(typing: Any, image: Any, at: Any, ink: Any, clarity: Any, start: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, image, values[0], values[1])
        colours = _load(builder, _address(context, builder, ink, values[2], values[4]))
        clear = _load(builder, _address(context, builder, clarity, values[3], values[4]))
        weight = builder.add(builder.zext(clear, _WORDS), _WORDS([1] * LANES))
        product = builder.mul(builder.zext(_load(builder, address), _WORDS), weight)
        behind = builder.trunc(builder.lshr(product, _WORDS([8] * LANES)), _BYTES)
        _store(builder, address, builder.add(colours, behind), values[5])

    return numba.void(image, numba.intp, ink, clarity, numba.intp, numba.intp), generate


@intrinsic
def _fill(typing: Any, image: Any, at: Any, colour: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pattern = _repeat(builder, [builder.lshr(values[2], values[2].type(bits)) for bits in (16, 8, 0)])
        _store(builder, _address(context, builder, image, values[0], values[1]), pattern, values[3])

    return numba.void(image, numba.intp, numba.intp, numba.intp), generate


@intrinsic
def _copy(typing: Any, target: Any, at: Any, source: Any, start: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        into = _address(context, builder, target, values[0], values[1])
        cgutils.raw_memcpy(builder, into, _address(context, builder, source, *values[2:4]), values[4], 1)

    return numba.void(target, numba.intp, source, numba.intp, numba.intp), generate


def _speed_up(plain: Callable[..., None], vector: Callable[..., None]) -> None:
    def fast(*arguments: Any) -> None:
        vector(*arguments)

    @overload(plain, strict=False, jit_options={"forceinline": True})
    def choose(*arguments: Any) -> Callable[..., None]:
        return plain if numba.config.BOUNDSCHECK else fast  # type: ignore[attr-defined]


_speed_up(blend, _blend)
_speed_up(fill, _fill)
_speed_up(copy, _copy)
