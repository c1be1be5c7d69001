"""Shooter: hold out against a swarm that thickens by the second.

Lengths are in sixtieths of a pixel (`PX` to the pixel), so a speed in px/s is a whole step each frame.
Enemies all share one speed, so they stand still along a track and the field scrolls past them.
"""

import math

from arcade_envs.core.branches import both, pick
from arcade_envs.core.crowds import NONE, Rect, capacity, close_gap, first_inside, steps_to_first
from arcade_envs.kit import (
    FPS,
    Controls,
    Event,
    Param,
    State,
    compiled,
    note,
    randint,
    random,
    record,
    state_dtype,
)

WIDTH, HEIGHT = 512, 480  # pixels
PX = FPS
RIGHT, BOTTOM = WIDTH * PX, HEIGHT * PX
SHIP_SIZE = 39 * PX
START_X, START_Y = 50 * PX, 240 * PX
ENEMY_WIDTH, ENEMY_HEIGHT = 80 * PX, 39 * PX
CALM_PER_SECOND = 0.993
CALM_PER_FRAME = 0.9998829299376185  # 0.993 ** (1 / 60), spelled out because pow() varies by machine
POINTS_PER_KILL = 100

FORWARD, UPWARD, DOWNWARD = range(3)
BULLET_DX, BULLET_DY = (1, 0, 0), (0, -1, 1)
BULLET_WIDTH, BULLET_HEIGHT = (18 * PX, 9 * PX, 9 * PX), (8 * PX, 5 * PX, 5 * PX)

MIN_ENEMY_SPEED, MIN_BULLET_SPEED, MIN_RELOAD = 80, 400, 5
MAX_ENEMIES = capacity(math.ceil((RIGHT + ENEMY_WIDTH) / MIN_ENEMY_SPEED) + 1)
MAX_BULLETS = 3 * math.ceil(RIGHT / MIN_BULLET_SPEED / MIN_RELOAD)

PARAMS = (
    Param("ship_speed", 200, 50, 600, "px/s on each axis"),
    Param("enemy_speed", (100, 130, 160, 200), MIN_ENEMY_SPEED, 400, "px/s"),
    Param("bullet_speed", 500, MIN_BULLET_SPEED, 1000, "px/s"),
    Param("reload_frames", 7, MIN_RELOAD, 60, "the fewest frames between volleys"),
    Param("head_start", (0, 15, 30, 45), 0, 300, "seconds that the swarm has already had to thicken"),
)

BULLET = record(("x", "i2"), ("y", "i2"), ("since", "i4"), ("kind", "u1"))  # at (x, y) on frame `since`
STATE = state_dtype(
    PARAMS,
    ("x", "i4"),  # the ship's top left corner
    ("y", "i4"),
    ("loaded_frame", "i4"),  # the first frame on which it can fire again
    ("bullets_due", "i4"),  # the earliest of `bullet_due`
    ("calm", "f8"),  # the chance that no enemy appears on a frame
    ("enemy_count", "i4"),
    ("bullet_count", "i4"),
    ("bullet_due", "i4", (MAX_BULLETS,)),  # each flies straight, and needs no test before this frame
    ("bullets", BULLET, (MAX_BULLETS,)),
    ("enemy_track", "i4", (MAX_ENEMIES,)),  # left edges along the track, oldest and so leftmost first
    ("enemy_y", "i2", (MAX_ENEMIES,)),
    events=16,
)


@compiled
def reset(s: State) -> None:
    s.x, s.y = START_X, START_Y
    s.loaded_frame = s.bullets_due = s.enemy_count = s.bullet_count = 0
    s.calm = 1.0
    for _ in range(s.params.head_start):
        s.calm *= CALM_PER_SECOND


