"""Pixel art made by code: shapes are boolean masks, which combine with `&`, `|` and `~`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from arcade_envs.core.geometry import cos_sin

Mask: TypeAlias = np.ndarray
Point: TypeAlias = tuple[float, float]
Tones: TypeAlias = tuple[int, int, int]
"""A material's shadow, body and highlight."""

_DITHER = np.array([[1, 5], [7, 3]]) / 8


def rgb(colour: int) -> tuple[int, int, int]:
    return colour >> 16 & 255, colour >> 8 & 255, colour & 255


def shifted(mask: Mask, dx: int, dy: int) -> Mask:
    height, width = mask.shape
    moved = np.zeros_like(mask)
    kept = mask[max(-dy, 0) : height - max(dy, 0), max(-dx, 0) : width - max(dx, 0)]
    moved[max(dy, 0) : height + min(dy, 0), max(dx, 0) : width + min(dx, 0)] = kept
    return moved


def grown(mask: Mask) -> Mask:
    return mask | shifted(mask, 1, 0) | shifted(mask, -1, 0) | shifted(mask, 0, 1) | shifted(mask, 0, -1)


class Picture:
    """An RGBA image, clear unless given a `colour`. Each of its dots covers `zoom` field pixels each way."""

    def __init__(self, width: int, height: int, zoom: int = 1, colour: int | None = None) -> None:
        self.dots = np.zeros((height, width, 4), np.uint8)
        self.zoom = zoom
        self.x = np.arange(width)[None, :] + 0.5  # each dot's centre
        self.y = np.arange(height)[:, None] + 0.5
        if colour is not None:
            self.dots[:] = (*rgb(colour), 255)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in field pixels."""
        return self.dots.shape[1] * self.zoom, self.dots.shape[0] * self.zoom

    @property
    def solid(self) -> Mask:
        return self.dots[..., 3] > 0

    def turn(self, degrees: float) -> None:
        """Turn the shapes that follow clockwise about the middle."""
        cos, sin = cos_sin((degrees + 180) % 360 - 180)
        middle_y, middle_x = (extent / 2 for extent in self.dots.shape[:2])
        x, y = self.x - middle_x, self.y - middle_y
        self.x, self.y = middle_x + x * cos + y * sin, middle_y + y * cos - x * sin

    def box(self, left: float, top: float, width: float, height: float) -> Mask:
        return ((self.x >= left) & (self.x < left + width)) & ((self.y >= top) & (self.y < top + height))

    def oval(self, x: float, y: float, half_width: float, half_height: float | None = None) -> Mask:
        across, down = (self.x - x) / half_width, (self.y - y) / (half_height or half_width)
        return across * across + down * down <= 1

    def polygon(self, *corners: Point) -> Mask:
        inside = np.zeros(self.dots.shape[:2], bool)
        for (x0, y0), (x1, y1) in pairwise((*corners, corners[0])):
            if y0 != y1:
                inside ^= ((y0 > self.y) != (y1 > self.y)) & (
                    self.x < x0 + (self.y - y0) * (x1 - x0) / (y1 - y0)
                )
        return inside

    def stroke(self, width: float, *points: Point) -> Mask:
        """A line with round ends through `points`."""
        near = np.zeros(self.dots.shape[:2], bool)
        for (x0, y0), (x1, y1) in pairwise(points):
            dx, dy, x, y = x1 - x0, y1 - y0, self.x - x0, self.y - y0
            along = np.clip((x * dx + y * dy) / (dx * dx + dy * dy or 1), 0, 1)
            near |= np.square(x - along * dx) + np.square(y - along * dy) <= width * width / 4
        return near

    def speckle(self, share: float, seed: int) -> Mask:
        """A random `share` of the dots, the same on every run."""
        return np.random.Generator(np.random.PCG64(seed)).random(self.dots.shape[:2]) < share

    def fill(self, mask: Mask, colour: int, alpha: int = 255) -> None:
        """Replace the dots under `mask`."""
        packed = np.array([*rgb(colour), alpha], np.uint8).view(np.uint32)
        np.copyto(self.dots.view(np.uint32)[..., 0], packed, where=mask)

    def shade(self, mask: Mask, tones: Tones, depth: int = 1) -> None:
        """Fill `mask` as a solid thing lit from the top left."""
        shadow, body, highlight = tones
        self.fill(mask, body)
        self.fill(mask & ~shifted(mask, 0, 1), highlight)
        self.fill(mask & ~shifted(mask, -(depth // 2), -depth), shadow)

    def gradient(self, top: float, bottom: float, colours: Sequence[int]) -> None:
        """Bands of colour from `top` down, dithered where they meet."""
        dither = _DITHER[self.y.astype(int) % 2, self.x.astype(int) % 2]
        band = (self.y - top) / (bottom - top) * len(colours) + (dither - 0.5) * 0.4
        self.fill(self.y >= top, colours[0])
        for index, colour in enumerate(colours[1:], 1):
            self.fill(band >= index, colour)

    def outline(self, colour: int) -> "Picture":
        self.fill(grown(self.solid) & ~self.solid, colour)
        return self

    def mirror(self) -> "Picture":
        self.dots = self.dots[:, ::-1].copy()
        return self
