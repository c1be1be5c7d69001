"""Unseeded environments go their own ways, and `np_random` works as it does in CartPole."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest

from arcade_envs import spacewar_v0
from arcade_envs.sb3 import make_vec_env
from arcade_envs.testing.tools import assert_same, difference, play, rollout

ID = "Arcade/Spacewar-v0"
SHORT = {"max_num_frames_per_episode": 8}
GYMNASIUM = {"make": lambda: gym.make(ID, **SHORT), "make_vec": lambda: gym.make_vec(ID, 2, **SHORT)}
BUILDERS = GYMNASIUM | {"sb3": lambda: make_vec_env(ID, 2), "parallel": spacewar_v0.parallel_env}
gymnasium_builders = pytest.mark.parametrize("build", GYMNASIUM.values(), ids=GYMNASIUM)


def episodes(env):
    return [env.reset(), *play(env, 7)]


@pytest.mark.parametrize("build", BUILDERS.values(), ids=BUILDERS)
def test_copies_made_before_the_first_reset_differ(build):
    env = build()
    copies = [env, copy.deepcopy(env), copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    assert len({pickle.dumps(each.reset()) for each in copies}) == 4


def test_copies_differ_in_the_rows_that_a_list_of_seeds_leaves_out():
    envs = gym.make_vec(ID, 2)
    first, second = (copy.deepcopy(envs).reset(seed=[3, None])[0] for _ in range(2))
    assert (first == second).all(axis=1).tolist() == [True, False]


@gymnasium_builders
def test_np_random_seed_plays_unseeded_episodes_again(build):
    env = build()
    played = episodes(env)
    assert_same(rollout(build(), 7, env.np_random_seed)[0], played[0])
    assert_same([env.reset(seed=env.np_random_seed), *play(env, 7)], played)
    env.reset(seed=np.int64(5))
    assert env.np_random_seed == 5


@gymnasium_builders
def test_an_assigned_generator_decides_the_episodes_until_the_next_seed(build):
    fresh, used = build(), build()
    episodes(used)
    for env in (fresh, used):
        env.np_random = np.random.default_rng(7)
    played = episodes(fresh)
    assert_same(episodes(used), played)
    assert difference(episodes(used), played)
    assert used.np_random_seed == -1
    assert_same(rollout(used, 7), rollout(build(), 7))


def test_rows_that_a_list_of_seeds_leaves_out_follow_an_assigned_generator():
    batches = [gym.make_vec(ID, 2) for _ in range(2)]
    for envs in batches:
        envs.np_random = np.random.default_rng(7)
    assert_same(*(envs.reset(seed=[3, None]) for envs in batches))


def test_autoresets_follow_an_assigned_generator():
    batches = [gym.make_vec(ID, 2, **SHORT) for _ in range(2)]
    for envs in batches:
        envs.reset()
        envs.np_random = np.random.default_rng(7)
        play(envs, 2)
    assert_same(*(play(envs, 5) for envs in batches))


@gymnasium_builders
def test_closing_does_not_disturb_the_stream_of_episodes(build):
    closed, kept = build(), build()
    assert_same(rollout(closed, 1), rollout(kept, 1))
    closed.close()
    assert_same(episodes(closed), episodes(kept))
    assert not getattr(closed, "closed", False)
