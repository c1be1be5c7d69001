"""Time the flaps: skim the bottom of the next opening, and break that habit where it leads to a crash."""

from arcade_envs.games.flappy import observation as see
from arcade_envs.games.flappy import rules
from arcade_envs.kit import Controls, Observation, State, compiled

CLEARANCE = rules.BIRD_RADIUS + 0.5  # px kept between the bird's centre and an opening's edges
HORIZON = 160  # frames
MOST_BREAKS = 3
RUNS = (0b1, 0b11, 0b111)  # a break lasts up to three steps
LAST_BREAK = 60  # the last step with bits enough for a run


@compiled
def play(obs: Observation, frameskip: int, s: State) -> Controls:
    breaks = 0  # a bit for each step on which to do the opposite
    best_frames = frames_survived(obs, frameskip, s, breaks)
    for _ in range(MOST_BREAKS):
        earlier = breaks
        for step in range(min(int(best_frames) // frameskip + 1, LAST_BREAK), -1, -1):
            for run in RUNS:
                if best_frames < HORIZON:
                    frames = frames_survived(obs, frameskip, s, earlier ^ (run << step))
                    if frames > best_frames:
                        best_frames, breaks = frames, earlier ^ (run << step)
    draw(obs, s)
    return move(s, frameskip, breaks)


@compiled
def move(s: State, frameskip: int, breaks: int) -> Controls:
    """Follow the habit, unless the lowest bit of `breaks` says to do the opposite."""
    return Controls(0.0, 0.0, habit(s, frameskip) != (breaks % 2 == 1))


@compiled
def habit(s: State, frameskip: int) -> bool:
    """Flap at the last moment before sinking too low, or to climb faster if that will not overshoot."""
    if s.fire_held:
        return False
    top, gravity = rules.opening_top(s, s.next_pipe), s.params.gravity
    lowest = min(top + s.params.opening, rules.GROUND_Y) - CLEARANCE
    if s.vy > rules.RISING_SPEED:
        return s.y + frameskip * (s.vy + gravity * (frameskip + 1) / 2) > lowest
    boosted = min(s.params.flap_boost - s.vy, rules.MAX_SPEED)
    return s.y > lowest and s.y - boosted**2 / (2 * gravity) > top + CLEARANCE


@compiled
def frames_survived(obs: Observation, frameskip: int, s: State, breaks: int) -> float:
    """Fly by habit, but do the opposite on the steps in `breaks`. A near miss counts a little more."""
    pipes = draw(obs, s)
    for step in range(HORIZON // frameskip + 1):
        controls = move(s, frameskip, breaks)
        breaks >>= 1
        for frame in range(frameskip):
            s.frame += 1
            rules.tick(s, controls)
            if s.terminated:
                off_centre = s.y - rules.opening_top(s, s.next_pipe) - s.params.opening / 2
                return min(step * frameskip + frame, HORIZON) - abs(off_centre) / rules.HEIGHT
            if s.next_pipe == pipes:
                return HORIZON
    return HORIZON


@compiled
def draw(obs: Observation, s: State) -> int:
    """Sketch the observation, and return the number of pipe pairs in sight."""
    s.y = rules.GROUND_Y - obs[see.HEIGHT] * see.Y_SCALE
    s.vy = obs[see.VY] * see.SPEED_SCALE
    s.fire_held = obs[see.FIRE_HELD] > 0
    s.next_pipe, s.pipes_made, s.terminated = 0, rules.MAX_PIPES, False
    speed = s.params.pipe_speed
    s.frame = round((rules.PIPE_START_X - rules.BIRD_X - obs[see.PIPE_DX] * see.X_SCALE) / speed)
    s.params.pipe_interval = round((obs[see.PIPE_DX + 1] - obs[see.PIPE_DX]) * see.X_SCALE / speed)
    s.params.opening = 0.0
    for pipe in range(see.PIPES_SEEN):
        top, bottom = obs[see.PIPE_TOP + pipe] * see.Y_SCALE, obs[see.PIPE_BOTTOM + pipe] * see.Y_SCALE
        s.opening_tops[pipe] = round(s.y + top)
        s.params.opening = max(s.params.opening, bottom - top)  # the ground may hide part of one
    return 2 if obs[see.PIPE_DX + 1] < 1 else 1
