"""Choosing the difficulty and parameters that environments take up at their next reset."""

import difflib
from collections.abc import Mapping
from typing import Any

import numpy as np

from arcade_envs.core.checks import check_names
from arcade_envs.core.game import LEVELS, Game

RESET_OPTIONS = ("difficulty", "params", "reset_mask")


def configure(
    game: Game, states: np.ndarray, rows: np.ndarray, difficulty: Any, params: Mapping[str, Any] | None
) -> None:
    """Each value is one number or one for each of `rows`. A parameter set to None follows the level again."""
    if params is None:
        params = {}
    if not isinstance(params, Mapping):
        raise ValueError(f"params must be a dict of names and numbers, not {params!r}")
    known = {param.name: param for param in game.params}
    check_names(f"{game.title} parameter", params, known)
    overrides = {
        name: _checked(name, value, known[name].low, known[name].high, len(rows))
        for name, value in params.items()
        if value is not None
    }
    if difficulty is not None:
        states["next_difficulty"][rows] = _checked("difficulty", difficulty, 0, LEVELS - 1, len(rows))

    levels = states["next_difficulty"][rows]
    for column, param in enumerate(game.params):
        values, overridden = states["next_params"][param.name], states["overridden"][:, column]
        if param.name in params:
            overridden[rows] = param.name in overrides
        chosen = overrides[param.name] if param.name in overrides else values[rows]
        values[rows] = np.where(overridden[rows], chosen, np.array(param.by_level)[levels])


def from_reset_options(options: Mapping[str, Any], rows: np.ndarray, count: int) -> tuple[Any, Any]:
    """The difficulty and parameters for `rows`, from options that may hold a value for all `count`.

    Wrappers and checkers pass options of their own, so only near misses of ours are refused.
    """
    if not isinstance(options, Mapping):
        raise ValueError(f"reset's options must be a dict, not {options!r}")
    for name in options:
        if name not in RESET_OPTIONS and difflib.get_close_matches(str(name), RESET_OPTIONS, cutoff=0.8):
            check_names("reset option", [name], RESET_OPTIONS)

    def for_rows(value: Any) -> Any:
        return np.asarray(value)[rows] if np.shape(value) == (count,) else value

    params = options.get("params")
    if isinstance(params, Mapping):
        params = {name: for_rows(value) for name, value in params.items()}
    return for_rows(options.get("difficulty")), params


def _checked(name: str, given: Any, low: float, high: float, count: int) -> np.ndarray:
    values = np.asarray(given)
    if values.shape not in ((), (count,)):
        raise ValueError(f"{name} takes one value or {count}, not an array of shape {values.shape}")
    whole = isinstance(low, int)
    if values.dtype.kind in "fiu":
        # Compared in the given precision, so that a float32 at the end of the range is accepted.
        allowed = (low <= values) & (values <= high) & (np.floor(values) == values if whole else True)
        if allowed.all():
            return values.astype(np.float64).clip(low, high)
        given = values[~allowed].flat[0].item()
    kind = "an integer" if whole else "a number"
    raise ValueError(f"{name} must be {kind} from {low:g} to {high:g}, not {given!r}")
