"""The options that can change from one episode to the next, for each environment of a batch."""

import difflib
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from arcade_envs.core.checks import check_int, check_names
from arcade_envs.core.game import LEVELS, Game, Param
from arcade_envs.core.random import scramble
from arcade_envs.engine.kernels import LEVEL_RANGE
from arcade_envs.engine.options import INTEGER_RANGES, OPTION_NAMES, Options

CHANGEABLE = ("difficulty", "params", "start_level", "num_levels")
LIKELY_LEVELS = 2**63 - 2**32  # all but one in two billion of the levels that `num_levels=0` draws from
_NAMES = (*OPTION_NAMES, "autoreset_mode", "reset_mask")


class Upcoming:
    """The difficulty and parameters wait in the state records. Ranges are kept here, beside them."""

    def __init__(self, game: Game, states: np.ndarray, options: Options) -> None:
        self._game, self._states, self._options = game, states, options
        self.levels = np.zeros(len(states), LEVEL_RANGE)
        self.ranges: dict[str, np.ndarray] = {}
        """Each environment's low and high end of a parameter. Where they are equal, nothing is drawn."""
        self.huge_levels = False
        """Whether level seeds may not fit in an int64, which Gymnasium's batches put plain integers into."""
        self.change(np.arange(len(states)), {name: getattr(options, name) for name in CHANGEABLE})

    def change(self, rows: np.ndarray, changes: Mapping[str, Any]) -> None:
        """Each value is one, or one for each of `rows`. If any is refused, nothing changes."""
        given = {name: value for name, value in changes.items() if value is not None}
        overrides, known = given.get("params", {}), {param.name: param for param in self._game.params}
        if not isinstance(overrides, Mapping):
            raise ValueError(f"params must be a dict of names and numbers, not {overrides!r}")
        check_names(f"{self._game.title} parameter", overrides, known)
        ends = {name: _ends(known[name], value, len(rows)) for name, value in overrides.items()}
        names = [name for name in ("start_level", "num_levels") if name in given]
        levels = {name: _checked_levels(name, given[name], len(rows)) for name in names}
        difficulties = self._states["next_difficulty"]
        if "difficulty" in given:
            difficulties[rows] = _checked("difficulty", given["difficulty"], 0, LEVELS - 1, len(rows))

        for column, (name, param) in enumerate(known.items()):
            values, overridden = self._states["next_params"][name], self._states["overridden"][:, column]
            if name in overrides:
                overridden[rows] = overrides[name] is not None  # None follows the difficulty again
                values[rows] = ends[name][..., 0]
                if name in self.ranges or (ends[name][..., 0] < ends[name][..., 1]).any():
                    self.ranges.setdefault(name, np.zeros((len(values), 2)))[rows] = ends[name]
            following = rows[overridden[rows] == 0]
            values[following] = np.array(param.by_level)[difficulties[following]]
        for name, values in levels.items():
            self.levels[name][rows] = values
        if levels:
            first, count = self.levels["start_level"][rows], self.levels["num_levels"][rows]
            self.huge_levels |= bool((first > 2**63 - np.where(count, count, LIKELY_LEVELS)).any())

    def change_at_reset(self, rows: np.ndarray, options: Mapping[str, Any]) -> None:
        """Take `reset`'s options, which may hold a value for each environment of the whole batch."""
        if not isinstance(options, Mapping):
            raise ValueError(f"reset's options must be a dict, not {options!r}")
        for name, value in options.items():
            if name == "opponent":
                raise ValueError("opponent is not an option of reset: call set_opponent")
            if name not in (*CHANGEABLE, "reset_mask"):
                self.refuse_if_ours(name, value)

        def for_rows(value: Any) -> Any:
            if isinstance(value, Mapping):
                return {name: for_rows(each) for name, each in value.items()}
            return [value[row] for row in rows] if np.shape(value) == self._states.shape else value

        self.change(rows, {name: for_rows(options[name]) for name in CHANGEABLE if name in options})

    def refuse_if_ours(self, name: str, value: Any) -> None:
        """Wrappers and checkers pass settings of their own, so only what was meant for us is refused."""
        if name in _NAMES:
            if not (name in OPTION_NAMES and np.array_equal(value, getattr(self._options, name))):
                raise ValueError(f"{name} cannot change once an environment is made: pass it when making one")
        elif any(name == param.name for param in self._game.params):
            raise ValueError(f"{name} is a parameter: set it with params={{{name!r}: ...}}")
        elif name in ("level", "level_seed"):
            raise ValueError(f"{name} cannot be set: set difficulty, or start_level with num_levels=1")
        elif difflib.get_close_matches(str(name), _NAMES, cutoff=0.8):
            check_names("option", [name], _NAMES)

    def draw_params(self, rows: np.ndarray) -> None:
        """Call before episodes start in `rows`. It reads their seeds, and uses up no random stream."""
        for name, ends in self.ranges.items():
            ranged = rows[ends[rows, 0] < ends[rows, 1]]
            values, (low, high) = self._states["next_params"][name], ends[ranged].T
            bits = scramble(self._states["engine_rng"][ranged]) ^ np.uint64(zlib.crc32(name.encode()))
            share = (scramble(bits) >> np.uint64(11)) * 2.0**-53
            whole = values.dtype.kind == "i"
            values[ranged] = low + (np.floor(share * (high - low + 1)) if whole else share * (high - low))

    def value(self, name: str, row: int) -> Any:
        """One of CHANGEABLE for one environment, in the form that sets it."""
        state = self._states[row]
        if name == "difficulty":
            return int(state.next_difficulty)
        if name != "params":
            return int(self.levels[name][row])
        overridden = (each.name for each, on in zip(self._game.params, state.overridden, strict=False) if on)
        ranges = {key: ends[row] for key, ends in self.ranges.items() if ends[row, 0] < ends[row, 1]}
        fixed = {key: state.next_params[key].item() for key in overridden}
        return fixed | {key: f"{low}..{high}" for key, (low, high) in ranges.items()}


