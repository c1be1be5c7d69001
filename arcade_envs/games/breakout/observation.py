"""What a Breakout agent sees: paddle, ball, where the ball is heading, and every brick."""

import math

import numpy as np

from arcade_envs.core.branches import pick
from arcade_envs.games.breakout.rules import BALL_SIZE, COLUMNS, HEIGHT, PADDLE_Y, ROWS, WIDTH, ball_offset
from arcade_envs.kit import FPS, Layout, Observation, State, compiled, unit

SPEED_SCALE = 10.0  # px a frame
AIM_SCALE = 75.0
WIDTH_SCALE = 150.0
SPAN = WIDTH - BALL_SIZE  # how far the ball travels between the side walls

LAYOUT = Layout()
PADDLE_X = LAYOUT.add("paddle_x", "the paddle's centre: -1 at the left wall, 1 at the right")
PADDLE_WIDTH = LAYOUT.add("paddle_width", "/ 150 px")
PADDLE_SPEED = LAYOUT.add("paddle_speed", "/ 600 px/s")
BALL_DX = LAYOUT.add("ball_dx", "the ball's centre to the right of the paddle's, / 300 px")
BALL_HEIGHT = LAYOUT.add("ball_height", "the ball's bottom edge above the paddle, / 600 px")
BALL_VX = LAYOUT.add("ball_vx", "rightward speed, / 10 px a frame")
BALL_VY = LAYOUT.add("ball_vy", "downward speed, / 10 px a frame")
LANDING_DX = LAYOUT.add(
    "landing_dx", "where a falling ball will land if no brick is in its way, from the paddle, / 75 px; else 0"
)
BALLS_LEFT = LAYOUT.add("balls_left", "/ 9")
BRICKS = LAYOUT.add("brick{}", "hits left, / 10; row by row from the top left", ROWS * COLUMNS)


@compiled
def observe(s: State, seat: int, out: Observation) -> None:
    height = PADDLE_Y - BALL_SIZE - s.ball_y
    out[PADDLE_X] = s.paddle_x * (2 / WIDTH) - 1
    out[PADDLE_WIDTH] = s.params.paddle_width * (1 / WIDTH_SCALE)
    out[PADDLE_SPEED] = s.params.paddle_speed * (1 / (SPEED_SCALE * FPS))
    out[BALL_DX] = ball_offset(s) * (1 / WIDTH)
    out[BALL_HEIGHT] = height * (1 / HEIGHT)
    out[BALL_VX] = s.ball_vx * (1 / SPEED_SCALE)
    out[BALL_VY] = s.ball_vy * (1 / SPEED_SCALE)
    landing = between_walls(s.ball_x + s.ball_vx * max(height, 0.0) / s.ball_vy) + BALL_SIZE / 2
    out[LANDING_DX] = pick(s.ball_vy > 0, unit((landing - s.paddle_x) * (1 / AIM_SCALE)), 0.0)
    out[BALLS_LEFT] = s.balls_left * (1 / 9)
    for brick in range(ROWS * COLUMNS):
        out[BRICKS + brick] = np.float32(s.health[brick]) * np.float32(1 / ROWS)


@compiled
def between_walls(x: float) -> float:
    """Fold a straight path's `x` back onto the field, as bounces off the side walls do."""
    return abs(x - 2 * SPAN * math.floor(x * (0.5 / SPAN) + 0.5))
