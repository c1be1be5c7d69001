"""Spacewar: two ships duel around a star. Lengths are pixels, speeds are per frame.

Positions are measured from the star, so that one seat's game is exactly the other's with signs reversed.
"""

import math

import numpy as np

from arcade_envs.kit import (
    LENGTH,
    Controls,
    Event,
    Param,
    State,
    any_near,
    any_pair_near,
    capacity,
    close_gap,
    compiled,
    cos_sin,
    inverse_root,
    length,
    limits,
    note,
    oriented_boxes_overlap,
    randint,
    record,
    state_dtype,
    uniform,
    within,
)

WIDTH = HEIGHT = 600  # the arena is round, so its field must be square
CENTRE = WIDTH / 2
ARENA_RADIUS = WIDTH / 2
ENTRY_RADIUS = ARENA_RADIUS - 10
STAR_RADIUS = 12.0
MAX_PULL = 1.0
SHIP_SIZE = (16.0, 8.0)  # length, width
SHOT_SIZE = (2.0, 6.0)
SHIP_REACH = length(*SHIP_SIZE) / 2  # centre to corner
SHOT_REACH = length(*SHOT_SIZE) / 2
START_OFFSET = ARENA_RADIUS / 2
START_SHIFT = 20.0
START_TURNS = 5

