"""Shooter's art: a little jet against giant hornets, over a mossy plain at dusk."""

from arcade_envs.games.shooter import rules
from arcade_envs.kit import COMPASS, Picture, Sheet, noise, shifted

INK, CREAM, AMBER = 0x14102A, 0xFFF6DC, 0xFFB03A
HULL, TRIM = (0x93A8CC, 0xE6F0FA, 0xFFFFFF), (0x2456B8, 0x3E8EF0, 0x8CCBFF)
SHELL, CHITIN = (0xB8451F, 0xF08A2B, 0xFFCB5C), (0x5A1A3A, 0x9C2C45, 0xD8565A)
FIRE = (0xFFFBE0, 0xFFE066, 0xFF9A2E, 0xE0452B, 0x6B3A4A, 0x3C3548)
TILE = 16  # dots
SHIP_FRAMES, WING_FRAMES, BLAST_FRAMES = 3, 4, 8
SHIP_SIZE = round(rules.SHIP_SIZE / rules.PX)  # pixels
ENEMY_WIDTH, ENEMY_HEIGHT = round(rules.ENEMY_WIDTH / rules.PX), round(rules.ENEMY_HEIGHT / rules.PX)


def terrain(_: int) -> Picture:
    """A field's worth of tiles, whose left and right edges join."""
    p = Picture(rules.WIDTH // 2, rules.HEIGHT // 2, zoom=2)
    tiles = [tile(kind).dots for kind in range(24)]
    for row, top in enumerate(range(0, rules.HEIGHT // 2, TILE)):
        for column, left in enumerate(range(0, rules.WIDTH // 2, TILE)):
            kind = 2 * int(noise(row, column) * 12) + (row + column) % 2
            kind = kind if noise(row + 50, column) < 0.45 else kind % 8
            place = p.dots[top : top + TILE, left : left + TILE]
            place[:] = tiles[kind][: place.shape[0], : place.shape[1]]  # the field's edge may cut it short
    return p


def tile(kind: int) -> Picture:
    p = Picture(TILE, TILE, colour=(0x27504C, 0x254C49)[kind % 2])
    tufts = p.speckle(0.018, kind)
    p.fill(tufts | shifted(tufts, -1, -1) | shifted(tufts, 1, -1), 0x31615A)
    x, y = 6 + kind % 5, 6 + kind % 4
    if kind >= 22:  # a pool
        p.shade(p.oval(8, 8, 7, 5) | p.oval(6, 11, 4, 3), (0x3A7470, 0x22465C, 0x1A3840))
        p.fill(p.box(7, 7, 4, 1) | p.box(4, 10, 3, 1), 0x356A80)
    elif kind >= 18:  # a bush
        p.fill(p.oval(x + 1, y + 3, 5, 2.5), 0x1E403F)
        p.shade(p.oval(x - 2, y + 1, 3) | p.oval(x + 1, y, 3.5), (0x27584A, 0x33705A, 0x468A66), 2)
    elif kind >= 14:  # a stone
        p.fill(p.oval(x + 1, y + 2, 3.5, 2), 0x1E403F)
        p.shade(p.oval(x, y, 3, 2.4), (0x365560, 0x466A70, 0x5C8284))
    elif kind >= 10:  # flowers
        p.fill(p.box(x, y, 1, 1) | p.box(x - 3, y + 3, 1, 1) | p.box(x + 2, y + 4, 1, 1), 0x6FA394)
    return p


def ship(frame: int) -> Picture:
    p = Picture(28, 22, zoom=2)
    p.fill(p.oval(6, 11, (3.5, 5.5, 4.5)[frame], 2.2), FIRE[2])
    p.fill(p.oval(6, 11, (2, 3.5, 2.5)[frame], 1.2), FIRE[0])
    body = Picture(28, 22)
    body.shade(body.polygon((5, 2), (9, 2), (18, 9), (18, 13), (9, 20), (5, 20), (8, 11)), TRIM)
    body.shade(body.box(5, 2, 8, 2) | body.box(5, 18, 8, 2), (HULL[1], HULL[1], HULL[2]))
    body.shade(body.oval(14, 11, 9.5, 3.6) & (body.x > 6), HULL)
    body.shade(body.oval(16.5, 10.5, 3, 1.7), (0x16407A, 0x2AC3E0, 0xBDF6FF))
    body.outline(INK)
    p.dots[body.solid] = body.dots[body.solid]
    return p


def hornet(frame: int) -> Picture:
    p = Picture(40, 20, zoom=2)
    sweep = (0, 2, 4, 2)[frame]
    for side in (-1, 1):
        for x, bend in ((11, -3), (14, -1)):
            p.fill(
                p.stroke(1.2, (x, 10), (x + bend, 10 + 7 * side), (x + bend - 2, 10 + 8 * side)), CHITIN[1]
            )
        p.fill(
            p.stroke(1.4, (5, 10 + 3 * side), (2, 10 + 3 * side), (1.5, 10 + (1 + frame % 2) * side)), CREAM
        )
    p.fill(p.polygon((33, 8), (40, 10), (33, 12)), CREAM)
    abdomen = p.oval(26.5, 10, 9.5, 6.5)
    p.shade(abdomen, SHELL, 2)
    p.fill(abdomen & ((p.x + (p.y - 10) * (p.y - 10) / 24) % 5 < 2) & (p.x > 20), CHITIN[0])
    p.shade(p.oval(14.5, 10, 4.5), CHITIN, 2)
    p.shade(p.oval(7, 10, 3.8, 4.6), SHELL)
    for side in (-1, 1):
        tip = (23 + sweep, 10 + (7 - sweep * 0.7) * side)
        wing = p.stroke(3.4, (18, 10 + 4.5 * side), tip) | p.stroke(2, (15, 10 + 2 * side), tip)
        p.shade(wing, (0xC9A3B8, 0xF2D9D9, 0xFFF3EA))
        p.fill(p.oval(6, 10 + 2.5 * side, 1.8, 1.5), INK)
        p.fill(p.box(5, 9 + 2.5 * side + 0.6 * side, 1, 1), 0xFF5A5A)
    return p.outline(INK)


def bullet(kind: int) -> Picture:
    width, height = round(rules.BULLET_WIDTH[kind] / rules.PX), round(rules.BULLET_HEIGHT[kind] / rules.PX)
    p = Picture(width, height)
    p.fill(p.stroke(height, (height / 2, height / 2), (width - height / 2, height / 2)), 0x4FD8FF)
    p.fill(p.stroke(height / 2, (width / 2.5, height / 2), (width - height / 2, height / 2)), 0xFFFFFF)
    return p


def blast(frame: int) -> Picture:
    """Puffs of flame that swell, part and cool into smoke."""
    p = Picture(48, 48, zoom=2)
    spread, swell = (2, 5, 8, 11, 13, 15, 17, 18)[frame], (5, 8, 9, 8.5, 7, 5.5, 3.6, 2)[frame]
    puffs = [(24 + spread * x, 24 + 0.8 * spread * y - frame / 3) for x, y in COMPASS[3::10]]
    for layer, share in ((2, 1.0), (1, 0.75), (0, 0.45)):
        for index, (x, y) in enumerate(puffs):
            radius = swell * share * (0.7 + 0.4 * noise(3, index))
            colour = FIRE[min(max(layer + (frame * 2 - 2) // 3, 0), len(FIRE) - 1)]
            p.fill(p.oval(x - 1 + layer / 2, y - 1 + layer / 2, radius), colour)
    return p


def plain_ship(_: int) -> Picture:
    p = Picture(SHIP_SIZE, SHIP_SIZE)
    corners = ((0, 0), (20, 0), (39, 12), (39, 27), (20, 39), (0, 39))
    p.fill(p.polygon(*((x * SHIP_SIZE / 39, y * SHIP_SIZE / 39) for x, y in corners)), 0xFFFFFF)
    return p


def plain_hornet(_: int) -> Picture:
    """Its head is lighter, so that each shows in a crowd."""
    p = Picture(ENEMY_WIDTH, ENEMY_HEIGHT, colour=0xA83C24)
    p.fill(p.x < ENEMY_WIDTH / 4, 0xE86A28)
    return p


def plain_bullet(kind: int) -> Picture:
    return Picture(*bullet(kind).size, colour=0x8CE8FF)


SHEET = Sheet()
SHIP = SHEET.add("ship", ship, SHIP_FRAMES, scale=(SHIP_SIZE / 39,) * 2, small=plain_ship)
HORNET = SHEET.add(
    "hornet", hornet, WING_FRAMES, scale=(ENEMY_WIDTH / 80, ENEMY_HEIGHT / 39), small=plain_hornet
)
BULLET = SHEET.add("bullet", bullet, len(rules.BULLET_WIDTH), small=plain_bullet)
TERRAIN = SHEET.add("terrain", terrain, decoration=True)
BLAST = SHEET.add("blast", blast, BLAST_FRAMES, decoration=True)
