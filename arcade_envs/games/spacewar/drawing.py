"""How Spacewar looks. Seat 1 sees the field turned half a circle, and itself in seat 0's colour."""

from arcade_envs.games.spacewar import art, rules
from arcade_envs.games.spacewar.rules import CENTRE, HEADINGS, HEIGHT, SHIP_SIZE, SHOT_SIZE, WIDTH
from arcade_envs.kit import (
    COMPASS,
    FPS,
    HITBOX,
    LEFT,
    RIGHT,
    Canvas,
    Event,
    Look,
    State,
    compiled,
    events_kept,
    frames_since_end,
    level_noise,
    line,
    mix,
    noise,
    number,
    rect,
    rgb,
    ring,
    scatter,
    sprite,
    text,
)

STARS = 40
NAME_FRAMES = 150  # how long the ships are labelled at the start
DEBRIS_FRAMES, RIPPLE_FRAMES = 80, 24
SHOT_MARKER = max(SHOT_SIZE)


@compiled
def draw(s: State, canvas: Canvas, seat: int) -> None:
    """Markers big enough to see in an observation. At full size, `in_front` traces the true shapes."""
    if not canvas.small:
        return
    sign = 1.0 - 2 * seat
    for side in range(1, -1, -1):
        ship = s.ships[side ^ seat]
        heading = (ship.heading + seat * HEADINGS // 2) % HEADINGS
        sprite(
            canvas, art.POINTER + side * HEADINGS + heading, CENTRE + sign * ship.x, CENTRE + sign * ship.y
        )
    for side in range(2):
        ship = s.ships[side ^ seat]
        for index in range(ship.shot_count):
            x, y = CENTRE + sign * ship.shots[index].x, CENTRE + sign * ship.shots[index].y
            left, top = x - SHOT_MARKER / 2, y - SHOT_MARKER / 2
            rect(canvas, left, top, SHOT_MARKER, SHOT_MARKER, art.PLAIN_SIDES[side])


@compiled
def trace(
    canvas: Canvas, body: State, start: tuple[float, float], end: tuple[float, float], colour: int
) -> None:
    """A line between two points given as (ahead, to starboard) of a ship or shot."""
    cos, sin = rules.direction(body)
    x, y = CENTRE + body.x, CENTRE + body.y
    from_x, from_y = x + start[0] * cos - start[1] * sin, y + start[0] * sin + start[1] * cos
    line(canvas, from_x, from_y, x + end[0] * cos - end[1] * sin, y + end[0] * sin + end[1] * cos, colour)


@compiled
def behind(s: State, canvas: Canvas, seat: int) -> None:
    for star in range(STARS):
        x, y = WIDTH * level_noise(s, 2 * star), HEIGHT * level_noise(s, 2 * star + 1)
        size = 2.0 if star % 4 == 0 else 1.0
        rect(
            canvas, x, y, size, size, mix(art.DIM, art.BRIGHT, 0.7 * noise(star, (s.frame + 7 * star) // 40))
        )
    for ray in range(0, len(COMPASS), 6):
        reach = rules.STAR_RADIUS * (0.45 + 0.75 * noise(s.frame // 3, ray))
        cos, sin = COMPASS[ray, 0], COMPASS[ray, 1]
        line(canvas, CENTRE, CENTRE, CENTRE + reach * cos, CENTRE + reach * sin, art.BRIGHT)
    text(canvas, b"TIME", WIDTH - 12.0, 12.0, 2, art.DIM, RIGHT)
    number(canvas, (s.frame - frames_since_end(s)) // FPS, WIDTH - 12.0, 32.0, 3, art.GREEN, RIGHT)
    text(canvas, b"P1", 12.0, 12.0, 3, art.SIDES[0], LEFT)
    text(canvas, b"P2", WIDTH - 12.0, HEIGHT - 33.0, 3, art.SIDES[1], RIGHT)


@compiled
def in_front(s: State, canvas: Canvas, seat: int) -> None:
    for side in range(2):
        ship, colour = s.ships[side], art.SIDES[side]
        if not ship.destroyed:
            trace_ship(s, canvas, side)
        for index in range(ship.shot_count):
            trace(canvas, ship.shots[index], (-9.0, 0.0), (0.0, 0.0), mix(colour, 0, 0.6))
            for ahead in (-SHOT_SIZE[0] / 4, SHOT_SIZE[0] / 4):
                trace(
                    canvas, ship.shots[index], (ahead, -SHOT_SIZE[1] / 2), (ahead, SHOT_SIZE[1] / 2), colour
                )
    for index in range(events_kept(s)):
        event = s.events[index]
        age, x, y = s.frame - event.frame, float(event.x), float(event.y)
        if event.kind != Event.SHOT.value and age < RIPPLE_FRAMES:
            radius = 3 + age * (0.4 if event.kind == Event.HIT.value else 1.6)
            ring(canvas, x, y, radius, mix(art.BRIGHT, art.FAINT, age / RIPPLE_FRAMES))
        if event.kind == Event.DEATH.value and age < DEBRIS_FRAMES:
            colour = mix(art.SIDES[event.detail], art.FAINT, (age / DEBRIS_FRAMES) ** 2)
            for piece in range(18):
                dx, dy = scatter(event, piece, age / DEBRIS_FRAMES)
                spin, size = (11 * piece + age * (piece % 3 + 1)) % len(COMPASS), 2 + piece % 6
                left, top = x + 70 * dx, y + 70 * dy
                line(canvas, left, top, left + size * COMPASS[spin, 0], top + size * COMPASS[spin, 1], colour)


@compiled
def trace_ship(s: State, canvas: Canvas, side: int) -> None:
    ship, colour, hull = s.ships[side], art.SIDES[side], art.HULLS[side]
    x, y = CENTRE + ship.x, CENTRE + ship.y
    sprite(canvas, art.HALO + side, x, y)
    for edge in range(len(hull) - 1):
        trace(canvas, ship, (hull[edge, 0], hull[edge, 1]), (hull[edge + 1, 0], hull[edge + 1, 1]), colour)
    if ship.thrusting and not s.terminated:
        nozzle, tip = -7 * art.LENGTH_SCALE, (-13 - 8 * noise(s.frame // 2, side)) * art.LENGTH_SCALE
        for aside in (-2.5, 2.5):
            trace(canvas, ship, (nozzle, aside * art.WIDTH_SCALE), (tip, 0.0), art.BRIGHT)
    if s.frame < NAME_FRAMES:
        fading = mix(colour, art.FAINT, (s.frame / NAME_FRAMES) ** 2)
        text(canvas, b"P", x - 11, y - 34, 2, fading, LEFT)
        number(canvas, side + 1, x + 1, y - 34, 2, fading, LEFT)


@compiled
def outline(canvas: Canvas, body: State, size: tuple[float, float]) -> None:
    ahead, aside = size[0] / 2, size[1] / 2
    for sign in (-1.0, 1.0):
        trace(canvas, body, (sign * ahead, -aside), (sign * ahead, aside), HITBOX)
        trace(canvas, body, (-ahead, sign * aside), (ahead, sign * aside), HITBOX)


@compiled
def hitboxes(s: State, canvas: Canvas, seat: int) -> None:
    ring(canvas, CENTRE, CENTRE, rules.STAR_RADIUS, HITBOX)
    for side in range(2):
        outline(canvas, s.ships[side], SHIP_SIZE)
        for index in range(s.ships[side].shot_count):
            outline(canvas, s.ships[side].shots[index], SHOT_SIZE)


LOOK = Look(
    draw,
    background=art.arena,
    small_background=art.plain_arena,
    sheet=art.SHEET,
    behind=behind,
    in_front=in_front,
    hitboxes=hitboxes,
    accent=rgb(art.GREEN),
    ending_text={"draw": ("DRAW", "You went down together.")},
    credit="Modelled on github.com/luxedo/spacewar-almost-from-scratch",
)
