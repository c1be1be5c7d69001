"""Collector, as the engine sees it."""

from arcade_envs.games.collector import drawing, observation, rules
from arcade_envs.kit import FormerState, Game, state_dtype

STATE_IN_0_1_0 = state_dtype(
    rules.PARAMS,
    *((name, "f8") for name in ("x", "y", "vx", "vy")),
    *((name, "i4") for name in ("facing", "on_offer", "next_item_frame", "items_due", "item_count")),
    ("items", rules.ITEM, (119,)),
)

GAME = Game(
    id="Arcade/Collector-v0",
    summary="Catch a minute's worth of falling treats for a waiting friend.",
    how_to_play=(("LEFT RIGHT", "run"), ("UP", "jump")),
    size=(rules.WIDTH, rules.HEIGHT),
    actions=("NOOP", "UP", "RIGHT", "LEFT", "UPRIGHT", "UPLEFT"),
    max_frames=rules.ROUND_FRAMES,
    params=rules.PARAMS,
    state=rules.STATE,
    observations=observation.LAYOUT.meanings,
    reset=rules.reset,
    tick=rules.tick,
    observe=observation.observe,
    look=drawing.LOOK,
    analogue="x",
    has_success=True,
    former_states=(FormerState(STATE_IN_0_1_0),),
)
