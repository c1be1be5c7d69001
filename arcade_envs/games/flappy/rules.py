"""Flappy: flap through the openings in a line of pipes. Lengths are pixels, speeds are per frame."""

import math

from arcade_envs.kit import (
    LENGTH,
    MAX_FRAMES,
    Controls,
    Event,
    Param,
    State,
    circle_touches_rect,
    clamp,
    compiled,
    limits,
    note,
    randint,
    state_dtype,
    within,
)

WIDTH, HEIGHT = 350, 525
GROUND_Y = HEIGHT - 115.0
BIRD_X = 100.0
BIRD_START_Y = 100.0
BIRD_RADIUS = 15.0
MAX_SPEED = 8.0
RISING_SPEED = -1.0  # a bird going up at least this fast gets a boost, not a fresh flap
PIPE_WIDTH = 20.0
PIPE_START_X = WIDTH + 10.0
OPENING_STEP = 30  # an opening's top edge is 1 to OPENING_STEPS times this
OPENING_STEPS = max(int(GROUND_Y - 110) // OPENING_STEP, 1)  # keeps 110 px or more above the ground
POINTS_PER_PIPE = 1

PARAMS = (
    Param("gravity", 0.28, 0.05, 1.0, "added to the bird's downward speed, px/frame each frame"),
    Param("flap_speed", 5.0, 1.0, 8.0, "upward speed after a flap, px/frame"),
    Param("flap_boost", 3.0, 0.0, 8.0, "upward speed that a flap adds to a rising bird, px/frame"),
    Param("opening", (150, 130, 110, 90), 40.0, 300.0, "height of the opening in a pipe pair, px"),
    Param("pipe_speed", 1.0, 1.0, 4.0, "px/frame"),
    Param("pipe_interval", (180, 150, 125, 100), 60, 600, "frames between pipe pairs"),
)
LOWEST, HIGHEST = limits(PARAMS)
MAX_PIPES = math.ceil((PIPE_START_X + PIPE_WIDTH) / LOWEST.pipe_speed / LOWEST.pipe_interval) + 1
MOST_MADE = MAX_FRAMES // LOWEST.pipe_interval + 1  # pipe pairs in the longest episode

STATE = state_dtype(
    PARAMS,
    ("y", LENGTH),
    ("vy", LENGTH),
    ("fire_held", "?"),
    ("next_pipe", within(0, MOST_MADE, "i2")),  # the next pair to pass; they are numbered from 0
    ("pipes_made", within(0, MOST_MADE)),
    # A ring, in which each new pair replaces the oldest.
    ("opening_tops", within(0, max(HEIGHT, OPENING_STEP * OPENING_STEPS), "i2"), (MAX_PIPES,)),
)


@compiled
def reset(s: State) -> None:
    s.y = BIRD_START_Y
    s.vy = 0.0
    s.fire_held = False
    s.next_pipe = s.pipes_made = 0
    add_pipe(s)


@compiled
def tick(s: State, controls: Controls) -> float:
    pressed = controls.fire or controls.y < 0
    if pressed > s.fire_held:  # pressed now, and not on the frame before
        flap(s)
    s.fire_held = pressed
    if s.frame == s.pipes_made * s.params.pipe_interval:
        add_pipe(s)
    fall(s)

    left = pipe_x(s, s.next_pipe)
    if left >= BIRD_X + BIRD_RADIUS and s.y + BIRD_RADIUS < GROUND_Y:  # as on most frames
        return 0.0
    if s.y + BIRD_RADIUS >= GROUND_Y or touches_a_pipe(s):
        s.terminated = True
        note(s, Event.DEATH, BIRD_X, s.y)
        return -1.0
    if left + PIPE_WIDTH < BIRD_X - BIRD_RADIUS:
        s.next_pipe += 1
        s.score += POINTS_PER_PIPE
        note(s, Event.POINT, BIRD_X, s.y)
        return 1.0
    return 0.0


@compiled
def flap(s: State) -> None:
    fresh, boosted = -s.params.flap_speed, s.vy - s.params.flap_boost
    s.vy = fresh if s.vy > RISING_SPEED else boosted
    note(s, Event.FLAP, BIRD_X, s.y)


@compiled
def fall(s: State) -> None:
    vy = clamp(s.vy, -MAX_SPEED, MAX_SPEED) + s.params.gravity
    y = s.y + vy
    at_ceiling = y < BIRD_RADIUS
    s.y = BIRD_RADIUS if at_ceiling else y
    s.vy = 0.0 if at_ceiling else vy


@compiled
def slot(pipe: int) -> int:
    """Where in the ring the numbered pipe pair is kept."""
    return abs(int(pipe)) % MAX_PIPES  # abs() spares the code for negative indices


@compiled
def add_pipe(s: State) -> None:
    s.opening_tops[slot(s.pipes_made)] = OPENING_STEP * randint(s, 1, OPENING_STEPS)
    s.pipes_made += 1


@compiled
def pipe_x(s: State, pipe: int) -> float:
    """The left edge of the numbered pipe pair."""
    return PIPE_START_X - s.params.pipe_speed * (s.frame - pipe * s.params.pipe_interval)


@compiled
def opening_top(s: State, pipe: int) -> float:
    return float(s.opening_tops[slot(pipe)])


@compiled
def touches_a_pipe(s: State) -> bool:
    for pipe in range(max(s.next_pipe, s.pipes_made - MAX_PIPES), s.pipes_made):
        left, top = pipe_x(s, pipe), opening_top(s, pipe)
        if left >= BIRD_X + BIRD_RADIUS:
            break
        right, bottom = left + PIPE_WIDTH, top + s.params.opening
        if circle_touches_rect(BIRD_X, s.y, BIRD_RADIUS, left, 0.0, right, top):
            return True
        if circle_touches_rect(BIRD_X, s.y, BIRD_RADIUS, left, bottom, right, 2.0 * HEIGHT):
            return True
    return False
