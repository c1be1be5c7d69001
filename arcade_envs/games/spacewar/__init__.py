"""Spacewar, as the engine sees it."""

from arcade_envs.games.spacewar import drawing, observation, rules
from arcade_envs.games.spacewar.opponent import opponent
from arcade_envs.kit import ACTIONS, FormerState, Game, record, state_dtype

SHIP_IN_0_1_0 = record(
    *((name, rules.SHIP[name]) for name in rules.SHIP.names or () if name != "shots"),
    ("shots", rules.SHOT, (28,)),
)
STATE_IN_0_1_0 = state_dtype(
    rules.PARAMS, ("collisions_due", "i4"), ("ships", SHIP_IN_0_1_0, (2,)), events=16
)

GAME = Game(
    id="Arcade/Spacewar-v0",
    summary="Duel another ship around a star.",
    how_to_play=(("LEFT RIGHT", "turn"), ("UP", "thrust"), ("FIRE", "shoot")),
    size=(rules.WIDTH, rules.HEIGHT),
    actions=tuple(action for action in ACTIONS if "DOWN" not in action),
    max_frames=3_600,
    params=rules.PARAMS,
    state=rules.STATE,
    observations=observation.LAYOUT.meanings,
    reset=rules.reset,
    tick=rules.tick,
    observe=observation.observe,
    look=drawing.LOOK,
    opponent=opponent,
    former_states=(FormerState(STATE_IN_0_1_0),),
)
