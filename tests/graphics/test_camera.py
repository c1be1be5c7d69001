"""Pixel observations: the rasteriser, the frame stack, and what stays visible in each game."""

import dataclasses
import hashlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arcade_envs  # noqa: F401
from arcade_envs import graphics
from arcade_envs.core.compiler import compiled
from arcade_envs.core.game import record, state_dtype
from arcade_envs.core.registry import load_game
from arcade_envs.games.collector import rules as collector
from arcade_envs.graphics import canvas as items
from arcade_envs.graphics.raster.atlas import bake
from arcade_envs.graphics.raster.camera import Camera

GAMES = ("shooter", "flappy", "breakout", "spacewar", "collector")
VIEWS = [(obs_type, size) for obs_type in ("rgb", "grayscale") for size in (64, 84)]
RED = 0xFF0000


def played(name, steps=0, count=1):
    envs = gym.make_vec(load_game(name).id, num_envs=count)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    for _ in range(steps):
        envs.step(envs.action_space.sample())
    return envs.unwrapped.engine.states.copy()


def snap(game, states, obs_type="rgb", size=64, seat=0):
    camera = Camera(load_game(game) if isinstance(game, str) else game, obs_type, size, 1)
    out = np.zeros((len(states), *camera.shape), np.uint8)
    camera.capture(states, np.arange(len(states)), seat, out.copy(), out)
    return out.astype(int)


def contrast(name, first, second, view):
    return np.abs(snap(name, first, *view) - snap(name, second, *view)).max()


# A game whose state is simply a shape to draw, on a field of 128 x 128.


def glass(_):
    picture = graphics.Picture(40, 12)
    picture.fill(picture.x < 20, RED)
    picture.fill(picture.x > 30, 0x00FF00, alpha=128)
    return picture


SHEET = graphics.Sheet()
SHEET.add("glass", glass)
SHEET.add("confetti", glass, decoration=True)


@compiled
def draw_shape(s, canvas, seat):
    it = s.shape_
    for _ in range(s.copies):
        if it.kind == items.SPRITE:
            graphics.sprite(canvas, it.code, it.x, it.y)
        elif it.kind == items.RECT:
            graphics.rect(canvas, it.x, it.y, it.u, it.v, RED)
        elif it.kind == items.BOX:
            graphics.box(canvas, it.x, it.y, it.u, it.v, RED)
        elif it.kind == items.CIRCLE:
            graphics.circle(canvas, it.x, it.y, it.u, RED)
        elif it.kind == items.RING:
            graphics.ring(canvas, it.x, it.y, it.u, RED)
        elif it.kind == items.LINE:
            graphics.line(canvas, it.x, it.y, it.u, it.v, RED)
        else:
            graphics.text(canvas, b"Hi", it.x, it.y, 2, RED)
            graphics.number(canvas, it.code, it.x, it.y + 20, 2, RED)


SHAPE = record(("kind", "i4"), ("x", "f8"), ("y", "f8"), ("u", "f8"), ("v", "f8"), ("code", "i4"))
SHAPES = dataclasses.replace(
    load_game("flappy"),
    id="Test/Shapes-v0",
    size=(128, 128),
    state=state_dtype((), ("shape_", SHAPE), ("copies", "i4")),
    look=graphics.Look(draw_shape, background=0x0000FF, sheet=SHEET),
)


def shape(kind, x, y, u=0, v=0, code=0, copies=1):
    states = np.zeros(1, SHAPES.state)
    states["shape_"], states["copies"] = (kind, x, y, u, v, code), copies
    return states


@pytest.mark.parametrize(
    ("states", "agreement"),
    [
        (shape(items.SPRITE, 60, 60), 1),
        (shape(items.SPRITE, 5, 2), 1),
        (shape(items.SPRITE, 125, 126), 1),
        (shape(items.RECT, -10, 100, 70, 60), 1),
        (shape(items.BOX, 10, 20, 70, 60), 1),
        (shape(items.GLYPH, 10, 20, code=-1090), 1),
        (shape(items.CIRCLE, 64, 64, 40), 0.9),
        (shape(items.LINE, 10, 20.1, 100, 50.1), 0.45),  # pygame's is smoothed, and so wider
    ],
)
def test_at_the_fields_size_the_rasteriser_agrees_with_pygame(states, agreement):
    from arcade_envs.graphics.painter import Painter

    small, full = snap(SHAPES, states, size=128)[0], Painter(SHAPES).pixels(states)
    ours, theirs = small[..., 2] < 200, full[..., 2] < 200
    assert (ours & theirs).sum() >= agreement * (ours | theirs).sum() > 0
    if agreement == 1:
        assert np.abs(small - full).max() <= 1


