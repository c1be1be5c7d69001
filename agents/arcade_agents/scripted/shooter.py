"""Dodge and clear lanes: fire without pause from the top left corner, where threats come from one side.

Forward shots cover only the top two thirds of the ship. So it flies a lane below the edge, where they
clear the whole of the corner, and ducks into that corner whenever an enemy comes near.
"""

from arcade_envs.core.compiler import compiled
from arcade_envs.core.controller import Controls
from arcade_envs.core.game import Observation, State
from arcade_envs.games.shooter import observation as see
from arcade_envs.games.shooter import rules

LEVEL_LANE = see.LANES // 2  # the first lane that is no higher than the ship
SHIP_LANES = round(rules.SHIP_SIZE / see.LANE_HEIGHT)
LEFT, UP, DOWN = -1.0, -1.0, 1.0


@compiled
def play(obs: Observation, frameskip: int, s: State) -> Controls:
    y = round((obs[see.Y] + 1) / 2 * (rules.BOTTOM - rules.SHIP_SIZE))
    stride = s.params.ship_speed * frameskip
    warning = obs[see.ENEMY_SPEED] * see.SPEED_SCALE * (2 * frameskip)
    lanes_down = round(y / see.LANE_HEIGHT)
    beside_corner = LEVEL_LANE + SHIP_LANES - min(lanes_down, 1)
    coming = obs[see.NEAREST + beside_corner] > (1 - warning / rules.RIGHT) ** see.SHARPNESS
    passing = y + (1 - obs[see.BELOW]) * see.NEAR < see.LANE_HEIGHT + rules.PX
    if coming or passing or y - stride >= see.LANE_HEIGHT - rules.PX:
        return Controls(LEFT, UP, True)
    return Controls(LEFT, DOWN if y < see.LANE_HEIGHT else 0.0, True)
