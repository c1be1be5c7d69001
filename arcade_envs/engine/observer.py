"""Turning states into observations of the chosen type."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces

from arcade_envs.core.game import Game
from arcade_envs.engine.kernels import kernels_for
from arcade_envs.engine.options import Options, observation_shape

NEVER = 3**40  # a moment far from that of any likely seed
BLOCK_BYTES = 2**14


def new_arrays(shape: tuple[int, ...], dtype: Any, make: Any = np.empty) -> Iterator[np.ndarray]:
    """Arrays without end, no two of which share memory.

    Allocating is most of a small step's work, so small arrays are rows of a block. This is no generator,
    since Ctrl-C would end one for good.
    """
    rows = min(BLOCK_BYTES // (math.prod(shape) * np.dtype(dtype).itemsize), 256)
    if rows < 4:
        return itertools.starmap(make, itertools.repeat((shape, np.dtype(dtype))))
    return itertools.chain.from_iterable(itertools.starmap(make, itertools.repeat(((rows, *shape), dtype))))


class Observer:
    def __init__(self, game: Game, count: int, options: Options) -> None:
        self.pixels = options.obs_type != "state"
        self.shape = observation_shape(game, options)
        self.vectors_shape = (count, len(game.observations))
        self.stacked = options.stacked
        self.plain = not (self.pixels or self.stacked)
        """Whether an observation is the one vector that a step's kernel writes."""
        self._dtype = np.uint8 if self.pixels else np.float32
        stacks = (count if self.stacked else 0, *self.shape)
        self.history = np.zeros((game.seats, *stacks), self._dtype)
        self.rival_seen = np.full(stacks[0], NEVER, np.uint64)
        """When each second seat's stack was last filled. The first seat's is filled on every step."""
        self._kernels = kernels_for(game)
        self._count = count
        if self.pixels:
            from arcade_envs.graphics.raster.camera import Camera

            self._camera = Camera(game, options.obs_type, options.image_size, options.frame_stack)

    def make_space(self) -> spaces.Box:
        if self.pixels:
            return spaces.Box(0, 255, self.shape, np.uint8)
        return spaces.Box(-1, 1, self.shape, np.float32)

    def empty(self, pixels: bool | None = None) -> np.ndarray:
        """Room for the observations. An observer of pixels can give single state vectors too."""
        if self.pixels and pixels is False:
            return np.empty(self.vectors_shape, np.float32)
        return np.empty((self._count, *self.shape), self._dtype)

    def fill(self, states: np.ndarray, rows: np.ndarray, seat: int, out: np.ndarray) -> None:
        """Write `rows` of `out`, an array from `empty`."""
        if out.ndim == 2:
            self._kernels.observe(states, rows, seat, out)
            return
        if self.pixels:
            self._camera.capture(states, rows, seat, self.history[seat], out)
        else:
            self._kernels.observe_stacks(states, rows, seat, self.history[seat].view(np.uint8), out)
        if seat and self.stacked:
            self._refill_stale_stacks(states, rows, out)

    def forget(self, rows: np.ndarray) -> None:
        """Call on a reset, whose seed may repeat that of the episode before."""
        if self.stacked:
            self.rival_seen[rows] = NEVER

    def _refill_stale_stacks(self, states: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
        """A second seat that missed a step starts again from its newest frame, as after a reset."""
        now = states["episode_seed"][rows] + states["steps"][rows].astype(np.uint64)
        stale = rows[now - self.rival_seen[rows] > 1]
        self.rival_seen[rows] = now
        out[stale] = self.history[1, stale] = out[stale, -1:]