def test_a_ring_is_the_edge_of_its_circle():
    ring, disc = (snap(SHAPES, shape(kind, 64, 64, 40))[0, ..., 0] > 0 for kind in (items.RING, items.CIRCLE))
    inner = np.logical_and.reduce([np.roll(disc, step, axis) for step in (-1, 1) for axis in (0, 1)])
    assert disc.any()
    assert np.array_equal(ring, disc & ~inner)


@pytest.mark.parametrize("kind", [items.RECT, items.BOX, items.CIRCLE, items.RING])
def test_a_speck_keeps_one_pixel(kind):
    assert (snap(SHAPES, shape(kind, 51, 71, 0.1, 0.1), size=16)[..., 0] > 0).sum() == 1


@pytest.mark.parametrize("code", [1, 2, -1])
def test_decorations_and_unknown_sprites_are_left_out(code):
    assert (snap(SHAPES, shape(items.SPRITE, 60, 60, code=code)) == (0, 0, 255)).all()


WILD = st.floats(-40, 170) | st.floats(width=32)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(0, items.GLYPH), WILD, WILD, WILD, WILD, st.integers(16, 40), st.booleans())
def test_any_shape_anywhere_stays_within_the_image(kind, x, y, u, v, size, gray):
    camera = Camera(SHAPES, "grayscale" if gray else "rgb", size, 1)
    out = np.zeros((1, *camera.shape), np.uint8)
    before, image, after = memory = np.full((3, out.size), 7, np.uint8)
    scratch, flat = (np.empty(1, items.CANVAS), image), out.reshape(1, 1, -1)
    camera._capture(shape(kind, x, y, u, v), np.arange(1), 0, flat.copy(), flat, *scratch, *camera._art)
    assert (before == 7).all()
    assert (after == 7).all()
    assert np.array_equal(memory[1], out.ravel())
    if kind != items.SPRITE:
        assert set(np.unique(out)) <= ({28, 76} if gray else {0, 255})


def test_only_the_given_rows_are_written():
    out, history = np.full((2, 3, 2, 16, 16), 7, np.uint8)
    Camera(SHAPES, "grayscale", 16, 2).capture(np.zeros(3, SHAPES.state), np.array([1]), 0, history, out)
    assert [(row == 7).all() for row in (*out, *history)] == [True, False, True] * 2


def test_too_many_items_is_an_error():
    snap(SHAPES, shape(items.RECT, 0, 0, 1, 1, copies=items.CAPACITY))
    with pytest.raises(ValueError, match="4,097 items"):
        snap(SHAPES, shape(items.RECT, 0, 0, 1, 1, copies=items.CAPACITY + 1))


def test_an_output_of_the_wrong_shape_is_refused():
    out = np.zeros((1, 84, 84, 3), np.uint8)
    with pytest.raises(ValueError, match="shape"):
        Camera(SHAPES, "rgb", 64, 1).capture(shape(0, 0, 0), np.arange(1), 0, out, out)


@pytest.mark.parametrize("stack", [1, 3, 16])
def test_the_stack_holds_the_latest_frames_oldest_first(stack):
    camera = Camera(SHAPES, "grayscale", 32, stack)
    out, history = np.zeros((2, 1, *camera.shape), np.uint8)
    for index, steps in enumerate([*range(20), *range(3)]):
        states = shape(items.RECT, 4 * index, 0, 8, 8)
        states["steps"] = steps
        frame = snap(SHAPES, states, "grayscale", 32)[0, 0]
        if steps == 0:
            frames = [frame] * stack
        frames.append(frame)
        for _ in range(2):
            camera.capture(states, np.arange(1), 0, history, out)
            assert np.array_equal(out[0], frames[-stack:])


def test_threads_share_a_camera():
    states, camera = played("shooter", 100, 64), Camera(load_game("shooter"), "rgb", 64, 1)
    out = np.zeros((64, 64, 64, 3), np.uint8)
    with ThreadPoolExecutor(4) as pool:
        parts = [np.arange(first, 64, 4) for first in range(4)]
        list(pool.map(lambda rows: [camera.capture(states, rows, 0, out, out) for _ in range(50)], parts))
    assert np.array_equal(out, snap("shooter", states))


@pytest.mark.parametrize("name", GAMES)
def test_gray_is_the_brightness_of_the_colours(name):
    states = played(name, 60, 4)
    brightness = snap(name, states) @ (0.299, 0.587, 0.114)
    assert np.abs(snap(name, states, "grayscale")[:, 0] - brightness).max() < 4


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("size", [16, 512])
def test_the_smallest_and_largest_images_show_play(name, size):
    assert contrast(name, played(name), played(name, 20), ("rgb", size)) > 50


def test_shrunken_art_is_the_same_on_every_machine():
    digest = hashlib.sha256()
    for game in map(load_game, GAMES):
        for size, channels in ((64, 3), (84, 1)):
            atlas = bake(game.look, game.size, size, channels)
            digest.update(atlas.ink.tobytes() + atlas.clarity.tobytes())
    assert digest.hexdigest()[:16] == "bce761d70378c781"