# A heading counts turns, clockwise from the first ship's start, which faces down and right.
TURN_DEGREES = 4  # a frame, to the nearest angle that fits the circle
HEADINGS = 2 * round(180 / TURN_DEGREES)  # an even number, so that each has its exact opposite
_HALF_CIRCLE = np.array([cos_sin(45.0 + 360 / HEADINGS * turn - 180) for turn in range(HEADINGS // 2)])
DIRECTIONS = np.concatenate([-_HALF_CIRCLE, _HALF_CIRCLE])

MIN_RELOAD, MIN_SHOT_SPEED, MAX_RANGE = 10, 1.5, 400.0
PARAMS = (
    Param("thrust", 0.01, 0.0, 0.1, "px/frame each frame"),
    Param("max_speed", 1.0, 0.25, 3.0, "a ship's top speed, px/frame"),
    Param("star_pull", 50.0, 0.0, 500.0, "the star's pull is this over the squared distance"),
    Param(
        "shot_speed",
        2.0,
        MIN_SHOT_SPEED,
        4.0,
        "px/frame; above 2, shots that meet head on can slip past each other",
    ),
    Param("shot_range", 250.0, 50.0, MAX_RANGE, "px"),
    Param("reload_frames", 18, MIN_RELOAD, 120, "the fewest frames between shots"),
)

LOWEST, HIGHEST = limits(PARAMS)
MAX_SHOTS = capacity(math.ceil(HIGHEST.shot_range / LOWEST.shot_speed / LOWEST.reload_frames) + 1)

BODY = (
    ("x", LENGTH),
    ("y", LENGTH),
    ("vx", LENGTH),
    ("vy", LENGTH),
    ("heading", within(0, HEADINGS - 1, "u1")),
)
SHOT = record(*BODY, ("last_frame", "i4"))
SHIP = record(
    *BODY,
    ("loaded_frame", "i4"),  # the first frame on which it can fire again
    ("opening_turns", "i4"),  # how far a built-in pilot turns at the start; negative is left
    ("thrusting", "?"),
    ("destroyed", "?"),
    ("shot_count", within(0, MAX_SHOTS)),
    ("shots", SHOT, (MAX_SHOTS,)),  # oldest first
)
STATE = state_dtype(PARAMS, ("ships", SHIP, (2,)), events=16, details=2)  # an event's detail is a seat


@compiled
def reset(s: State) -> None:
    for seat in range(2):
        ship = s.ships[seat]
        corner = START_OFFSET if seat else -START_OFFSET
        shift = START_SHIFT * math.sqrt(uniform(s, 0.0, 1.0))  # uniform over a disc
        cos, sin = cos_sin(uniform(s, -180.0, 180.0))
        ship.x, ship.y = corner + shift * cos, corner + shift * sin
        ship.vx = ship.vy = 0.0
        ship.heading = (seat * HEADINGS // 2 + randint(s, -START_TURNS, START_TURNS)) % HEADINGS
        ship.opening_turns = randint(s, -(HEADINGS // 4), HEADINGS // 4)
        ship.loaded_frame = ship.shot_count = 0
        ship.thrusting = ship.destroyed = False


@compiled
def tick(s: State, controls: Controls, rival: Controls) -> float:
    for seat in range(2):
        steer(s, seat, rival if seat else controls)
        move_ship(s, seat)
    for seat in range(2):
        move_shots(s, s.ships[seat])
    collide(s)
    for seat in range(2):
        if s.ships[seat].destroyed:
            s.terminated = True
            s.score += 1 if seat else -1
            note_at(s, Event.DEATH, s.ships[seat], seat)
    return float(s.score) if s.terminated else 0.0


@compiled
def direction(body: State) -> tuple[float, float]:
    return DIRECTIONS[body.heading, 0], DIRECTIONS[body.heading, 1]


@compiled
def note_at(s: State, kind: Event, body: State, seat: int) -> None:
    note(s, kind, CENTRE + body.x, CENTRE + body.y, seat)


@compiled
def steer(s: State, seat: int, controls: Controls) -> None:
    ship = s.ships[seat]
    heading = int(ship.heading) + int(controls.x)
    ship.heading = heading if 0 <= heading < HEADINGS else heading % HEADINGS
    cos, sin = direction(ship)
    ship.thrusting = controls.y < 0
    thrust = s.params.thrust * ship.thrusting
    ship.vx += thrust * cos
    ship.vy += thrust * sin
    if s.frame >= ship.loaded_frame and controls.fire:
        add_shot(s, ship, ship.x + cos * SHIP_SIZE[0] / 2, ship.y + sin * SHIP_SIZE[0] / 2, ship.heading)
        ship.loaded_frame = s.frame + s.params.reload_frames
        note_at(s, Event.SHOT, ship, seat)


@compiled
def add_shot(s: State, ship: State, x: float, y: float, heading: int) -> None:
    if ship.shot_count == MAX_SHOTS:
        return
    shot = ship.shots[ship.shot_count]
    shot.x, shot.y, shot.heading = x, y, heading
    cos, sin = direction(shot)
    shot.vx, shot.vy = s.params.shot_speed * cos, s.params.shot_speed * sin
    shot.last_frame = s.frame + int(s.params.shot_range / s.params.shot_speed) - 1
    ship.shot_count += 1


@compiled
def remove_shot(ship: State, index: int) -> None:
    ship.shot_count -= 1
    close_gap(ship.shots, index, ship.shot_count)


@compiled
def move_ship(s: State, seat: int) -> None:
    ship = s.ships[seat]
    squared = max(ship.x * ship.x + ship.y * ship.y, 1.0)
    pull = min(s.params.star_pull / squared, MAX_PULL) * inverse_root(squared)
    vx, vy = ship.vx - pull * ship.x, ship.vy - pull * ship.y
    slowing = min(s.params.max_speed * inverse_root(max(vx * vx + vy * vy, 1e-9)), 1.0)
    ship.vx, ship.vy = vx * slowing, vy * slowing
    drift(ship)
    if ship.x * ship.x + ship.y * ship.y < STAR_RADIUS**2:
        cos, sin = cos_sin(uniform(s, -180.0, 180.0))
        ship.x, ship.y = ENTRY_RADIUS * cos, ENTRY_RADIUS * sin
        ship.vx = ship.vy = 0.0
        ship.heading = randint(s, 0, HEADINGS - 1)
        note_at(s, Event.WARP, ship, seat)


@compiled
def move_shots(s: State, ship: State) -> None:
    while ship.shot_count > 0 and ship.shots[0].last_frame < s.frame:
        remove_shot(ship, 0)
    for index in range(ship.shot_count):
        drift(ship.shots[index])


@compiled
def drift(body: State) -> None:
    """Move a ship or a shot, which reappears opposite if it reaches the rim."""
    x, y = body.x + body.vx, body.y + body.vy
    body.x, body.y = x, y
    if x * x + y * y >= ARENA_RADIUS**2:
        opposite = -ENTRY_RADIUS / length(x, y)
        body.x, body.y = x * opposite, y * opposite


@compiled
def collide(s: State) -> None:
    """Apply every contact between the two sides."""
    first, second = s.ships[0], s.ships[1]
    if touch(first, SHIP_SIZE, second, SHIP_SIZE):
        first.destroyed = second.destroyed = True
    take_hits(first, second)
    take_hits(second, first)
    if any_pair_near(first.shots, first.shot_count, second.shots, second.shot_count, 2 * SHOT_REACH):
        cancel_shots(s, first, second)


@compiled
def take_hits(ship: State, rival: State) -> None:
    if any_near(rival.shots, rival.shot_count, ship, SHIP_REACH + SHOT_REACH):
        for index in range(rival.shot_count):
            if touch(ship, SHIP_SIZE, rival.shots[index], SHOT_SIZE):
                ship.destroyed = True


@compiled
def cancel_shots(s: State, first: State, second: State) -> None:
    """Remove every shot that touches one of the other side's."""
    cancelled = False
    for i in range(first.shot_count):
        for j in range(second.shot_count):
            a, b = first.shots[i], second.shots[j]
            if touch(a, SHOT_SIZE, b, SHOT_SIZE):
                a.last_frame = b.last_frame = 0
                cancelled = True
                note_at(s, Event.HIT, a, 0)
    if cancelled:
        for ship in (first, second):
            for index in range(ship.shot_count - 1, -1, -1):
                if ship.shots[index].last_frame == 0:
                    remove_shot(ship, index)


@compiled
def squared_distance(a: State, b: State) -> float:
    return (a.x - b.x) ** 2 + (a.y - b.y) ** 2


@compiled
def touch(a: State, a_size: tuple[float, float], b: State, b_size: tuple[float, float]) -> bool:
    if squared_distance(a, b) > ((sum(a_size) + sum(b_size)) / 2) ** 2:
        return False
    return oriented_boxes_overlap(b.x - a.x, b.y - a.y, direction(a), a_size, direction(b), b_size)
