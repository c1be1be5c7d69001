"""Fetch one sheep at a time: run round behind the nearest one, and bark it towards the pen."""

import math

from arcade_envs import kit
from arcade_envs.kit import Controls, Observation, State, compiled
from sheepdog import game

BEHIND = 30.0  # px from a sheep to the place to drive it from
LINED_UP = 0.8  # the cosine of the widest angle between a push and the way to the pen


@compiled
def play(obs: Observation, frameskip: int, s: State) -> Controls:
    """Positions are in pixels from the dog. It does not think ahead, so it leaves the sketch `s` alone."""
    shortest, controls = math.inf, Controls(0.0, 0.0, False)
    for index in range(game.FLOCK):
        x, y = obs[game.SHEEP_DX + index] * game.WIDTH, obs[game.SHEEP_DY + index] * game.WIDTH
        home_x, home_y = obs[game.PEN_DX] * game.WIDTH - x, obs[game.PEN_DY] * game.WIDTH - y
        to_pen = max(kit.length(home_x, home_y), 1.0)
        post_x, post_y = x - BEHIND * home_x / to_pen, y - BEHIND * home_y / to_pen
        run = kit.length(post_x, post_y)
        if run < shortest:
            lined_up = x * home_x + y * home_y > LINED_UP * kit.length(x, y) * to_pen
            stride = game.DOG_SPEED * frameskip
            shortest, controls = run, Controls(towards(post_x, stride), towards(post_y, stride), lined_up)
    return controls


@compiled
def towards(gap: float, stride: float) -> float:
    return math.copysign(1.0, gap) if abs(gap) > stride / 2 else 0.0
