"""What a Collector agent sees: the player, and the good and bad items that can still be touched."""

from arcade_envs.core.branches import both, pick
from arcade_envs.games.collector.rules import (
    BAD_KIND,
    FLOOR_Y,
    HEIGHT,
    PLAYER_HEIGHT,
    PLEASING_SHARE,
    ROUND_FRAMES,
    SIZES,
    VALUES,
    WIDTH,
    frames_to_land,
    shortest_way,
)
from arcade_envs.kit import Layout, Observation, State, clamp, compiled, unit

GOOD_SEEN, BAD_SEEN = 5, 4
SEEN = GOOD_SEEN + BAD_SEEN
FEET_Y = FLOOR_Y + PLAYER_HEIGHT
VX_SCALE, VY_SCALE, SPEED_SCALE = 5.0, 40.0, 10.0  # px a frame
HEIGHT_SCALE, DX_SCALE, Y_SCALE = 400.0, WIDTH / 2, HEIGHT + 40.0  # px
VALUE_SCALE = 35.0
LANES, LANE_WIDTH = 16, 30.0  # px
LANE_HORIZON = 120.0  # frames
LANE_SCALE = 70.0

LAYOUT = Layout()
VX = LAYOUT.add("vx", "rightward speed, / 5 px a frame")
VY = LAYOUT.add("vy", "downward speed, / 40 px a frame")
JUMP_HEIGHT = LAYOUT.add("height", "the player's feet above the floor, / 400 px")
TIME_LEFT = LAYOUT.add("time_left", "/ 60 s")
TO_PLEASE = LAYOUT.add("to_please", "points still needed to please the friend, / 200; negative when ahead")
VALUE = LAYOUT.add(
    "item{}_value",
    "/ 35; 0 for an empty slot. Slots 0 to 4 hold good items and 5 to 8 bad, in their order of landing",
    SEEN,
)
DX = LAYOUT.add("item{}_dx", "its centre to the right of the player's, the shorter way round, / 400 px", SEEN)
DROP = LAYOUT.add("item{}_y", "its bottom edge below the top of the field, / 640 px", SEEN)
SPEED = LAYOUT.add("item{}_speed", "/ 10 px a frame", SEEN)
GOOD_LANES = LAYOUT.add(
    "good_lane{}",
    "what is about to land 30 (k - 7.5) px to the right of the player. Each good item adds "
    "value / 70 x (1 - seconds until it is at head height / 2) ^ 2, shared between the two nearest lanes",
    LANES,
)
BAD_LANES = LAYOUT.add("bad_lane{}", "the same for bad items, as a positive number", LANES)


@compiled
def observe(s: State, seat: int, out: Observation) -> None:
    out[VX] = unit(s.vx * (1 / VX_SCALE))
    out[VY] = s.vy * (1 / VY_SCALE)
    out[JUMP_HEIGHT] = unit((FLOOR_Y - s.y) * (1 / HEIGHT_SCALE))
    out[TIME_LEFT] = 1 - s.frame * (1 / ROUND_FRAMES)
    out[TO_PLEASE] = unit((PLEASING_SHARE * s.on_offer - s.score) * (1 / 200))
    for entry in range(VALUE, BAD_LANES + LANES):
        out[entry] = 0.0
    next_good, next_bad = 0, GOOD_SEEN
    for index in range(s.item_count):
        item = s.items[index]
        bad = item.kind == BAD_KIND
        dx = shortest_way(item.x - s.x)
        add_to_lanes(item, dx, pick(bad, BAD_LANES, GOOD_LANES), out)
        slot = pick(bad, next_bad, next_good)
        if both(item.y < FEET_Y, slot < pick(bad, SEEN, GOOD_SEEN)):
            next_good, next_bad = next_good + (not bad), next_bad + bad
            out[VALUE + slot] = VALUES[item.kind] * (1 / VALUE_SCALE)
            out[DX + slot] = dx * (1 / DX_SCALE)
            out[DROP + slot] = (item.y + SIZES[item.kind]) * (1 / Y_SCALE)
            out[SPEED + slot] = float(item.speed) * (1 / SPEED_SCALE)


@compiled
def add_to_lanes(item: State, dx: float, first_lane: int, out: Observation) -> None:
    """Networks learn far faster from this picture than from the list of items alone."""
    place = dx * (1 / LANE_WIDTH) + (LANES - 1) / 2
    seen = (place >= 0) & (place < LANES - 1) & (item.y < FEET_Y)
    soon = 1 - clamp(frames_to_land(item) * (1 / LANE_HORIZON), 0.0, 1.0)
    weight = pick(seen, soon * soon * abs(VALUES[item.kind]) * (1 / LANE_SCALE), 0.0)
    lane = int(clamp(place, 0.0, LANES - 2.0))
    left, right = first_lane + lane, first_lane + lane + 1
    out[left] = min(float(out[left]) + weight * (1 - (place - lane)), 1.0)
    out[right] = min(float(out[right]) + weight * (place - lane), 1.0)
