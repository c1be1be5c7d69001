"""Wherever Ctrl-C falls in a step, the step is whole or not begun, and no thread is left over."""

import copy
import itertools
import sys
import threading
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import arcade_envs
from arcade_envs import spacewar_v0
from arcade_envs.sb3 import make_vec_env
from arcade_envs.testing.tools import difference

ID, PACKAGE = "Arcade/Breakout-v0", str(Path(arcade_envs.__file__).parent)
PIXELS = {"obs_type": "grayscale", "image_size": 32}
ENDING = {"max_episode_steps": 3, "params": {"paddle_width": "50..70"}}
RIGHT = np.ones(6, int)
CASES = {
    "single": (lambda: gym.make(ID, frame_stack=3), 1),
    "pixels": (lambda: gym.make_vec(ID, 6, num_threads=1, **PIXELS), RIGHT),
    "threads": (lambda: gym.make_vec(ID, 6, num_threads=3, **PIXELS), RIGHT),
    "same step": (lambda: gym.make_vec(ID, 6, num_threads=2, autoreset_mode="SameStep", **ENDING), RIGHT),
    "sb3": (lambda: make_vec_env(ID, 6, num_threads=1, **PIXELS, **ENDING), RIGHT),
    "duel": (lambda: spacewar_v0.parallel_env(frame_stack=3), {"player_0": 1, "player_1": 2}),
}


def step_until_interrupted(env, action, lines):
    """Raise KeyboardInterrupt once this many lines of the package have run. Returns whether it did."""
    counter = itertools.count()

    def trace(frame, event, _):
        if event == "line" and next(counter) == lines:
            raise KeyboardInterrupt
        return trace if frame.f_code.co_filename.startswith(PACKAGE) else None

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        env.step(action)
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(before)
    return False


@pytest.mark.parametrize(("build", "action"), CASES.values(), ids=CASES)
def test_a_step_is_whole_or_not_begun(build, action):
    def next_step(env):
        result = env.step(action)
        return result[:3], env.clone_state().records

    env = build()
    env.reset()
    env.step(action), env.step(action)
    twin, start = copy.deepcopy(env), env.clone_state()
    outcomes = [next_step(twin), next_step(twin)]
    threads, seen = threading.active_count(), set()
    for lines in itertools.count():
        env.restore_state(start)
        if not step_until_interrupted(env, action, lines):
            break
        outcome = next_step(env)
        matches = [index for index, each in enumerate(outcomes) if not difference(outcome, each)]
        assert matches, f"half a step after {lines} lines"
        seen.update(matches)
    assert seen == {0, 1}
    assert threading.active_count() == threads
