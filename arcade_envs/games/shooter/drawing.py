"""How Shooter looks."""

from arcade_envs.games.shooter import art, rules
from arcade_envs.games.shooter.rules import (
    BULLET_HEIGHT,
    BULLET_WIDTH,
    ENEMY_HEIGHT,
    ENEMY_WIDTH,
    PX,
    SHIP_SIZE,
)
from arcade_envs.kit import (
    CENTRE,
    Canvas,
    Event,
    Look,
    State,
    burst,
    compiled,
    events_kept,
    frames_since_end,
    hitbox,
    rgb,
    scatter,
    shadowed_number,
    sprite,
)

PIXELS = 1 / PX
BLAST_PACE = 3  # frames to a picture
DEATH_BLASTS = 6


@compiled
def draw(s: State, canvas: Canvas, seat: int) -> None:
    stopped = frames_since_end(s)
    for enemy in range(s.enemy_count):
        x, y = enemy_corner(s, enemy, stopped)
        wings = (s.frame // 3 + int(s.enemy_y[enemy])) % art.WING_FRAMES
        sprite(canvas, art.HORNET + wings, x + ENEMY_WIDTH / 2 / PX, y + ENEMY_HEIGHT / 2 / PX)
    if stopped > 0:
        return
    for index in range(s.bullet_count):
        kind = int(s.bullet_kind[index])
        left, top = s.bullet_x[index], s.bullet_y[index]
        x, y = left + BULLET_WIDTH[kind] / 2, top + BULLET_HEIGHT[kind] / 2
        sprite(canvas, art.BULLET + kind, x * PIXELS, y * PIXELS)
    flame = s.frame // 3 % art.SHIP_FRAMES
    sprite(canvas, art.SHIP + flame, (s.x + SHIP_SIZE / 2) * PIXELS, (s.y + SHIP_SIZE / 2) * PIXELS)


@compiled
def enemy_corner(s: State, enemy: int, stopped: int) -> tuple[float, float]:
    return (rules.enemy_x(s, enemy) + stopped * s.params.enemy_speed) * PIXELS, s.enemy_y[enemy] * PIXELS


@compiled
def behind(s: State, canvas: Canvas, seat: int) -> None:
    slide = (s.frame - frames_since_end(s)) // 2 % rules.WIDTH
    for page in range(2):
        sprite(canvas, art.TERRAIN, (page + 0.5) * rules.WIDTH - slide, rules.HEIGHT / 2)


@compiled
def in_front(s: State, canvas: Canvas, seat: int) -> None:
    for index in range(events_kept(s)):
        event = s.events[index]
        died = event.kind == Event.DEATH.value
        if died or event.kind == Event.KILL.value:
            for blast in range(DEATH_BLASTS if died else 1):
                picture = (s.frame - event.frame) // BLAST_PACE - 2 * blast
                dx, dy = scatter(event, blast, blast / DEATH_BLASTS)
                if 0 <= picture < art.BLAST_FRAMES:
                    sprite(canvas, art.BLAST + picture, event.x + 50 * dx, event.y + 50 * dy)
            burst(s, canvas, event, 36 if died else 7, 130.0 if died else 55.0, 55 if died else 22, art.AMBER)
    shadowed_number(canvas, s.score, rules.WIDTH / 2, 12.0, 3, art.CREAM, CENTRE)


@compiled
def hitboxes(s: State, canvas: Canvas, seat: int) -> None:
    stopped = frames_since_end(s)
    for enemy in range(s.enemy_count):
        x, y = enemy_corner(s, enemy, stopped)
        hitbox(canvas, x, y, ENEMY_WIDTH / PX, ENEMY_HEIGHT / PX)
    for index in range(s.bullet_count if stopped == 0 else 0):
        kind = s.bullet_kind[index]
        left, top = s.bullet_x[index], s.bullet_y[index]
        hitbox(canvas, left / PX, top / PX, BULLET_WIDTH[kind] / PX, BULLET_HEIGHT[kind] / PX)
    hitbox(canvas, s.x / PX, s.y / PX, SHIP_SIZE / PX, SHIP_SIZE / PX)


LOOK = Look(
    draw,
    background=0x0C1E1E,
    sheet=art.SHEET,
    behind=behind,
    in_front=in_front,
    hitboxes=hitboxes,
    accent=rgb(art.AMBER),
    credit="Modelled on github.com/jlongster/canvas-game-bootstrap",
)
