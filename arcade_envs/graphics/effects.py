"""Pieces of drawing that games share. All of it follows from the state, so a frame looks the same twice."""

from typing import Any

import numpy as np

from arcade_envs.core.compiler import compiled
from arcade_envs.core.game import State
from arcade_envs.core.geometry import cos_sin
from arcade_envs.core.random import scramble, unit_interval
from arcade_envs.graphics.canvas import Canvas, box, number, rect

HITBOX = 0xFF2BD6
COMPASS = np.array([cos_sin(degrees) for degrees in range(-180, 180, 5)])


@compiled
def noise(seed: int, index: int) -> float:
    """A fixed number in [0, 1) for each pair of non-negative integers. It leaves the game's stream alone."""
    return unit_interval(scramble(np.uint64(int(seed) * 7919 + int(index) + 1)))


@compiled
def level_noise(s: State, index: int) -> float:
    """`noise` that differs from level to level."""
    return noise(int(np.int64(s.level_seed & np.uint64(0xFFFFFFFF))), index)


@compiled
def frames_since_end(s: State) -> int:
    """How far `s.frame` has been raised past the last event of a finished game, to let effects play out."""
    if not s.terminated or s.event_count == 0:
        return 0
    return int(s.frame) - int(s.events[(s.event_count - 1) % len(s.events)].frame)


@compiled
def mix(colour: int, other: int, share: float) -> int:
    """`colour` with a `share` of `other`."""
    weight = int(min(max(share, 0.0), 1.0) * 256)
    red_blue = ((int(colour) & 0xFF00FF) * (256 - weight) + (int(other) & 0xFF00FF) * weight) >> 8
    green = ((int(colour) & 0xFF00) * (256 - weight) + (int(other) & 0xFF00) * weight) >> 8
    return red_blue & 0xFF00FF | green & 0xFF00


@compiled
def scatter(event: Any, index: int, progress: float) -> tuple[float, float]:
    """Where a piece thrown from an event is, within a unit circle, as `progress` goes from 0 to 1."""
    seed = int(event.frame) + abs(int(event.x)) + abs(int(event.y))
    heading = int(noise(seed, 2 * index) * len(COMPASS))
    reach = (0.3 + 0.7 * noise(seed, 2 * index + 1)) * progress * (2 - progress)
    return COMPASS[heading, 0] * reach, COMPASS[heading, 1] * reach


@compiled
def burst(s: State, canvas: Canvas, event: Any, pieces: int, reach: float, frames: int, colour: int) -> None:
    """Square sparks that fly from an event, fall a little and shrink away."""
    progress = (s.frame - event.frame) / frames
    if 0 <= progress < 1:
        for index in range(pieces):
            dx, dy = scatter(event, index, progress)
            size = 1.0 + (1 - progress) * (2 + index % 3)
            x, y = event.x + dx * reach, event.y + (dy + 0.4 * progress * progress) * reach
            rect(canvas, x - size / 2, y - size / 2, size, size, colour)


@compiled
def shadowed_number(
    canvas: Canvas, value: int, x: float, top: float, scale: int, colour: int, align: float
) -> None:
    drop = (scale + 1) // 2
    number(canvas, value, x + drop, top + drop, scale, mix(0x14102A, colour, 0.1), align)
    number(canvas, value, x + 0.0, top + 0.0, scale, colour, align)


@compiled
def hitbox(canvas: Canvas, left: float, top: float, width: float, height: float) -> None:
    box(canvas, left, top, width, height, HITBOX)
