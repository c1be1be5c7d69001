"""What a Flappy agent sees: the bird, and the next two pipe pairs relative to it."""

from arcade_envs.core.branches import pick
from arcade_envs.games.flappy.rules import BIRD_X, GROUND_Y, opening_top, pipe_x
from arcade_envs.kit import Layout, Observation, State, compiled

PIPES_SEEN = 2
X_SCALE = 300.0
Y_SCALE = 400.0
SPEED_SCALE = 10.0

LAYOUT = Layout()
HEIGHT = LAYOUT.add("height", "the bird's centre above the ground, / 400 px")
VY = LAYOUT.add("vy", "downward speed, / 10 px a frame")
FIRE_HELD = LAYOUT.add("fire_held", "1 while FIRE is held, so that it must be released before the next flap")
PIPE_DX = LAYOUT.add(
    "pipe{}_dx", "the pair's left edge from the bird, / 300 px; 1 if not there yet", PIPES_SEEN
)
PIPE_TOP = LAYOUT.add("pipe{}_top", "the opening's top edge below the bird, / 400 px", PIPES_SEEN)
PIPE_BOTTOM = LAYOUT.add("pipe{}_bottom", "its bottom edge, or the ground, likewise", PIPES_SEEN)


@compiled
def observe(s: State, seat: int, out: Observation) -> None:
    out[HEIGHT] = (GROUND_Y - s.y) * (1 / Y_SCALE)
    out[VY] = s.vy * (1 / SPEED_SCALE)
    out[FIRE_HELD] = s.fire_held
    for slot in range(PIPES_SEEN):
        pipe = s.score + slot
        seen = pipe < s.pipes_made
        top = opening_top(s, pipe)
        bottom = min(top + s.params.opening, GROUND_Y)
        out[PIPE_DX + slot] = pick(seen, (pipe_x(s, pipe) - BIRD_X) * (1 / X_SCALE), 1.0)
        out[PIPE_TOP + slot] = pick(seen, (top - s.y) * (1 / Y_SCALE), 0.0)
        out[PIPE_BOTTOM + slot] = pick(seen, (bottom - s.y) * (1 / Y_SCALE), 0.0)
