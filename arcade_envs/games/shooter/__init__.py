"""Shooter, as the engine sees it."""

import numpy as np

from arcade_envs.games.shooter import drawing, observation, rules
from arcade_envs.kit import ACTIONS, FormerState, Game, record, state_dtype

STATE_IN_0_1_0 = state_dtype(
    rules.PARAMS,
    *((name, "i4") for name in ("x", "y", "loaded_frame", "bullets_due")),
    ("calm", "f8"),
    ("enemy_count", "i4"),
    ("bullet_count", "i4"),
    ("bullet_due", "i4", (48,)),
    ("bullets", record(("x", "i2"), ("y", "i2"), ("since", "i4"), ("kind", "u1")), (48,)),
    ("enemy_track", "i4", (448,)),
    ("enemy_y", "i2", (448,)),
    events=16,
)


def place_bullets(old: np.ndarray, new: np.ndarray) -> None:
    """Release 0.1.0 kept where each bullet was on the frame `since`."""
    bullets, speed = old["bullets"], old["params"]["bullet_speed"][:, None]
    new["bullet_kind"] = bullets["kind"]
    for axis, directions in (("x", rules.BULLET_DX), ("y", rules.BULLET_DY)):
        step = np.take(directions, bullets["kind"], mode="clip") * speed
        new[f"bullet_v{axis}"] = step
        new[f"bullet_{axis}"] = bullets[axis] + step * (old["frame"][:, None] - bullets["since"])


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
    former_states=(FormerState(STATE_IN_0_1_0, place_bullets),),
)
