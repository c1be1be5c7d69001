"""All that a game's author needs, in one place. Importing this loads Numba but not pygame."""

from arcade_envs.core.compiler import compiled
from arcade_envs.core.controller import ACTIONS, Controls
from arcade_envs.core.events import Event, events_kept, note
from arcade_envs.core.game import FPS, Game, Observation, Param, State, record, state_dtype
from arcade_envs.core.geometry import (
    circle_touches_rect,
    clamp,
    cos_sin,
    length,
    oriented_boxes_overlap,
    unit,
)
from arcade_envs.core.layout import Layout
from arcade_envs.core.random import randint, random, uniform
from arcade_envs.graphics import Canvas, Look, Picture, Sheet, circle, line, number, rect, ring, sprite, text
from arcade_envs.graphics.effects import burst, frames_since_end, noise

__all__ = [  # noqa: RUF022
    # Describing a game
    "ACTIONS", "FPS", "Game", "Layout", "Param", "compiled", "record", "state_dtype",
    "Controls", "Observation", "State",
    # Rules
    "Event", "note", "randint", "random", "uniform",
    "circle_touches_rect", "clamp", "cos_sin", "length", "oriented_boxes_overlap", "unit",
    # Drawing
    "Canvas", "Look", "Picture", "Sheet", "circle", "line", "number", "rect", "ring", "sprite", "text",
    "burst", "events_kept", "frames_since_end", "noise",
]  # fmt: skip
