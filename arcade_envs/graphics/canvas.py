"""The display list that a game fills, back to front. Lengths are field pixels and colours are 0xRRGGBB."""

from typing import Any, TypeAlias

from arcade_envs.core.compiler import compiled
from arcade_envs.core.game import record
from arcade_envs.graphics.art.lettering import ADVANCE

SPRITE, RECT, BOX, CIRCLE, RING, LINE, GLYPH = range(7)
CAPACITY = 4096
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0  # how lettering sits on its x

# (u, v) is a rectangle's size, a circle's radius, a line's far end or a glyph's scale.
# `code` is a sprite's number or a glyph's character.
ITEM = record(
    ("kind", "i4"), ("x", "f4"), ("y", "f4"), ("u", "f4"), ("v", "f4"), ("colour", "i4"), ("code", "i4")
)
CANVAS = record(("count", "i8"), ("small", "?"), ("items", ITEM, (CAPACITY,)))

Canvas: TypeAlias = Any
"""One `CANVAS` record. `canvas.small` is true while it is filled for a pixel observation."""


@compiled
def _add(canvas: Canvas, kind: int, x: float, y: float, u: float, v: float, colour: int, code: int) -> None:
    item = canvas.items[canvas.count & (CAPACITY - 1)]  # `check_count` reports a list that wrapped
    canvas.count += 1
    item.kind, item.colour, item.code = kind, colour, code
    item.x, item.y, item.u, item.v = x, y, u, v


def check_count(count: int) -> None:
    if count > CAPACITY:
        raise ValueError(f"the game drew {count:,} items in one frame, and the limit is {CAPACITY:,}")


@compiled
def sprite(canvas: Canvas, code: int, x: float, y: float) -> None:
    """A sprite from the game's `Sheet`, centred on (x, y)."""
    _add(canvas, SPRITE, float(x), float(y), 0.0, 0.0, 0, int(code))


@compiled
def rect(canvas: Canvas, left: float, top: float, width: float, height: float, colour: int) -> None:
    _add(canvas, RECT, float(left), float(top), float(width), float(height), int(colour), 0)


@compiled
def box(canvas: Canvas, left: float, top: float, width: float, height: float, colour: int) -> None:
    """A rectangle's outline, one pixel thick."""
    _add(canvas, BOX, float(left), float(top), float(width), float(height), int(colour), 0)


@compiled
def circle(canvas: Canvas, x: float, y: float, radius: float, colour: int) -> None:
    _add(canvas, CIRCLE, float(x), float(y), float(radius), 0.0, int(colour), 0)


@compiled
def ring(canvas: Canvas, x: float, y: float, radius: float, colour: int) -> None:
    """A circle's outline, one pixel thick."""
    _add(canvas, RING, float(x), float(y), float(radius), 0.0, int(colour), 0)


@compiled
def line(canvas: Canvas, x: float, y: float, to_x: float, to_y: float, colour: int) -> None:
    """A line one pixel thick."""
    _add(canvas, LINE, float(x), float(y), float(to_x), float(to_y), int(colour), 0)


@compiled
def text(
    canvas: Canvas, words: bytes, x: float, top: float, scale: int, colour: int, align: float = LEFT
) -> None:
    """Lettering such as `b"SCORE"`, with capitals 7 * `scale` high."""
    left = x - align * scale * (ADVANCE * len(words) - 1)
    for index in range(len(words)):
        _glyph(canvas, int(words[index]), left, float(top), index, scale, int(colour))


@compiled
def number(
    canvas: Canvas, value: int, x: float, top: float, scale: int, colour: int, align: float = LEFT
) -> None:
    """A whole number in the lettering of `text`."""
    rest, length, power = abs(int(value)), 1 + (value < 0), 10
    while rest >= power and length < 18:
        length, power = length + 1, power * 10
    left = x - align * scale * (ADVANCE * length - 1)
    for index in range(length - 1, -1, -1):
        code = _MINUS if value < 0 and index == 0 else _ZERO + rest % 10
        _glyph(canvas, code, left, float(top), index, scale, int(colour))
        rest //= 10


_MINUS, _ZERO = b"-0"


@compiled
def _glyph(canvas: Canvas, code: int, left: float, top: float, index: int, scale: int, colour: int) -> None:
    _add(canvas, GLYPH, left + index * ADVANCE * scale, top, float(scale), 0.0, colour, code)
