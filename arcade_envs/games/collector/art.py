"""Collector's art: a fox in a raincoat gathers supper for a rabbit, in a city at night."""

from collections.abc import Callable
from typing import NamedTuple

from arcade_envs.games.collector import rules
from arcade_envs.kit import Picture, Sheet, Tune, noise, shifted

INK, CREAM, GOLD, ROSE = 0x1A1230, 0xFFF4DE, 0xFFD257, 0xFF7FA8
FUR, COAT = (0xC9552B, 0xF5843C, 0xFFB070), (0x1F8C96, 0x35C4BE, 0x92F0DC)
WOOL, DOUGH = (0xC9B8D8, 0xF5EEF5, 0xFFFFFF), (0xA8622E, 0xDE9A4C, 0xF8CE84)
ICING, LEAF = (0xE05A90, 0xFF8FB8, 0xFFC9DC), (0x2A7A3E, 0x4CB552, 0x9CE27A)
STREET_Y = int(rules.FLOOR_Y + rules.PLAYER_HEIGHT)

IDLE, RUN, JUMP, FALL, POSES = 0, 2, 8, 9, 10  # the first frame of each; the same again face left
RUN_FRAMES = JUMP - RUN
# For each pose: how far the body is lifted, and the (ahead, up) of the far and the near foot.
_STRIDE = ((6, 1), (2, 0), (-3, 0), (-6, 2), (-2, 4), (4, 4))
_POSES = (
    (0, (3, 0), (-3, 0)),
    (-1, (3, 0), (-3, 0)),
    *((int(step % 3 == 0), _STRIDE[step], _STRIDE[step - 3]) for step in range(RUN_FRAMES)),
    (1, (5, 4), (-5, 0)),
    (1, (5, 1), (-4, 3)),
)
LET_DOWN, PLEASED, WAITING = range(3)


