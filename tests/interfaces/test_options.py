"""Options mean the same through every interface, and impossible ones get an error that names the cause."""

import copy
import dataclasses
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode

import arcade_agents
from arcade_envs import load_game, register_game, spacewar_v0
from arcade_envs.core.registry import game_name
from arcade_envs.interfaces.env import ArcadeEnv
from arcade_envs.interfaces.vector import ArcadeVectorEnv
from arcade_envs.sb3 import make_vec_env
from arcade_envs.testing.tools import assert_same, difference, rollout

ID = "Arcade/Spacewar-v0"
BUILDERS = {
    "make": lambda **options: gym.make(ID, **options),
    "make_vec": lambda **options: gym.make_vec(ID, 2, **options),
    "sb3": lambda **options: make_vec_env(ID, 2, **options),
    "parallel": spacewar_v0.parallel_env,
    "aec": spacewar_v0.env,
}
IMPOSSIBLE = {
    "difficulty": [-1, 4, 1.5, "hard", None, True],
    "frameskip": [0, -4, 2.5, (2, 5), 10**9, None],
    "obs_type": ["ram", None, 3],
    "image_size": [0, 10**5, 84.0, (84, 84), 64],  # the last, since states have no size
    "frame_stack": [0, 10**6],
    "repeat_action_probability": [-0.1, 1.1, float("nan"), "0.25"],
    "full_action_space": ["yes", None],
    "continuous": ["False", 0.5],
    "max_num_frames_per_episode": [0, -5, 10**12, 1.5],
    "num_levels": [-1, 2**64],
    "start_level": [-1, 2**64],
    "params": [3, [("thrust", 0.01)], "thrust=0.01"],
    "num_threads": [0, 10**6],
}
builders = pytest.mark.parametrize("build", BUILDERS.values(), ids=BUILDERS)


@builders
@pytest.mark.parametrize("name", IMPOSSIBLE)
def test_an_impossible_option_is_named(build, name):
    for value in IMPOSSIBLE[name]:
        with pytest.raises(ValueError, match=name):
            build(**{name: value})


@builders
def test_the_action_space_tells_what_it_belongs_to(build):
    env = build(obs_type="grayscale", frame_stack=4, params={"thrust": np.float64(0.05)}, render_mode=None)
    space = getattr(env, "single_action_space", env.action_space)
    space = space("player_1") if callable(space) else space
    label = {"game": ID, "options": {"obs_type": "grayscale", "params": {"thrust": 0.05}}}
    assert pickle.loads(pickle.dumps(space)).arcade_envs == label


@builders
def test_a_misspelling_gets_a_suggestion(build):
    with pytest.raises(ValueError, match=r"'frame_skip'.*'frameskip'"):
        build(frame_skip=2)
    with pytest.raises(ValueError, match=r"'trust'.*'thrust'"):
        build(params={"trust": 0.01})
    with pytest.raises(ValueError, match="reload_frames must be an integer"):
        build(params={"reload_frames": 20.5})


@pytest.mark.filterwarnings("ignore:.*not in the possible render_modes")
@builders
def test_an_unknown_render_mode_is_refused(build):
    with pytest.raises(ValueError, match="render_mode"):
        build(render_mode="ansi")


@builders
def test_render_fps_follows_each_instances_frame_skip(build):
    skips = {1: 60, 4: 15, 7: 9, 200: 1}
    envs = {skip: build(frameskip=skip) for skip in skips}
    assert {skip: env.metadata["render_fps"] for skip, env in envs.items()} == skips
    assert build().metadata["render_fps"] == 15


def test_the_autoreset_mode_belongs_to_the_instance():
    batches = [gym.make_vec(ID, 2, autoreset_mode=mode) for mode in AutoresetMode]
    assert [envs.metadata["autoreset_mode"] for envs in batches] == list(AutoresetMode)
    assert gym.make_vec(ID, 2).metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    with pytest.raises(ValueError, match="autoreset_mode"):
        gym.make_vec(ID, 2, autoreset_mode="never")


@pytest.mark.parametrize("build", [gym.make_vec, make_vec_env])
def test_an_impossible_batch_is_refused_before_it_is_allocated(build):
    for count in (0, -1, 2.5, "8", 10**12):
        with pytest.raises(ValueError, match="num_envs"):
            build(ID, count)
    with pytest.raises(ValueError, match="GiB"):
        build(ID, 10**6, obs_type="rgb", image_size=512)


