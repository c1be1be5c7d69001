"""Spacewar's built-in opponents form a ladder."""

import itertools

import gymnasium as gym
import numba
import numpy as np
import pytest

from arcade_envs.games.spacewar import GAME, rules
from arcade_envs.games.spacewar.opponent import opponent

FRAMES = GAME.max_frames


@numba.njit
def play_out(states, first_level, second_level):
    for s in states:
        while s.frame < FRAMES and not s.terminated:
            s.frame += 1
            s.difficulty = first_level
            controls = opponent(s, 0)
            s.difficulty = second_level
            rules.tick(s, controls, opponent(s, 1))


def duels(first_level, second_level):
    envs = gym.make_vec(GAME.id, 2000)
    envs.reset(seed=0)
    states = envs.engine.states
    play_out(states, first_level, second_level)
    return states["score"]


@pytest.mark.parametrize(("lower", "higher"), list(itertools.combinations(range(4), 2)))
def test_each_level_beats_those_below_from_either_seat(lower, higher):
    for scores in (duels(higher, lower), -duels(lower, higher)):
        assert np.mean(scores != 0) > 0.8
        assert np.mean(scores[scores != 0] > 0) >= 0.6


@pytest.mark.parametrize("level", range(4))
def test_neither_seat_has_an_edge(level):
    assert abs(duels(level, level).mean()) < 0.08
