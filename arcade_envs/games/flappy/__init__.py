"""Flappy, as the engine sees it."""

import numpy as np

from arcade_envs.games.flappy import drawing, observation, rules
from arcade_envs.kit import FormerState, Game, state_dtype

STATE_IN_0_1_0 = state_dtype(
    rules.PARAMS,
    *(("y", "f8"), ("vy", "f8"), ("fire_held", "?"), ("pipes_made", "i4"), ("opening_tops", "i2", (8,))),
)


def count_pipes(old: np.ndarray, new: np.ndarray) -> None:
    """In release 0.1.0 the score was also the number of the next pipe pair."""
    new["next_pipe"] = old["score"]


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
    former_states=(FormerState(STATE_IN_0_1_0, count_pipes),),
)
