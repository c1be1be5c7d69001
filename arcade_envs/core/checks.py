"""Checks on what users pass in, with errors that name the cause."""

import difflib
import importlib.util
import numbers
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np


class MissingExtraError(ImportError):
    """A feature needs an optional dependency."""


def require_extra(extra: str, *modules: str) -> None:
    """Raise one line with the install command unless all of `modules` can be imported."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise MissingExtraError(
                f'{module} is not installed. In your clone of arcade-envs, run: pip install ".[{extra}]"'
            )


def check_int(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not low <= int(value) <= high:
        raise ValueError(f"{name} must be an integer from {low:,} to {high:,}, not {value!r}")
    return int(value)


def check_float(name: str, value: Any, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not low <= value <= high:  # type: ignore[operator]
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
    return float(value)


def check_bool(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def check_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_names(kind: str, names: Iterable[str], known: Collection[str]) -> None:
    """Refuse the first of `names` that is not `known`, suggesting the nearest."""
    for name in names:
        if name not in known:
            nearest = difflib.get_close_matches(str(name), known, n=1)
            hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(known)}."
            raise ValueError(f"unknown {kind} {name!r}. {hint}")
