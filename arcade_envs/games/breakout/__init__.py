"""Breakout, as the engine sees it."""

from arcade_envs.games.breakout import drawing, observation, rules
from arcade_envs.kit import Game

GAME = Game(
    id="Arcade/Breakout-v0",
    summary="Steer the ball into a wall of tough bricks.",
    how_to_play=(("LEFT RIGHT", "move the paddle; its tips angle the ball"),),
    size=(rules.WIDTH, rules.HEIGHT),
    actions=("NOOP", "RIGHT", "LEFT"),
    max_frames=18_000,
    params=rules.PARAMS,
    state=rules.STATE,
    observations=observation.LAYOUT.meanings,
    reset=rules.reset,
    tick=rules.tick,
    observe=observation.observe,
    look=drawing.LOOK,
    analogue="x",
    info={"lives": "balls_left"},
)
