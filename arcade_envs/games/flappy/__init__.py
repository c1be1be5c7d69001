"""Flappy, as the engine sees it."""

from arcade_envs.games.flappy import drawing, observation, rules
from arcade_envs.kit import Game

GAME = Game(
    id="Arcade/Flappy-v0",
    summary="Flap through the openings between the pipes.",
    how_to_play=(("FIRE", "flap"),),
    size=(rules.WIDTH, rules.HEIGHT),
    actions=("NOOP", "FIRE"),
    max_frames=18_000,
    params=rules.PARAMS,
    state=rules.STATE,
    observations=observation.LAYOUT.meanings,
    reset=rules.reset,
    tick=rules.tick,
    observe=observation.observe,
    look=drawing.LOOK,
)
