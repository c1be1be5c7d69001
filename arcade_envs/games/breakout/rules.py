"""Breakout: steer a ball into a wall of tough bricks. Lengths are pixels, speeds are per frame."""

from arcade_envs.kit import (
    FPS,
    LENGTH,
    Controls,
    Event,
    Param,
    State,
    cells_near,
    clamp,
    compiled,
    cos_sin,
    limits,
    note,
    random,
    state_dtype,
    uniform,
    within,
)

WIDTH, HEIGHT = 300, 600
PADDLE_HEIGHT = 15
PADDLE_Y = HEIGHT - PADDLE_HEIGHT
BALL_SIZE = 5
SERVE_Y = HEIGHT - 50.0
SERVE_DEGREES = (35.0, 65.0)  # from the horizontal
ROWS, COLUMNS = 10, 8
BRICK_WIDTH, BRICK_HEIGHT = 20, 10
WALL_X, WALL_Y = 10, 40
COLUMN_PITCH = (WIDTH - 2 * WALL_X - BRICK_WIDTH) / max(COLUMNS - 1, 1)  # the columns fill the width
ROW_PITCH = BRICK_HEIGHT + 10
WALL_BOTTOM = WALL_Y + (ROWS - 1) * ROW_PITCH + BRICK_HEIGHT
POINTS_PER_HEALTH = 10
NO_BRICK = -1

PARAMS = (
    # A ball that moves more than its own size and a brick's height in one frame can jump over the brick.
    Param("ball_speed", (150, 220, 300, 400), 60.0, 600.0, "px/s"),
    Param("paddle_width", (75, 65, 55, 45), 20.0, 150.0, "px"),
    Param("paddle_speed", (180, 240, 300, 360), 60.0, 600.0, "px/s"),
    Param("steering", 60.0, 0.0, 75.0, "degrees from the vertical at the paddle's tip; 0 is a mirror bounce"),
    Param("balls", 3, 1, 9, "balls in a game"),
)
LOWEST, HIGHEST = limits(PARAMS)


@compiled
def full_health(brick: int) -> int:
    return ROWS - brick // COLUMNS


MOST_HEALTH = max(map(full_health, range(ROWS * COLUMNS)))
STATE = state_dtype(
    PARAMS,
    ("paddle_x", LENGTH),  # the centre
    ("ball_x", LENGTH),  # the top left corner
    ("ball_y", LENGTH),
    ("ball_vx", LENGTH),
    ("ball_vy", LENGTH),
    ("balls_left", within(0, 1000)),
    ("bricks_left", "i4"),
    ("health", within(0, MOST_HEALTH, "u1"), (ROWS * COLUMNS,)),  # row by row from the top
    details=MOST_HEALTH + 1,  # the health that a brick has left
)


@compiled
def reset(s: State) -> None:
    s.paddle_x = WIDTH / 2
    s.balls_left = s.params.balls
    s.bricks_left = ROWS * COLUMNS
    for brick in range(ROWS * COLUMNS):
        s.health[brick] = full_health(brick)
    serve(s)


@compiled
def tick(s: State, controls: Controls) -> float:
    reach = s.params.paddle_width / 2
    s.paddle_x = clamp(s.paddle_x + controls.x * (s.params.paddle_speed * (1 / FPS)), reach, WIDTH - reach)

    # One axis at a time, so that each contact reverses the axis on which it happened.
    hits = move_across(s) + move_down(s)
    if s.ball_y + BALL_SIZE > PADDLE_Y and s.ball_vy > 0:
        if s.ball_y >= HEIGHT:
            lose_ball(s)
            return -1.0
        if abs(ball_offset(s)) < reach + BALL_SIZE / 2:
            bounce_off_paddle(s)
    return hits


@compiled
def move_across(s: State) -> float:
    s.ball_x += s.ball_vx
    if not 0 <= s.ball_x <= WIDTH - BALL_SIZE:
        s.ball_x = clamp(s.ball_x, 0.0, WIDTH - BALL_SIZE)
        s.ball_vx = -s.ball_vx
        note(s, Event.BOUNCE, s.ball_x, s.ball_y)
    brick = touched_brick(s)
    if brick == NO_BRICK:
        return 0.0
    s.ball_x = brick_x(brick) + (-BALL_SIZE if s.ball_vx > 0 else BRICK_WIDTH)
    s.ball_vx = -s.ball_vx
    return hit(s, brick)