def _ends(param: Param, given: Any, count: int) -> np.ndarray:
    """The last axis holds the two ends of a range, such as "0.2..0.4", or a number twice."""
    if given is None:
        return np.zeros(2)
    lows = highs = given
    if np.asarray(given).dtype.kind == "U":
        values = np.asarray(given, object)
        pairs = np.array([_split(param.name, value) for value in values.flat])
        lows, highs = pairs.T.reshape(2, *values.shape)
    return np.stack([_checked(param.name, end, param.low, param.high, count) for end in (lows, highs)], -1)


def _split(name: str, value: Any) -> tuple[Any, Any]:
    if not isinstance(value, str):
        return value, value
    try:
        low, high = map(float, value.split(".."))
    except ValueError:
        raise ValueError(f"{name} must be a number, or a range written LOW..HIGH, not {value!r}") from None
    if low > high:
        raise ValueError(f"the range of {name} must start with its lower end, not {value!r}")
    return low, high


def _checked(name: str, given: Any, low: float, high: float, count: int) -> np.ndarray:
    values = np.asarray(given)
    _check_count(name, values, count)
    whole = isinstance(low, int)
    if values.dtype.kind in "fiu":
        # Compared in the given precision, so that a float32 at the end of the range is accepted.
        allowed = (low <= values) & (values <= high) & (np.floor(values) == values if whole else True)
        if allowed.all():
            return values.astype(np.float64).clip(low, high)
        given = values[~allowed].flat[0].item()
    kind = "an integer" if whole else "a number"
    raise ValueError(f"{name} must be {kind} from {low:g} to {high:g}, not {given!r}")


def _check_count(name: str, values: np.ndarray, count: int) -> None:
    if values.shape not in ((), (count,)):
        raise ValueError(f"{name} takes one value or {count}, not an array of shape {values.shape}")


def _checked_levels(name: str, given: Any, count: int) -> np.ndarray:
    values = np.asarray(given, object)  # NumPy would turn a mix of small and 64-bit integers into floats
    _check_count(name, values, count)
    return np.array([check_int(name, value, *INTEGER_RANGES[name]) for value in values.flat], np.uint64)
