"""What a Collector agent sees: the player, and the good and bad items that can still be touched."""

from arcade_envs.games.collector.rules import (
    BAD_KIND,
    FLOOR_Y,
    HEIGHT,
    HIGHEST,
    PLAYER_HEIGHT,
    PLEASING_SHARE,
    ROUND_FRAMES,
    SIZES,
    SPEEDS,
    VALUES,
    WIDTH,
    frames_to_land,
    shortest_way,
)
from arcade_envs.kit import FPS, Layout, Observation, State, clamp, compiled, share_out, unit

GOOD_SEEN, BAD_SEEN = 5, 4
SEEN = GOOD_SEEN + BAD_SEEN
FEET_Y = FLOOR_Y + PLAYER_HEIGHT
VX_SCALE = 5.0  # px a frame
VY_SCALE = max(HIGHEST.jump_speed, 40.0)
SPEED_SCALE = SPEEDS.max() * HIGHEST.fall_scale
HEIGHT_SCALE, DX_SCALE, Y_SCALE = 400.0, WIDTH / 2, max(HEIGHT + 40.0, FEET_Y + SIZES.max())  # px
VALUE_SCALE = float(abs(VALUES).max())
POINTS_SCALE = 200
LANES, LANE_WIDTH = 16, 30.0  # px
LANE_HORIZON = 120.0  # frames
WORTHS = VALUES * (1 / VALUE_SCALE)
WEIGHTS = abs(VALUES).astype(float)
LANE_SCALE = 2 * VALUE_SCALE

LAYOUT = Layout()
VX = LAYOUT.add("vx", f"rightward speed, / {VX_SCALE:g} px a frame")
VY = LAYOUT.add("vy", f"downward speed, / {VY_SCALE:g} px a frame")
JUMP_HEIGHT = LAYOUT.add("height", f"the player's feet above the floor, / {HEIGHT_SCALE:g} px")
TIME_LEFT = LAYOUT.add("time_left", f"/ {ROUND_FRAMES / FPS:g} s")
TO_PLEASE = LAYOUT.add(
    "to_please", f"points still needed to please the friend, / {POINTS_SCALE}; negative when ahead"
)
VALUE = LAYOUT.add(
    "item{}_value",
    f"/ {VALUE_SCALE:g}; 0 for an empty slot. The first {GOOD_SEEN} slots hold good items and the other "
    f"{BAD_SEEN} bad ones, in their order of landing",
    SEEN,
)
DX = LAYOUT.add(
    "item{}_dx", f"its centre to the right of the player's, the shorter way round, / {DX_SCALE:g} px", SEEN
)
DROP = LAYOUT.add("item{}_y", f"its bottom edge below the top of the field, / {Y_SCALE:g} px", SEEN)
SPEED = LAYOUT.add("item{}_speed", f"/ {SPEED_SCALE:g} px a frame", SEEN)
GOOD_LANES = LAYOUT.add(
    "good_lane{}",
    f"what is about to land in lane k, {LANE_WIDTH:g} (k - {(LANES - 1) / 2:g}) px to the right of the "
    f"player. Each good item adds value / {LANE_SCALE:g} x (1 - seconds until it is at head height / "
    f"{LANE_HORIZON / FPS:g}) ^ 2, shared between the two nearest lanes",
    LANES,
)
BAD_LANES = LAYOUT.add("bad_lane{}", "the same for bad items, as a positive number", LANES)


@compiled
def observe(s: State, seat: int, out: Observation) -> None:
    out[VX] = unit(s.vx * (1 / VX_SCALE))
    out[VY] = unit(s.vy * (1 / VY_SCALE))
    out[JUMP_HEIGHT] = unit((FLOOR_Y - s.y) * (1 / HEIGHT_SCALE))
    out[TIME_LEFT] = 1 - s.frame * (1 / ROUND_FRAMES)
    out[TO_PLEASE] = unit((PLEASING_SHARE * s.on_offer - s.score) * (1 / POINTS_SCALE))
    for entry in range(VALUE, BAD_LANES + LANES):
        out[entry] = 0.0
    next_good, next_bad = 0, GOOD_SEEN
    for index in range(s.item_count):
        item = s.items[index]
        bad = item.kind >= BAD_KIND
        dx = shortest_way(item.x - s.x)
        add_to_lanes(item, dx, BAD_LANES if bad else GOOD_LANES, out)
        slot = max(next_bad if bad else next_good, 0)  # max() spares the code for negative indices
        if item.y < FEET_Y and slot < (SEEN if bad else GOOD_SEEN):
            next_good, next_bad = next_good + (not bad), next_bad + bad
            out[VALUE + slot] = WORTHS[item.kind]
            out[DX + slot] = dx * (1 / DX_SCALE)
            out[DROP + slot] = (item.y + SIZES[item.kind]) * (1 / Y_SCALE)
            out[SPEED + slot] = float(item.speed) * (1 / SPEED_SCALE)


@compiled
def add_to_lanes(item: State, dx: float, first_lane: int, out: Observation) -> None:
    """Networks learn far faster from this picture than from the list of items alone."""
    place = dx * (1 / LANE_WIDTH) + (LANES - 1) / 2
    soon = 1 - clamp(frames_to_land(item) * (1 / LANE_HORIZON), 0.0, 1.0)
    weight = soon * soon * WEIGHTS[item.kind] * (1 / LANE_SCALE)
    share_out(out, first_lane, LANES, place, weight if item.y < FEET_Y else 0.0)