@compiled
def tick(s: State, controls: Controls) -> float:
    s.x = min(max(s.x + round(controls.x * s.params.ship_speed), 0), RIGHT - SHIP_SIZE)
    s.y = min(max(s.y + round(controls.y * s.params.ship_speed), 0), BOTTOM - SHIP_SIZE)
    if both(controls.fire, s.frame >= s.loaded_frame):
        fire(s)

    if s.enemy_count > 0 and enemy_x(s, 0) + ENEMY_WIDTH <= 0:
        remove_enemy(s, 0)
    s.calm *= CALM_PER_FRAME
    if random(s) >= s.calm:
        add_enemy(s, RIGHT, randint(s, 0, BOTTOM - ENEMY_HEIGHT))

    kills = resolve_bullets(s) if s.frame >= s.bullets_due else 0
    if touched_enemy(s, danger_zone(s, s.x, s.y, SHIP_SIZE, SHIP_SIZE)) != NONE:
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
    for index in range(s.bullet_count):  # forward bullets in its lane must look again in time
        bullet = s.bullets[index]
        if both(
            bullet.kind == FORWARD,
            (int(bullet.y) - ENEMY_HEIGHT < y) & (y < int(bullet.y) + BULLET_HEIGHT[FORWARD]),
        ):
            gap = x - bullet_position(s, bullet)[0] - BULLET_WIDTH[FORWARD]
            due = s.frame + int(gap / (s.params.bullet_speed + s.params.enemy_speed))
            s.bullet_due[index] = min(s.bullet_due[index], due)
            s.bullets_due = min(s.bullets_due, due)


@compiled
def remove_enemy(s: State, enemy: int) -> None:
    s.enemy_count -= 1
    close_gap(s.enemy_track, enemy, s.enemy_count)
    close_gap(s.enemy_y, enemy, s.enemy_count)


@compiled
def danger_zone(s: State, x: int, y: int, width: int, height: int) -> Rect:
    """Where on the track an enemy's corner is when the enemy overlaps a box on the field."""
    left = x + scroll(s)
    return left - ENEMY_WIDTH, y - ENEMY_HEIGHT, left + width, y + height


@compiled
def touched_enemy(s: State, zone: Rect) -> int:
    return first_inside(s.enemy_track, s.enemy_y, s.enemy_count, zone)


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
    s.bullet_due[s.bullet_count] = s.bullets_due = s.frame
    s.bullet_count += 1


@compiled
def bullet_position(s: State, bullet: State) -> tuple[int, int]:
    """Its top left corner."""
    flown = (s.frame - bullet.since) * s.params.bullet_speed
    return bullet.x + BULLET_DX[bullet.kind] * flown, bullet.y + BULLET_DY[bullet.kind] * flown


@compiled
def remove_bullet(s: State, index: int) -> None:
    s.bullet_count -= 1
    s.bullets[index] = s.bullets[s.bullet_count]
    s.bullet_due[index] = s.bullet_due[s.bullet_count]


@compiled
def resolve_bullets(s: State) -> int:
    """Test the bullets that are due, and return the number of kills."""
    kills = 0
    soonest = s.frame + NONE
    for index in range(s.bullet_count - 1, -1, -1):
        if s.bullet_due[index] <= s.frame:
            kills += resolve_bullet(s, index)
        soonest = min(soonest, s.bullet_due[index] if index < s.bullet_count else soonest)
    s.bullets_due = soonest
    return kills


@compiled
def resolve_bullet(s: State, index: int) -> int:
    kind, speed = s.bullets[index].kind, s.params.bullet_speed
    x, y = bullet_position(s, s.bullets[index])
    room = pick(kind == FORWARD, RIGHT - x, pick(kind == UPWARD, y, BOTTOM - y))
    if room < 0:
        remove_bullet(s, index)
        return 0

    zone = danger_zone(s, x, y, BULLET_WIDTH[kind], BULLET_HEIGHT[kind])
    vx, vy = BULLET_DX[kind] * speed + s.params.enemy_speed, BULLET_DY[kind] * speed  # along the track
    to_enemy = steps_to_first(s.enemy_track, s.enemy_y, s.enemy_count, zone, vx, vy)
    enemy = touched_enemy(s, zone) if to_enemy == 0 else NONE
    if enemy != NONE:
        kill(s, enemy)
        remove_bullet(s, index)
        return 1

    to_edge = int(room / speed) + 1
    # An enemy yet to appear could drift into an upright bullet's way, but no sooner than this.
    to_newcomer = pick(kind == FORWARD, NONE, int((RIGHT - x - BULLET_WIDTH[kind]) / vx) + 1)
    s.bullet_due[index] = s.frame + max(1, min(to_enemy, to_edge, to_newcomer))
    return 0


@compiled
def kill(s: State, enemy: int) -> None:
    x, y = enemy_x(s, enemy) + ENEMY_WIDTH / 2, s.enemy_y[enemy] + ENEMY_HEIGHT / 2
    note(s, Event.KILL, x / PX, y / PX)
    remove_enemy(s, enemy)
    s.score += POINTS_PER_KILL
