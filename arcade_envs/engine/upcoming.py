"""The options that can change from one episode to the next, for each environment of a batch."""

import difflib
from collections.abc import Mapping
from typing import Any

import numpy as np

from arcade_envs.core.checks import check_int, check_names
from arcade_envs.core.game import Game
from arcade_envs.engine import params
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
        levels = {
            name: _checked_levels(name, changes[name], len(rows))
            for name in ("start_level", "num_levels")
            if changes.get(name) is not None
        }
        difficulty, overrides = changes.get("difficulty"), changes.get("params")
        for name, ends in params.configure(self._game, self._states, rows, difficulty, overrides).items():
            if name in self.ranges or (ends[..., 0] < ends[..., 1]).any():
                self.ranges.setdefault(name, np.zeros((len(self._states), 2)))[rows] = ends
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
        """Call before episodes start in `rows`, once their seeds are in place."""
        for name, ends in self.ranges.items():
            params.draw(self._states, rows, name, ends)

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


def _checked_levels(name: str, given: Any, count: int) -> np.ndarray:
    values = np.asarray(given, object)  # NumPy would turn a mix of small and 64-bit integers into floats
    params.check_count(name, values, count)
    return np.array([check_int(name, value, *INTEGER_RANGES[name]) for value in values.flat], np.uint64)
