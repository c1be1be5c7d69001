"""A workbench for the rules: one game, or a batch, played a frame at a time from a hand-built position."""

import gymnasium as gym
import numpy as np

from arcade_envs import load_game
from arcade_envs.core.controller import ACTIONS
from arcade_envs.testing.tools import mixed_params


class Bench:
    def __init__(self, game, difficulty=0, seed=0, max_frames=None, **params):
        self.env = gym.make(
            load_game(game).id,
            frameskip=1,
            full_action_space=True,
            difficulty=difficulty,
            params=params,
            max_num_frames_per_episode=max_frames,
        ).unwrapped
        self.observation, self.info = self.env.reset(seed=seed)
        self.s = self.env.state
        self.terminated = self.truncated = False

    def play(self, action="NOOP", frames=1, rival=None):
        """Hold `action` for some frames, or until the episode ends, and return the reward."""
        total = 0.0
        for _ in range(frames):
            if rival is None:
                result = self.env.step(ACTIONS.index(action))
            else:
                result = self.env.step_against(ACTIONS.index(action), ACTIONS.index(rival))
            self.observation, reward, self.terminated, self.truncated, self.info = result
            total += reward
            if self.terminated or self.truncated:
                break
        return total

    @property
    def score(self):
        return self.info["score"]


def batch(game, count, seed=0, **options):
    """A reset batch that plays one frame a step, and its live state records."""
    envs = gym.make_vec(load_game(game).id, count, **{"frameskip": 1, "full_action_space": True, **options})
    envs.reset(seed=seed)
    return envs, envs.unwrapped.engine.states


def everyone(action, count):
    return np.full(count, ACTIONS.index(action))


def extremes(game, count, rng):
    return {"params": mixed_params(load_game(game), count, rng)}


def limits(game, name):
    (param,) = (param for param in load_game(game).params if param.name == name)
    return param.low, param.high


def assert_uniform(values, low, high):
    """`values` fill the range from `low` to `high` evenly, and stay inside it."""
    values = np.asarray(values, float)
    assert low - 1e-4 <= values.min()
    assert values.max() <= high + 1e-4
    counts, _ = np.histogram(values, 5, (low, high))
    expected = len(values) / 5
    assert expected >= 50
    assert np.abs(counts - expected).max() < 4 * np.sqrt(expected)
