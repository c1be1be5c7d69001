"""Real key presses in a real window, on a virtual X display."""

import contextlib
import os
import shutil
import subprocess
import sys
import time

import pytest

from arcade_envs import replay

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
    ),
]

PATIENCE = 180  # seconds, enough to compile a game on a busy machine

KEYBOARD_LOOP = """
import gymnasium as gym, arcade_envs, arcade_envs.replay, sys
with arcade_envs.replay.Recorder(gym.make("Arcade/Flappy-v0", render_mode="human"), sys.argv[1]) as env:
    env.reset()
    while True:
        if any(env.step(env.unwrapped.keyboard_action())[2:4]):
            env.reset()
"""
GYMNASIUM_PLAY = """
import gymnasium as gym, gymnasium.utils.play, arcade_envs, arcade_envs.replay, sys
env = arcade_envs.replay.Recorder(gym.make("Arcade/Flappy-v0", render_mode="rgb_array"), sys.argv[1])
gymnasium.utils.play.play(env)
"""


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture
def desktop(tmp_path):
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp"]
    with running(*command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        display = f":{server.stdout.readline().strip()}"
        yield {**os.environ, "DISPLAY": display, "SDL_VIDEODRIVER": "x11", "XDG_DATA_HOME": str(tmp_path)}


def press(desktop, key):
    """With no window manager, keys go to the window that is given the focus."""
    for command in (
        ["search", "--onlyvisible", "--name", ".", "windowfocus"],
        ["key", "--delay", "200", key],
    ):
        subprocess.run(["xdotool", *command], env=desktop, capture_output=True, timeout=PATIENCE)
    time.sleep(1)  # long enough for the bird to fall


def flaps_recorded(folder):
    return any(replay.load(path).actions.any() for path in folder.glob("*.replay") if path.stat().st_size)


@pytest.mark.parametrize(
    "program",
    [["-m", "arcade_agents", "play", "flappy", "--replays"], ["-c", KEYBOARD_LOOP], ["-c", GYMNASIUM_PLAY]],
    ids=["arcade", "keyboard_action", "gymnasium.utils.play"],
)
def test_the_space_bar_plays_flappy(desktop, tmp_path, program):
    deadline = time.monotonic() + PATIENCE
    with running(sys.executable, *program, tmp_path, env=desktop) as game:
        while not flaps_recorded(tmp_path):
            assert game.poll() is None
            assert time.monotonic() < deadline
            press(desktop, "space")
