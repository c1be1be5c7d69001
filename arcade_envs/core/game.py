"""The game contract: the tables and functions that the engine needs from a game."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from gymnasium.envs.registration import parse_env_id

from arcade_envs.core.controller import ACTIONS, Controls

FPS = 60
LEVELS = 4

State: TypeAlias = Any
"""One record of a game's dtype, with its fields as attributes."""

Observation: TypeAlias = np.ndarray
"""A float32 vector for `observe` to fill."""


@dataclass(frozen=True)
class Param:
    """A named constant that users can override. It is an integer if `low` is one."""

    name: str
    default: float | tuple[float, float, float, float]
    """One value, or one for each difficulty level."""
    low: float
    high: float
    meaning: str

    @property
    def is_integer(self) -> bool:
        return isinstance(self.low, int)

    @property
    def by_level(self) -> tuple[float, ...]:
        return self.default if isinstance(self.default, tuple) else (self.default,) * LEVELS


def record(*fields: tuple[Any, ...]) -> np.dtype:
    """A structured dtype whose fields read as attributes, compiled or not."""
    formats = [np.dtype(each[1:] if len(each) > 2 else each[1]) for each in fields]
    offsets, end = [], 0
    for part in formats:
        offsets.append(end + -end % _alignment(part))
        end = offsets[-1] + part.itemsize
    size = end + -end % max(map(_alignment, formats), default=1)
    layout = {
        "names": [each[0] for each in fields],
        "formats": formats,
        "offsets": offsets,
        "itemsize": size,
    }
    return np.dtype((np.record, np.dtype(layout, align=True)))  # type: ignore[call-overload]


def _alignment(dtype: np.dtype) -> int:
    """NumPy reports 1 for any np.record, so it would misplace the nested ones."""
    fields = dtype.base.fields
    return dtype.alignment if fields is None else max((_alignment(f[0]) for f in fields.values()), default=1)


HELD = record(("x", "f4"), ("y", "f4"), ("fire", "?"))
EVENT = record(("frame", "i4"), ("kind", "i2"), ("detail", "i2"), ("x", "i2"), ("y", "i2"))


def state_dtype(params: Sequence[Param], *fields: tuple[Any, ...], events: int = 8) -> np.dtype:
    """The record that holds all of one environment: the engine's fields around the game's own `fields`.

    Fields that every step touches come first, so that they share cache lines.
    """
    values = record(*((param.name, "i4" if param.is_integer else "f8") for param in params))
    return record(
        ("frame", "i4"),  # the frame being played, from 1; 0 after a reset
        ("steps", "i4"),
        ("score", "i4"),
        ("terminated", "?"),
        ("truncated", "?"),
        ("success", "?"),
        ("difficulty", "i1"),
        ("rng", "u8"),  # the level's random stream
        ("total_reward", "f8"),
        ("event_count", "u4"),
        ("params", values),
        *fields,
        ("events", EVENT, (events,)),  # a ring of the latest events
        ("held", HELD, (2,)),  # each seat's last controls, for sticky actions
        ("engine_rng", "u8"),  # sticky actions and the choice of the next level
        ("episode_seed", "u8"),  # `reset(seed=episode_seed)` starts this episode again
        ("level_seed", "u8"),
        ("next_difficulty", "i1"),
        ("next_params", values),
        ("overridden", "u1", (max(1, len(params)),)),  # parameters that a change of level leaves alone
    )


@dataclass(frozen=True, eq=False)
class Game:
    """A game: a few tables, and functions marked `@compiled` that work on one state record."""

    id: str
    summary: str
    how_to_play: tuple[tuple[str, str], ...]
    """Pairs of a control (LEFT RIGHT, UP, FIRE, ...) and what it does."""
    size: tuple[int, int]
    actions: tuple[str, ...]
    max_frames: int
    params: tuple[Param, ...]
    state: np.dtype
    observations: dict[str, str]
    """The name and meaning of each entry of the state observation, in order."""
    reset: Callable[[State], None]
    """Starts an episode. It must set every field of its own that it will read."""
    tick: Callable[..., float]
    """`tick(s, controls)` plays one frame and returns the reward. Two seats add the rival's controls."""
    observe: Callable[[State, int, Observation], None]
    """`observe(s, seat, out)` writes every entry of `out`, within [-1, 1]."""
    look: Any
    """The `graphics.Look` that draws the game."""
    opponent: Callable[[State, int], Controls] | None = None
    """`opponent(s, seat)` plays the second seat of a zero-sum game."""
    analogue: str = ""
    """The stick axes, of "x" and "y", that keep their size under `continuous=True`."""
    has_success: bool = False
    """Whether the rules set `s.success`, which is reported as `info["is_success"]` at termination."""
    info: dict[str, str] = field(default_factory=dict)
    """More keys for `info`, each with the name of the integer state field that it reports."""

    def __post_init__(self) -> None:
        if self.actions[:1] != ("NOOP",) or self.actions != tuple(a for a in ACTIONS if a in self.actions):
            raise ValueError(f"{self.id}: actions must start with NOOP and keep the order {ACTIONS}")

    @property
    def title(self) -> str:
        return parse_env_id(self.id)[1]

    @property
    def name(self) -> str:
        return self.title.lower()

    @property
    def seats(self) -> int:
        return 1 if self.opponent is None else 2

    @property
    def observation_names(self) -> tuple[str, ...]:
        return tuple(self.observations)
