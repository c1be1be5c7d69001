"""Spacewar's art: green vector lines on black, as on a radar tube."""

import math

import numpy as np

from arcade_envs.games.spacewar import rules
from arcade_envs.kit import COMPASS, Picture, Sheet

BRIGHT, GREEN, DIM, FAINT = 0xD8FFE4, 0x3CF07A, 0x1E8A48, 0x0A2E18
SIDES = (0x6CFFB0, 0xD8F542)  # the viewer's ship, then the rival's
PLAIN_SIDES = (0xF0FFF4, 0xE87820)  # far apart in gray too

LENGTH_SCALE, WIDTH_SCALE = rules.SHIP_SIZE[0] / 16, rules.SHIP_SIZE[1] / 8  # from the size drawn here
SCALE = max(LENGTH_SCALE, WIDTH_SCALE)

# Closed outlines, as (ahead, to starboard) from a ship's centre: a dart and a twin-finned rocket.
HULLS = np.array(
    [
        [(10, 0), (2, 2.5), (-8, 6), (-6.5, 3), (-5, 0), (-6.5, -3), (-8, -6), (2, -2.5), (10, 0)],
        [(10, 0), (4, 3.5), (-3, 3), (-9, 6), (-6, 0), (-9, -6), (-3, -3), (4, -3.5), (10, 0)],
    ],
) * (LENGTH_SCALE, WIDTH_SCALE)


def arena() -> Picture:
    p = Picture(rules.WIDTH, rules.HEIGHT, colour=0x000000)
    x, y = p.x - rules.CENTRE, p.y - rules.CENTRE
    radius = np.sqrt(x * x + y * y)
    inward = rules.ARENA_RADIUS - 1.5 - radius
    glow = 0.035 * (inward > 0) + 0.16 / (1 + inward * inward / 30) + 0.7 * (1.3 - abs(inward)).clip(0, 1)
    glow += 0.3 / (1 + radius * radius / 160)
    for circle in (100, 200):
        glow += 0.06 * (1 - abs(radius - circle)).clip(0)
    for index, (cos, sin) in enumerate(COMPASS[::3]):
        tick = (x * cos + y * sin > 0) & (inward > 0) & (inward < (6 if index % 6 else 14))
        glow[tick] += 0.4 * (1.1 - abs(x * sin - y * cos)[tick]).clip(0, 1)
    p.dots[..., :3] = glow.clip(0, 1)[..., None] * (60, 240, 122)
    return p


def plain_arena() -> Picture:
    p, middle = Picture(rules.WIDTH // 3, rules.HEIGHT // 3, colour=0x0C3A1E), rules.CENTRE / 3
    p.fill(p.oval(middle, middle, rules.ARENA_RADIUS / 3), 0x000000)
    p.fill(p.oval(middle, middle, rules.STAR_RADIUS / 3 + 1), 0x2A78B4)
    return p


def halo(side: int) -> Picture:
    """The tube's glow around a ship."""
    p = Picture(44, 44)
    for step in range(10):
        p.fill(p.oval(22, 22, 22 - 1.8 * step), SIDES[side], 2 + step * step * 2 // 3)
    return p


def pointer(frame: int) -> Picture:
    """A ship is under two pixels long in an observation, so there it is a dot with a long nose."""
    side, heading = divmod(frame, rules.HEADINGS)
    cos, sin = rules.DIRECTIONS[heading]
    p = Picture(36, 36)
    p.fill(p.oval(18, 18, 6.5) | p.stroke(4.5, (18, 18), (18 + 16 * cos, 18 + 16 * sin)), PLAIN_SIDES[side])
    return p


SHEET = Sheet()
POINTER = SHEET.add(
    "pointer", pointer, 2 * rules.HEADINGS, scale=(SCALE, SCALE), least=(math.ceil(9 * SCALE),) * 2
)
HALO = SHEET.add("halo", halo, 2, scale=(SCALE, SCALE), decoration=True)
