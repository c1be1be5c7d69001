"""What a Shooter agent sees: its ship, the lanes ahead of it, and the room around it."""

import numpy as np

from arcade_envs.games.shooter.rules import (
    BOTTOM,
    ENEMY_HEIGHT,
    ENEMY_WIDTH,
    HIGHEST,
    PX,
    RIGHT,
    SHIP_SIZE,
    WIDTH,
    enemies,
    scroll,
)
from arcade_envs.kit import Layout, Observation, State, compiled, count_below, survey_lanes

LANES = 16
LANE_HEIGHT = 40 * PX // 3  # one default step's flight; the middle six lanes are on a collision course
LANES_TOP = -LANES // 2 * LANE_HEIGHT
NEAR = 120 * PX
EDGE = 40 * PX
SQUARINGS = 2
SHARPNESS = 2**SQUARINGS  # a power that spends most of a lane's range on the last moments before contact
CROWD = 8
SPEED_SCALE = float(HIGHEST.enemy_speed)  # px/s

LAYOUT = Layout()
X = LAYOUT.add("x", "the ship: -1 at the left edge, 1 at the right")
Y = LAYOUT.add("y", "-1 at the top edge, 1 at the bottom")
AT_TOP = LAYOUT.add("at_top", f"the top edge: 1 touching, 0 at {EDGE / PX:g} px or more")
AT_BOTTOM = LAYOUT.add("at_bottom", "the bottom edge, likewise")
RELOAD = LAYOUT.add("reload", "the share of the reload time still to wait")
ENEMY_SPEED = LAYOUT.add("enemy_speed", f"/ {SPEED_SCALE:g} px/s")
SWARM = LAYOUT.add("swarm", "the chance that an enemy appears on a frame")
ABOVE = LAYOUT.add("above", f"the nearest enemy straight above: 1 touching, 0 at {NEAR / PX:g} px or none")
BELOW = LAYOUT.add("below", "the same, straight below")
BEHIND = LAYOUT.add("behind", "the same, straight behind")
NEAREST = LAYOUT.add(
    "lane{}_nearest",
    f"the nearest enemy ahead in the lane: (1 - its gap from the ship's nose / {WIDTH} px) ^ {SHARPNESS}, or "
    f"0 for none. Lanes are {LANE_HEIGHT / PX:.1f} px high, and lane {LANES // 2} starts level with the ship",
    LANES,
)
COUNT = LAYOUT.add("lane{}_count", f"enemies ahead in the lane, / {CROWD}", LANES)


@compiled
def observe(s: State, seat: int, out: Observation) -> None:
    left = s.x + scroll(s)
    observe_lanes(s, left + SHIP_SIZE, out)
    out[X] = s.x * (2 / (RIGHT - SHIP_SIZE)) - 1
    out[Y] = s.y * (2 / (BOTTOM - SHIP_SIZE)) - 1
    out[AT_TOP] = max(1 - s.y * (1 / EDGE), 0.0)
    out[AT_BOTTOM] = max(1 - (BOTTOM - SHIP_SIZE - s.y) * (1 / EDGE), 0.0)
    out[RELOAD] = max(s.loaded_frame - s.frame - 1, 0) / s.params.reload_frames
    out[ENEMY_SPEED] = s.params.enemy_speed * (1 / SPEED_SCALE)
    out[SWARM] = 1 - s.calm
    above = below = behind = NEAR
    for enemy in range(count_below(s.enemy_track, s.enemy_count, left + SHIP_SIZE)):  # those not ahead
        dx, dy = s.enemy_track[enemy] - left, s.enemy_y[enemy] - s.y
        alongside = dx > -ENEMY_WIDTH
        above = min(above, -dy - ENEMY_HEIGHT if alongside and dy < 0 else NEAR)
        below = min(below, dy - SHIP_SIZE if alongside and dy >= 0 else NEAR)
        in_line = not alongside and -ENEMY_HEIGHT < dy < SHIP_SIZE
        behind = min(behind, -dx - ENEMY_WIDTH if in_line else NEAR)
    out[ABOVE] = 1 - max(above, 0) * (1 / NEAR)
    out[BELOW] = 1 - max(below, 0) * (1 / NEAR)
    out[BEHIND] = 1 - behind * (1 / NEAR)


@compiled
def observe_lanes(s: State, nose: int, out: Observation) -> None:
    nearest, counts = out[NEAREST : NEAREST + LANES], out[COUNT : COUNT + LANES]
    for lane in range(LANES):
        nearest[lane], counts[lane] = RIGHT, 0
    survey_lanes(enemies(s), nose, s.y + LANES_TOP, LANE_HEIGHT, nearest, counts)
    for lane in range(LANES):
        near = np.float32(1 - np.float64(nearest[lane]) * (1 / RIGHT))
        for _ in range(SQUARINGS):  # not pow(), whose last bit varies by machine
            near *= near
        nearest[lane] = near
        counts[lane] = min(counts[lane] * (1 / CROWD), 1.0)
