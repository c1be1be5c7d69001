"""Sheepdog: herd the flock into the pen before sunset. Lengths are pixels, speeds are per frame."""

from arcade_envs import kit
from arcade_envs.kit import Canvas, Controls, Event, Observation, Param, Picture, State, compiled

WIDTH, HEIGHT, HEDGE = 560, 420, 16.0
PEN_X, PEN_Y, PEN_RADIUS = 440.0, 210.0, 70.0
FLOCK, DAY_FRAMES = 5, 3600
GOOD_DAY = 10  # sheep in the pen
DOG_SPEED, BOLT_SPEED = 3.0, 4.0
SCARE, BARK = 80.0, 170.0  # how near the dog frightens sheep, when quiet and when barking

PARAMS = (Param("appetite", (0.2, 0.8, 1.4, 2.0), 0.0, 3.0, "how fast a sheep ambles back to its clover"),)
SHEEP = kit.record(("x", "f8"), ("y", "f8"), ("clover_x", "f8"), ("clover_y", "f8"))
STATE = kit.state_dtype(PARAMS, ("x", "f8"), ("y", "f8"), ("barking", "?"), ("flock", SHEEP, (FLOCK,)))

LAYOUT = kit.Layout()
PEN_DX = LAYOUT.add("pen_dx", "the pen's centre from the dog, / the field's width")
PEN_DY = LAYOUT.add("pen_dy", "likewise, downward")
SHEEP_DX = LAYOUT.add("sheep{}_dx", "a sheep from the dog, / the field's width", FLOCK)
SHEEP_DY = LAYOUT.add("sheep{}_dy", "likewise, downward", FLOCK)
DAYLIGHT = LAYOUT.add("daylight", "the share of the day that is left")


@compiled
def reset(s: State) -> None:
    s.x, s.y, s.barking = 2 * HEDGE, HEIGHT / 2, False
    for index in range(FLOCK):
        let_out(s, s.flock[index])


@compiled
def let_out(s: State, sheep: State) -> None:
    sheep.x, sheep.clover_x = HEDGE, kit.uniform(s, 90.0, 300.0)
    sheep.y = sheep.clover_y = kit.uniform(s, 70.0, HEIGHT - 70.0)


@compiled
def walk(body: State, dx: float, dy: float, speed: float) -> None:
    step = speed / max(kit.length(dx, dy), 1.0)
    body.x = kit.clamp(body.x + dx * step, HEDGE, WIDTH - HEDGE)
    body.y = kit.clamp(body.y + dy * step, HEDGE, HEIGHT - HEDGE)


@compiled
def tick(s: State, controls: Controls) -> float:
    walk(s, controls.x, controls.y, DOG_SPEED)
    if controls.fire and not s.barking:
        kit.note(s, Event.JUMP, s.x, s.y)  # LOOK makes this event sound like a bark
    s.barking = controls.fire
    reward = 0.0
    for index in range(FLOCK):
        sheep = s.flock[index]
        before = kit.length(sheep.x - PEN_X, sheep.y - PEN_Y)
        fright = max(1 - kit.length(sheep.x - s.x, sheep.y - s.y) / (BARK if s.barking else SCARE), 0.0)
        walk(sheep, sheep.x - s.x, sheep.y - s.y, BOLT_SPEED * fright)
        walk(sheep, sheep.clover_x - sheep.x, sheep.clover_y - sheep.y, s.params.appetite)
        after = kit.length(sheep.x - PEN_X, sheep.y - PEN_Y)
        reward += (before - after) / 200  # agents are paid for progress, and the score counts only sheep
        if after < PEN_RADIUS:
            kit.note(s, Event.POINT, sheep.x, sheep.y)
            let_out(s, sheep)
            s.score += 1
            reward += 1
    s.terminated = s.frame >= DAY_FRAMES
    return reward


@compiled
def observe(s: State, seat: int, out: Observation) -> None:
    out[PEN_DX], out[PEN_DY] = (PEN_X - s.x) / WIDTH, (PEN_Y - s.y) / WIDTH
    for index in range(FLOCK):
        out[SHEEP_DX + index] = (s.flock[index].x - s.x) / WIDTH
        out[SHEEP_DY + index] = (s.flock[index].y - s.y) / WIDTH
    out[DAYLIGHT] = 1 - s.frame / DAY_FRAMES