ROLLOUTS = """
import hashlib, sys, gymnasium as gym, arcade_envs
digest = hashlib.sha256()
for game in ("Shooter", "Flappy", "Breakout", "Spacewar", "Collector"):
    for obs_type in ("rgb", "grayscale"):
        env = gym.make(f"Arcade/{game}-v0", obs_type=obs_type, image_size=40, frame_stack=2, frameskip=16)
        env.action_space.seed(0)
        env.reset(seed=0)
        for _ in range(16):
            obs, _, done, _, _ = env.step(env.action_space.sample())
            digest.update(obs.tobytes())
            if done:
                env.reset()
print(digest.hexdigest(), "pygame" in sys.modules)
"""


@pytest.mark.parametrize(
    "switch", ["NUMBA_DISABLE_JIT", pytest.param("NUMBA_BOUNDSCHECK", marks=pytest.mark.slow)]
)
def test_the_vector_code_paints_what_the_plain_code_does_without_pygame(switch):
    fast, plain = (
        subprocess.check_output(
            [sys.executable, "-W", "error", "-c", ROLLOUTS], env=os.environ | {switch: on}
        )
        for on in "01"
    )
    assert fast == plain
    assert fast.split()[1] == b"False"


@pytest.mark.parametrize("view", VIEWS)
class TestWhatMattersStaysVisible:
    def test_the_ball_anywhere(self, view):
        states = np.repeat(played("breakout"), 200)
        states["ball_x"], states["ball_y"] = np.random.default_rng(0).uniform(0, (295, 595), (200, 2)).T
        states["ball_x"][:2], states["ball_y"][:2] = (0, 295), (0, 595)
        images = snap("breakout", states, *view)
        white = (images == 255).all(-1) if view[0] == "rgb" else images == 255
        assert white.reshape(200, -1).any(1).all()

    def test_each_brick_health(self, view):
        states = np.repeat(played("breakout"), 11)
        states["health"][:, 35] = range(11)
        images = snap("breakout", states, *view)
        for health in range(11):
            assert min(np.abs(images[health] - other).max() for other in np.delete(images, health, 0)) >= 10

    def test_each_bullet(self, view):
        env = gym.make("Arcade/Shooter-v0")
        env.reset(seed=0)
        for action in (1, 0, 0):
            env.step(action)
        states = env.unwrapped.engine.states
        assert states["bullet_count"] == 3
        for count in range(3):
            fewer, more = states.copy(), states.copy()
            fewer["bullet_count"], more["bullet_count"] = count, count + 1
            assert contrast("shooter", fewer, more, view) > 150

    def test_treats_brighten_with_their_worth_and_the_boot_has_its_own_shape(self, view):
        states = np.repeat(played("collector"), len(collector.KINDS) + 1)
        states["item_count"][:-1] = 1
        for field, value in (("x", 200), ("y", 100), ("kind", range(len(collector.KINDS)))):
            states["items"][field][:-1, 0] = value
        images = snap("collector", states, "grayscale", view[1])[:, 0]
        treats = images[:-1] - images[-1]
        brightest = treats.max((1, 2))
        assert brightest.min() > 50
        steps = np.diff(brightest[:-1])
        assert (np.where(np.diff(collector.VALUES[:-1]) > 0, steps >= 15, abs(steps) <= 5)).all()
        shapes = treats > brightest[:, None, None] / 2
        assert min((shapes[collector.BAD_KIND] ^ other).sum() for other in shapes[:-1]) >= 8

    def test_the_time_left(self, view):
        sooner, later = played("collector"), played("collector")
        sooner["frame"], later["frame"] = 1800, 1860
        assert contrast("collector", sooner, later, view) > 100

    def test_which_ship_is_mine_and_where_it_points(self, view):
        states = played("spacewar")
        for seat in range(2):
            image = snap("spacewar", states, "grayscale", view[1], seat)[0, 0]
            corner = view[1] // 3
            assert image[:corner, :corner].max() > image[-corner:, -corner:].max() + 80
        for ship in range(2):
            for heading in range(0, 90, 3):
                turned = states.copy()
                states["ships"]["heading"][0, ship] = heading
                turned["ships"]["heading"][0, ship] = (heading + 3) % 90
                assert contrast("spacewar", states, turned, view) > 40


def test_the_second_seat_sees_the_mirrored_game_as_the_first_would():
    states = played("spacewar", 30, 8)
    assert states["ships"]["shot_count"].any()
    mirrored = states.copy()
    mirrored["ships"] = states["ships"][:, ::-1]
    for bodies in (mirrored["ships"], mirrored["ships"]["shots"]):
        bodies["x"], bodies["y"], bodies["heading"] = (
            -bodies["x"],
            -bodies["y"],
            (bodies["heading"] + 45) % 90,
        )
    assert np.array_equal(snap("spacewar", states, seat=1), snap("spacewar", mirrored))