@pytest.mark.parametrize("build", [BUILDERS["make"], BUILDERS["make_vec"]], ids=["make", "make_vec"])
def test_a_refused_reset_changes_nothing(build):
    env = build()
    rollout(env, 3)
    before = env.clone_state().records
    for arguments, cause in [
        ({"seed": -1, "options": {"difficulty": 2}}, "seed"),
        ({"seed": 1.5}, "seed"),
        ({"seed": [1, 2, 3]}, "seed"),
        ({"seed": 1, "options": {"difficulty": 9}}, "difficulty"),
        ({"options": {"dificulty": 1}}, "difficulty"),
        ({"options": {"difficulty": 1, "params": {"thrust": 9}}}, "thrust"),
        ({"options": {"params": {"thrust": 0.05, "nothing": 1}}}, "nothing"),
    ]:
        with pytest.raises(ValueError, match=cause):
            env.reset(**arguments)
        assert_same(env.clone_state().records, before)
    env.reset(options={"options": 1})  # as PettingZoo's tests and some wrappers pass


@pytest.mark.parametrize("mask", [[1, 0], [True], np.ones((2, 1), bool), None])
def test_a_reset_mask_is_one_boolean_an_environment(mask):
    envs = gym.make_vec(ID, 2)
    envs.reset()
    with pytest.raises(ValueError, match="reset_mask"):
        envs.reset(options={"reset_mask": mask})


def test_the_first_reset_or_restore_covers_the_whole_batch():
    single, envs = gym.make(ID), gym.make_vec(ID, 2)
    single.reset()
    with pytest.raises(ResetNeeded):
        envs.reset(options={"reset_mask": np.array([True, False])})
    with pytest.raises(ResetNeeded):
        envs.restore_state(single.clone_state(), 0)


def test_without_autoreset_an_ended_environment_must_be_reset():
    envs = gym.make_vec(ID, 2, autoreset_mode="Disabled", max_episode_steps=1)
    rollout(envs, 1)
    envs.reset(options={"reset_mask": np.array([True, False])})
    with pytest.raises(ResetNeeded, match="environment 1"):
        envs.step([0, 0])


def test_seeds_come_in_any_integer_form():
    expected = rollout(gym.make_vec(ID, 2), 0, seed=5)
    for seed in (np.int32(5), np.uint64(5), [5, 6], (5, 6), range(5, 7), np.array([5, 6], np.uint32)):
        assert_same([gym.make_vec(ID, 2).reset(seed=seed)], expected)
    assert_same(gym.make(ID).reset(seed=np.int64(5))[0], expected[0][0][0])


def test_no_two_unseeded_environments_share_a_stream():
    starts = [gym.make_vec(ID, 50).reset()[0], make_vec_env(ID, 50).reset(), make_vec_env(ID, 50).reset()]
    starts += [gym.make(ID).reset()[0][None], spacewar_v0.parallel_env().reset()[0]["player_0"][None]]
    assert len(np.unique(np.concatenate(starts), axis=0)) == 152


def test_neighbouring_seeds_never_run_into_each_others_episodes():
    envs = gym.make_vec(ID, 100)
    starts = [envs.reset(seed=0)[0], *(envs.reset()[0] for _ in range(20))]
    assert len(np.unique(np.concatenate(starts), axis=0)) == 2100


def test_a_parameter_outlasts_a_change_of_level_until_it_is_given_back():
    def played(*changes, **options):
        env = gym.make("Arcade/Flappy-v0", **options)
        for change in changes:
            env.reset(options=change)
        return rollout(env, 5)

    wide = {"params": {"opening": 200}}
    assert_same(played({"difficulty": 3}, **wide), played(difficulty=3, **wide))
    assert difference(played(difficulty=3, **wide), played(difficulty=3))
    assert_same(played({"params": {"opening": None}}, difficulty=3, **wide), played(difficulty=3))


def test_editing_the_params_dict_afterwards_touches_neither_the_environment_nor_its_copies():
    params = {"gravity": 0.3}
    env = gym.make("Arcade/Flappy-v0", params=params)
    expected = rollout(env, 5)
    params["gravity"] = 99
    assert_same([rollout(env, 5), rollout(copy.deepcopy(env), 5)], [expected] * 2)


def test_sticky_actions_repeat_a_frames_controls_at_the_given_rate():
    envs = gym.make_vec("Arcade/Breakout-v0", 4000, frameskip=1, repeat_action_probability=0.25)
    envs.reset(seed=0)
    states = envs.engine.states
    for still in (0.25, 0.25**2):
        before = states["paddle_x"].copy()
        envs.step(np.ones(4000, int))
        assert (states["paddle_x"] == before).mean() == pytest.approx(still, abs=0.02)


