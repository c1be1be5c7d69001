"""Pixel observations for a batch of states, with no pygame."""

import functools
from collections.abc import Callable

import numba
import numpy as np

from arcade_envs.core.compiler import array, kernel
from arcade_envs.core.game import Game
from arcade_envs.graphics.canvas import CANVAS, CAPACITY, check_count
from arcade_envs.graphics.raster.atlas import TILE, Atlas, bake
from arcade_envs.graphics.raster.lanes import LANES, copy
from arcade_envs.graphics.raster.rasteriser import Film, rasterise
from arcade_envs.graphics.raster.stacks import push


class Camera:
    """Paints states as "rgb" or "grayscale" images, and stacks the latest ones."""

    def __init__(self, game: Game, obs_type: str, size: int, stack: int) -> None:
        channels, frame = (3, (size, size, 3)) if obs_type == "rgb" else (1, (size, size))
        self._stacked = stack > 1 or channels == 1
        self.shape = (stack,) * self._stacked + frame
        self._frames = (-1, stack, size * size * channels)
        self._art = (size, channels, *bake(game.look, game.size, size, channels))
        self._capture = _capture_kernel(game)

    def capture(
        self, states: np.ndarray, rows: np.ndarray, seat: int, history: np.ndarray, out: np.ndarray
    ) -> None:
        """Write `out[i]` for each `i` in `rows`, as `seat` sees it. Threads may share out the rows.

        Every array is C-ordered. For a stack, `history` is shaped like `out` and keeps the earlier frames.
        """
        if out.shape[1:] != self.shape or (self._stacked and history.shape != out.shape):
            raise ValueError(f"out and history must hold images of shape {self.shape}")
        canvas, image = np.empty(1, CANVAS), np.empty(self._frames[2] + LANES, np.uint8)
        history, out = history.reshape(self._frames), out.reshape(self._frames)
        check_count(self._capture(states, rows, seat, history, out, canvas, image, *self._art))


@functools.cache
def _capture_kernel(game: Game) -> Callable[..., int]:
    draw = game.look.draw
    width, height = game.size

    def capture(
        states: np.ndarray,
        rows: np.ndarray,
        seat: int,
        history: np.ndarray,
        out: np.ndarray,
        canvases: np.ndarray,
        image: np.ndarray,
        size: int,
        channels: int,
        tiles: np.ndarray,
        ink: np.ndarray,
        clarity: np.ndarray,
    ) -> int:
        """Returns the length of a display list that overflowed, or 0."""
        canvas = canvases[0]
        film, atlas = Film(image, size, channels, size / width, size / height), Atlas(tiles, ink, clarity)
        _, stack, frame = out.shape
        canvas.small = True
        for row in rows:
            canvas.count = 0
            draw(states[row], canvas, seat)
            if canvas.count > CAPACITY:
                return canvas.count
            rasterise(canvas, atlas, film)
            if stack > 1:
                push(image, states[row].steps, history[row], out[row])
            else:
                copy(out, row * frame, image, 0, frame)
        return 0

    batch = (array(game.state), array(np.int64), numba.int64, array(np.uint8, 3), array(np.uint8, 3))
    scratch = (array(CANVAS), array(np.uint8), numba.int64, numba.int64)
    art = (array(TILE), array(np.uint8), array(np.uint8))
    return kernel(capture, batch + scratch + art, name=f"capture_{game.id}", calls=[draw])
