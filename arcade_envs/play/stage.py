"""The arcade's look: its surface, colours, lettering and panels."""

import functools
import textwrap
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from arcade_envs.graphics.art.lettering import ADVANCE, HEIGHT
from arcade_envs.graphics.sdl import pygame
from arcade_envs.graphics.surfaces import text_surface

Colour: TypeAlias = tuple[int, int, int]
Point: TypeAlias = tuple[int, int]
Hint: TypeAlias = tuple[str, str]
"""Keys, separated by spaces, and what they do."""

STAGE = pygame.Rect(0, 0, 1024, 696)
HEADER = pygame.Rect(0, 0, STAGE.width, 44)
FOOTER = pygame.Rect(0, STAGE.bottom - 44, STAGE.width, 44)
BODY = pygame.Rect(0, HEADER.bottom + 4, STAGE.width, 600)
MARGIN = 24
LINE = 3 * HEIGHT

NIGHT, DUSK = (12, 12, 26), (30, 24, 56)
PANEL, EDGE = (22, 22, 44), (66, 64, 104)
WHITE, GREY = (240, 240, 250), (156, 156, 188)
GOLD, RED, BLUE = (255, 208, 84), (255, 112, 112), (112, 184, 255)

ARROWS = {"LEFT": (-1, 0), "RIGHT": (1, 0), "UP": (0, -1), "DOWN": (0, 1)}
KEY_HEIGHT = 26


def write(
    stage: pygame.Surface,
    text: str,
    at: Point,
    colour: Colour = WHITE,
    scale: int = 2,
    anchor: str = "midleft",
) -> pygame.Rect:
    """Write a line with its `anchor`, the name of one of a Rect's points, at `at`."""
    line = text_surface(text, scale, colour)
    return stage.blit(line, line.get_rect(**{anchor: at}))


def paragraph(
    stage: pygame.Surface, text: str, area: pygame.Rect, colour: Colour = GREY, anchor: str = "topleft"
) -> int:
    """Wrap `text` to the width of `area`, from its top down. Returns the y below it."""
    x, y = getattr(area, anchor)
    for line in wrapped(text, area.width):
        write(stage, line, (x, y), colour, anchor=anchor)
        y += LINE
    return y


def wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width // text_width(" "), break_on_hyphens=False)


def text_width(text: str) -> int:
    return 2 * ADVANCE * len(text)


def title(
    stage: pygame.Surface, text: str, at: Point, colour: Colour, scale: int, anchor: str = "center"
) -> None:
    """Large lettering with a shadow."""
    depth = scale // 2 + 1
    write(stage, text, (at[0] + depth, at[1] + depth), mix(colour, NIGHT, 0.7), scale, anchor)
    write(stage, text, at, colour, scale, anchor)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"..{text[2 - most :]}"


