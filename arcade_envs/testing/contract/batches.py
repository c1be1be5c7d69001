"""The native batch and its SB3 adapter equal the libraries' loops over single environments, bit for bit."""

from typing import Any

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from hypothesis import given, settings
from hypothesis import strategies as st
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

from arcade_envs.core.game import LEVELS, Game
from arcade_envs.sb3 import make_vec_env
from arcade_envs.testing.tools import actions_for, assert_same, long_skip, make, make_batch, rollout

COUNT = 3


def compare_with_singles(game: Game, mode: AutoresetMode, steps: int, seed: int, **options: Any) -> int:
    """Play a native batch beside SyncVectorEnv, and return the fewest episodes that any row finished."""
    native = make_batch(game, COUNT, autoreset_mode=mode, **options)
    options.pop("num_threads", None)
    singles = gym.make_vec(game.id, COUNT, "sync", {"autoreset_mode": mode}, **options)
    for name in ("observation_space", "action_space", "single_observation_space", "single_action_space"):
        assert getattr(native, name) == getattr(singles, name)
    assert native.metadata == {**singles.metadata, "autoreset_mode": mode}

    def reset(seeds: Any, **changes: Any) -> None:
        assert_same(
            native.reset(seed=seeds, options={**changes}), singles.reset(seed=seeds, options={**changes})
        )

    reset(seed)
    episodes = np.zeros(COUNT, int)
    for step, actions in enumerate(actions_for(native.single_action_space, steps, COUNT, seed=seed)):
        result = native.step(actions)
        assert_same(result, singles.step(actions))
        ended = result[2] | result[3]
        episodes += ended
        if mode is AutoresetMode.DISABLED and ended.any():
            reset(None, reset_mask=ended)
        if step == 2:
            reset([7, None, 2**63 + 5])
        if step == 5:
            reset([1, 2, None], reset_mask=np.array([False, True, True]), difficulty=1, num_levels=2)
        if step == 8:
            reset(seed + 1, reset_mask=np.array([True, False, True]))
    return int(episodes.min())


def any_options(game: Game) -> st.SearchStrategy[dict[str, Any]]:
    params: dict[str, Any] = {
        param.name: st.floats(param.low, param.high).map(round if param.is_integer else float)
        | st.just(f"{param.low}..{param.high}")
        for param in game.params
    }
    choices: dict[str, Any] = {
        "difficulty": st.integers(0, LEVELS - 1),
        "params": st.fixed_dictionaries({}, optional=params),
        "frameskip": st.sampled_from([1, 2, 5, 33, 200]),
        "obs_type": st.sampled_from(["state", "rgb", "grayscale"]),
        "frame_stack": st.integers(1, 5),
        "repeat_action_probability": st.floats(0, 1),
        "full_action_space": st.booleans(),
        "continuous": st.booleans(),
        "max_num_frames_per_episode": st.none() | st.integers(1, 100),
        "max_episode_steps": st.none() | st.integers(1, 12),
        "num_levels": st.integers(0, 5),
        "start_level": st.integers(0, 2**62),
        "num_threads": st.none() | st.integers(1, 4),
        "image_size": st.sampled_from([21, 64]),
    }
    return st.fixed_dictionaries(choices).map(
        lambda options: options | {"image_size": 84} if options["obs_type"] == "state" else options
    )


class Batches:
    @pytest.mark.parametrize("mode", AutoresetMode, ids=lambda mode: mode.value)
    def test_the_batch_equals_sync_vector_env(self, game: Game, mode: AutoresetMode) -> None:
        skip = 2 * long_skip(game)
        steps = 12 + 3 * (game.max_frames // skip + 2)
        assert compare_with_singles(game, mode, steps, seed=0, frameskip=skip) >= 3

    def test_the_batch_equals_sync_vector_env_under_any_options(self, game: Game) -> None:
        @settings(max_examples=20, derandomize=True, deadline=None, database=None)
        @given(st.sampled_from(AutoresetMode), st.integers(0, 2**40), any_options(game))
        def check(mode: AutoresetMode, seed: int, options: dict[str, Any]) -> None:
            compare_with_singles(game, mode, 24, seed, **options)

        check()

    @pytest.mark.parametrize(
        "options",
        [
            {},
            {"obs_type": "grayscale", "max_episode_steps": 9},
            {"continuous": True, "max_num_frames_per_episode": 500},
        ],
        ids=["state", "grayscale", "continuous"],
    )
    def test_the_sb3_adapter_equals_dummy_vec_env(self, game: Game, options: dict[str, Any]) -> None:
        options = {**options, "frameskip": 2 * long_skip(game)}
        native = make_vec_env(game.id, COUNT, **options)
        dummy = DummyVecEnv([lambda: Monitor(make(game, **options), info_keywords=("score",))] * COUNT)
        assert (native.observation_space, native.action_space) == (
            dummy.observation_space,
            dummy.action_space,
        )
        assert native.seed(5) == dummy.seed(5)
        episodes = 0
        changes: Any
        for changes in ({}, [{"difficulty": row, "num_levels": row} for row in range(COUNT)]):
            for venv in (native, dummy):
                venv.set_options(changes)
            assert_same((native.reset(), native.reset_infos), (dummy.reset(), dummy.reset_infos))
            for actions in actions_for(native.action_space, 80, COUNT):
                ours, theirs = native.step(actions), dummy.step(actions)
                for row in np.flatnonzero(theirs[2]):
                    episode, expected = ours[3][row].pop("episode"), theirs[3][row].pop("episode")
                    assert episode == pytest.approx({**expected, "t": episode["t"]}, abs=1e-5)
                    episodes += 1
                assert_same((ours, native.reset_infos), (theirs, dummy.reset_infos))
        assert episodes >= COUNT

    @pytest.mark.parametrize("obs_type", ["state", "grayscale"])
    def test_the_thread_count_changes_nothing(self, game: Game, obs_type: str) -> None:
        count = 201 if obs_type == "state" else 11
        options = {"obs_type": obs_type, "frameskip": 30, "repeat_action_probability": 0.25}
        alone = rollout(make_batch(game, count, num_threads=1, **options), 20)
        for threads in (None, 2, 7):
            assert_same(rollout(make_batch(game, count, num_threads=threads, **options), 20), alone)