@compiled
def move_down(s: State) -> float:
    s.ball_y += s.ball_vy
    if s.ball_y < 0:
        s.ball_y = 0.0
        s.ball_vy = -s.ball_vy
        note(s, Event.BOUNCE, s.ball_x, s.ball_y)
    brick = touched_brick(s)
    if brick == NO_BRICK:
        return 0.0
    s.ball_y = brick_y(brick) + (-BALL_SIZE if s.ball_vy > 0 else BRICK_HEIGHT)
    s.ball_vy = -s.ball_vy
    return hit(s, brick)


@compiled
def touched_brick(s: State) -> int:
    """The first brick that the ball overlaps, or NO_BRICK."""
    if s.ball_y >= WALL_BOTTOM or s.ball_y + BALL_SIZE <= WALL_Y:
        return NO_BRICK
    for row in cells_near(s.ball_y - WALL_Y, BALL_SIZE, BRICK_HEIGHT, ROW_PITCH, ROWS):
        for column in cells_near(s.ball_x - WALL_X, BALL_SIZE, BRICK_WIDTH, COLUMN_PITCH, COLUMNS):
            left, top = column_x(column), row_y(row)
            beside = max(left - BALL_SIZE - s.ball_x, s.ball_x - (left + BRICK_WIDTH))
            above_or_below = max(top - BALL_SIZE - s.ball_y, s.ball_y - (top + BRICK_HEIGHT))
            if max(beside, above_or_below) < 0 and s.health[row * COLUMNS + column] > 0:
                return row * COLUMNS + column
    return NO_BRICK


@compiled
def hit(s: State, brick: int) -> float:
    s.health[brick] -= 1
    x, y = brick_x(brick) + BRICK_WIDTH / 2, brick_y(brick) + BRICK_HEIGHT / 2
    note(s, Event.HIT if s.health[brick] else Event.KILL, x, y, s.health[brick])
    if s.health[brick] == 0:
        s.score += POINTS_PER_HEALTH * full_health(brick)
        s.bricks_left -= 1
        s.terminated = s.bricks_left == 0
    return 1.0


@compiled
def ball_offset(s: State) -> float:
    return s.ball_x + BALL_SIZE / 2 - s.paddle_x


@compiled
def bounce_off_paddle(s: State) -> None:
    if s.params.steering == 0:
        s.ball_vy = -s.ball_vy
    else:
        launch(s, s.params.steering * clamp(ball_offset(s) / (s.params.paddle_width / 2), -1.0, 1.0))
    note(s, Event.BOUNCE, s.ball_x, s.ball_y, 1)


@compiled
def lose_ball(s: State) -> None:
    note(s, Event.DEATH, s.ball_x, HEIGHT)
    s.balls_left -= 1
    if s.balls_left == 0:
        s.terminated = True
    else:
        serve(s)


@compiled
def serve(s: State) -> None:
    s.ball_x = uniform(s, 0.0, WIDTH - BALL_SIZE)
    s.ball_y = SERVE_Y
    from_vertical = 90 - uniform(s, *SERVE_DEGREES)
    launch(s, from_vertical if random(s) < 0.5 else -from_vertical)
    note(s, Event.SERVE, s.ball_x, s.ball_y)


@compiled
def launch(s: State, degrees_from_vertical: float) -> None:
    cos, sin = cos_sin(degrees_from_vertical)
    s.ball_vx = s.params.ball_speed / FPS * sin
    s.ball_vy = -s.params.ball_speed / FPS * cos


@compiled
def column_x(column: int) -> float:
    return WALL_X + column * COLUMN_PITCH


@compiled
def row_y(row: int) -> float:
    return WALL_Y + row * float(ROW_PITCH)


@compiled
def brick_x(brick: int) -> float:
    return column_x(brick % COLUMNS)


@compiled
def brick_y(brick: int) -> float:
    return row_y(brick // COLUMNS)
