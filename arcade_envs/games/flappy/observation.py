"""What a Flappy agent sees: the bird, and the next two pipe pairs relative to it."""

from arcade_envs.games.flappy.rules import (
    BIRD_RADIUS,
    BIRD_X,
    GROUND_Y,
    HIGHEST,
    MAX_SPEED,
    PIPE_START_X,
    opening_top,
    pipe_x,
)
from arcade_envs.kit import Layout, Observation, State, compiled

PIPES_SEEN = 2
# Round figures, unless the rules need more to keep every entry within [-1, 1].
X_SCALE = max(300.0, PIPE_START_X - BIRD_X)
Y_SCALE = max(400.0, GROUND_Y - BIRD_RADIUS)
SPEED_SCALE = max(10.0, MAX_SPEED + HIGHEST.gravity)

LAYOUT = Layout()
HEIGHT = LAYOUT.add("height", f"the bird's centre above the ground, / {Y_SCALE:g} px")
VY = LAYOUT.add("vy", f"downward speed, / {SPEED_SCALE:g} px a frame")
FIRE_HELD = LAYOUT.add("fire_held", "1 while FIRE is held, so that it must be released before the next flap")
PIPE_DX = LAYOUT.add(
    "pipe{}_dx", f"the pair's left edge from the bird, / {X_SCALE:g} px; 1 if not there yet", PIPES_SEEN
)
PIPE_TOP = LAYOUT.add("pipe{}_top", f"the opening's top edge below the bird, / {Y_SCALE:g} px", PIPES_SEEN)
PIPE_BOTTOM = LAYOUT.add("pipe{}_bottom", "its bottom edge, or the ground, likewise", PIPES_SEEN)


@compiled
def observe(s: State, seat: int, out: Observation) -> None:
    out[HEIGHT] = (GROUND_Y - s.y) * (1 / Y_SCALE)
    out[VY] = s.vy * (1 / SPEED_SCALE)
    out[FIRE_HELD] = s.fire_held
    for slot in range(PIPES_SEEN):
        pipe = s.next_pipe + slot
        seen = pipe < s.pipes_made
        top = opening_top(s, pipe)
        bottom = min(top + s.params.opening, GROUND_Y)
        dx, to_top, to_bottom = (pipe_x(s, pipe) - BIRD_X) * (1 / X_SCALE), top - s.y, bottom - s.y
        out[PIPE_DX + slot] = dx if seen else 1.0
        out[PIPE_TOP + slot] = (to_top if seen else 0.0) * (1 / Y_SCALE)
        out[PIPE_BOTTOM + slot] = (to_bottom if seen else 0.0) * (1 / Y_SCALE)
