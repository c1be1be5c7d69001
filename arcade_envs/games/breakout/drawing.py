"""How Breakout looks."""

from arcade_envs.games.breakout import art, rules
from arcade_envs.games.breakout.rules import BALL_SIZE, BRICK_HEIGHT, BRICK_WIDTH, PADDLE_HEIGHT, PADDLE_Y
from arcade_envs.kit import (
    RIGHT,
    Canvas,
    Event,
    Look,
    State,
    burst,
    compiled,
    events_kept,
    hitbox,
    mix,
    number,
    rect,
    rgb,
    sprite,
    text,
)

TRAIL_FRAMES = 8
FLASH_FRAMES = 6


@compiled
def draw(s: State, canvas: Canvas, seat: int) -> None:
    for column in range(rules.COLUMNS):  # by columns, as neighbours in a row would wait on each other's bytes
        for row in range(rules.ROWS):
            health = min(int(s.health[row * rules.COLUMNS + column]), art.MOST_HEALTH)
            if health > 0:
                x, y = rules.WALL_X + column * rules.COLUMN_PITCH, rules.WALL_Y + row * rules.ROW_PITCH
                sprite(canvas, art.BRICK + health - 1, x + BRICK_WIDTH / 2, y + BRICK_HEIGHT / 2)
    rect(canvas, paddle_left(s), PADDLE_Y, s.params.paddle_width, PADDLE_HEIGHT, art.TEAL)
    if canvas.small:
        rect(canvas, 0.0, 0, 20.0 * s.balls_left, 10, 0x59627F)
    if s.balls_left > 0:
        sprite(canvas, art.BALL, s.ball_x + BALL_SIZE / 2, s.ball_y + BALL_SIZE / 2)


@compiled
def paddle_left(s: State) -> float:
    return s.paddle_x - s.params.paddle_width / 2


@compiled
def behind(s: State, canvas: Canvas, seat: int) -> None:
    """The lettering, which the ball flies over, and the ball's trail back to its last bounce."""
    text(canvas, b"SCORE", 10.0, 9.0, 2, art.DIM, 0.0)
    number(canvas, s.score, 78.0, 9.0, 2, art.CHALK, 0.0)
    text(canvas, b"BALLS", rules.WIDTH - (30.0 if s.balls_left < 10 else 42.0), 9.0, 2, art.DIM, RIGHT)
    number(canvas, s.balls_left, rules.WIDTH - 10.0, 9.0, 2, art.CHALK, RIGHT)
    if s.terminated or s.event_count == 0:
        return
    flown = s.frame - s.events[(s.event_count - 1) % len(s.events)].frame
    for age in range(min(flown, TRAIL_FRAMES), 0, -1):
        colour = mix(art.SLATE, art.TEAL, 0.6 * (1 - age / (TRAIL_FRAMES + 1)))
        x, y = s.ball_x + 1 - age * s.ball_vx, s.ball_y + 1 - age * s.ball_vy
        rect(canvas, x, y, BALL_SIZE - 2, BALL_SIZE - 2, colour)


@compiled
def in_front(s: State, canvas: Canvas, seat: int) -> None:
    left, width = paddle_left(s), s.params.paddle_width
    rect(canvas, left, PADDLE_Y, width, 3, art.CHALK)
    rect(canvas, left, PADDLE_Y + PADDLE_HEIGHT - 3, width, 3, 0x2A8FA6)
    for index in range(events_kept(s)):
        event = s.events[index]
        age = s.frame - event.frame
        if event.kind == Event.HIT.value and age < FLASH_FRAMES:
            colour = mix(
                0xFFFFFF, art.BRICK_COLOURS[min(event.detail, art.MOST_HEALTH) - 1], age / FLASH_FRAMES
            )
            x, y = event.x - BRICK_WIDTH / 2, event.y - BRICK_HEIGHT // 2
            rect(canvas, x, y, BRICK_WIDTH + 1.0, BRICK_HEIGHT, colour)
        elif event.kind == Event.KILL.value:
            burst(s, canvas, event, 12, 30.0, 28, art.PALETTE[0])
        elif event.kind == Event.DEATH.value:
            burst(s, canvas, event, 40, 90.0, 45, art.PALETTE[4])
        elif event.kind == Event.BOUNCE.value:
            burst(s, canvas, event, 5, 12.0, 12, art.TEAL)


@compiled
def hitboxes(s: State, canvas: Canvas, seat: int) -> None:
    for brick in range(len(s.health)):
        if s.health[brick] > 0:
            hitbox(canvas, rules.brick_x(brick), rules.brick_y(brick), BRICK_WIDTH, BRICK_HEIGHT)
    hitbox(canvas, paddle_left(s), PADDLE_Y, s.params.paddle_width, PADDLE_HEIGHT)
    hitbox(canvas, s.ball_x, s.ball_y, BALL_SIZE, BALL_SIZE)


LOOK = Look(
    draw,
    background=art.background,
    small_background=0x000000,
    sheet=art.SHEET,
    behind=behind,
    in_front=in_front,
    hitboxes=hitboxes,
    accent=rgb(art.TEAL),
    won=lambda s: s.bricks_left == 0,
    credit="Modelled on github.com/toastrlord/javascript-2d-framework",
)
