"""What a Shooter agent sees: its ship, the lanes ahead of it, and the room around it."""

import numpy as np

from arcade_envs.core.branches import pick
from arcade_envs.core.crowds import count_below
from arcade_envs.games.shooter.rules import BOTTOM, ENEMY_HEIGHT, ENEMY_WIDTH, PX, RIGHT, SHIP_SIZE, scroll
from arcade_envs.kit import Layout, Observation, State, compiled

LANES = 16
LANE_HEIGHT = 40 * PX // 3  # one default step's flight; the middle six lanes are on a collision course
LANES_TOP = -LANES // 2 * LANE_HEIGHT
NEAR = 120 * PX
EDGE = 40 * PX
SHARPNESS = 4  # a power that spends most of a lane's range on the last moments before contact
CROWD = 8
SPEED_SCALE = 400.0  # px/s

LAYOUT = Layout()
X = LAYOUT.add("x", "the ship: -1 at the left edge, 1 at the right")
Y = LAYOUT.add("y", "-1 at the top edge, 1 at the bottom")
AT_TOP = LAYOUT.add("at_top", "the top edge: 1 touching, 0 at 40 px or more")
AT_BOTTOM = LAYOUT.add("at_bottom", "the bottom edge, likewise")
RELOAD = LAYOUT.add("reload", "the share of the reload time still to wait")
ENEMY_SPEED = LAYOUT.add("enemy_speed", "/ 400 px/s")
SWARM = LAYOUT.add("swarm", "the chance that an enemy appears on a frame")
ABOVE = LAYOUT.add("above", "the nearest enemy straight above: 1 touching, 0 at 120 px or none")
BELOW = LAYOUT.add("below", "the same, straight below")
BEHIND = LAYOUT.add("behind", "the same, straight behind")
NEAREST = LAYOUT.add(
    "lane{}_nearest",
    "the nearest enemy ahead in the lane: (1 - its gap from the ship's nose / 512 px) ^ 4, or 0 for none. "
    "Lane k holds enemies from 13.3 (k - 8) to 13.3 (k - 7) px lower than the ship",
    LANES,
)
COUNT = LAYOUT.add("lane{}_count", "enemies ahead in the lane, / 8", LANES)


@compiled
def observe(s: State, seat: int, out: Observation) -> None:
    left = s.x + scroll(s)
    first_ahead = count_below(s.enemy_track, s.enemy_count, left + SHIP_SIZE)
    observe_lanes(s, first_ahead, left + SHIP_SIZE, out)
    out[X] = s.x * (2 / (RIGHT - SHIP_SIZE)) - 1
    out[Y] = s.y * (2 / (BOTTOM - SHIP_SIZE)) - 1
    out[AT_TOP] = max(1 - s.y * (1 / EDGE), 0.0)
    out[AT_BOTTOM] = max(1 - (BOTTOM - SHIP_SIZE - s.y) * (1 / EDGE), 0.0)
    out[RELOAD] = max(s.loaded_frame - s.frame - 1, 0) / s.params.reload_frames
    out[ENEMY_SPEED] = s.params.enemy_speed * (1 / SPEED_SCALE)
    out[SWARM] = 1 - s.calm
    above = below = behind = NEAR
    for enemy in range(first_ahead):
        dx, dy = s.enemy_track[enemy] - left, s.enemy_y[enemy] - s.y
        alongside = dx > -ENEMY_WIDTH
        above = min(above, -dy - ENEMY_HEIGHT if alongside & (dy < 0) else NEAR)
        below = min(below, dy - SHIP_SIZE if alongside & (dy >= 0) else NEAR)
        in_line = (not alongside) & (dy > -ENEMY_HEIGHT) & (dy < SHIP_SIZE)
        behind = min(behind, -dx - ENEMY_WIDTH if in_line else NEAR)
    out[ABOVE] = 1 - max(above, 0) * (1 / NEAR)
    out[BELOW] = 1 - max(below, 0) * (1 / NEAR)
    out[BEHIND] = 1 - behind * (1 / NEAR)


@compiled
def observe_lanes(s: State, first_ahead: int, nose: int, out: Observation) -> None:
    """Fills the lanes, and leaves scrap in the entries before them."""
    for entry in range(COUNT + LANES):
        out[entry] = RIGHT if NEAREST <= entry < COUNT else 0.0
    top = s.y + LANES_TOP
    for enemy in range(s.enemy_count - 1, max(first_ahead, 0) - 1, -1):  # the nearest is written last
        index = np.uint64(enemy)  # unsigned indices spare Numba's checks for negative ones
        lane = np.uint32(np.int32(s.enemy_y[index] - top)) // np.uint32(LANE_HEIGHT)
        # Writing the others to scrap entries is much faster than a branch that cannot be predicted.
        seen, scrap = bool(lane < LANES), enemy & 7
        out[np.uint64(pick(seen, NEAREST + int(lane), scrap))] = s.enemy_track[index] - nose
        out[np.uint64(pick(seen, COUNT + int(lane), scrap))] += np.float32(1 / CROWD)
    for lane_index in range(LANES):
        near = np.float32(1 - np.float64(out[NEAREST + lane_index]) * (1 / RIGHT))
        out[NEAREST + lane_index] = (near * near) * (
            near * near
        )  # not pow(), whose last bit varies by machine
        out[COUNT + lane_index] = min(out[COUNT + lane_index], 1.0)
