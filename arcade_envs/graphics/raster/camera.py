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


class Camera:
    """Paints states as "rgb" images, or as stacks of the latest "grayscale" ones."""

    def __init__(self, game: Game, obs_type: str, size: int, stack: int) -> None:
        self.shape = (size, size, 3) if obs_type == "rgb" else (stack, size, size)
        self._channels = 3 if obs_type == "rgb" else 1
        self._image_bytes = size * size * self._channels + LANES
        self._atlas = bake(game.look, game.size, size, self._channels)
        self._capture = _capture_kernel(game)

    def capture(
        self, states: np.ndarray, rows: np.ndarray, seat: int, history: np.ndarray, out: np.ndarray
    ) -> None:
        """Write `out[i]` for each `i` in `rows`, as `seat` sees it. Threads may share out the rows.

        Every array is C-ordered. For "grayscale", `history` is shaped like `out` and keeps each state's ring
        of frames, by its step count.
        """
        if out.shape[1:] != self.shape or (self._channels == 1 and history.shape != out.shape):
            raise ValueError(f"out and history must hold images of shape {self.shape}")
        canvas, image = np.empty(1, CANVAS), np.empty(self._image_bytes, np.uint8)
        check_count(
            self._capture(states, rows, seat, history, out, canvas, image, self._channels, *self._atlas)
        )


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
        channels: int,
        tiles: np.ndarray,
        ink: np.ndarray,
        clarity: np.ndarray,
    ) -> int:
        """Returns the length of a display list that overflowed, or 0."""
        size, canvas = out.shape[1 if channels == 3 else 2], canvases[0]
        film, atlas = Film(image, size, channels, size / width, size / height), Atlas(tiles, ink, clarity)
        frame, stack = size * size * channels, 1 if channels == 3 else out.shape[1]
        canvas.small = True
        for row in rows:
            canvas.count = 0
            draw(states[row], canvas, seat)
            if canvas.count > CAPACITY:
                return canvas.count
            rasterise(canvas, atlas, film)
            first, steps = row * stack, states[row].steps
            for age in range(stack - 1, -1, -1):
                slot, place = (first + (steps - age) % stack) * frame, (first + stack - 1 - age) * frame
                if age > 0 and steps > 0:
                    copy(out, place, history, slot, frame)
                    continue
                copy(out, place, image, 0, frame)
                if channels == 1:
                    copy(history, slot, image, 0, frame)
        return 0

    batch = (array(game.state), array(np.int64), numba.int64, array(np.uint8, 4), array(np.uint8, 4))
    scratch = (array(CANVAS), array(np.uint8), numba.int64)
    art = (array(TILE), array(np.uint8), array(np.uint8))
    return kernel(capture, batch + scratch + art, name=f"capture_{game.id}", calls=[draw])
