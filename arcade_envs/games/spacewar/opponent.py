"""The built-in pilots, one for each difficulty level. They use the same stick and button as a player."""

from arcade_envs.core.compiler import compiled
from arcade_envs.core.controller import Controls
from arcade_envs.core.game import State
from arcade_envs.core.geometry import cos_sin
from arcade_envs.games.spacewar.rules import TURN_DEGREES, direction

OPENING_FRAMES = 30
FIRING_RANGE = 375.0
CALM_SHOTS = 2  # more of the player's shots than this make the first pilot thrust
AIM_COS, AIM_SIN = cos_sin(float(TURN_DEGREES))
HALF_TURN_COS, HALF_TURN_SIN = cos_sin(TURN_DEGREES / 2)


@compiled
def opponent(s: State, seat: int) -> Controls:
    return chase(s, seat)


@compiled
def chase(s: State, seat: int) -> Controls:
    """Level 0: point straight at the rival and fire."""
    ship, rival = s.ships[seat], s.ships[1 - seat]
    if s.frame <= OPENING_FRAMES:
        turning = s.frame <= abs(ship.opening_turns)
        return Controls((1.0 if ship.opening_turns > 0 else -1.0) if turning else 0.0, -1.0, False)
    cos, sin = direction(ship)
    dx, dy = rival.x - ship.x, rival.y - ship.y
    ahead, right = dx * cos + dy * sin, dy * cos - dx * sin
    aimed = abs(right) * AIM_COS <= ahead * AIM_SIN
    near = dx * dx + dy * dy < FIRING_RANGE**2
    on_line = abs(right) * HALF_TURN_COS <= ahead * HALF_TURN_SIN
    thrust = (aimed & (not near)) | (rival.shot_count > CALM_SHOTS)
    return Controls(0.0 if on_line else (1.0 if right > 0 else -1.0), -1.0 if thrust else 0.0, aimed & near)