def city() -> Picture:
    p = Picture(rules.WIDTH // 2, rules.HEIGHT // 2, zoom=2)
    street = STREET_Y // 2
    p.gradient(0, 195, (0x0E0C2A, 0x141138, 0x1B1646, 0x261B54, 0x352160, 0x4A2868, 0x63326E))
    p.fill(p.speckle(0.0022, 1) & (p.y < 170), 0x6A68A8)
    p.fill(p.speckle(0.0005, 2) & (p.y < 140), 0xD8D8FF)
    p.fill(p.oval(322, 62, 15) & ~p.oval(329, 57, 13), 0xD9D4B8)
    for row, (wall, lit, top) in enumerate(((0x281C4E, 0x4A3C78, 150), (0x181434, 0x8A6C4C, 196))):
        left = -5
        while left < rules.WIDTH // 2:
            width, roof = 5 * int(5 + 5 * noise(row, left + 5)), top + 7 * int(7 * noise(row + 2, left + 5))
            block = p.box(left, roof, width, 300)
            p.fill(
                block | p.box(left + 5, roof - 4, 8, 4) | p.box(left + 8, roof - 6 - width % 9, 1, 12), wall
            )
            corners = (
                p.box(left + 3, roof + 4, width - 6, 75 + 40 * (1 - row)) & (p.x % 5 < 1) & (p.y % 7 < 1)
            )
            corners &= p.speckle(0.3, left + 5) & (p.y < street - 12)
            corners |= shifted(corners, 1, 0)
            p.fill(corners | shifted(corners, 0, 1) | shifted(corners, 0, 2), lit)
            left += width + 5 * row
    _noodle_stall(p, 326, street)
    for x in (48, 200):
        p.fill(p.box(x - 1, street - 58, 2, 58) | p.box(x - 2, street - 6, 4, 6), 0x453E70)
        p.fill(p.oval(x, street - 61, 4), 0xF5DC9A)
        p.fill(p.polygon((x - 6, street - 62), (x, street - 68), (x + 6, street - 62)), 0x453E70)
    p.fill(p.y > street, 0x38325C)
    p.fill((p.y > street) & (((p.x + 10 * (p.y > street + 9)) % 20 < 1) | ((p.y - street) % 9 < 1)), 0x2A2548)
    p.fill(p.box(0, street, rules.WIDTH // 2, 2), 0x7A72AC)
    return p


def _noodle_stall(p: Picture, left: int, street: int) -> None:
    p.fill(p.box(left, street - 62, 56, 62), 0x3E2A48)
    p.fill(p.box(left + 3, street - 58, 50, 44), 0x6A4448)
    awning = p.box(left - 4, street - 70, 64, 12) & (p.y < street - 58 - abs((p.x - left) % 8 - 4) * 0.7)
    p.fill(awning, 0xB8A0B0)
    p.fill(awning & ((p.x - left + 4) % 16 < 8), 0xA03C5C)
    p.shade(p.box(left - 2, street - 16, 60, 3), (0x4A3040, 0x8A5C50, 0xB07C60))
    for x in (left + 7, left + 49):
        p.fill(p.box(x - 0.5, street - 58, 1, 14), INK)
        p.shade(p.oval(x, street - 41, 3, 4), (0xD07040, 0xF0A858, 0xFFD890))


def fox(frame: int) -> Picture:
    pose = frame % POSES
    lift, far, near = _POSES[pose]
    p = Picture(34, 42, zoom=2)
    for (ahead, up), colour in ((far, 0x7A3030), (near, FUR[0])):
        foot = (17 + ahead, 39.5 - up)
        p.fill(p.stroke(3, (17 + ahead / 3, 32), foot), colour)
        p.fill(p.stroke(3, foot, (foot[0] + 2, foot[1])), GOLD)
    p.y = p.y + lift
    wag = (24, 25, 27, 28, 29, 27, 28, 29, 31, 21)[pose]
    p.shade(p.stroke(6.5, (9, 30), (5, wag)), FUR)
    p.fill(p.oval(4, wag - 1, 2.8), CREAM)
    p.shade(p.polygon((13, 20), (22, 20), (24.5, 34), (10, 34)), COAT, 2)
    hand = (24, 21) if pose >= JUMP else (17 - near[0] * 0.8, 29)
    p.fill(p.stroke(3, (17, 24), hand), COAT[0])
    p.fill(p.oval(hand[0], hand[1], 1.8), FUR[1])
    for x in (12, 21):
        p.fill(p.polygon((x - 3.5, 10), (x - 0.5, 1.5), (x + 4.5, 8)), FUR[1])
        p.fill(p.polygon((x - 1.5, 9), (x - 0.3, 4.5), (x + 2, 8)), 0x7A3030)
    head = p.oval(17.5, 14, 9, 7.5) | p.polygon((22, 11), (30, 15.5), (23, 20))
    p.shade(head, FUR)
    p.fill(head & p.oval(22, 20, 10, 4.2), CREAM)
    p.fill(p.box(16, 12, 2, 3) | p.box(22, 12, 2, 3) | p.box(28, 14, 2, 2) | p.box(22, 18, 3, 1), INK)
    p.fill(p.stroke(2.4, (13, 22), (21, 22.5)) | p.stroke(2, (13, 22), (9, 21 + pose % 2 * 2)), 0xE8405A)
    p.outline(INK)
    return p.mirror() if frame >= POSES else p


def rabbit(mood: int, zoom: int = 2) -> Picture:
    p = Picture(36, 40, zoom)
    for side in (-1, 1):
        tip = {LET_DOWN: (13, 20), PLEASED: (6, 4), WAITING: (4 + 3 * (side > 0), 4 + 2 * (side > 0))}[mood]
        ear = (
            (18 + 4 * side, 14),
            (18 + (9 if mood == LET_DOWN else 5) * side, 11),
            (18 + tip[0] * side, tip[1]),
        )
        p.shade(p.stroke(5, *ear), WOOL)
        p.fill(p.stroke(1.8, *ear[1:]), ICING[2])
    p.shade(p.oval(18, 36, 8, 10) & (p.y < 39), (0x8A4AB0, 0xB070DC, 0xD8A8F5), 2)
    p.shade(p.oval(18, 21, 9.5, 8), WOOL)
    for side in (-1, 1):
        x = 18 + 4 * side
        p.shade(p.oval(18 + 11 * side, 27, 2.5) if mood == PLEASED else p.oval(x, 34, 2.5), WOOL)
        p.fill(p.oval(18 + 6.5 * side, 23.5, 1.7, 1), ICING[1])
        if mood == PLEASED:
            p.fill(p.box(x - 1, 19, 2, 1) | p.box(x - 2, 20, 1, 1) | p.box(x + 1, 20, 1, 1), INK)
        else:
            p.fill(p.box(x - 1, 19 + (mood == LET_DOWN), 2, 3 - (mood == LET_DOWN)), INK)
    p.fill(p.box(17, 22, 2, 1), ICING[0])
    if mood == PLEASED:
        p.fill(p.oval(18, 24, 2.4, 2.8) & (p.y > 24), 0xB02848)
        for at, y in ((4.5, 12), (31.5, 15)):
            hearts = p.oval(at - 1.5, y, 1.7) | p.oval(at + 1.5, y, 1.7)
            p.fill(hearts | p.polygon((at - 3, y + 0.5), (at + 3, y + 0.5), (at, y + 4.5)), 0xFF4F7A)
    else:
        p.fill(p.box(17, 24, 2, 1), INK)
    if mood == LET_DOWN:
        p.fill(p.box(16, 25, 1, 1) | p.box(19, 25, 1, 1), INK)
        p.fill(p.box(22, 22, 1, 3) | p.box(21, 24, 2, 2), 0x58B8FF)
    return p.outline(INK)


def cherry(p: Picture) -> None:
    p.fill(p.stroke(1.4, (7, 14), (10, 7), (14, 3), (17, 9), (18, 15)), LEAF[0])
    p.shade(p.polygon((14, 3), (18, 1), (23, 3), (19, 6)), LEAF)
    for x, y in ((7, 17), (18, 18)):
        p.shade(p.oval(x, y, 5.6), (0xA8142E, 0xE82C44, 0xFF6A70), 2)
        p.fill(p.box(x - 3, y - 3, 2, 2), 0xFFD8D8)


def pretzel(p: Picture) -> None:
    loop = ((7, 25), (18, 11), (19, 6), (23, 4.5), (26.5, 8), (27, 15), (23, 22), (15, 24))
    for points in (loop, [(30 - x, y) for x, y in loop]):
        p.shade(p.stroke(4.2, *points), (0x7E4020, 0xBC6E30, 0xE8A458))
    p.fill(p.solid & p.speckle(0.06, 4), CREAM)


def melon(p: Picture) -> None:
    p.turn(-20)
    for radius, colour in ((15.8, LEAF[0]), (14.3, LEAF[2]), (13, 0xF2FAD0), (11.8, 0xFF5A68)):
        p.fill(p.oval(17.5, 11, radius, radius * 1.25) & (p.y > 11), colour)
    for x, y in ((10.5, 15), (14, 20), (17.5, 15.5), (21, 20), (24.5, 15)):
        p.fill(p.oval(x, y, 0.9, 1.4), 0x4A1428)


def balloon(p: Picture) -> None:
    p.fill(p.stroke(1.2, (15, 22), (13.5, 26), (16, 28.5)), CREAM)
    p.shade(
        p.oval(15, 11.5, 10.5) | p.polygon((15, 20), (18, 24), (12, 24)), (0x3468D0, 0x58A4FF, 0xA0D4FF), 3
    )
    p.fill(p.stroke(2, (9, 9), (11.5, 5.5)), 0xF0FAFF)


def doughnut(p: Picture) -> None:
    p.shade(p.oval(15, 15.5, 13.8, 12.8) & ~p.oval(15, 15, 3.6, 3), DOUGH, 2)
    icing = p.oval(15, 13 + abs(p.x % 6 - 3) * 0.6, 12.4, 10.2) & ~p.oval(15, 14.5, 5, 4.4)  # type: ignore[arg-type]
    p.shade(icing, ICING)
    for seed, colour in enumerate((CREAM, 0x58D8FF, GOLD)):
        sprinkles = p.speckle(0.022, seed)
        p.fill(icing & (sprinkles | shifted(sprinkles, 1, 0)), colour)


def noodles(p: Picture) -> None:
    p.fill(p.stroke(1.4, (17, 13), (29, 2)) | p.stroke(1.4, (19, 14), (30.5, 6)), DOUGH[1])
    heap = p.oval(16, 16, 12.5, 7.5)
    p.fill(heap, 0xFFE58A)
    p.fill(heap & ((p.y + abs(p.x % 6 - 3) * 0.7) % 3 < 1), 0xE0AC48)
    p.fill(p.oval(10, 12.5, 4.2, 3.4), 0xFFFFFF)
    p.fill(p.oval(10, 12.5, 2), 0xFF9A2E)
    p.fill(p.box(18, 10, 2, 2) | p.box(22, 13, 2, 2), LEAF[1])
    bowl = p.oval(16, 16, 15, 13) & (p.y > 16)
    p.shade(bowl | p.box(10, 28, 12, 3), (0x9C2238, 0xDC3C4C, 0xFF8A80), 2)
    p.fill(bowl & (abs(p.y - 19.5 - abs(p.x % 4 - 2) * 0.8) < 0.6), CREAM)


def cake(p: Picture) -> None:
    p.shade(p.box(3, 12, 24, 15), (0xD8A050, 0xFFDC8C, 0xFFDC8C), 2)
    p.fill(p.box(3, 20, 24, 2), ICING[0])
    p.shade(p.box(2, 10, 26, 8) & (p.y < 18 - abs(p.x % 6 - 3)), (0xE8D0D8, 0xFFF8F4, 0xFFFFFF))
    p.shade(p.box(1, 27, 28, 2), (0x8CA0D0, 0xD0E0FF, 0xD0E0FF))
    for x in (7, 23):
        p.shade(p.oval(x, 8.5, 2.8), (0xA8142E, 0xE82C44, 0xFF8A8A))
    p.fill(p.box(14, 5, 2, 6), 0x58D8FF)
    p.fill(p.oval(15, 3, 1.5, 2.2), GOLD)


def old_boot(p: Picture) -> None:
    leather = p.polygon((4, 7), (16, 7), (16.5, 17), (20, 25), (3, 25)) | p.oval(21, 22.5, 7.5, 5) & (
        p.y < 25
    )
    p.shade(leather, (0x4A4A30, 0x74744A, 0x9C9C68), 2)
    p.shade(p.box(3, 6, 14, 3), (0x4A4A30, 0x9C9C68, 0xB8B888))
    p.fill(p.box(3, 25, 8, 4) | p.stroke(2, (10, 26), (19, 26), (27.5, 28)), 0x6A5058)
    p.fill(p.box(13, 11, 4, 1) | p.box(13, 14, 4, 1) | p.box(14, 17, 4, 1), 0xD8D0B0)
    p.shade(p.box(5, 16, 5, 5), (0x5A3828, 0x8A5A3C, 0xA8744C))
    for x, y in ((21, 14), (26, 12)):
        p.fill(p.stroke(1.4, (x, y), (x + 1.5, y - 3), (x - 0.5, y - 6), (x + 1, y - 9)), 0x9CF03C)


def parcel(p: Picture) -> None:
    p.shade(p.box(3, 8, 24, 20), COAT, 2)
    p.fill(p.box(13, 8, 4, 20) | p.box(3, 16, 24, 3) | p.oval(11, 5, 4, 3) | p.oval(19, 5, 4, 3), GOLD)


class Treat(NamedTuple):
    paint: Callable[[Picture], None]
    size: int  # px, as painted
    plain_colour: int  # in observations, the more a treat is worth the brighter it is


TREATS = {
    "cherry": Treat(cherry, 50, 0xC8202C),
    "pretzel": Treat(pretzel, 60, 0xA86428),
    "melon": Treat(melon, 70, 0x30D440),
    "balloon": Treat(balloon, 60, 0x509CF8),
    "doughnut": Treat(doughnut, 60, 0xFF90C0),
    "noodles": Treat(noodles, 65, 0xFFE050),
    "cake": Treat(cake, 60, 0xFFFFFF),
    "old boot": Treat(old_boot, 60, 0xE040FF),
}
UNKNOWN_TREAT = Treat(parcel, 60, 0xFFA040)  # for a kind in the rules that has no art here


def add_treat(kind: int) -> int:
    """Its sprite follows the size in the rules. Observations show a disc, or a cross for a bad one."""
    treat, size = TREATS.get(rules.KINDS[kind].name, UNKNOWN_TREAT), round(rules.KINDS[kind].size)

    def full(_: int) -> Picture:
        p = Picture(treat.size // 2, treat.size // 2, zoom=2)
        treat.paint(p)
        return p.outline(INK)

    def plain(_: int) -> Picture:
        p = Picture(size, size)
        cross = p.stroke(size / 4, (0, 0), (size, size)) | p.stroke(size / 4, (0, size), (size, 0))
        p.fill(cross if kind >= rules.BAD_KIND else p.oval(size / 2, size / 2, size / 2), treat.plain_colour)
        return p

    return SHEET.add(f"treat {kind}", full, scale=(size / treat.size,) * 2, small=plain)


def plain_city() -> Picture:
    p = Picture(1, rules.HEIGHT, colour=0x0E0C2A)
    p.fill(p.y > STREET_Y, 0x2A2548)
    return p


def plain_fox(_: int) -> Picture:
    """Just the part that catches things."""
    return Picture(round(rules.HITBOX_WIDTH), round(rules.PLAYER_HEIGHT), colour=0x60F0E0)


SHEET = Sheet()
FOX = SHEET.add(
    "fox", fox, 2 * POSES, scale=(rules.PLAYER_WIDTH / 62.4, rules.PLAYER_HEIGHT / 84), small=plain_fox
)
FRIEND = SHEET.add("friend", rabbit, 3, decoration=True)
ENDINGS = ("friend let down", "friend pleased")
SHEET.add(ENDINGS[LET_DOWN], lambda _: rabbit(LET_DOWN, zoom=4), decoration=True)
SHEET.add(ENDINGS[PLEASED], lambda _: rabbit(PLEASED, zoom=4), decoration=True)
TREAT = min(map(add_treat, range(len(rules.KINDS))))

MUSIC = Tune(
    beat=0.25,
    lead="""E5 - . C5 D5 E5 G5 -   A5 - G5 E5 . C5 D5 -   E5 - . G5 E5 D5 C5 -   D5 - - B4 G4 - . .
            E5 - . C5 D5 E5 A5 -   C6 - A5 G5 . F5 E5 -   F5 - E5 D5 . B4 D5 -   C5 - - . E5 D5 B4 .""",
    chords=""". C4 . E4 . C4 E4 .   . A3 . F4 . A3 C4 .   . C4 . G4 . C4 E4 .   . B3 . D4 . B3 G4 .
              . C4 . E4 . C4 E4 .   . A3 . F4 . A3 C4 .   . A3 . F4 . B3 D4 .   . C4 . E4 . B3 G#3 .""",
    bass="""A2 - . A2 E3 - A2 .   F2 - . F2 C3 - F2 .   C3 - . C3 G2 - C3 .   G2 - . G2 D3 - G2 .
            A2 - . A2 E3 - A2 .   F2 - . F2 C3 - F2 .   D3 - . D3 G2 - B2 .   C3 - . C3 E2 - G#2 .""",
)