def animal(coat: tuple[int, int, int], face: int, girth: float, stride: int) -> Picture:
    p = Picture(20, 16, zoom=2)
    p.fill(p.stroke(2, (5, 9), (4 + 2 * stride, 14)) | p.stroke(2, (11, 9), (12 - 2 * stride, 14)), face)
    p.shade(p.oval(8, 8, 6.5, girth) | p.stroke(2, (3, 7), (2, 3 + stride)), coat)
    p.fill(p.oval(15, 6, 3.5, 2.6) | p.oval(13, 3, 1.2, 2), face)
    p.fill(p.box(15, 5, 1, 1), 0xFFFFFF)
    return p.outline(0x20301C)


def meadow() -> Picture:
    p = Picture(WIDTH // 2, HEIGHT // 2, zoom=2, colour=0x5FA850)
    p.fill(p.speckle(0.03, seed=1), 0x7CC464)
    p.fill(p.speckle(0.001, seed=2), 0xFFF4C0)
    return p


SHEET = kit.Sheet()
EWE = SHEET.add("sheep", lambda stride: animal((0xC8C4D0, 0xF4F0E8, 0xFFFFFF), 0x38303C, 4.8, stride), 2)
DOG = SHEET.add("dog", lambda stride: animal((0x8A4018, 0xC86828, 0xF0A050), 0x6A3014, 3.0, stride), 2)


@compiled
def draw(s: State, canvas: Canvas, seat: int) -> None:
    kit.circle(canvas, PEN_X, PEN_Y, PEN_RADIUS, 0x8A5A30)
    kit.circle(canvas, PEN_X, PEN_Y, PEN_RADIUS - 5, 0xE8C870)
    kit.number(canvas, s.score, PEN_X, PEN_Y - 17, 5, 0x8A5A30, 0.5)
    for index in range(FLOCK):
        sheep = s.flock[index]
        kit.sprite(canvas, EWE + int((sheep.x + sheep.y) / 7) % 2, sheep.x, sheep.y)
    kit.sprite(canvas, DOG + int((s.x + 2 * s.y) / 20) % 2, s.x, s.y)
    if s.barking:
        kit.text(canvas, b"WOOF!", s.x, s.y - 34, 2, 0xFFFFFF, 0.5)
    kit.rect(canvas, 0, 0, WIDTH * max(1 - s.frame / DAY_FRAMES, 0.0), 7, 0xFFD040)


MUSIC = kit.Tune(
    beat=0.2,
    lead="""G4 - B4 D5 - B4   C5 - E5 D5 - .   B4 - G4 A4 B4 C5   B4 - - A4 - .
            G4 - B4 D5 - G5   E5 - C5 D5 - .   C5 B4 A4 B4 - F#4   G4 - - - - .""",
    bass="G2 - . D3 - .   C3 - . G2 - .   G2 - . E3 - .   D3 - . D2 - .",
)
WOOF = kit.tone(420, 170, 0.13, kit.BRIGHT) + 0.4 * kit.hiss(0.13, 1800)

LOOK = kit.Look(
    draw,
    background=meadow,
    small_background=0x183818,
    sheet=SHEET,
    accent=(150, 220, 110),
    music=MUSIC,
    sounds={Event.JUMP: WOOF},
    won=lambda s: s.score >= GOOD_DAY,
    ending_text={
        "won": ("GOOD DOG!", "The flock is safe for the night."),
        "lost": ("SUNSET", f"The shepherd had hoped for {GOOD_DAY} sheep in the pen."),
    },
    credit="Made as an example for arcade-envs",
)

GAME = kit.Game(
    id="Example/Sheepdog-v0",
    summary="Herd the flock into the pen before sunset.",
    how_to_play=(("UP DOWN LEFT RIGHT", "run"), ("FIRE", "bark")),
    size=(WIDTH, HEIGHT),
    actions=kit.ACTIONS,
    max_frames=DAY_FRAMES,
    params=PARAMS,
    state=STATE,
    observations=LAYOUT.meanings,
    reset=reset,
    tick=tick,
    observe=observe,
    look=LOOK,
    analogue="xy",
)
