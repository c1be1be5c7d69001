"""Seeds, resets, frame skip, time limits and the observation space."""

import copy
import pickle
from typing import Any

import numpy as np
import pytest

from arcade_envs.core.game import LEVELS, Game, state_dtype
from arcade_envs.interfaces.env import ArcadeEnv
from arcade_envs.sb3 import make_vec_env
from arcade_envs.testing.tools import (
    actions_for,
    assert_same,
    difference,
    long_skip,
    make,
    make_batch,
    mixed_params,
    play,
    rollout,
    run_python,
)

WITHOUT_NUMBA = """
import pickle, sys
from arcade_envs.testing.tools import rollout
__import__(sys.stdin.buffer.readline().decode().strip())
sys.stdout.buffer.write(pickle.dumps([rollout(env, 25) for env in pickle.load(sys.stdin.buffer)]))
"""


def idle_to_the_end(env: Any, seed: int = 0) -> Any:
    env.reset(seed=seed)
    for _ in range(env.game.max_frames):
        result = env.step(0)
        if result[2] or result[3]:
            return result
    raise AssertionError("the episode outlasted its time limit")


class Episodes:
    def test_a_seed_fixes_the_episode_and_no_seed_does_not(self, game: Game) -> None:
        first, second = (make(game, frameskip=20) for _ in range(2))
        assert difference([first.reset(), *play(first, 60)], [second.reset(), *play(second, 60)])
        assert_same(rollout(first, 60), rollout(second, 60))
        assert difference([first.reset(seed=1), *play(first, 60)], [second.reset(seed=2), *play(second, 60)])

    @pytest.mark.parametrize("obs_type", ["state", "grayscale"])
    @pytest.mark.parametrize("when", ["mid-episode", "after the end"])
    def test_nothing_survives_a_reset(self, game: Game, when: str, obs_type: str) -> None:
        options = {"frameskip": long_skip(game), "repeat_action_probability": 0.9, "obs_type": obs_type}
        used, fresh = make(game, **options), make(game, **options)
        rollout(used, 25, seed=1)
        if when == "after the end":
            idle_to_the_end(used)
        assert_same(rollout(used, 30), rollout(fresh, 30))

    def test_reset_sets_every_field_that_the_game_reads(self, game: Game) -> None:
        used, fresh = (make_batch(game, 16, frameskip=10) for _ in range(2))
        rollout(used, 100, seed=100)
        engine_fields = state_dtype(game.params).names or ()
        for field in set(game.state.names or ()).difference(engine_fields):
            used.engine.states[field] = 3  # every number in it, however deeply nested
        assert_same(rollout(used, 100), rollout(fresh, 100))

    @pytest.mark.parametrize("sticky", [0.0, 0.5])
    def test_one_step_of_four_frames_equals_four_of_one(self, game: Game, sticky: float) -> None:
        coarse, fine = (make(game, frameskip=skip, repeat_action_probability=sticky) for skip in (4, 1))
        assert_same(coarse.reset(seed=0), fine.reset(seed=0))
        for action in actions_for(coarse.action_space, 1000):
            frames = [fine.step(action)]
            while len(frames) < 4 and not any(frames[-1][2:4]):
                frames.append(fine.step(action))
            observation, reward, *rest = coarse.step(action)
            assert_same((observation, *rest), (frames[-1][0], *frames[-1][2:]))
            assert reward == pytest.approx(sum(frame[1] for frame in frames))
            if any(rest[:2]):
                assert_same(coarse.reset(), fine.reset())

    def test_an_idle_episode_ends_even_without_gymnasium_make(self, game: Game) -> None:
        env = ArcadeEnv(game.id, frameskip=7)
        _, _, terminated, truncated, info = idle_to_the_end(env)
        assert terminated != truncated
        assert env.state.frame == game.max_frames if truncated else env.state.frame <= game.max_frames
        assert ("is_success" in info) == game.has_success

    def test_info_always_has_the_same_keys_and_reports_the_state(self, game: Game) -> None:
        fields = {"score": "score", "level_seed": "level_seed", **game.info}
        fields |= {"is_success": "success"} if game.has_success else {}
        env = make(game, frameskip=long_skip(game))
        infos = [env.reset(seed=0)[1]]
        for seed in range(70):
            infos += [result[-1] for result in play(env, 1, seed)]
            assert infos[-1] == {key: env.state[field] for key, field in fields.items()}
        assert len({tuple((key, type(value)) for key, value in info.items()) for info in infos}) == 1

    def test_a_level_seed_plays_its_level_again(self, game: Game) -> None:
        for start_level in (0, 2**63):
            first, *expected = rollout(make(game, start_level=start_level, frameskip=1), 30)
            env = make(game, frameskip=1)
            again = env.reset(options={"start_level": first[1]["level_seed"], "num_levels": 1})
            assert_same([again, *play(env, 30)], [first, *expected])

    def test_a_time_out_is_not_taken_for_a_death(self, game: Game) -> None:
        env = make(game, frameskip=7)
        if not idle_to_the_end(env)[2]:
            pytest.skip("an idle player is never terminated")
        last_frame = int(env.state.frame)
        for limit, timed_out in ((last_frame - 1, True), (last_frame + 1, False), (last_frame, False)):
            options: dict[str, Any] = {"frameskip": 7, "max_num_frames_per_episode": limit}
            assert idle_to_the_end(make(game, **options))[2:4] == (not timed_out, timed_out)
            venv = make_vec_env(game.id, seed=0, **options)
            venv.reset()
            while not (result := venv.step(np.zeros(1, int)))[2][0]:
                assert result[3][0]["TimeLimit.truncated"] is False
            assert result[3][0]["TimeLimit.truncated"] is timed_out

    @pytest.mark.parametrize("obs_type", ["state", "grayscale"])
    @pytest.mark.parametrize("limit", [{"max_episode_steps": 5}, {"max_num_frames_per_episode": 5}], ids=str)
    def test_the_final_observation_is_kept(self, game: Game, limit: dict[str, int], obs_type: str) -> None:
        options: dict[str, Any] = {"frameskip": 1, "obs_type": obs_type}
        fifth = rollout(make(game, **options), 5)[5][0]
        info = rollout(make_batch(game, 1, autoreset_mode="SameStep", **options, **limit), 5)[5][4]
        assert_same(info["final_obs"][0], fifth)
        venv = make_vec_env(game.id, seed=0, **options, **limit)
        venv.reset()
        infos = [venv.step(row)[3] for row in actions_for(venv.action_space, 5, 1)]
        assert_same(infos[4][0]["terminal_observation"], fifth)

    @pytest.mark.parametrize("obs_type", ["state", "rgb", "grayscale"])
    @pytest.mark.parametrize("interface", ["single", "NextStep", "SameStep", "sb3"])
    def test_no_output_is_reused(self, game: Game, interface: str, obs_type: str) -> None:
        options: dict[str, Any] = {"obs_type": obs_type, "frameskip": 10, "max_num_frames_per_episode": 20}
        env: Any
        if interface == "single":
            env = make(game, **{**options, "max_num_frames_per_episode": None, "frameskip": 1})
            actions = actions_for(env.action_space, 3)
        else:
            sb3 = interface == "sb3"
            env = (
                make_vec_env(game.id, 3, **options)
                if sb3
                else make_batch(game, 3, autoreset_mode=interface, **options)
            )
            actions = actions_for(env.engine.actions.make_space(), 3, 3)
        kept, copies = [], []
        for action in (None, *actions, None):
            kept.append(env.reset() if action is None else env.step(action))
            copies.append(copy.deepcopy(kept[-1]))
        assert_same(kept, copies)

    @pytest.mark.parametrize("continuous", [False, True], ids=["discrete", "continuous"])
    def test_observations_stay_in_their_space(self, game: Game, continuous: bool) -> None:
        count, rng = 96, np.random.default_rng(0)
        envs = make_batch(game, count, frameskip=3, full_action_space=True, continuous=continuous)
        envs.configure(difficulty=np.arange(count) % LEVELS)
        envs.configure(params=mixed_params(game, 64, rng), indices=range(64))
        seen, _ = envs.reset(seed=0)
        holds = rng.choice([1, 3, 10, 40], count)  # some players twitch, and some run into the walls
        actions = actions_for(envs.single_action_space, 1300, count)
        for step in range(1300):
            for view in (seen, *(envs.engine.observe(seat) for seat in range(1, game.seats))):
                outside = ~(np.abs(view) <= 1).all(axis=0)
                assert not outside.any(), f"{np.array(game.observation_names)[outside]} left [-1, 1]"
            seen, rewards, *_ = envs.step(actions[step // holds, np.arange(count)])
            assert np.isfinite(rewards).all()
        assert envs.observation_space.contains(seen)

    def test_observe_writes_every_entry_and_leaves_the_state_alone(self, game: Game) -> None:
        envs = make_batch(game, 16, frameskip=15)
        envs.reset(seed=0)
        engine = envs.engine
        for step in range(40):
            before = envs.clone_state().records
            for seat in range(game.seats):
                out = np.full(engine.observer.vectors_shape, np.nan, np.float32)
                engine.observer.fill(engine.states, engine.all_rows, seat, out)
                assert not np.isnan(out).any()
            assert_same(envs.clone_state().records, before)
            play(envs, 1, seed=step)

    def test_plain_python_plays_the_same_episodes(self, game: Game) -> None:
        envs = [make(game, frameskip=25, difficulty=level) for level in (0, LEVELS - 1)]
        envs.append(make_batch(game, 2, continuous=True, repeat_action_probability=0.3))
        given = f"{game.tick.__module__}\n".encode() + pickle.dumps(envs)
        theirs = pickle.loads(run_python(WITHOUT_NUMBA, given, NUMBA_DISABLE_JIT="1"))
        assert_same([rollout(env, 25) for env in envs], theirs)
