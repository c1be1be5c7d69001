"""Collector: run and jump to catch falling treats. Lengths are pixels, speeds are per frame."""

import math
from typing import NamedTuple

import numpy as np

from arcade_envs.kit import (
    FPS,
    LENGTH,
    Controls,
    Event,
    Param,
    State,
    close_gap,
    compiled,
    limits,
    note,
    randint,
    random,
    record,
    state_dtype,
    uniform,
    within,
)

WIDTH, HEIGHT = 800, 600
ROUND_FRAMES = 3600
PLAYER_WIDTH, PLAYER_HEIGHT = 62.4, 84.0
HITBOX_WIDTH = PLAYER_WIDTH / 2
START_X, START_Y = WIDTH / 2, HEIGHT / 2  # the player's top left corner
FLOOR_Y = HEIGHT - 36.0 - PLAYER_HEIGHT  # the top edge of a standing player
ITEM_START_Y = 10.0
POINTS_PER_REWARD = 25
PLEASING_SHARE = 0.75


class Kind(NamedTuple):
    name: str
    value: int
    size: float
    slowest: float  # px/s
    fastest: float


GOOD_KINDS = [
    Kind("cherry", 5, 50, 100, 150),
    Kind("pretzel", 10, 60, 100, 150),
    Kind("melon", 15, 70, 100, 150),
    Kind("balloon", 15, 60, 20, 70),
    Kind("doughnut", 25, 60, 100, 150),
    Kind("noodles", 30, 65, 100, 150),
    Kind("cake", 35, 60, 100, 150),
]
BAD_KINDS = [Kind("old boot", -25, 60, 50, 150)]
KINDS = (*GOOD_KINDS, *BAD_KINDS)
BAD_KIND = len(GOOD_KINDS)  # the first of the bad ones
if not (GOOD_KINDS and BAD_KINDS):
    raise ValueError("keep a good kind and a bad one. For a game without either, set bad_share to 0 or 1")
if any((kind.value < 0) != (kind in BAD_KINDS) for kind in KINDS):
    raise ValueError("the kinds with negative values, and no others, belong in BAD_KINDS")
VALUES = np.array([kind.value for kind in KINDS])
SIZES = np.array([kind.size for kind in KINDS], dtype=float)
REACHES = (SIZES + HITBOX_WIDTH) / 2  # sideways, between the centres of an item and a player that touch
SPEEDS = np.array([(kind.slowest, kind.fastest) for kind in KINDS]) / FPS

MIN_INTERVAL, MIN_FALL_SCALE = 20, 0.75
PARAMS = (
    Param("acceleration", 0.4, 0.1, 1.0, "added to the running speed by LEFT or RIGHT, px/frame each frame"),
    Param("friction", 0.9, 0.5, 0.92, "multiplies both speeds each frame"),
    Param("gravity", 1.1, 0.5, 3.0, "px/frame each frame"),
    Param("jump_speed", 30.0, 0.0, 40.0, "px/frame"),
    Param("fall_scale", (1, 1.25, 1.5, 2), MIN_FALL_SCALE, 4.0, "multiplies every item's speed"),
    Param("bad_share", (1 / 8, 2 / 8, 3 / 8, 4 / 8), 0.0, 1.0, "the chance that an item is the bad one"),
    Param("item_interval", (90, 60, 40, 25), MIN_INTERVAL, 600, "frames between items"),
)

LOWEST, HIGHEST = limits(PARAMS)
MAX_ITEMS = math.ceil((HEIGHT - ITEM_START_Y) / (SPEEDS.min() * LOWEST.fall_scale) / LOWEST.item_interval) + 1

ITEM = record(
    ("x", LENGTH),  # its centre
    ("y", LENGTH),  # its top edge
    ("speed", within(-HEIGHT, HEIGHT, "f4")),
    ("kind", within(0, len(KINDS) - 1, "u1")),
)
STATE = state_dtype(
    PARAMS,
    ("x", LENGTH),  # the player's centre
    ("y", LENGTH),  # the player's top edge
    ("vx", LENGTH),
    ("vy", LENGTH),
    ("facing", within(-1, 1)),  # -1 left, 1 right
    ("on_offer", "i4"),  # the value of all good items so far
    ("next_item_frame", "i4"),
    ("item_count", within(0, MAX_ITEMS)),
    ("items", ITEM, (MAX_ITEMS,)),  # in the order in which they reach a standing player
    details=len(KINDS),
)


