"""Windows, keys and gamepads, on SDL's dummy driver."""

import os
import subprocess
import sys

import gymnasium as gym
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arcade_envs.core.controller import ACTIONS, Controls
from arcade_envs.graphics.sdl import pygame
from arcade_envs.graphics.window.keys import SOLO_KEYS, Input, keys_to_controls
from arcade_envs.graphics.window.window import Window

STILL = Controls(0, 0, False)
RED, BLACK = pygame.Color("red"), pygame.Color("black")


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pair = Window("first", (200, 100)), Window("second", (200, 100))
    yield pair
    for window in pair:
        window.close()
    pygame.quit()


def show_red(window):
    surface = pygame.Surface((50, 50))
    surface.fill(RED)
    window.show(surface, fps=0)
    return window._native.get_surface()


def test_a_picture_is_letterboxed(windows):
    screen = show_red(windows[0])
    assert [screen.get_at((x, 50)) for x in (49, 50, 149, 150)] == [BLACK, RED, RED, BLACK]


def test_closing_one_window_leaves_the_other(windows):
    first, second = windows
    pygame.event.post(pygame.Event(pygame.WINDOWCLOSE, window=first._native))
    assert pygame.WINDOWCLOSE not in [event.type for event in second.events()]
    assert (first.closed, second.closed) == (True, False)
    first.show(pygame.Surface((1, 1)))
    first.toggle_fullscreen()
    first.close()
    assert first._native is None
    assert show_red(second).get_at((100, 50)) == RED


def test_keys_wait_for_their_own_window(windows):
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_a, window=windows[1]._native))
    show_red(windows[1])
    assert [sum(event.type == pygame.KEYDOWN for event in window.events()) for window in windows] == [0, 1]


@pytest.mark.parametrize("quit_", [pygame.quit, pygame.display.quit])
def test_a_window_opens_again_after_other_code_quits_pygame(windows, quit_):
    show_red(windows[0])
    quit_()
    assert show_red(windows[0]).get_at((100, 50)) == RED


def test_full_screen_and_back(windows):
    windows[0].toggle_fullscreen()
    assert show_red(windows[0]).get_size() == pygame.display.get_desktop_sizes()[0]
    windows[0].toggle_fullscreen()
    assert show_red(windows[0]).get_size() == (200, 100)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_is_one_clear_error():
    bare = {key: value for key, value in os.environ.items() if not key.endswith(("DISPLAY", "VIDEODRIVER"))}
    bare.pop("XDG_RUNTIME_DIR", None)
    code = "from arcade_envs.graphics.window.window import *; assert not has_display(); Window('x', (9, 9))"
    result = subprocess.run([sys.executable, "-c", code], env=bare, capture_output=True, text=True)
    assert result.stderr.startswith("Traceback")  # no driver spoke first
    assert result.stderr.splitlines()[-1] == "OSError: there is no display to open a window on"


def down(*keys):
    return [pygame.Event(pygame.KEYDOWN, key=key) for key in keys]


def up(*keys):
    return [pygame.Event(pygame.KEYUP, key=key) for key in keys]


def fed(*events):
    keys = Input()
    keys.feed(events)
    return keys


def test_several_keys_at_once_and_opposites_cancel():
    keys = fed(*down(pygame.K_w, pygame.K_RIGHT, pygame.K_SPACE))
    assert keys.controls() == keys.controls() == Controls(1, -1, True)
    keys.feed(down(pygame.K_a))
    assert keys.controls() == Controls(0, -1, True)


def test_a_tap_between_two_calls_counts_once():
    keys = fed(*down(pygame.K_SPACE, pygame.K_LEFT), *up(pygame.K_SPACE, pygame.K_LEFT))
    assert [keys.controls(), keys.controls()] == [Controls(-1, 0, True), STILL]


def test_a_quick_second_press_is_seen_as_a_second_press():
    keys = fed(*down(pygame.K_SPACE))
    assert keys.controls().fire
    keys.feed(up(pygame.K_SPACE) + down(pygame.K_SPACE) + up(pygame.K_SPACE))
    assert [keys.controls().fire for _ in range(3)] == [False, True, False]


def test_losing_focus_lets_go():
    assert fed(*down(pygame.K_d), pygame.Event(pygame.WINDOWFOCUSLOST)).controls() == STILL


def test_two_players_share_a_keyboard():
    keys = fed(*down(pygame.K_a, pygame.K_UP, pygame.K_RSHIFT))
    assert [keys.controls(0), keys.controls(1)] == [Controls(-1, 0, False), Controls(0, -1, True)]
    with pytest.raises(ValueError, match="player"):
        keys.controls(2)


def test_two_pads_and_unplugging():
    keys = fed(
        pygame.Event(pygame.JOYAXISMOTION, instance_id=7, axis=0, value=-0.9),
        pygame.Event(pygame.JOYAXISMOTION, instance_id=7, axis=1, value=0.2),
        pygame.Event(pygame.JOYHATMOTION, instance_id=9, hat=0, value=(1, 1)),
        pygame.Event(pygame.JOYBUTTONDOWN, instance_id=9, button=0),
    )
    assert [keys.controls(0), keys.controls(1)] == [Controls(-1, 0, False), Controls(1, -1, True)]
    keys.feed([pygame.Event(pygame.JOYDEVICEREMOVED, instance_id=7)])
    assert keys.controls(0) == STILL
    keys.feed([pygame.Event(pygame.JOYBUTTONDOWN, instance_id=12, button=12)])
    assert [keys.controls(0), keys.controls(1)] == [Controls(0, 1, False), Controls(1, -1, True)]


@settings(derandomize=True, deadline=None)
@given(st.sets(st.sampled_from(sorted(SOLO_KEYS)), min_size=1))
def test_gymnasiums_key_map_agrees_with_our_input(held):
    assert KEY_MAP[tuple(sorted(held))] == fed(*down(*held)).controls()


KEY_MAP = keys_to_controls(ACTIONS)


def test_keys_that_a_game_lacks_do_not_block_the_others():
    key_map = gym.make("Arcade/Flappy-v0").get_keys_to_action()
    assert () not in key_map
    assert key_map[tuple(sorted((pygame.K_SPACE, pygame.K_LEFT)))] == 1
