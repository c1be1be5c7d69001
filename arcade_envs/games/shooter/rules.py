"""Shooter: hold out against a swarm that thickens by the second.

Lengths are in sixtieths of a pixel (`PX` to the pixel), so a speed in px/s is a whole step each frame.
Enemies all share one speed, so they stand still along a track and the field scrolls past them.
"""

import math

import numpy as np

from arcade_envs.core.compiler import compiled
from arcade_envs.core.controller import Controls
from arcade_envs.core.events import Event, note
from arcade_envs.core.game import FPS, Param, State, record, state_dtype
from arcade_envs.core.random import randint, random

WIDTH, HEIGHT = 512, 480  # pixels
PX = FPS
RIGHT, BOTTOM = WIDTH * PX, HEIGHT * PX
SHIP_SIZE = 39 * PX
START_X, START_Y = 50 * PX, 240 * PX
ENEMY_WIDTH, ENEMY_HEIGHT = 80 * PX, 39 * PX
CALM_PER_FRAME = 0.9998829299376185  # 0.993 ** (1 / 60), spelled out because pow() varies by machine
POINTS_PER_KILL = 100
NO_ENEMY = -1

FORWARD, UPWARD, DOWNWARD = range(3)
BULLET_DX, BULLET_DY = (1, 0, 0), (0, -1, 1)
BULLET_WIDTH, BULLET_HEIGHT = (18 * PX, 9 * PX, 9 * PX), (8 * PX, 5 * PX, 5 * PX)

MIN_ENEMY_SPEED, MIN_BULLET_SPEED, MIN_RELOAD = 80, 400, 5
MAX_ENEMIES = math.ceil((RIGHT + ENEMY_WIDTH) / MIN_ENEMY_SPEED) + 1
MAX_BULLETS = 3 * (math.ceil(RIGHT / MIN_BULLET_SPEED / MIN_RELOAD) + 1)

PARAMS = (
    Param("ship_speed", 200, 50, 600, "px/s on each axis"),
    Param("enemy_speed", (100, 130, 160, 200), MIN_ENEMY_SPEED, 400, "px/s"),
    Param("bullet_speed", 500, MIN_BULLET_SPEED, 1000, "px/s"),
    Param("reload_frames", 7, MIN_RELOAD, 60, "the fewest frames between volleys"),
    Param("head_start", (0, 15, 30, 45), 0, 300, "seconds that the swarm has already had to thicken"),
)

# A bullet was at (x, y) on frame `since`, and can touch nothing before frame `due`.
BULLET = record(("x", "i2"), ("y", "i2"), ("since", "i4"), ("due", "i4"), ("kind", "i4"))
STATE = state_dtype(
    PARAMS,
    ("x", "i4"),  # the ship's top left corner
    ("y", "i4"),
    ("loaded_frame", "i4"),  # the first frame on which it can fire again
    ("bullets_due", "i4"),  # the earliest `due` of any bullet
    ("calm", "f8"),  # the chance that no enemy appears on a frame
    ("enemy_count", "i4"),
    ("bullet_count", "i4"),
    ("bullets", BULLET, (MAX_BULLETS,)),
    ("enemy_track", "i4", (MAX_ENEMIES,)),  # left edges along the track, oldest and so leftmost first
    ("enemy_y", "i2", (MAX_ENEMIES,)),
    events=24,
)


@compiled
def reset(s: State) -> None:
    s.x, s.y = START_X, START_Y
    s.loaded_frame = s.bullets_due = s.enemy_count = s.bullet_count = 0
    s.calm = CALM_PER_FRAME ** (s.params.head_start * FPS)


@compiled
def tick(s: State, controls: Controls) -> float:
    s.x = min(max(s.x + round(controls.x * s.params.ship_speed), 0), RIGHT - SHIP_SIZE)
    s.y = min(max(s.y + round(controls.y * s.params.ship_speed), 0), BOTTOM - SHIP_SIZE)
    if controls.fire & (s.frame >= s.loaded_frame):
        fire(s)

    if s.enemy_count > 0 and enemy_x(s, 0) + ENEMY_WIDTH <= 0:
        remove_enemy(s, 0)
    s.calm *= CALM_PER_FRAME
    if random(s) >= s.calm:
        add_enemy(s, RIGHT, randint(s, 0, BOTTOM - ENEMY_HEIGHT))

    kills = resolve_bullets(s) if s.frame >= s.bullets_due else 0
    if touched_enemy(s, s.x, s.y, SHIP_SIZE, SHIP_SIZE) != NO_ENEMY:
        s.terminated = True
        note(s, Event.DEATH, (s.x + SHIP_SIZE / 2) / PX, (s.y + SHIP_SIZE / 2) / PX)
        return kills - 1.0
    return float(kills)