@compiled
def reset(s: State) -> None:
    s.x = START_X + PLAYER_WIDTH / 2
    s.y = START_Y
    s.vx = s.vy = 0.0
    s.facing = 1
    s.on_offer = s.item_count = 0
    s.next_item_frame = s.params.item_interval


@compiled
def tick(s: State, controls: Controls) -> float:
    move_player(s, controls)
    points = drop_items(s)
    if s.frame == s.next_item_frame:
        s.next_item_frame += s.params.item_interval
        add_item(s)
    if s.frame >= ROUND_FRAMES:
        s.terminated = True
        s.success = s.score >= PLEASING_SHARE * s.on_offer
    return points * (1 / POINTS_PER_REWARD)


@compiled
def move_player(s: State, controls: Controls) -> None:
    if s.y >= FLOOR_Y and controls.y < 0:
        s.vy = -s.params.jump_speed
        note(s, Event.JUMP, s.x, s.y + PLAYER_HEIGHT)
    turn = int(controls.x > 0) - int(controls.x < 0)
    s.facing = turn if turn else s.facing
    vx = s.vx + controls.x * s.params.acceleration
    vy = s.vy + s.params.gravity
    s.x += vx
    if s.x < 0:
        s.x += WIDTH
    elif s.x > WIDTH:
        s.x -= WIDTH
    s.y = min(s.y + vy, FLOOR_Y)
    # A coasting speed is cut off before it decays into subnormal numbers, which are very slow.
    friction = s.params.friction
    s.vx = vx * friction if abs(vx) > 1e-9 else 0.0
    s.vy = vy * friction if s.y < FLOOR_Y else 0.0


@compiled
def shortest_way(dx: float) -> float:
    """A sideways distance on a field whose edges join."""
    return dx - WIDTH * np.rint(dx * (1 / WIDTH))


@compiled
def gap(s: State, item: State) -> float:
    """Between the item and the player's hitbox. It is negative when they overlap."""
    beside = abs(shortest_way(item.x - s.x)) - REACHES[item.kind]
    above, below = s.y - (item.y + SIZES[item.kind]), item.y - (s.y + PLAYER_HEIGHT)
    return max(above, below, beside)


@compiled
def drop_items(s: State) -> int:
    """Move the items, remove those that are touched or off the field, and return the points won."""
    points = 0
    for index in range(s.item_count - 1, -1, -1):
        item = s.items[index]
        item.y += item.speed
        if gap(s, item) < 0:
            points += VALUES[item.kind]
            event = Event.PENALTY if item.kind >= BAD_KIND else Event.POINT
            note(s, event, item.x, item.y + SIZES[item.kind] / 2, item.kind)
            remove_item(s, index)
        elif item.y >= HEIGHT:
            remove_item(s, index)
    s.score += points
    return points


@compiled
def add_item(s: State) -> None:
    if s.item_count == MAX_ITEMS:
        return
    if random(s) < s.params.bad_share:
        kind = randint(s, BAD_KIND, len(VALUES) - 1) if len(VALUES) > BAD_KIND + 1 else BAD_KIND
    else:
        kind = randint(s, 0, BAD_KIND - 1)
    x = uniform(s, SIZES[kind] / 2, WIDTH - SIZES[kind] / 2)
    speed = uniform(s, SPEEDS[kind, 0], SPEEDS[kind, 1]) * s.params.fall_scale
    index = s.item_count
    while index > 0 and frames_to_land(s.items[index - 1]) > (FLOOR_Y - SIZES[kind] - ITEM_START_Y) / speed:
        s.items[index] = s.items[index - 1]
        index -= 1
    item = s.items[index]
    item.kind, item.x, item.y, item.speed = kind, x, ITEM_START_Y, speed
    s.item_count += 1
    s.on_offer += max(VALUES[kind], 0)


@compiled
def frames_to_land(item: State) -> float:
    """Until the item is down at a standing player's head."""
    return (FLOOR_Y - SIZES[item.kind] - item.y) / item.speed


@compiled
def remove_item(s: State, index: int) -> None:
    s.item_count -= 1
    close_gap(s.items, index, s.item_count)
