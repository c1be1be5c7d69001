"""The window and keys of `human` mode, and Gymnasium's own `play`, on SDL's dummy driver."""

import time

import gymnasium as gym
import pytest
from gymnasium.utils.play import play

from arcade_envs import spacewar_v0
from arcade_envs.graphics.sdl import pygame


@pytest.fixture(autouse=True)
def _no_window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    yield
    pygame.quit()


@pytest.mark.parametrize("key", [pygame.K_UP, pygame.K_SPACE])
@pytest.mark.parametrize(("game", "meaning"), [("Flappy", "FIRE"), ("Collector", "UP")])
def test_either_key_flaps_or_jumps(game, meaning, key):
    with gym.make(f"Arcade/{game}-v0", render_mode="human") as env:
        env.reset()
        env.close()
        env.reset()  # in a new window
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key))
        expected = env.get_action_meanings().index(meaning)
        assert env.keyboard_action() == env.get_keys_to_action()[key,] == expected


def test_gymnasiums_play_takes_continuous_actions():
    actions = []

    def press_then_quit(before, after, action, *_):
        actions.append(action)
        pygame.event.post(
            pygame.Event(pygame.KEYDOWN, key=pygame.K_LEFT if len(actions) == 1 else pygame.K_ESCAPE)
        )

    env = gym.make("Arcade/Breakout-v0", render_mode="rgb_array", continuous=True)
    play(env, fps=1000, callback=press_then_quit)
    assert (actions[0], actions[1].tolist()) == (0, [-1, 0, 0])


@pytest.mark.parametrize(("render_fps", "frames_a_second"), [(None, 60), (60, 420), (1, 7)])
@pytest.mark.parametrize("interface", ["make", "aec"])
def test_render_fps_sets_the_steps_shown_in_a_second(interface, render_fps, frames_a_second, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "perf_counter", lambda: 0.0)
    monkeypatch.setattr(time, "sleep", waits.append)
    options = {"render_mode": "human", "frameskip": 7}
    env = gym.make("Arcade/Spacewar-v0", **options) if interface == "make" else spacewar_v0.env(**options)
    if render_fps:
        env.metadata["render_fps"] = render_fps
    env.reset()
    env.step(0), env.step(0)
    env.close()
    assert waits[-1] == pytest.approx(len(waits) / frames_a_second)
