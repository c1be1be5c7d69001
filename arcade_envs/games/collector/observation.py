"""What a Collector agent sees: the player, and the good and bad items that can still be touched."""

from arcade_envs.core.compiler import compiled
from arcade_envs.core.game import Observation, State
from arcade_envs.core.geometry import unit
from arcade_envs.core.layout import Layout
from arcade_envs.games.collector.rules import (
    BAD_KIND,
    FLOOR_Y,
    HEIGHT,
    PLAYER_HEIGHT,
    ROUND_FRAMES,
    SIZES,
    VALUES,
    WIDTH,
    shortest_way,
)

GOOD_SEEN, BAD_SEEN = 5, 4
SEEN = GOOD_SEEN + BAD_SEEN
FEET_Y = FLOOR_Y + PLAYER_HEIGHT

LAYOUT = Layout()
VX = LAYOUT.add("vx", "rightward speed, / 12 px a frame")
VY = LAYOUT.add("vy", "downward speed, / 40 px a frame")
JUMP_HEIGHT = LAYOUT.add("height", "the player's feet above the floor, / 400 px")
TIME_LEFT = LAYOUT.add("time_left", "/ 60 s")
VALUE = LAYOUT.add(
    "item{}_value", "/ 35; 0 for an empty slot. Slots 0 to 4 hold good items, 5 to 8 bad, lowest first", SEEN
)
DX = LAYOUT.add("item{}_dx", "its centre to the right of the player's, the shorter way round, / 400 px", SEEN)
DROP = LAYOUT.add("item{}_y", "its bottom edge below the top of the field, / 640 px", SEEN)
SPEED = LAYOUT.add("item{}_speed", "/ 10 px a frame", SEEN)


@compiled
def observe(s: State, seat: int, out: Observation) -> None:
    out[VX] = unit(s.vx * (1 / 12))
    out[VY] = s.vy * (1 / 40)
    out[JUMP_HEIGHT] = unit((FLOOR_Y - s.y) * (1 / 400))
    out[TIME_LEFT] = 1 - s.frame * (1 / ROUND_FRAMES)
    for entry in range(VALUE, SPEED + SEEN):
        out[entry] = 0.0
    for index in range(s.item_count):
        item = s.items[index]
        bad = item.kind == BAD_KIND
        slot = rank(s, index)
        if item.y < FEET_Y and slot < (BAD_SEEN if bad else GOOD_SEEN):
            slot += GOOD_SEEN if bad else 0
            out[VALUE + slot] = VALUES[item.kind] * (1 / 35)
            out[DX + slot] = shortest_way(item.x - s.x) * (2 / WIDTH)
            out[DROP + slot] = (item.y + SIZES[item.kind]) * (1 / (HEIGHT + 40))
            out[SPEED + slot] = item.speed * 0.1


@compiled
def rank(s: State, index: int) -> int:
    """How many items of the same sort, good or bad, are lower than this one and still in reach."""
    item = s.items[index]
    lower = 0
    for other_index in range(s.item_count):
        other = s.items[other_index]
        below = (other.y > item.y) | ((other.y == item.y) & (other_index < index))
        lower += below & (other.y < FEET_Y) & ((other.kind == BAD_KIND) == (item.kind == BAD_KIND))
    return lower
