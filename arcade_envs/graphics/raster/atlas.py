"""A game's art, shrunk once to the size of a pixel observation."""

import functools
from typing import NamedTuple

import numpy as np

from arcade_envs.core.game import record
from arcade_envs.graphics.art.picture import Picture
from arcade_envs.graphics.look import Look
from arcade_envs.graphics.raster.lanes import LANES

LUMA = (77, 150, 29)  # of red, green and blue, in 256ths

# A sprite's bytes start at `start`, row by row. Its top left pixel is (`left`, `top`) from its centre.
TILE = record(("start", "i4"), ("width", "i4"), ("height", "i4"), ("left", "f8"), ("top", "f8"))


class Atlas(NamedTuple):
    tiles: np.ndarray
    ink: np.ndarray
    """The background's bytes and then each sprite's, multiplied by their alpha."""
    clarity: np.ndarray
    """255 less the alpha, for each byte of `ink`."""


@functools.lru_cache(maxsize=16)
def bake(look: Look, field: tuple[int, int], size: int, channels: int) -> Atlas:
    images = [shrink(look.backdrop(small=True), size, size, channels)]
    tiles = np.zeros(len(look.sheet.sprites), TILE)
    start = size * size * channels
    for code, sprite in enumerate(look.sheet.sprites):
        if sprite.small is not None:
            picture = sprite.small()
            width, height = (
                max(least, (2 * extent * size + whole) // (2 * whole))
                for least, extent, whole in zip(sprite.least, picture.size, field, strict=True)
            )
            images.append(shrink(picture, width, height, channels))
            tiles[code] = start, width, height, 0.5 - width / 2, 0.5 - height / 2
            start += width * height * channels
    spare = np.zeros(LANES, np.uint8)
    ink, clarity = (np.concatenate([*planes, spare]) for planes in zip(*images, strict=True))
    return Atlas(tiles, ink, clarity)


def shrink(picture: Picture, width: int, height: int, channels: int) -> tuple[np.ndarray, np.ndarray]:
    """The flat ink and clarity of a picture averaged over each new pixel's area.

    Every number on the way is a whole one that a float holds exactly, so all machines agree.
    """
    rows, columns, _ = picture.dots.shape
    planes = picture.dots.transpose(2, 0, 1).astype(np.float64, order="C")
    planes[:3] *= planes[3]
    sums = (_overlaps(height, rows) @ planes @ _overlaps(width, columns).T).astype(np.int64)
    colour = sums[:3] if channels == 3 else np.tensordot([LUMA], sums[:3], 1) >> 8
    ink = colour.transpose(1, 2, 0) // (255 * rows * columns)
    clarity = np.repeat(255 - sums[3] // (rows * columns), channels)
    return ink.astype(np.uint8).ravel(), clarity.astype(np.uint8)


@functools.lru_cache(maxsize=32)
def _overlaps(new: int, old: int) -> np.ndarray:
    """How much of each of `old` cells lies in each of `new` cells along one line. Rows add up to `old`."""
    new_starts, old_starts = np.arange(new)[:, None] * old, np.arange(old) * new
    shared = np.minimum(new_starts + old, old_starts + new) - np.maximum(new_starts, old_starts)
    return shared.clip(0).astype(np.float64)