def mix(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue, _ = pygame.Color(first).lerp(second, share)
    return red, green, blue


def panel(stage: pygame.Surface, area: pygame.Rect, edge: Colour = EDGE, fill: Colour = PANEL) -> None:
    pygame.draw.rect(stage, fill, area, border_radius=8)
    pygame.draw.rect(stage, edge, area, 2, border_radius=8)


def dim(stage: pygame.Surface) -> None:
    """Push the game into the background, and clear its hints away."""
    stage.blit(_veil())
    stage.fill(NIGHT, FOOTER)


@functools.cache
def _veil() -> pygame.Surface:
    veil = pygame.Surface(STAGE.size, pygame.SRCALPHA)
    veil.fill((*NIGHT, 150))
    return veil


@functools.cache
def backdrop() -> pygame.Surface:
    sky = pygame.Surface(STAGE.size, 0, 32)
    for y in range(STAGE.height):
        sky.fill(mix(NIGHT, DUSK, y / STAGE.height), (0, y, STAGE.width, 1))
    for x, y, glow in np.random.default_rng(7).random((110, 3)).tolist():
        sky.fill(mix(DUSK, GREY, 0.1 + 0.4 * glow**3), (x * STAGE.width, y * STAGE.height, 2, 2))
    for bar in (HEADER, FOOTER):
        sky.fill(NIGHT, bar)
    return sky


def picture(
    stage: pygame.Surface, image: pygame.Surface, area: pygame.Rect, edge: Colour | None = EDGE
) -> pygame.Rect:
    """Show `image` in the middle of `area`, shrunk only if it must be."""
    place = image.get_rect(center=area.center)
    if not area.contains(place):
        place = place.fit(area)
        image = pygame.transform.smoothscale(image, place.size)
    if edge:
        pygame.draw.rect(stage, edge, place.inflate(4, 4), 2)
    return stage.blit(image, place)


def header(stage: pygame.Surface, name: str, colour: Colour, middle: str = "", right: str = "") -> None:
    write(stage, name.upper(), (MARGIN, HEADER.centery + 2), colour, 3)
    corner = write(stage, right, (HEADER.right - MARGIN, HEADER.centery + 2), GREY, anchor="midright")
    x = min(HEADER.centerx, corner.left - MARGIN - text_width(middle) // 2)
    write(stage, middle, (x, HEADER.centery + 2), WHITE, anchor="center")


def headline(stage: pygame.Surface, text: str, frame: int) -> None:
    """Glowing news in the middle of the header, where it hides nothing of a game under way."""
    stage.fill(NIGHT, HEADER.inflate(-688, 0))
    write(stage, text, HEADER.move(0, 2).center, glow(frame), 3, "center")


def glow(frame: int) -> Colour:
    return mix(GOLD, WHITE, abs(frame // 3 % 20 - 10) / 10)


@functools.cache
def keycaps(names: str) -> pygame.Surface:
    """A row of keys. LEFT, RIGHT, UP and DOWN are arrows."""
    keys = names.split()
    widths = [KEY_HEIGHT if key in ARROWS else max(KEY_HEIGHT, text_width(key) + 10) for key in keys]
    row = pygame.Surface((sum(widths) + 3 * len(keys), KEY_HEIGHT), pygame.SRCALPHA)
    cap = pygame.Rect(-3, 0, 0, KEY_HEIGHT)
    for key, width in zip(keys, widths, strict=True):
        cap = pygame.Rect(cap.right + 3, 0, width, KEY_HEIGHT)
        pygame.draw.rect(row, EDGE, cap, border_radius=5)
        if key in ARROWS:
            arrow(row, key, cap.center, WHITE)
        else:
            write(row, key, (cap.centerx, cap.centery + 1), anchor="center")
    return row


def arrow(stage: pygame.Surface, direction: str, centre: Point, colour: Colour) -> None:
    ahead = pygame.Vector2(ARROWS[direction])
    aside, middle = ahead.rotate(90), pygame.Vector2(centre)
    corners = [4 * ahead, 6 * aside - 3 * ahead, -6 * aside - 3 * ahead]
    pygame.draw.polygon(stage, colour, [middle + corner for corner in corners])


def hints(
    stage: pygame.Surface, pairs: Sequence[Hint], y: int = FOOTER.centery, middle: int = STAGE.centerx
) -> None:
    """A centred row of keys and what they do."""
    parts = [(keycaps(keys), text_surface(meaning, 2, GREY)) for keys, meaning in pairs]
    widths = [caps.get_width() + 5 + words.get_width() for caps, words in parts]
    gap = min(26, (STAGE.width - sum(widths)) // (len(parts) + 1))
    x = middle - (sum(widths) + gap * (len(parts) - 1)) // 2
    for (caps, words), width in zip(parts, widths, strict=True):
        stage.blit(caps, caps.get_rect(midleft=(x, y)))
        stage.blit(words, words.get_rect(midright=(x + width, y + 1)))
        x += width + gap


def prompt(stage: pygame.Surface, heading: str, detail: Hint, field: pygame.Rect) -> None:
    """A box that says what the game is waiting for, above the middle of the field to hide little."""
    width = max(keycaps(detail[0]).get_width() + text_width(detail[1]), 3 * text_width(heading) // 2)
    box = pygame.Rect(0, 0, width + 40, 88)
    box.center = field.centerx, field.top + field.height * 3 // 8
    panel(stage, box, GOLD)
    write(stage, heading, (box.centerx, box.top + 27), GOLD, 3, "center")
    hints(stage, [detail], box.bottom - 26, box.centerx)
