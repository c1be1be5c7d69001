"""Shooter: hold out against a swarm that thickens by the second.

Lengths are in sixtieths of a pixel (`PX` to the pixel), so a speed in px/s is a whole step each frame.
Enemies all share one speed, so they stand still along a track and the field scrolls past them.
"""

import math

from arcade_envs.kit import (
    FPS,
    MAX_FRAMES,
    NONE,
    Controls,
    Crowd,
    Event,
    Param,
    Rect,
    State,
    capacity,
    close_gap,
    compiled,
    first_inside,
    is_inside,
    last_listed,
    limits,
    move_all,
    note,
    per_frame,
    randint,
    random,
    shortlist,
    state_dtype,
    within,
)

WIDTH, HEIGHT = 512, 480  # pixels
PX = FPS
RIGHT, BOTTOM = WIDTH * PX, HEIGHT * PX
FIELD = (-1, -1, RIGHT + 1, BOTTOM + 1)  # a point on the field's edge is still inside this
SHIP_SIZE = 39 * PX
START_X, START_Y = 50 * PX, BOTTOM // 2
ENEMY_WIDTH, ENEMY_HEIGHT = 80 * PX, 39 * PX
CALM_PER_SECOND = 0.993
CALM_PER_FRAME = per_frame(CALM_PER_SECOND)
POINTS_PER_KILL = 100

FORWARD, UPWARD, DOWNWARD = range(3)
VOLLEY = (FORWARD, UPWARD, DOWNWARD)
BULLET_DX, BULLET_DY = (1, 0, 0), (0, -1, 1)
BULLET_WIDTH, BULLET_HEIGHT = (18 * PX, 9 * PX, 9 * PX), (8 * PX, 5 * PX, 5 * PX)
LARGEST_BULLET = max(BULLET_WIDTH), max(BULLET_HEIGHT)

MIN_ENEMY_SPEED, MIN_BULLET_SPEED, MIN_RELOAD = 80, 400, 5
PARAMS = (
    Param("ship_speed", 200, 50, 600, "px/s on each axis"),
    Param("enemy_speed", (100, 130, 160, 200), MIN_ENEMY_SPEED, 400, "px/s"),
    Param("bullet_speed", 500, MIN_BULLET_SPEED, 1000, "px/s"),
    Param("reload_frames", 7, MIN_RELOAD, 60, "the fewest frames between volleys"),
    Param("head_start", (0, 15, 30, 45), 0, 300, "seconds that the swarm has already had to thicken"),
)

LOWEST, HIGHEST = limits(PARAMS)
MAX_ENEMIES = capacity(math.ceil((RIGHT + ENEMY_WIDTH) / LOWEST.enemy_speed) + 1)
MAX_VOLLEYS = math.ceil(max(RIGHT, BOTTOM) / LOWEST.bullet_speed / LOWEST.reload_frames)
MAX_BULLETS = capacity(len(VOLLEY) * MAX_VOLLEYS)

FAR = 100 * max(RIGHT, BOTTOM)
PLACE = within(-FAR, FAR)
SPEED = within(-RIGHT, RIGHT, "i2")

STATE = state_dtype(
    PARAMS,
    ("x", PLACE),  # the ship's top left corner
    ("y", PLACE),
    ("loaded_frame", "i4"),  # the first frame on which it can fire again
    ("calm", within(0.0, 1.0)),  # the chance that no enemy appears on a frame
    ("enemy_count", within(0, MAX_ENEMIES)),
    ("bullet_count", within(0, MAX_BULLETS)),
    ("bullet_x", "i4", (MAX_BULLETS,)),  # top left corners
    ("bullet_y", "i4", (MAX_BULLETS,)),
    ("bullet_vx", SPEED, (MAX_BULLETS,)),
    ("bullet_vy", SPEED, (MAX_BULLETS,)),
    ("bullet_kind", within(0, len(BULLET_DX) - 1, "u1"), (MAX_BULLETS,)),
    # Left edges along the track, oldest and so leftmost first, and top edges.
    ("enemy_track", within(-FAR, FAR + MAX_FRAMES * int(HIGHEST.enemy_speed)), (MAX_ENEMIES,)),
    ("enemy_y", within(-BOTTOM, BOTTOM, "i2"), (MAX_ENEMIES,)),
    events=16,
)


@compiled
def reset(s: State) -> None:
    s.x, s.y = START_X, START_Y
    s.loaded_frame = s.enemy_count = s.bullet_count = 0
    s.calm = 1.0
    for _ in range(s.params.head_start):
        s.calm *= CALM_PER_SECOND


