"""Breakout's art: flat shapes on slate."""

from arcade_envs.games.breakout import rules
from arcade_envs.kit import Picture, Sheet, mix

SLATE, GRID, CHALK, DIM, TEAL = 0x12151F, 0x191D2B, 0xF4F1E8, 0x59627F, 0x4FD6E0

# From weak to tough. Each is darker than the last, so that health also shows in gray.
PALETTE = (
    0xB0FF9E, 0xF2D23C, 0xFFA030, 0xFF7566, 0xFA5A4E, 0xEE403E, 0xDC2A36, 0xC21A30, 0xA0102C, 0x7A0A28,
)  # fmt: skip
MOST_HEALTH = max(rules.ROWS, len(PALETTE))


def brick_colour(index: int) -> int:
    """More rows than the palette has colours get shades in between."""
    step, share = divmod(index * (len(PALETTE) - 1), MOST_HEALTH - 1)
    return mix(PALETTE[step], PALETTE[step + (share > 0)], share / (MOST_HEALTH - 1))


BRICK_COLOURS = tuple(map(brick_colour, range(MOST_HEALTH)))  # by health from 1


def background() -> Picture:
    p = Picture(rules.WIDTH, rules.HEIGHT, colour=SLATE)
    p.fill((p.x % 20 < 1) | (p.y % 20 < 1), GRID)
    p.fill(p.y < 30, 0x0B0D14)
    p.fill((p.x < 1) | (p.x > rules.WIDTH - 1) | (p.y < 1), DIM)
    return p


def flat_brick(index: int) -> Picture:
    return Picture(round(rules.BRICK_WIDTH), round(rules.BRICK_HEIGHT), colour=BRICK_COLOURS[index])


def brick(index: int) -> Picture:
    """It has a stud for each hit that it can take, since reds are hard to tell apart."""
    colour = BRICK_COLOURS[index]
    p = Picture(20, 10, colour=colour)
    p.shade(p.solid, (mix(colour, 0, 0.3), colour, mix(colour, 0xFFFFFF, 0.3)))
    for stud in range(index + 1):
        row, column = divmod(stud, 5)
        left = 10.5 - 1.5 * min(5, index + 1 - 5 * row) + 3 * column
        top = 4 if index < 5 else (2 if index < 10 else 1) + 3 * row
        p.fill(p.box(left, top, 2, 2), mix(colour, 0, 0.35) if index < 5 else mix(colour, 0xFFFFFF, 0.35))
    return p


def ball(_: int) -> Picture:
    return Picture(round(rules.BALL_SIZE), round(rules.BALL_SIZE), colour=0xFFFFFF)


SHEET = Sheet()
BRICK = SHEET.add(
    "brick", brick, MOST_HEALTH, scale=(rules.BRICK_WIDTH / 20, rules.BRICK_HEIGHT / 10), small=flat_brick
)
BALL = SHEET.add("ball", ball, least=(2, 2))
