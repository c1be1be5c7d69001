"""The full-size picture: pygame paints a game's display list."""

import functools
import math
from collections.abc import Callable

import numba
import numpy as np

from arcade_envs.core.checks import check_names
from arcade_envs.core.compiler import array, compiled, kernel
from arcade_envs.core.game import Game, State
from arcade_envs.graphics.art.picture import rgb
from arcade_envs.graphics.canvas import BOX, CANVAS, CIRCLE, GLYPH, LINE, RECT, SPRITE, Canvas, check_count
from arcade_envs.graphics.look import Look
from arcade_envs.graphics.sdl import pygame
from arcade_envs.graphics.surfaces import opaque_surface, picture_surface, text_surface


class Painter:
    """Paints one game at its field's size. It needs no display and starts no part of pygame."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._look: Look = game.look
        self._fill_canvas = _canvas_kernel(game)
        self._canvas = np.zeros(1, CANVAS)
        self._surface = opaque_surface(game.size)
        self._background = self._surface.copy()
        backdrop = picture_surface(self._look.backdrop(small=False))
        self._background.blit(pygame.transform.scale(backdrop, game.size))
        self._sprites: dict[int, tuple[pygame.Surface, float, float]] = {}

    def paint(self, states: np.ndarray, index: int = 0, *, hitboxes: bool = False) -> pygame.Surface:
        """The picture of `states[index]`, on a surface that the next call paints over."""
        if states.ndim != 1 or states.dtype != self._game.state:
            raise ValueError(f"states must be a 1-d array of {self._game.title} states")
        index = range(len(states))[index]
        count = self._fill_canvas(states[index : index + 1], self._canvas, bool(hitboxes))
        check_count(count)
        surface, sprites, floor = self._surface, self._sprites, math.floor
        surface.blit(self._background)
        for kind, x, y, u, v, colour, code in self._canvas["items"][0, :count].tolist():
            if kind == SPRITE:
                image, left, top = sprites.get(code) or self._load(code)
                surface.blit(image, (floor(x + left), floor(y + top)))
            elif kind in (RECT, BOX):
                if u > 0 and v > 0:
                    place = floor(x + 0.5), floor(y + 0.5), max(round(u), 1), max(round(v), 1)
                    pygame.draw.rect(surface, colour, place, 0 if kind == RECT else 1)
            elif kind == GLYPH:
                surface.blit(text_surface(chr(code), int(u), rgb(colour)), (floor(x), floor(y)))
            elif kind == LINE:
                for _ in range(2):  # once leaves a slanting line much dimmer than an upright one
                    pygame.draw.aaline(surface, rgb(colour), (x, y), (u, v))
            elif u > 0:
                pygame.draw.aacircle(surface, rgb(colour), (x, y), max(u, 1), 0 if kind == CIRCLE else 1)
        return surface

    def pixels(self, states: np.ndarray, index: int = 0) -> np.ndarray:
        """The picture as a new uint8 array of shape (height, width, 3)."""
        width, height = self._game.size
        painted = np.asarray(self.paint(states, index).get_buffer()).reshape(height, width, 4)
        pixels = np.empty((height, width, 3), np.uint8)
        for channel in range(3):  # several times faster than pygame's own conversions
            pixels[..., channel] = painted[..., 2 - channel]
        return pixels

    def sprite(self, name: str) -> pygame.Surface:
        """The first frame of a sprite in the game's sheet."""
        check_names("sprite", [name], self._look.sheet.codes)
        code = self._look.sheet.codes[name]
        return (self._sprites.get(code) or self._load(code))[0].copy()

    def _load(self, code: int) -> tuple[pygame.Surface, float, float]:
        if not 0 <= code < len(self._look.sheet.sprites):
            raise ValueError(f"{self._game.title} drew sprite {code}, which is not in its sheet")
        image = picture_surface(self._look.sheet.sprites[code].full())
        self._sprites[code] = image, 0.5 - image.get_width() / 2, 0.5 - image.get_height() / 2
        return self._sprites[code]


@compiled
def _nothing(s: State, canvas: Canvas, seat: int) -> None:
    pass


@functools.cache
def _canvas_kernel(game: Game) -> Callable[..., int]:
    look = game.look
    layers = [layer or _nothing for layer in (look.behind, look.draw, look.in_front, look.hitboxes)]
    behind, draw, in_front, outline = layers

    def fill_canvas(states: np.ndarray, canvases: np.ndarray, hitboxes: bool) -> int:
        s, canvas = states[0], canvases[0]
        canvas.count = 0
        behind(s, canvas, 0)
        draw(s, canvas, 0)
        in_front(s, canvas, 0)
        if hitboxes:
            outline(s, canvas, 0)
        return canvas.count

    arguments = (array(game.state), array(CANVAS), numba.boolean)
    return kernel(fill_canvas, arguments, name=f"canvas_{game.id}", calls=layers, nogil=False)