@compiled
def tick(s: State, controls: Controls) -> float:
    s.x = min(max(s.x + round(controls.x * s.params.ship_speed), 0), RIGHT - SHIP_SIZE)
    s.y = min(max(s.y + round(controls.y * s.params.ship_speed), 0), BOTTOM - SHIP_SIZE)
    if s.frame >= s.loaded_frame and controls.fire:
        fire(s)
    move_bullets(s)

    while s.enemy_count > 0 and enemy_x(s, 0) + ENEMY_WIDTH <= 0:
        remove_enemy(s, 0)
    s.calm *= CALM_PER_FRAME
    if random(s) >= s.calm:
        add_enemy(s, RIGHT, randint(s, 0, BOTTOM - ENEMY_HEIGHT))

    kills = resolve_bullets(s)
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
def enemies(s: State) -> Crowd:
    return s.enemy_track, s.enemy_y, s.enemy_count


@compiled
def enemy_x(s: State, enemy: int) -> int:
    return s.enemy_track[enemy] - scroll(s)


@compiled
def add_enemy(s: State, x: int, y: int) -> None:
    if s.enemy_count < MAX_ENEMIES:
        s.enemy_track[s.enemy_count] = x + scroll(s)
        s.enemy_y[s.enemy_count] = y
        s.enemy_count += 1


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
    return first_inside(enemies(s), zone)


@compiled
def fire(s: State) -> None:
    x, y = s.x + SHIP_SIZE // 2, s.y + SHIP_SIZE // 2
    for kind in VOLLEY:
        add_bullet(s, kind, x, y)
    s.loaded_frame = s.frame + s.params.reload_frames
    note(s, Event.SHOT, x / PX, y / PX)


@compiled
def add_bullet(s: State, kind: int, x: int, y: int) -> None:
    bullet, speed = s.bullet_count, s.params.bullet_speed
    if bullet < MAX_BULLETS:
        s.bullet_kind[bullet], s.bullet_x[bullet], s.bullet_y[bullet] = kind, x, y
        s.bullet_vx[bullet], s.bullet_vy[bullet] = BULLET_DX[kind] * speed, BULLET_DY[kind] * speed
        s.bullet_count += 1


@compiled
def move_bullets(s: State) -> None:
    move_all(s.bullet_x, s.bullet_vx, s.bullet_count)
    move_all(s.bullet_y, s.bullet_vy, s.bullet_count)


@compiled
def remove_bullet(s: State, bullet: int) -> None:
    """The last bullet takes its place."""
    s.bullet_count = last = s.bullet_count - 1
    s.bullet_x[bullet], s.bullet_y[bullet] = s.bullet_x[last], s.bullet_y[last]
    s.bullet_vx[bullet], s.bullet_vy[bullet] = s.bullet_vx[last], s.bullet_vy[last]
    s.bullet_kind[bullet] = s.bullet_kind[last]


@compiled
def resolve_bullets(s: State) -> int:
    """Remove the bullets that have left the field or hit an enemy, and return the number of kills."""
    bullets = s.bullet_x, s.bullet_y, s.bullet_count
    listed = shortlist(bullets, FIELD, enemies(s), danger_zone(s, 0, 0, *LARGEST_BULLET))
    kills, bullet = 0, last_listed(listed, s.bullet_count)
    while bullet != NONE:
        kills += resolve_bullet(s, bullet)
        bullet = last_listed(listed, bullet)
    return kills


@compiled
def resolve_bullet(s: State, bullet: int) -> int:
    """For a bullet that is off the field or close to an enemy."""
    kind, x, y = s.bullet_kind[bullet], s.bullet_x[bullet], s.bullet_y[bullet]
    if not is_inside(x, y, FIELD):
        remove_bullet(s, bullet)
        return 0
    enemy = touched_enemy(s, danger_zone(s, x, y, BULLET_WIDTH[kind], BULLET_HEIGHT[kind]))
    if enemy == NONE:
        return 0
    kill(s, enemy)
    remove_bullet(s, bullet)
    return 1


@compiled
def kill(s: State, enemy: int) -> None:
    x, y = enemy_x(s, enemy) + ENEMY_WIDTH / 2, s.enemy_y[enemy] + ENEMY_HEIGHT / 2
    note(s, Event.KILL, x / PX, y / PX)
    remove_enemy(s, enemy)
    s.score += POINTS_PER_KILL
