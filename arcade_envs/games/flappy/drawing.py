"""How Flappy looks."""

from arcade_envs.games.flappy import art, rules
from arcade_envs.games.flappy.rules import BIRD_RADIUS, BIRD_X, GROUND_Y, HEIGHT, PIPE_WIDTH, WIDTH
from arcade_envs.kit import (
    CENTRE,
    HITBOX,
    Canvas,
    Event,
    Look,
    State,
    burst,
    compiled,
    events_kept,
    frames_since_end,
    hitbox,
    line,
    noise,
    rect,
    rgb,
    ring,
    shadowed_number,
    sprite,
)

WING_BEAT = (0, 1, 2, 1)
CLOUD_LOOP = WIDTH + 120


@compiled
def draw(s: State, canvas: Canvas, seat: int) -> None:
    for pipe in range(max(s.pipes_made - rules.MAX_PIPES, 0), s.pipes_made):
        left, top = pipe_left(s, pipe), rules.opening_top(s, pipe)
        if left > -PIPE_WIDTH:
            sprite(canvas, art.PIPE + 1, left + PIPE_WIDTH / 2, top - art.PIPE_LENGTH / 2)
            sprite(canvas, art.PIPE, left + PIPE_WIDTH / 2, top + s.params.opening + art.PIPE_LENGTH / 2)
    if canvas.small:
        rect(canvas, 0.0, GROUND_Y, WIDTH, HEIGHT, 0x7A5232)
    else:
        slide = int(flown(s)) % art.GROUND_REPEAT
        sprite(canvas, art.GROUND, (WIDTH + art.GROUND_REPEAT) / 2 - slide, GROUND_Y + art.GROUND_HEIGHT / 2)

    stopped = frames_since_end(s)
    if stopped > 0:
        fallen_y = s.y + 0.2 * stopped * (stopped - 10)
        sprite(canvas, art.DAZED_BIRD, BIRD_X, min(fallen_y, GROUND_Y - 0.8 * BIRD_RADIUS))
    else:
        tilt = min(max(int(art.LEVEL_TILT + 0.5 + 0.4 * s.vy), 0), len(art.TILTS) - 1)
        wing = WING_BEAT[s.frame // 4 % len(WING_BEAT)] if s.vy < 2 else 0
        sprite(canvas, art.BIRD + tilt * art.WING_FRAMES + wing, BIRD_X, s.y)


@compiled
def pipe_left(s: State, pipe: int) -> float:
    return rules.pipe_x(s, pipe) + frames_since_end(s) * s.params.pipe_speed


@compiled
def flown(s: State) -> float:
    return (s.frame - frames_since_end(s)) * s.params.pipe_speed


@compiled
def behind(s: State, canvas: Canvas, seat: int) -> None:
    for cloud in range(5):
        x = (cloud * 0.4 * CLOUD_LOOP - flown(s) * (0.1 + 0.03 * cloud)) % CLOUD_LOOP - 60
        sprite(canvas, art.CLOUD + cloud % art.CLOUDS, x, 30 + 48 * cloud + 20 * noise(2, cloud))
    for page in range(2):
        sprite(canvas, art.HILLS, (page + 0.5) * WIDTH - flown(s) / 4 % WIDTH, GROUND_Y - 64)


@compiled
def in_front(s: State, canvas: Canvas, seat: int) -> None:
    for index in range(events_kept(s)):
        event = s.events[index]
        if event.kind == Event.DEATH.value:
            burst(s, canvas, event, 22, 70.0, 50, art.VIOLET)
            burst(s, canvas, event, 9, 45.0, 40, art.CREAM)
        elif event.kind == Event.POINT.value:
            burst(s, canvas, event, 8, 36.0, 20, 0xFFF0A8)
    shadowed_number(canvas, s.score, WIDTH / 2, GROUND_Y + 48, 6, art.CREAM, CENTRE)


@compiled
def hitboxes(s: State, canvas: Canvas, seat: int) -> None:
    for pipe in range(max(s.pipes_made - rules.MAX_PIPES, 0), s.pipes_made):
        top = rules.opening_top(s, pipe)
        hitbox(canvas, pipe_left(s, pipe), 0.0, PIPE_WIDTH, top)
        hitbox(canvas, pipe_left(s, pipe), top + s.params.opening, PIPE_WIDTH, float(HEIGHT))
    line(canvas, 0.0, GROUND_Y, float(WIDTH), GROUND_Y, HITBOX)
    ring(canvas, BIRD_X, s.y, BIRD_RADIUS, HITBOX)


LOOK = Look(
    draw,
    background=art.sky,
    small_background=0x10283F,
    sheet=art.SHEET,
    behind=behind,
    in_front=in_front,
    hitboxes=hitboxes,
    accent=rgb(0x7ACBF0),
    credit="Modelled on github.com/KevinMongiello/flappybird",
)
