"""Checking users' actions and turning them into controls."""

import operator
from typing import Any

import numpy as np
from gymnasium import spaces

from arcade_envs.core.controller import ACTIONS, Controls, controls_of, nearest_action
from arcade_envs.core.game import Game

THRESHOLD = 0.5
INT64 = np.dtype(np.int64)


class ActionSet:
    """One action space of a game.

    Kernels take a table with a row of (x, y, fire) for each choice, and the row that each environment
    chose. Discrete actions share one fixed table; continuous actions are their own table.
    """

    def __init__(self, game: Game, full_action_space: bool = False, continuous: bool = False) -> None:
        self.continuous = continuous
        self.meanings = ACTIONS if full_action_space else game.actions
        self.table = np.array([controls_of(meaning) for meaning in self.meanings], np.float32)
        self._count = len(self.meanings)
        self._analogue = np.array(["x" in game.analogue, "y" in game.analogue, False])
        self._lowest = np.array([-1, -1, 0], np.float32)

    def make_space(self) -> spaces.Space[Any]:
        return spaces.Box(-1, 1, (3,), np.float32) if self.continuous else spaces.Discrete(self._count)

    def action_for(self, controls: Controls) -> Any:
        """The action that does what a person's `controls` ask."""
        return np.array(controls, np.float32) if self.continuous else nearest_action(controls, self.meanings)

    def read_one(self, action: Any) -> tuple[np.ndarray, int]:
        if self.continuous:
            idle = type(action) is int and action == 0  # what `gymnasium.utils.play` sends with no key held
            return self._read_sticks((0, 0, 0) if idle else action, (3,))[None], 0
        try:
            index = operator.index(action) if getattr(action, "ndim", 0) == 0 else -1
        except TypeError:
            index = int(action) if isinstance(action, np.bool_) else -1
        if not 0 <= index < self._count:
            raise ValueError(f"an action is an integer from 0 to {self._count - 1}, not {action!r}")
        return self.table, index

    def read_batch(self, actions: Any, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The table and int64 rows. Their range is left to the kernel or to `check_range`."""
        if self.continuous:
            return self._read_sticks(actions, (count, 3)), np.arange(count)
        rows = _as_array(actions, (count,))
        if rows.dtype.kind not in "iub":
            raise ValueError(f"actions must be integers, not {rows.dtype} such as {rows[0]!r}")
        return self.table, np.ascontiguousarray(rows, INT64)

    def check_range(self, table: np.ndarray, rows: np.ndarray) -> None:
        if rows.view(np.uint64).max() >= len(table):  # negative numbers look huge when unsigned
            where = int(np.argmax(rows.view(np.uint64) >= len(table)))
            raise ValueError(
                f"an action is an integer from 0 to {len(table) - 1}, not {rows[where]} (environment {where})"
            )

    def controls(self, actions: Any, count: int) -> np.ndarray:
        """A checked row of (x, y, fire) for each of `count` actions."""
        table, rows = self.read_batch(actions, count)
        self.check_range(table, rows)
        return table[rows]

    def _read_sticks(self, actions: Any, shape: tuple[int, ...]) -> np.ndarray:
        sticks = _as_array(actions, shape)
        if sticks.dtype.kind not in "fiub" or not np.isfinite(sticks).all():
            raise ValueError(f"continuous actions must be finite numbers, not {actions!r}")
        sticks = np.minimum(np.maximum(sticks, self._lowest), 1).astype(np.float32, order="C", copy=False)
        return np.where(self._analogue, sticks, np.trunc(sticks / THRESHOLD).clip(-1, 1))


def _as_array(actions: Any, shape: tuple[int, ...]) -> np.ndarray:
    try:
        values = np.asarray(actions.detach() if hasattr(actions, "detach") else actions)
    except ValueError:
        raise ValueError(f"expected actions of shape {shape}, not rows of different lengths") from None
    if values.shape != shape:
        raise ValueError(
            f"expected actions of shape {shape}, not {values.shape if values.ndim else actions!r}"
        )
    return values
