"""The difficulty and parameters that environments take up at their next reset."""

import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from arcade_envs.core.checks import check_names
from arcade_envs.core.game import LEVELS, Game, Param
from arcade_envs.core.random import scramble


def configure(
    game: Game, states: np.ndarray, rows: np.ndarray, difficulty: Any, params: Mapping[str, Any] | None
) -> dict[str, np.ndarray]:
    """Each value is one, or one for each of `rows`. A parameter set to None follows the difficulty again.

    Returns the low and high end of each parameter in `params`. They differ only where it is a range.
    """
    if params is None:
        params = {}
    if not isinstance(params, Mapping):
        raise ValueError(f"params must be a dict of names and numbers, not {params!r}")
    known = {param.name: param for param in game.params}
    check_names(f"{game.title} parameter", params, known)
    ends = {name: _ends(known[name], value, len(rows)) for name, value in params.items()}
    if difficulty is not None:
        states["next_difficulty"][rows] = _checked("difficulty", difficulty, 0, LEVELS - 1, len(rows))

    difficulties = states["next_difficulty"][rows]
    for column, param in enumerate(game.params):
        values, overridden = states["next_params"][param.name], states["overridden"][:, column]
        if param.name in params:
            overridden[rows] = params[param.name] is not None
        chosen = ends[param.name][..., 0] if param.name in params else values[rows]
        values[rows] = np.where(overridden[rows], chosen, np.array(param.by_level)[difficulties])
    return ends


def draw(states: np.ndarray, rows: np.ndarray, name: str, ends: np.ndarray) -> None:
    """Choose a parameter for the episodes about to start, from their seeds and with no random stream."""
    rows = rows[ends[rows, 0] < ends[rows, 1]]
    values, (low, high) = states["next_params"][name], ends[rows].T
    bits = scramble(scramble(states["engine_rng"][rows]) ^ np.uint64(zlib.crc32(name.encode())))
    share = (bits >> np.uint64(11)) * 2.0**-53
    whole = values.dtype.kind == "i"
    values[rows] = low + (np.floor(share * (high - low + 1)) if whole else share * (high - low))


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
    check_count(name, values, count)
    whole = isinstance(low, int)
    if values.dtype.kind in "fiu":
        # Compared in the given precision, so that a float32 at the end of the range is accepted.
        allowed = (low <= values) & (values <= high) & (np.floor(values) == values if whole else True)
        if allowed.all():
            return values.astype(np.float64).clip(low, high)
        given = values[~allowed].flat[0].item()
    kind = "an integer" if whole else "a number"
    raise ValueError(f"{name} must be {kind} from {low:g} to {high:g}, not {given!r}")


def check_count(name: str, values: np.ndarray, count: int) -> None:
    if values.shape not in ((), (count,)):
        raise ValueError(f"{name} takes one value or {count}, not an array of shape {values.shape}")
