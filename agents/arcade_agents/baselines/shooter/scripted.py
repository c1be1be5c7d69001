"""Dodge and clear lanes: fire without pause from the top left corner, where threats come from one side.

Forward shots cover only the top two thirds of the ship. So it flies a lane below the edge, where they
clear the whole of the corner, and ducks into that corner whenever an enemy comes near.
"""

import math

from arcade_envs.games.shooter import observation as see
from arcade_envs.games.shooter import rules
from arcade_envs.kit import Controls, Observation, State, compiled

LEVEL_LANE = see.LANES // 2  # the first lane that is no higher than the ship
CORNER = 3 * see.LANE_HEIGHT  # enemies higher than this would hit the ship in its corner
LEFT, UP, DOWN = -1.0, -1.0, 1.0


@compiled
def play(obs: Observation, frameskip: int, s: State) -> Controls:
    y = round((obs[see.Y] + 1) / 2 * (rules.BOTTOM - rules.SHIP_SIZE))
    stride = s.params.ship_speed * frameskip
    post = math.ceil(see.LANE_HEIGHT / stride) * stride  # the first stop that is a lane below the edge
    if y > post or post_is_threatened(obs, y, post, frameskip + post / s.params.ship_speed):
        return Controls(LEFT, UP, True)
    return Controls(LEFT, DOWN if y < post else 0.0, True)


@compiled
def post_is_threatened(obs: Observation, y: int, post: int, frames: float) -> bool:
    """Whether an enemy that will miss the corner is crossing the post, or will be within `frames`."""
    threatened = y + (1 - obs[see.BELOW]) * see.NEAR < post + rules.PX
    too_near = (1 - obs[see.ENEMY_SPEED] * see.SPEED_SCALE * frames / rules.RIGHT) ** see.SHARPNESS
    first, last = (CORNER - y) // see.LANE_HEIGHT, (post + rules.SHIP_SIZE - y) // see.LANE_HEIGHT
    for lane in range(max(LEVEL_LANE + first, 0), min(LEVEL_LANE + last + 1, see.LANES)):
        threatened = threatened or obs[see.NEAREST + lane] > too_near
    return threatened
