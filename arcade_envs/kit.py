"""All that a game's author needs, in one place. Importing this loads Numba but not pygame."""

from arcade_envs.core.compiler import compiled
from arcade_envs.core.contacts import (
    NONE,
    Crowd,
    Rect,
    any_near,
    any_pair_near,
    capacity,
    cells_near,
    close_gap,
    count_below,
    first_inside,
    is_inside,
    last_listed,
    move_all,
    share_out,
    shortlist,
    survey_lanes,
)
from arcade_envs.core.controller import ACTIONS, Controls
from arcade_envs.core.events import Event, events_kept, note
from arcade_envs.core.game import (
    FPS,
    LENGTH,
    MAX_FRAMES,
    FormerState,
    Game,
    Layout,
    Observation,
    Param,
    State,
    limits,
    record,
    state_dtype,
    within,
)
from arcade_envs.core.geometry import (
    circle_touches_rect,
    clamp,
    cos_sin,
    inverse_root,
    length,
    oriented_boxes_overlap,
    per_frame,
    unit,
)
from arcade_envs.core.random import randint, random, uniform
from arcade_envs.core.sounds import BRIGHT, REED, ROUND, Tune, hiss, melody, tone
from arcade_envs.graphics import (
    Canvas,
    Look,
    Picture,
    Sheet,
    box,
    circle,
    line,
    number,
    rect,
    ring,
    sprite,
    text,
)
from arcade_envs.graphics.art.picture import rgb, shifted
from arcade_envs.graphics.canvas import CENTRE, LEFT, RIGHT
from arcade_envs.graphics.effects import (
    COMPASS,
    HITBOX,
    burst,
    frames_since_end,
    hitbox,
    level_noise,
    mix,
    noise,
    scatter,
    shadowed_number,
)

__all__ = [  # noqa: RUF022
    # Describing a game
    "ACTIONS", "FPS", "FormerState", "Game", "Layout", "Param", "compiled", "record", "state_dtype",
    "Controls", "Observation", "State", "LENGTH", "MAX_FRAMES", "limits", "within",
    # Rules
    "Event", "note", "randint", "random", "uniform", "per_frame",
    "circle_touches_rect", "clamp", "cos_sin", "length", "oriented_boxes_overlap", "unit", "inverse_root",
    # Crowds and contacts
    "NONE", "Crowd", "Rect", "capacity", "close_gap", "move_all", "is_inside", "first_inside", "shortlist",
    "last_listed", "any_near", "any_pair_near", "cells_near", "count_below", "share_out", "survey_lanes",
    # Drawing
    "Canvas", "Look", "Picture", "Sheet", "circle", "line", "number", "rect", "ring", "sprite", "text",
    "burst", "events_kept", "frames_since_end", "noise", "level_noise", "scatter", "COMPASS",
    "box", "hitbox", "HITBOX", "shadowed_number", "LEFT", "CENTRE", "RIGHT", "mix", "rgb", "shifted",
    # Sound
    "Tune", "hiss", "melody", "tone", "BRIGHT", "REED", "ROUND",
]  # fmt: skip
