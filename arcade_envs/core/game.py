"""The game contract: the tables and functions that the engine needs from a game."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np
from gymnasium.envs.registration import parse_env_id

from arcade_envs.core.controller import ACTIONS, Controls

FPS = 60
LEVELS = 4  # difficulties
MAX_FRAMES = 1_000_000  # the highest frame limit that a user can ask for: over four hours
RANGED_TYPES = ("f8", "i4", "u1", "i2", "f4", "i1", "i8")

State: TypeAlias = Any
"""One record of a game's dtype, with its fields as attributes."""

Observation: TypeAlias = np.ndarray
"""A float32 vector for `observe` to fill."""


@dataclass(frozen=True)
class Param:
    """A named constant that users can override. It is an integer if `low` is one."""

    name: str
    default: float | tuple[float, float, float, float]
    """One value, or one for each difficulty."""
    low: float
    high: float
    meaning: str

    def __post_init__(self) -> None:
        if len(self.by_level) != LEVELS:
            raise ValueError(f"{self.name} needs one default, or one for each of the {LEVELS} difficulties")
        for value in self.by_level:
            if not self.low <= value <= self.high:
                raise ValueError(
                    f"{self.name} has the default {value:g}, outside its range of {self.low:g} to "
                    f"{self.high:g}. Widen the range in its Param too."
                )
            if self.is_integer and value % 1:
                raise ValueError(
                    f"{self.name} has the default {value:g}, but its range starts at the integer {self.low}, "
                    "so it holds only whole numbers"
                )

    @property
    def is_integer(self) -> bool:
        return isinstance(self.low, int)

    @property
    def by_level(self) -> tuple[float, ...]:
        return self.default if isinstance(self.default, tuple) else (self.default,) * LEVELS


class Layout:
    """Names for the entries of a state observation, so that no code holds a bare index."""

    def __init__(self) -> None:
        self.meanings: dict[str, str] = {}

    def add(self, name: str, meaning: str, count: int = 1) -> int:
        """Append `count` entries, numbered at the `{}` in `name`, and return the index of the first."""
        first = len(self.meanings)
        self.meanings.update({name.format(number): meaning for number in range(count)})
        if len(self.meanings) != first + count:
            raise ValueError(f"observation names must differ, and {name!r} repeats")
        return first


def limits(params: Sequence[Param]) -> tuple[SimpleNamespace, SimpleNamespace]:
    """The lowest and the highest value of each parameter, by name, to work out sizes and scales from."""
    lows, highs = {p.name: p.low for p in params}, {p.name: p.high for p in params}
    return SimpleNamespace(**lows), SimpleNamespace(**highs)


def within(low: float, high: float, dtype: str = "") -> np.dtype:
    """The type of a state field that stays from `low` to `high`. A state in which it does not is damaged.

    It is "i4" if `low` is an integer and "f8" if not, unless `dtype` is given. An integer type that is too
    narrow for the range is widened.
    """
    kind = np.dtype(dtype or ("i4" if isinstance(low, int) else "f8"))
    if kind not in RANGED_TYPES:
        raise ValueError(
            f"a field with a range takes one of the types {', '.join(RANGED_TYPES)}, not {dtype!r}"
        )
    while kind.kind != "f" and not np.iinfo(kind).min <= low <= high <= np.iinfo(kind).max:
        kind = np.dtype(f"i{2 * kind.itemsize}")
    return np.dtype(kind, metadata={"range": (low, high)})


LENGTH = within(-1e5, 1e5)
"""The type of a place or a speed in pixels, with room for any that a game could mean."""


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


def state_dtype(
    params: Sequence[Param], *fields: tuple[Any, ...], events: int = 8, details: int | None = None
) -> np.dtype:
    """The record that holds all of one environment: the engine's fields around the game's own `fields`.

    Fields that every step touches come first, so that they share cache lines. If drawing looks up an
    event's `detail` in a table, `details` is that table's length.
    """
    detail = "i2" if details is None else within(0, details - 1, "i2")
    event = record(("frame", "i4"), ("kind", "i2"), ("detail", detail), ("x", "i2"), ("y", "i2"))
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
        ("events", event, (events,)),  # a ring of the latest events
        ("held", HELD, (2,)),  # each seat's last controls, for sticky actions
        ("engine_rng", "u8"),  # sticky actions and the choice of the next level
        ("episode_seed", "u8"),  # `reset(seed=episode_seed)` starts this episode again
        ("level_seed", "u8"),
        ("next_difficulty", "i1"),
        ("next_params", values),
        ("overridden", "u1", (max(1, len(params)),)),  # parameters that a change of difficulty leaves alone
    )


@dataclass(frozen=True)
class FormerState:
    """An earlier form of a game's state. Fields that today's form has too are copied, by name."""

    dtype: np.dtype
    finish: Callable[[np.ndarray, np.ndarray], None] = lambda old, new: None
    """`finish(old, new)` fills in the other fields, for a whole array of records."""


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
    """Whether the rules set `s.success`, which is reported as `info["is_success"]`."""
    info: dict[str, str] = field(default_factory=dict)
    """More keys for `info`, each with the name of the integer state field that it reports."""
    former_states: tuple[FormerState, ...] = ()
    """`state` as earlier releases had it, so that the checkpoints that they wrote still open."""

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
