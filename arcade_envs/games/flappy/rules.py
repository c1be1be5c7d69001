"""Flappy: flap through the openings in a line of pipes. Lengths are pixels, speeds are per frame."""

from arcade_envs.core.branches import both, pick
from arcade_envs.kit import (
    Controls,
    Event,
    Param,
    State,
    circle_touches_rect,
    clamp,
    compiled,
    note,
    randint,
    state_dtype,
)

WIDTH, HEIGHT = 350, 525
GROUND_Y = 410.0
BIRD_X = 100.0
BIRD_START_Y = 100.0
BIRD_RADIUS = 15.0
MAX_SPEED = 8.0
RISING_SPEED = -1.0  # a bird going up at least this fast gets a boost, not a fresh flap
PIPE_WIDTH = 20.0
PIPE_START_X = 360.0
OPENING_STEP = 30  # an opening's top edge is 1 to OPENING_STEPS times this
OPENING_STEPS = 10
MAX_PIPES = 8  # the slowest, closest pipes put 7 on the field

PARAMS = (
    Param("gravity", 0.28, 0.05, 1.0, "added to the bird's downward speed, px/frame each frame"),
    Param("flap_speed", 5.0, 1.0, 8.0, "upward speed after a flap, px/frame"),
    Param("flap_boost", 3.0, 0.0, 8.0, "upward speed that a flap adds to a rising bird, px/frame"),
    Param("opening", (150, 130, 110, 90), 40.0, 300.0, "height of the opening in a pipe pair, px"),
    Param("pipe_speed", 1.0, 1.0, 4.0, "px/frame"),
    Param("pipe_interval", (180, 150, 125, 100), 60, 600, "frames between pipe pairs"),
)

STATE = state_dtype(
    PARAMS,
    ("y", "f8"),
    ("vy", "f8"),
    ("fire_held", "?"),
    ("pipes_made", "i4"),
    ("opening_tops", "i2", (MAX_PIPES,)),  # a ring; pipes are numbered from 0, so the next is s.score
)


@compiled
def reset(s: State) -> None:
    s.y = BIRD_START_Y
    s.vy = 0.0
    s.fire_held = False
    s.pipes_made = 0
    add_pipe(s)


@compiled
def tick(s: State, controls: Controls) -> float:
    pressed = controls.fire | (controls.y < 0)
    if both(pressed, not s.fire_held):
        flap(s)
    s.fire_held = pressed
    fall(s)
    if s.frame == s.pipes_made * s.params.pipe_interval:
        add_pipe(s)

    left = pipe_x(s, s.score)
    if both(left >= BIRD_X + BIRD_RADIUS, s.y + BIRD_RADIUS < GROUND_Y):  # as on most frames
        return 0.0
    if s.y + BIRD_RADIUS >= GROUND_Y or (left < BIRD_X + BIRD_RADIUS and touches_next_pipe(s, left)):
        s.terminated = True
        note(s, Event.DEATH, BIRD_X, s.y)
        return -1.0
    if left + PIPE_WIDTH < BIRD_X - BIRD_RADIUS:
        s.score += 1
        note(s, Event.POINT, BIRD_X, s.y)
        return 1.0
    return 0.0


@compiled
def flap(s: State) -> None:
    s.vy = pick(s.vy > RISING_SPEED, -s.params.flap_speed, s.vy - s.params.flap_boost)
    note(s, Event.FLAP, BIRD_X, s.y)


@compiled
def fall(s: State) -> None:
    vy = clamp(s.vy, -MAX_SPEED, MAX_SPEED) + s.params.gravity
    y = s.y + vy
    at_ceiling = y < BIRD_RADIUS
    s.y = BIRD_RADIUS if at_ceiling else y
    s.vy = 0.0 if at_ceiling else vy


@compiled
def add_pipe(s: State) -> None:
    s.opening_tops[s.pipes_made % MAX_PIPES] = OPENING_STEP * randint(s, 1, OPENING_STEPS)
    s.pipes_made += 1


@compiled
def pipe_x(s: State, pipe: int) -> float:
    """The left edge of the numbered pipe pair."""
    return PIPE_START_X - s.params.pipe_speed * (s.frame - pipe * s.params.pipe_interval)


@compiled
def opening_top(s: State, pipe: int) -> float:
    return float(s.opening_tops[abs(pipe) % MAX_PIPES])  # abs() spares the code for negative indices


@compiled
def touches_next_pipe(s: State, left: float) -> bool:
    top, right = opening_top(s, s.score), left + PIPE_WIDTH
    return circle_touches_rect(BIRD_X, s.y, BIRD_RADIUS, left, 0.0, right, top) or circle_touches_rect(
        BIRD_X, s.y, BIRD_RADIUS, left, top + s.params.opening, right, 2.0 * HEIGHT
    )