@compiled
def scroll(s: State) -> int:
    """How far along the enemies' track the field's left edge is."""
    return s.frame * s.params.enemy_speed


@compiled
def enemy_x(s: State, enemy: int) -> int:
    return s.enemy_track[enemy] - scroll(s)


@compiled
def add_enemy(s: State, x: int, y: int) -> None:
    s.enemy_track[s.enemy_count] = x + scroll(s)
    s.enemy_y[s.enemy_count] = y
    s.enemy_count += 1


@compiled
def remove_enemy(s: State, enemy: int) -> None:
    s.enemy_count -= 1
    for later in range(enemy, s.enemy_count):
        s.enemy_track[later] = s.enemy_track[later + 1]
        s.enemy_y[later] = s.enemy_y[later + 1]


@compiled
def touched_enemy(s: State, x: int, y: int, width: int, height: int) -> int:
    """The oldest enemy that overlaps a box on the field."""
    left = x + scroll(s)
    for enemy in range(s.enemy_count):
        dx, dy = s.enemy_track[enemy] - left, int(s.enemy_y[enemy]) - y
        if dx >= width:
            break
        if (dx > -ENEMY_WIDTH) & (dy > -ENEMY_HEIGHT) & (dy < height):
            return enemy
    return NO_ENEMY


@compiled
def fire(s: State) -> None:
    x, y = s.x + SHIP_SIZE // 2, s.y + SHIP_SIZE // 2
    for kind in (FORWARD, UPWARD, DOWNWARD):
        add_bullet(s, kind, x, y, s.frame - 1)  # input comes before movement, so it moves on this frame
    s.loaded_frame = s.frame + s.params.reload_frames
    note(s, Event.SHOT, x / PX, y / PX)


@compiled
def add_bullet(s: State, kind: int, x: int, y: int, since: int) -> None:
    bullet = s.bullets[s.bullet_count]
    bullet.kind, bullet.x, bullet.y, bullet.since = kind, x, y, since
    bullet.due = s.bullets_due = s.frame
    s.bullet_count += 1


@compiled
def bullet_position(s: State, bullet: State) -> tuple[int, int]:
    """Its top left corner."""
    flown = (s.frame - bullet.since) * s.params.bullet_speed
    return bullet.x + BULLET_DX[bullet.kind] * flown, bullet.y + BULLET_DY[bullet.kind] * flown


@compiled
def resolve_bullets(s: State) -> int:
    """Test the bullets that are due, oldest first, and return the number of kills."""
    kills = kept = 0
    soonest = s.frame + WIDTH
    for index in range(s.bullet_count):
        bullet = s.bullets[index]
        if bullet.due <= s.frame:
            x, y = bullet_position(s, bullet)
            if x > RIGHT or not 0 <= y <= BOTTOM:
                continue
            enemy = touched_enemy(s, x, y, BULLET_WIDTH[bullet.kind], BULLET_HEIGHT[bullet.kind])
            if enemy != NO_ENEMY:
                kill(s, enemy)
                kills += 1
                continue
            bullet.due = s.frame + max(1, clear_frames(s, bullet.kind, x, y))
        soonest = min(soonest, bullet.due)
        s.bullets[kept] = bullet
        kept += 1
    s.bullet_count, s.bullets_due = kept, soonest
    return kills


@compiled
def clear_frames(s: State, kind: int, x: int, y: int) -> int:
    """Frames until a bullet could first touch an enemy or leave the field. It may be low, never high."""
    speed, width, height = s.params.bullet_speed, BULLET_WIDTH[kind], BULLET_HEIGHT[kind]
    closing = s.params.enemy_speed + BULLET_DX[kind] * speed
    room = (RIGHT - x, y, BOTTOM - y)[kind]
    clear = min(room // speed + 1, (RIGHT - x - width) // closing + 1)  # the edge, and enemies yet to come
    left = x + scroll(s)
    for enemy in range(s.enemy_count):
        dx, dy = s.enemy_track[enemy] - left, int(s.enemy_y[enemy]) - y
        above, below = -dy - ENEMY_HEIGHT, dy - height
        in_path = (dx > -ENEMY_WIDTH) & ((above < 0) | (kind == UPWARD)) & ((below < 0) | (kind == DOWNWARD))
        meet = max((dx - width) / closing, max(above, below) / speed)
        if in_path & (meet * closing < dx + ENEMY_WIDTH):
            clear = min(clear, int(np.floor(meet)) + 1)
    return clear


@compiled
def kill(s: State, enemy: int) -> None:
    x, y = enemy_x(s, enemy) + ENEMY_WIDTH / 2, s.enemy_y[enemy] + ENEMY_HEIGHT / 2
    note(s, Event.KILL, x / PX, y / PX)
    remove_enemy(s, enemy)
    s.score += POINTS_PER_KILL
