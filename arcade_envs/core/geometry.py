"""Shapes and angles, using only arithmetic that gives the same bits on every machine."""

import decimal
import math

from arcade_envs.core.compiler import compiled
from arcade_envs.core.game import FPS


@compiled
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@compiled
def unit(value: float) -> float:
    """`value` kept within an observation's range."""
    return clamp(value, -1.0, 1.0)


@compiled
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@compiled
def inverse_root(value: float) -> float:
    """1 / sqrt(value), arranged so that the processor can work on the root and the division at once."""
    return math.sqrt(value) * (1 / value)


def per_frame(factor: float) -> float:
    """What to multiply by on each frame, to multiply by `factor` each second. Not for compiled code."""
    exact = decimal.Context(prec=40)  # the last bit of `factor ** (1 / FPS)` varies by machine
    return float(exact.power(decimal.Decimal(factor), exact.divide(1, FPS)))


@compiled
def cos_sin(degrees: float) -> tuple[float, float]:
    """For angles within 180 degrees of zero. A series, since C libraries differ in their last digits."""
    angle = degrees * (math.pi / 180)
    cos = sin = 1.0
    for order in range(24, 0, -2):
        cos = 1.0 - cos * angle * angle * (1.0 / (order * (order - 1)))
        sin = 1.0 - sin * angle * angle * (1.0 / (order * (order + 1)))
    return cos, sin * angle


@compiled
def circle_touches_rect(
    x: float, y: float, radius: float, left: float, top: float, right: float, bottom: float
) -> bool:
    dx = x - clamp(x, left, right)
    dy = y - clamp(y, top, bottom)
    return dx * dx + dy * dy < radius * radius


@compiled
def oriented_boxes_overlap(
    dx: float,
    dy: float,
    a_heading: tuple[float, float],
    a_size: tuple[float, float],
    b_heading: tuple[float, float],
    b_size: tuple[float, float],
) -> bool:
    """The separating-axis test for boxes of (length, width) whose centres are (dx, dy) apart."""
    cos = abs(a_heading[0] * b_heading[0] + a_heading[1] * b_heading[1])
    sin = abs(a_heading[0] * b_heading[1] - a_heading[1] * b_heading[0])
    for heading, size, other in ((a_heading, a_size, b_size), (b_heading, b_size, a_size)):
        along = abs(dx * heading[0] + dy * heading[1])
        across = abs(dy * heading[0] - dx * heading[1])
        if 2 * along >= size[0] + other[0] * cos + other[1] * sin:
            return False
        if 2 * across >= size[1] + other[0] * sin + other[1] * cos:
            return False
    return True
