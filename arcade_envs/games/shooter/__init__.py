"""Shooter, as the engine sees it."""

from arcade_envs.games.shooter import drawing, observation, rules
from arcade_envs.kit import ACTIONS, Game

GAME = Game(
    id="Arcade/Shooter-v0",
    summary="Hold out against a swarm that thickens by the second.",
    how_to_play=(("UP DOWN LEFT RIGHT", "fly"), ("FIRE", "shoot ahead, up and down")),
    size=(rules.WIDTH, rules.HEIGHT),
    actions=ACTIONS,
    max_frames=18_000,
    params=rules.PARAMS,
    state=rules.STATE,
    observations=observation.LAYOUT.meanings,
    reset=rules.reset,
    tick=rules.tick,
    observe=observation.observe,
    look=drawing.LOOK,
    analogue="xy",
)
