"""The full-size picture and its lettering."""

import os
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest

import arcade_envs  # noqa: F401
from arcade_envs.core.events import Event
from arcade_envs.core.registry import load_game
from arcade_envs.graphics.art import lettering
from arcade_envs.graphics.art.picture import rgb
from arcade_envs.graphics.effects import HITBOX
from arcade_envs.graphics.painter import Painter
from arcade_envs.graphics.sdl import pygame
from arcade_envs.graphics.surfaces import text_surface

GAMES = ("shooter", "flappy", "breakout", "spacewar", "collector")


def episode(name):
    """The states of one episode of random play that ends by the rules."""
    env = gym.make(load_game(name).id, difficulty=1)
    env.reset(seed=1)
    env.action_space.seed(1)
    states = [env.unwrapped.engine.states.copy()]
    while not states[-1]["terminated"]:
        env.step(env.action_space.sample())
        states.append(env.unwrapped.engine.states.copy())
    return np.concatenate(states, dtype=states[0].dtype)


def later(states, frames):
    last = states[-1:].copy()
    last["frame"] += frames
    return last


@pytest.mark.parametrize("name", GAMES)
def test_a_picture_follows_from_the_state_alone_and_leaves_it_alone(name):
    game, states = load_game(name), episode(name)
    before, painter = states.tobytes(), Painter(game)
    first = painter.pixels(states, 5)
    kept = first.copy()
    for index in range(0, len(states), 3):
        painter.paint(states, index, hitboxes=True)
    assert not np.array_equal(painter.pixels(states, -1), kept)
    assert first.shape == (game.size[1], game.size[0], 3)
    assert first.flags.c_contiguous
    assert np.array_equal(first, kept)
    assert np.array_equal(painter.pixels(states, 5), kept)
    assert np.array_equal(pygame.surfarray.array3d(painter.paint(states, 5)).swapaxes(0, 1), kept)
    assert states.tobytes() == before


@pytest.mark.parametrize("name", GAMES)
def test_hitboxes_show_only_on_request(name):
    painter, states = Painter(load_game(name)), episode(name)
    for hitboxes in (False, True):
        picture = pygame.surfarray.array3d(painter.paint(states, 5, hitboxes=hitboxes))
        assert (picture == rgb(HITBOX)).all(-1).any() == hitboxes


def test_a_hitbox_is_the_box_that_the_rules_test():
    picture = Painter(load_game("shooter")).paint(episode("shooter"), hitboxes=True)
    x, y = np.nonzero((pygame.surfarray.array3d(picture) == rgb(HITBOX)).all(-1))
    assert (x.min(), y.min(), x.max(), y.max()) == (50, 240, 50 + 38, 240 + 38)


@pytest.mark.parametrize("name", ["shooter", "flappy", "breakout", "spacewar"])
def test_a_death_plays_out_while_the_world_stands_still(name):
    painter, states = Painter(load_game(name)), episode(name)

    def outlines(frames):
        picture = pygame.surfarray.array3d(painter.paint(later(states, frames), hitboxes=True))
        return (picture == rgb(HITBOX)).all(-1)

    assert (outlines(100) != outlines(200)).sum() < 0.05 * outlines(100).sum()
    quiet = later(states, 15)
    quiet["events"]["kind"] = Event.SHOT
    assert not np.array_equal(painter.pixels(later(states, 15)), painter.pixels(quiet))


@pytest.mark.parametrize("kind", [Event.KILL, Event.DEATH, Event.POINT])
@pytest.mark.parametrize("name", GAMES)
def test_the_fullest_state_fits_the_display_list(name, kind):
    painter, states = Painter(load_game(name)), episode(name)[:1]
    calm = painter.pixels(states)
    for count, things in (
        ("enemy", "enemy_y"),
        ("bullet", "bullets"),
        ("item", "items"),
        ("event", "events"),
    ):
        if things in states.dtype.names:
            states[f"{count}_count"] = states[things].shape[1]
    if "ships" in states.dtype.names:
        states["ships"]["shot_count"] = states["ships"]["shots"].shape[2]
    states["events"]["kind"], states["events"]["frame"], states["frame"] = kind, 0, 12
    assert not np.array_equal(
        pygame.surfarray.array3d(painter.paint(states, hitboxes=True)).swapaxes(0, 1), calm
    )


@pytest.mark.parametrize("name", GAMES)
def test_every_sprite_can_be_made(name):
    for sprite in load_game(name).look.sheet.sprites:
        assert sprite.full().solid.any()


def test_collectors_legend_and_endings_name_different_sprites():
    game = load_game("collector")
    assert [int(caption) for _, caption in game.look.legend] == [5, 10, 15, 15, 25, 30, 35, -25]
    names = [*dict(game.look.legend), *game.look.endings]
    assert len({pygame.image.tobytes(Painter(game).sprite(name), "RGBA") for name in names}) == 10


def test_misuse_names_the_cause():
    painter = Painter(load_game("flappy"))
    with pytest.raises(ValueError, match="Did you mean 'bird'"):
        painter.sprite("brid")
    with pytest.raises(ValueError, match="Flappy states"):
        painter.paint(episode("breakout"))
    with pytest.raises(IndexError):
        painter.paint(episode("flappy")[:1], 1)


def test_every_printable_character_has_its_own_glyph():
    assert len({lettering.GLYPHS[code].tobytes() for code in range(32, 127)}) == 95
    assert np.array_equal(lettering.ink("é\n"), lettering.ink("??"))


def test_text_is_the_fonts_ink_in_a_colour():
    surface = text_surface("Ag", 3, (10, 20, 30))
    inked = pygame.surfarray.array_alpha(surface).T == 255
    assert np.array_equal(inked, np.kron(lettering.ink("Ag"), np.ones((3, 3))))
    assert (pygame.surfarray.array3d(surface).swapaxes(0, 1)[inked] == (10, 20, 30)).all()
    assert text_surface("", 1, (0, 0, 0)).get_height() == lettering.HEIGHT


HEADLESS = """
import gymnasium as gym, arcade_envs
env = gym.make("Arcade/Flappy-v0", render_mode="rgb_array")
env.reset(seed=0)
first = env.render()
import pygame
assert not pygame.mixer.get_init() and not pygame.display.get_init()
pygame.quit()
assert (env.render() == first).all()
"""


def test_painting_starts_nothing_prints_nothing_and_survives_quit():
    bare = {
        key: value for key, value in os.environ.items() if not key.startswith(("PYGAME", "SDL", "DISPLAY"))
    }
    result = subprocess.run([sys.executable, "-c", HEADLESS], env=bare, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
