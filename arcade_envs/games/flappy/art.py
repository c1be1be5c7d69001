"""Flappy's art: a plump violet finch among bamboo pipes, on a bright morning in the hills."""

import math

from arcade_envs.games.flappy import rules
from arcade_envs.kit import Picture, Sheet, mix, noise, shifted

INK, CREAM, VIOLET = 0x33203A, 0xFFF6E0, 0x9A62E8
FEATHERS = (0x6E3FC0, VIOLET, 0xC9A2FF)
TILTS = (-24, -10, 0, 16, 34, 56)  # degrees, from climbing to diving
LEVEL_TILT = TILTS.index(0)
WING_FRAMES = 3
PIPE_LENGTH = max(round(rules.GROUND_Y) - 50, rules.OPENING_STEP * rules.OPENING_STEPS)  # from any opening
GROUND_HEIGHT = round(rules.HEIGHT - rules.GROUND_Y) + 1
BIRD_SCALE = (rules.BIRD_RADIUS / 15,) * 2
GROUND_REPEAT = 32
CLOUDS = 3


def sky() -> Picture:
    p = Picture(175, 263, zoom=2)
    p.gradient(0, 190, (0x55B4EA, 0x66BFEE, 0x7ACBF0, 0x93D7F0, 0xB0E3EE, 0xD2EEE6, 0xF2F3D6))
    p.fill(p.oval(134, 128, 19), 0xE4F5E4)
    p.fill(p.oval(134, 128, 14), 0xFFFBDC)
    return p


def hills(_: int) -> Picture:
    """Its left and right edges join."""
    p = Picture(175, 64, zoom=2)
    for offset in (-175, 0, 175):
        for x, top in ((20, 6), (72, 18), (128, 12)):
            peak = p.polygon((offset + x - 55, 64), (offset + x, top), (offset + x + 55, 64))
            p.fill(peak, 0x9CC8DC)
            p.fill(peak & (p.y < top + 9 + abs(p.x % 6 - 3)), 0xF2FAFA)
    for offset in (-175, 0, 175):
        p.fill(p.oval(offset + 45, 66, 62, 24) | p.oval(offset + 140, 68, 58, 30), 0x92D2B4)
    for bush in range(-1, 15):
        p.shade(p.oval(12.5 * bush, 59 + 6 * noise(1, bush % 14), 9), (0x7CC79A, 0x7CC79A, 0xA8E2B4))
    return p


def cloud(kind: int) -> Picture:
    p = Picture(48, 20, zoom=2)
    puffs = p.oval(12, 15, 8, 6) | p.oval(22 + 2 * kind, 12, 10, 10 - 2 * kind) | p.oval(35, 15, 9 - kind, 6)
    p.shade((puffs | p.box(12, 14, 24, 4)) & (p.y < 18), (0xD5ECF8, 0xF8FCFF, 0xFFFFFF), 3)
    return p


def ground(_: int) -> Picture:
    repeat = GROUND_REPEAT // 2
    p = Picture(rules.WIDTH // 2 + repeat + 1, GROUND_HEIGHT // 2, zoom=2)
    for top, colour in ((0, 0xB07848), (17, 0x9C6640), (33, 0x86553A), (46, 0x704634)):
        p.fill(p.y > top, colour)  # plain bands do not change as they scroll, which keeps recordings small
    x = p.x % repeat
    for left, top, width in ((2, 20, 3), (10, 29, 2), (5, 39, 4), (12, 50, 3)):
        pebble = (x >= left) & (x < left + width) & (p.y > top) & (p.y < top + 2)
        p.fill(shifted(pebble, 0, 1), 0x704634)
        p.fill(pebble, 0xB07848)
    turf = p.y < 11 - (x % 8 - 4) * (x % 8 - 4) / 4
    p.fill(shifted(turf, 0, 2), 0x86553A)
    p.shade(turf, (0x3F9445, 0x67C24E, 0x67C24E))
    p.fill((p.y < 4) & ((x + p.y) % 8 < 5), 0xA5E565)
    p.fill(p.y < 1, 0x27543A)
    return p


def pipe(upper: int) -> Picture:
    """Its mouth is at the end that faces the opening."""
    p = Picture(10, PIPE_LENGTH // 2, zoom=2, colour=0x1E4A36)
    along = PIPE_LENGTH // 2 - p.y if upper else p.y
    for left, colour in ((1, 0x5CBF4A), (2, 0xB5EC7A), (4, 0x5CBF4A), (7, 0x38903F)):
        p.fill((p.x > left) & (p.x < 9) & (along % 26 > 1), colour)
    p.fill((p.x > 1) & (p.x < 9) & (along % 26 > 25), 0xD6F5A0)
    for left, colour in ((1, 0xF2C84B), (2, 0xFFF0A8), (4, 0xF2C84B), (7, 0xC98F32)):
        p.fill((p.x > left) & (p.x < 9) & (along > 1) & (along < 6), colour)
    p.fill((along > 6) & (along < 7), 0x1E4A36)
    return p


def bird(frame: int, dazed: bool = False) -> Picture:
    tilt, wing = divmod(frame, WING_FRAMES)
    p = Picture(24, 24, zoom=2)
    p.turn(TILTS[tilt])
    p.fill(p.polygon((7, 10), (2, 8), (3, 13), (7, 15)) | p.stroke(1.6, (12, 5), (10, 3.5)), FEATHERS[0])
    body = p.oval(12, 12, 7.2)
    p.shade(body, FEATHERS)
    p.fill(body & p.oval(14, 18, 6, 4.5), CREAM)
    p.fill(p.polygon((17.5, 10.3), (22.5, 12.5), (17.5, 14.5)), 0xFFC93C)
    p.fill(p.oval(15, 9.6, 2.5), 0xFFFFFF)
    p.fill(p.box(13, 9, 4, 1.2) if dazed else p.oval(15.8, 9.7, 1.1, 1.4), INK)
    p.shade(p.stroke(3.6, (10, 12.5), (6.5, (8, 12.5, 16)[wing])), (0xB03C84, 0xF26CB0, 0xFFC4E0))
    return p.outline(INK)


def plain_bird(frame: int) -> Picture:
    """Its tilt would not show, so it is white when climbing and amber when diving."""
    middle = math.ceil(rules.BIRD_RADIUS)
    p = Picture(2 * middle, 2 * middle)
    p.fill(
        p.oval(middle, middle, rules.BIRD_RADIUS), mix(0xFFFFFF, 0xFFA020, frame // WING_FRAMES / len(TILTS))
    )
    return p


def plain_pipe(_: int) -> Picture:
    return Picture(math.ceil(rules.PIPE_WIDTH / 2), PIPE_LENGTH // 2, zoom=2, colour=0x5CBF4A)


SHEET = Sheet()
BIRD = SHEET.add("bird", bird, len(TILTS) * WING_FRAMES, scale=BIRD_SCALE, small=plain_bird)
PIPE = SHEET.add("pipe", pipe, 2, scale=(rules.PIPE_WIDTH / 20, 1), small=plain_pipe)
DAZED_BIRD = SHEET.add(
    "dazed bird", lambda _: bird(len(TILTS) * WING_FRAMES - 2, True), scale=BIRD_SCALE, decoration=True
)
HILLS = SHEET.add("hills", hills, scale=(rules.WIDTH / 350, 1), decoration=True)
CLOUD = SHEET.add("cloud", cloud, CLOUDS, decoration=True)
GROUND = SHEET.add("ground", ground, decoration=True)
