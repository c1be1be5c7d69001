"""What a Breakout agent sees: paddle, ball, where the ball is heading, and every brick."""

import numpy as np

from arcade_envs.games.breakout.rules import (
    BALL_SIZE,
    COLUMNS,
    HEIGHT,
    HIGHEST,
    MOST_HEALTH,
    PADDLE_Y,
    ROWS,
    WIDTH,
    ball_offset,
)
from arcade_envs.kit import FPS, Layout, Observation, State, compiled, unit

SPEED_SCALE = max(HIGHEST.ball_speed, HIGHEST.paddle_speed) / FPS  # px a frame
AIM_SCALE = 75.0
WIDTH_SCALE = float(HIGHEST.paddle_width)
BALLS_SCALE = HIGHEST.balls
SPAN = WIDTH - BALL_SIZE  # how far the ball travels between the side walls

LAYOUT = Layout()
PADDLE_X = LAYOUT.add("paddle_x", "the paddle's centre: -1 at the left wall, 1 at the right")
PADDLE_WIDTH = LAYOUT.add("paddle_width", f"/ {WIDTH_SCALE:g} px")
PADDLE_SPEED = LAYOUT.add("paddle_speed", f"/ {SPEED_SCALE * FPS:g} px/s")
BALL_DX = LAYOUT.add("ball_dx", f"the ball's centre to the right of the paddle's, / {WIDTH} px")
BALL_HEIGHT = LAYOUT.add("ball_height", f"the ball's bottom edge above the paddle, / {HEIGHT} px")
BALL_VX = LAYOUT.add("ball_vx", f"rightward speed, / {SPEED_SCALE:g} px a frame")
BALL_VY = LAYOUT.add("ball_vy", f"downward speed, / {SPEED_SCALE:g} px a frame")
LANDING_DX = LAYOUT.add(
    "landing_dx",
    f"where a falling ball will land if no brick is in its way, from the paddle, / {AIM_SCALE:g} px; else 0",
)
BALLS_LEFT = LAYOUT.add("balls_left", f"/ {BALLS_SCALE}")
BRICKS = LAYOUT.add("brick{}", f"hits left, / {MOST_HEALTH}; row by row from the top left", ROWS * COLUMNS)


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
    out[LANDING_DX] = unit((landing - s.paddle_x) * (1 / AIM_SCALE)) if s.ball_vy > 0 else 0.0
    out[BALLS_LEFT] = s.balls_left * (1 / BALLS_SCALE)
    for brick in range(ROWS * COLUMNS):
        out[BRICKS + brick] = np.float32(s.health[brick]) * np.float32(1 / MOST_HEALTH)


@compiled
def between_walls(x: float) -> float:
    """Fold a straight path's `x` back onto the field, as bounces off the side walls do."""
    return abs(x - 2 * SPAN * np.floor(x * (0.5 / SPAN) + 0.5))
