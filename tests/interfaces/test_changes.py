"""A setting given to an environment that already exists takes effect, or is refused by name."""

import copy

import gymnasium as gym
import numpy as np
import pytest

import arcade_agents
from arcade_envs import spacewar_v0
from arcade_envs.sb3 import make_vec_env
from arcade_envs.testing.tools import assert_same, play, rollout

FLAPPY, SPACEWAR = "Arcade/Flappy-v0", "Arcade/Spacewar-v0"
CHANGES = {"difficulty": 3, "params": {"thrust": "0.03..0.05"}, "start_level": 7, "num_levels": 2}
FIXED = {"frameskip": 2, "obs_type": "rgb", "max_episode_steps": 5, "repeat_action_probability": 0.5}
MISPLACED = {**FIXED, "dificulty": 1, "frame_skip": 2, "thrust": 0.05, "level_seed": 3}


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_set_attr_takes_effect_in_gymnasiums_vector_environments(mode):
    changes = {**CHANGES, "opponent": arcade_agents.load("scripted", "spacewar")}
    envs = gym.make_vec(SPACEWAR, 2, mode, {"context": "spawn"} if mode == "async" else {})
    for name, value in changes.items():
        envs.set_attr(name, value)
    assert {name: envs.get_attr(name)[1] for name in CHANGES} == CHANGES
    assert envs.get_attr("frameskip") == (4, 4)
    assert_same(rollout(envs, 30), rollout(gym.make_vec(SPACEWAR, 2, **changes), 30))
    envs.close()


def test_set_attr_and_set_options_take_effect_in_sb3():
    by_attribute, by_options = make_vec_env(SPACEWAR, 2, seed=0), make_vec_env(SPACEWAR, 2, seed=0)
    for name, value in CHANGES.items():
        by_attribute.set_attr(name, value)
    by_options.set_options(CHANGES)
    expected = make_vec_env(SPACEWAR, 2, seed=0, **CHANGES).reset()
    for venv in (by_attribute, by_options):
        assert_same(venv.reset(), expected)
        assert {name: venv.get_attr(name, 1)[0] for name in CHANGES} == CHANGES
    rival = arcade_agents.load("scripted", "spacewar")
    by_options.set_attr("opponent", rival)
    by_options.set_attr("opponent", None, 0)
    assert list(map(type, by_options.get_attr("opponent"))) == [type(None), type(rival)]
    by_options.env_method("set_wrapper_attr", "params", {}, indices=0)
    assert by_options.env_method("get_wrapper_attr", "params") == [{}, CHANGES["params"]]


@pytest.mark.parametrize("build", [spacewar_v0.parallel_env, spacewar_v0.env])
def test_options_are_attributes_under_pettingzoo(build):
    env = build()
    env.start_level, env.num_levels = 7, 1
    env.reset()
    assert env.unwrapped.infos()["player_1"]["level_seed"] == env.start_level == 7
    with pytest.raises(ValueError, match="frameskip"):
        env.frameskip = 2


@pytest.mark.parametrize(("name", "value"), MISPLACED.items())
def test_what_cannot_change_is_refused_by_name(name, value):
    venv = make_vec_env(SPACEWAR, 2)
    venv.set_options({name: value})
    for attempt in (
        lambda: gym.make(SPACEWAR).reset(options={name: value}),
        lambda: gym.make_vec(SPACEWAR, 2).reset(options={name: value}),
        lambda: gym.make_vec(SPACEWAR, 2, "sync", max_episode_steps=9).set_attr(name, value),
        lambda: spacewar_v0.env().reset(options={name: value}),
        venv.reset,
    ):
        with pytest.raises(ValueError, match=name):
            attempt()


@pytest.mark.parametrize(
    "build", [lambda: gym.make(SPACEWAR), lambda: gym.make_vec(SPACEWAR, 2), spacewar_v0.env]
)
def test_a_parameter_set_as_in_cartpole_is_refused(build):
    with pytest.raises(ValueError, match="thrust is a parameter"):
        build().unwrapped.thrust = 0.05


def test_settings_cannot_be_changed_in_place():
    with pytest.raises(TypeError, match="configure"):
        gym.make(FLAPPY).params["gravity"] = 0.3
    with pytest.raises(TypeError):
        gym.make_vec(FLAPPY, 2).difficulty[0] = 3


def test_the_render_mode_can_be_set_later():
    env = gym.make(FLAPPY)
    env.reset()
    env.render_mode = "rgb_array"
    assert env.render().ndim == 3


def test_each_environment_keeps_its_own_levels_through_autoresets_and_copies():
    envs = gym.make_vec(FLAPPY, 3, max_episode_steps=1)
    envs.reset(options={"start_level": [5, 6, 2**63 + 1], "num_levels": 1})
    envs.configure(start_level=9, indices=0)
    for each in (copy.deepcopy(envs), envs):
        assert play(each, 4)[-1][4]["level_seed"].tolist() == [9, 6, 2**63 + 1]


def test_a_range_is_drawn_evenly_for_each_episode():
    envs = gym.make_vec(
        FLAPPY, 2000, max_episode_steps=1, params={"gravity": "0.2..0.4", "pipe_interval": "120..122"}
    )
    params = envs.engine.states["params"]
    envs.reset(seed=0)
    first = params["gravity"].copy()
    play(envs, 2)
    assert (params["gravity"] != first).all()
    assert np.histogram(first, 4, (0.2, 0.4))[0] == pytest.approx([500] * 4, abs=70)
    assert np.bincount(params["pipe_interval"] - 120) == pytest.approx([667] * 3, abs=70)
    assert abs(np.corrcoef(params["gravity"], params["pipe_interval"])[0, 1]) < 0.1

    envs.configure(params={"gravity": [0.3, "0.5..0.6", 0.1] * 2}, indices=range(6))
    envs.reset(seed=0)
    assert (params["gravity"][[0, 2]].tolist(), params["gravity"][1] >= 0.5) == ([0.3, 0.1], True)
    assert_same(params["gravity"][6:].copy(), first[6:])


def test_drawing_from_a_range_changes_nothing_else():
    ranged = gym.make(FLAPPY, params={"gravity": "0.2..0.4"}, repeat_action_probability=0.5, frameskip=1)
    played = rollout(ranged, 10)
    fixed = {"gravity": ranged.state.params.gravity}
    assert_same(
        rollout(gym.make(FLAPPY, params=fixed, repeat_action_probability=0.5, frameskip=1), 10), played
    )


@pytest.mark.parametrize("text", ["0.4..0.2", "0.2..99", "0.2..", "0.2..0.3..0.4", "nan..0.3", "0.2-0.4"])
def test_a_bad_range_is_refused(text):
    with pytest.raises(ValueError, match="gravity"):
        gym.make(FLAPPY, params={"gravity": text})
    with pytest.raises(ValueError, match="pipe_interval must be an integer"):
        gym.make(FLAPPY, params={"pipe_interval": "120.5..130"})