def test_sb3_sets_levels_and_parameters_through_its_own_methods():
    venv = make_vec_env("Arcade/Flappy-v0", 3, seed=0)
    venv.reset()
    venv.set_attr("difficulty", 2, indices=[1])
    venv.env_method("configure", difficulty=3, params={"gravity": 0.5}, indices=2)
    assert venv.get_attr("difficulty") == [0, 0, 0]
    venv.reset()
    assert venv.get_attr("difficulty") == [0, 2, 3]
    assert venv.engine.states["params"]["gravity"].tolist() == [0.28, 0.28, 0.5]
    with pytest.raises(AttributeError, match="frameskip"):
        venv.set_attr("frameskip", 2)
    with pytest.raises(ValueError, match="indices"):
        venv.configure(difficulty=1, indices=[3])


class Answers:
    def __init__(self, answer, **attributes):
        self.__dict__.update(attributes, predict=lambda observations: (answer, None))


@pytest.mark.parametrize(
    ("env_id", "opponent", "cause"),
    [
        ("Arcade/Flappy-v0", Answers([0, 0]), "one seat"),
        (ID, "scripted", "predict"),
        (ID, Answers([0, 0], game="flappy"), "made for flappy"),
    ],
)
def test_an_unfit_opponent_is_refused(env_id, opponent, cause):
    with pytest.raises(ValueError, match=cause):
        gym.make_vec(env_id, 2, opponent=opponent)


@pytest.mark.parametrize("answer", [[0], [0, 12], [0, -1], [0.5, 0], None])
def test_an_opponents_bad_action_is_blamed_on_it(answer):
    envs = gym.make_vec(ID, 2, opponent=Answers(answer))
    envs.reset()
    before = envs.clone_state().records
    with pytest.raises(ValueError, match="opponent"):
        envs.step([0, 0])
    assert_same(envs.clone_state().records, before)


def test_a_second_seat_that_missed_steps_gets_no_stale_frames():
    def is_still(stack):
        return (stack == stack[-1]).all()

    env = ArcadeEnv(ID, obs_type="grayscale", frameskip=10)
    for _ in range(2):  # the second time, the stack is full of another episode with this seed and length
        env.reset(seed=0)
        for _ in range(5):
            env.step(3)
        copies = [copy.deepcopy(env), ArcadeEnv(ID, obs_type="grayscale", frameskip=10)]
        copies[1].restore_state(env.clone_state())
        first = env.observe(1)
        assert first.any()
        assert is_still(first)
        for each in copies:
            assert_same(each.observe(1), first)
    env.step(3)
    copies[1].restore_state(env.clone_state())
    second = env.observe(1)
    assert not is_still(second)
    assert_same(second[:-1], first[1:])
    assert_same(copies[1].observe(1), second)


def test_a_pickle_from_a_release_with_another_layout_is_refused():
    env = ArcadeEnv(ID)
    env.reset()
    layout = env.clone_state().layout.encode()
    with pytest.raises(ValueError, match="another version"):
        pickle.loads(pickle.dumps(env).replace(layout, layout[::-1]))


def test_pettingzoo_misuse_changes_nothing():
    duel = spacewar_v0.parallel_env(max_cycles=1)
    with pytest.raises(ResetNeeded):
        duel.step({"player_0": 0, "player_1": 0})
    duel.reset()
    before = duel.clone_state().records
    for actions, cause in [
        ({"player_0": 0}, "player_1"),
        ({"player_0": 0, "player_2": 0}, "player_2"),
        ({"player_0": 0, "player_1": 12}, "action"),
        ({"player_0": None, "player_1": 0}, "action"),
    ]:
        with pytest.raises(ValueError, match=cause):
            duel.step(actions)
        assert_same(duel.clone_state().records, before)
    assert duel.step({"player_0": 0, "player_1": 0})[3] == {"player_0": True, "player_1": True}
    with pytest.raises(ResetNeeded, match="ended"):
        duel.step({"player_0": 0, "player_1": 0})


@pytest.mark.parametrize("text", ["flappy", " FLAPPY ", "Flappy-v0", "arcade/flappy-V0"])
def test_a_game_is_found_by_name_or_id_in_any_case(text):
    assert game_name(text) == "flappy"


def test_a_wrong_or_taken_name_is_explained():
    with pytest.raises(ValueError, match="Did you mean breakout"):
        load_game("brakeout")
    with pytest.raises(ValueError, match="already has the name"):
        register_game("Other/Flappy-v0", dataclasses.replace(load_game("flappy"), id="Other/Flappy-v0"))


def test_perfect_play_ends_at_the_limit_through_the_bare_constructors():
    agent = arcade_agents.load("scripted", "flappy")
    for env in (ArcadeEnv("flappy"), ArcadeVectorEnv("flappy", 1)):
        observation, _ = env.reset(seed=0)
        for _ in range(18_000 // 4):
            observation, _, terminated, truncated, info = env.step(agent.predict(observation)[0])
        assert (terminated, truncated, info["score"]) == (False, True, 99)
