"""Cloned states, copies and pickles continue exactly as the original does."""

import copy
import dataclasses
import pickle
from typing import Any

import numpy as np
import pytest

from arcade_envs import game_ids, load_game
from arcade_envs.core.game import Game
from arcade_envs.sb3 import make_vec_env
from arcade_envs.testing.tools import actions_for, assert_same, make, make_batch, play, rollout, run_python

# Short episodes, so that a copy is followed across resets.
TRICKY: dict[str, Any] = {"repeat_action_probability": 0.8, "frameskip": 9, "max_num_frames_per_episode": 150}
observations = pytest.mark.parametrize("obs_type", ["state", "grayscale"])

IN_ANOTHER_PROCESS = """
import pickle, sys
import gymnasium, arcade_envs
from arcade_envs.testing.tools import play
__import__(sys.stdin.buffer.readline().decode().strip())
env_id, options, state, pickled = pickle.load(sys.stdin.buffer)
env = gymnasium.make(env_id, **options)
env.restore_state(state)
sys.stdout.buffer.write(pickle.dumps([play(env, 40), play(pickled, 40)]))
"""


class Clones:
    @observations
    def test_a_state_cloned_at_any_step_continues_identically(self, game: Game, obs_type: str) -> None:
        original, other = (make_batch(game, 2, obs_type=obs_type, **TRICKY) for _ in range(2))
        actions = actions_for(original.single_action_space, 40, 2)
        results, states = [original.reset(seed=0, options={"difficulty": [1, 3]})], []
        for row in actions:
            states.append(original.clone_state())
            results.append(original.step(row))
        for step, state in enumerate(states):
            other.restore_state(state)
            assert_same(other.observe(), results[step][0])
            assert_same([other.step(row) for row in actions[step : step + 6]], results[step + 1 : step + 7])

    def test_a_state_continues_in_another_process(self, game: Game) -> None:
        options = {"obs_type": "grayscale", **TRICKY}
        env = make(game, **options)
        rollout(env, 6)
        given = f"{game.tick.__module__}\n".encode() + pickle.dumps(
            (game.id, options, env.clone_state(), env)
        )
        assert_same(pickle.loads(run_python(IN_ANOTHER_PROCESS, given)), [play(env, 40)] * 2)

    @observations
    def test_one_state_fills_many_slots(self, game: Game, obs_type: str) -> None:
        single = make(game, obs_type=obs_type, **{**TRICKY, "frameskip": 1})
        search, untouched = (
            make_batch(game, 4, obs_type=obs_type, **{**TRICKY, "frameskip": 1}) for _ in range(2)
        )
        rollout(single, 6, seed=9)
        root = single.clone_state()
        assert_same(rollout(search, 2), rollout(untouched, 2))
        search.restore_state(root, indices=[1, 2, 3])
        plans = actions_for(single.action_space, 8, 4)
        seen = np.array([search.step(row)[0] for row in plans])
        assert_same(seen[:, 0], np.array([untouched.step(row)[0][0] for row in plans]))
        for slot in (1, 2, 3):
            single.restore_state(root)
            assert_same(seen[:, slot], np.array([single.step(action)[0] for action in plans[:, slot]]))
        single.restore_state(search.clone_state()[1])
        assert_same(single.observe(), seen[-1, 1])

    def test_a_foreign_state_is_refused(self, game: Game) -> None:
        env = make(game, obs_type="grayscale")
        env.reset()
        own = env.clone_state()

        def state_of(other: Any) -> Any:
            other.reset()
            return other.clone_state()

        stranger = load_game(next(other for other in game_ids() if other != game.id))
        for state, cause in (
            (state_of(make(stranger)), stranger.id),
            (dataclasses.replace(own, layout="0" * 16), "version"),
            (state_of(make(game)), "frame stack"),
            (state_of(make(game, obs_type="grayscale", frame_stack=2)), "frame stack"),
            (state_of(make_batch(game, 2, obs_type="grayscale")), "2 states"),
            (own.records.tobytes(), "clone_state"),
            (None, "clone_state"),
        ):
            with pytest.raises(ValueError, match=cause):
                env.restore_state(state)
            assert_same(env.clone_state().records, own.records)

    @pytest.mark.parametrize("how", ["deepcopy", "pickle"])
    @pytest.mark.parametrize("interface", ["single", "batch", "sb3"])
    def test_a_copy_continues_identically_and_apart(self, game: Game, interface: str, how: str) -> None:
        options = {"obs_type": "grayscale", "render_mode": "rgb_array", "difficulty": 2, **TRICKY}
        builders: dict[str, Any] = {
            "single": lambda: make(game, **options),
            "batch": lambda: make_batch(game, 2, **options),
            "sb3": lambda: make_vec_env(game.id, 2, **options),
        }

        def go_on(env: Any, steps: int) -> list[Any]:
            if interface != "sb3":
                return [*play(env, steps), env.render()]
            return [*(env.step(row)[:3] for row in actions_for(env.action_space, steps, 2)), env.render()]

        original = builders[interface]()
        original.reset()
        go_on(original, 5)
        twin = copy.deepcopy(original) if how == "deepcopy" else pickle.loads(pickle.dumps(original))
        expected = go_on(twin, 40)
        twin.close()
        assert_same(go_on(original, 40), expected)
