"""How Collector looks."""

from arcade_envs.games.collector import art, rules
from arcade_envs.games.collector.rules import HEIGHT, HITBOX_WIDTH, PLAYER_HEIGHT, ROUND_FRAMES, SIZES, WIDTH
from arcade_envs.kit import (
    CENTRE,
    FPS,
    LEFT,
    RIGHT,
    Canvas,
    Event,
    Look,
    State,
    burst,
    compiled,
    events_kept,
    hitbox,
    rect,
    rgb,
    shadowed_number,
    sprite,
    text,
)

FRIEND_X, FRIEND_Y = WIDTH - 92.0, art.STREET_Y - 70.0
POPUP_FRAMES = 45
HURRY_SECONDS = 10
ALARM, LABEL = 0xFF5A68, 0x9A92CC


@compiled
def draw(s: State, canvas: Canvas, seat: int) -> None:
    rect(canvas, 0.0, HEIGHT - 12.0, WIDTH * frames_left(s) / ROUND_FRAMES, 12.0, art.GOLD)
    for index in range(s.item_count):
        item = s.items[index]
        sprite(canvas, art.TREAT + item.kind, item.x, item.y + SIZES[item.kind] / 2)
    fox = art.FOX + pose(s) + (art.POSES if s.facing < 0 else 0)
    for x in (s.x, wrapped_x(s)):
        sprite(canvas, fox, x, s.y + PLAYER_HEIGHT / 2)


@compiled
def frames_left(s: State) -> int:
    return max(ROUND_FRAMES - s.frame, 0)


@compiled
def wrapped_x(s: State) -> float:
    """Where the part of the player that is past one edge shows at the other."""
    return s.x + (WIDTH if s.x < WIDTH / 2 else -WIDTH)


@compiled
def pose(s: State) -> int:
    if s.y < rules.FLOOR_Y:
        return art.JUMP if s.vy < 0 else art.FALL
    if abs(s.vx) > 0.5 and not s.terminated:
        return art.RUN + s.frame // 4 % art.RUN_FRAMES
    return art.IDLE + s.frame // 30 % 2


@compiled
def behind(s: State, canvas: Canvas, seat: int) -> None:
    mood = (art.PLEASED if s.success else art.LET_DOWN) if s.terminated else art.WAITING
    sprite(canvas, art.FRIEND + mood, FRIEND_X, FRIEND_Y + 2 * (s.frame // 40 % 2))


@compiled
def in_front(s: State, canvas: Canvas, seat: int) -> None:
    for index in range(events_kept(s)):
        event = s.events[index]
        age = s.frame - event.frame
        if event.kind == Event.JUMP.value:
            burst(s, canvas, event, 6, 22.0, 16, LABEL)
        elif age < POPUP_FRAMES:
            colour = art.GOLD if event.kind == Event.POINT.value else ALARM
            burst(s, canvas, event, 14, 60.0, 26, colour)
            x = min(max(float(event.x), 30.0), WIDTH - 30.0)
            shadowed_number(canvas, rules.VALUES[event.detail], x, event.y - 30.0 - age, 3, colour, CENTRE)
    seconds = (frames_left(s) + FPS - 1) // FPS
    text(canvas, b"SCORE", 16.0, 14.0, 2, LABEL, LEFT)
    shadowed_number(canvas, s.score, 16.0, 34.0, 4, art.CREAM, LEFT)
    text(canvas, b"TIME", WIDTH - 16.0, 14.0, 2, LABEL, RIGHT)
    shadowed_number(
        canvas, seconds, WIDTH - 16.0, 34.0, 4, art.CREAM if seconds > HURRY_SECONDS else ALARM, RIGHT
    )


@compiled
def hitboxes(s: State, canvas: Canvas, seat: int) -> None:
    for index in range(s.item_count):
        item = s.items[index]
        hitbox(canvas, item.x - SIZES[item.kind] / 2, item.y, SIZES[item.kind], SIZES[item.kind])
    for x in (s.x, wrapped_x(s)):
        hitbox(canvas, x - HITBOX_WIDTH / 2, s.y, HITBOX_WIDTH, PLAYER_HEIGHT)


LOOK = Look(
    draw,
    background=art.city,
    small_background=art.plain_city,
    sheet=art.SHEET,
    behind=behind,
    in_front=in_front,
    hitboxes=hitboxes,
    accent=rgb(art.ROSE),
    legend=tuple((f"treat {index}", f"{kind.value:+}") for index, kind in enumerate(rules.KINDS)),
    endings=art.ENDINGS,
    ending_text={
        "won": ("DELIGHTED!", "Your friend could not be happier."),
        "lost": ("NOT ENOUGH", "Your friend had hoped for more."),
    },
    music=art.MUSIC,
    credit="Modelled on github.com/VictorHeDev/BobaBae",
)
