"""Every option, difficulty and parameter takes effect, and at the right time."""

from typing import Any

import numpy as np
import pytest

from arcade_envs.core.controller import ACTIONS, controls_of
from arcade_envs.core.game import LEVELS, Game
from arcade_envs.testing.tools import (
    actions_for,
    assert_same,
    difference,
    make,
    make_batch,
    mixed_params,
    play,
    rollout,
)

PIXELS = {"obs_type": "grayscale"}
CHANGES: list[tuple[dict[str, Any], dict[str, Any]]] = [
    ({}, {"frameskip": 3}),
    ({}, {"obs_type": "rgb"}),
    ({"obs_type": "rgb"}, PIXELS),
    (PIXELS, {"image_size": 64}),
    (PIXELS, {"frame_stack": 2}),
    ({"obs_type": "rgb"}, {"frame_stack": 2}),
    ({}, {"frame_stack": 2}),
    ({}, {"repeat_action_probability": 0.5}),
    ({}, {"continuous": True}),
    ({}, {"max_num_frames_per_episode": 30}),
    ({}, {"max_episode_steps": 7}),
    ({}, {"num_levels": 3}),
    ({"num_levels": 3}, {"start_level": 3}),
]


class Settings:
    @pytest.mark.parametrize(("base", "change"), CHANGES, ids=[str(change) for _, change in CHANGES])
    def test_an_option_changes_the_rollout(
        self, game: Game, base: dict[str, Any], change: dict[str, Any]
    ) -> None:
        steps = 4 if "obs_type" in base else 80
        for build in (make, lambda game, **options: make_batch(game, 2, **options)):
            assert difference(
                rollout(build(game, **base), steps), rollout(build(game, **base | change), steps)
            )

    def test_each_difficulty_differs_from_the_last(self, game: Game) -> None:
        played = [rollout(make_batch(game, 8, difficulty=level), 100) for level in range(LEVELS)]
        assert all(map(difference, played, played[1:]))

    def test_each_parameter_changes_the_rollout_and_has_a_checked_range(self, game: Game) -> None:
        for param in game.params:
            low, high = (make_batch(game, 32, params={param.name: end}) for end in (param.low, param.high))
            assert difference(rollout(low, 250), rollout(high, 250)), f"{param.name} does nothing"
            for impossible in (param.low - 1, param.high + 1, float("nan"), "1"):
                with pytest.raises(ValueError, match=param.name):
                    make(game, params={param.name: impossible})

    @pytest.mark.parametrize("space", ["full_action_space", "continuous"])
    def test_an_action_means_the_same_in_every_action_space(self, game: Game, space: str) -> None:
        plain, other = make_batch(game, 4), make_batch(game, 4, **{space: True})
        translate = controls_of if space == "continuous" else ACTIONS.index
        translated = np.array([translate(meaning) for meaning in game.actions])
        assert_same(plain.reset(seed=0), other.reset(seed=0))
        for row in actions_for(plain.single_action_space, 100, 4):
            assert_same(plain.step(row), other.step(translated[row]))

    def test_only_analogue_axes_feel_a_gentle_push(self, game: Game) -> None:
        def push(axis: int, amount: float) -> list[Any]:
            envs = make_batch(game, 1, continuous=True, frameskip=10)
            envs.reset(seed=0)
            return [envs.step(np.eye(3)[[axis]] * amount) for _ in range(10)]

        for axis, sign, analogue in (
            (0, 1, "x" in game.analogue),
            (1, -1, "y" in game.analogue),
            (2, 1, False),
        ):
            assert bool(difference(push(axis, sign * 0.49), push(axis, 0))) == analogue
            assert bool(difference(push(axis, sign * 0.51), push(axis, sign))) == analogue
            assert_same(push(axis, sign * 7), push(axis, sign))

    def test_wholly_sticky_actions_never_leave_rest(self, game: Game) -> None:
        stuck, idle = make_batch(game, 4, repeat_action_probability=1.0), make_batch(game, 4)
        assert_same(stuck.reset(seed=0), idle.reset(seed=0))
        assert_same(play(stuck, 3), [idle.step(np.zeros(4, int)) for _ in range(3)])

    def test_level_ranges_are_finite_repeatable_and_apart(self, game: Game) -> None:
        def levels(seed: int, **options: int) -> set[tuple[int, bytes]]:
            envs = make_batch(game, 64, frameskip=20, autoreset_mode="Disabled", **options)
            envs.reset(seed=seed)
            seeds = envs.engine.states["level_seed"].tolist()
            seen = np.stack([envs.engine.step(np.zeros(64, int), False)[0] for _ in range(30)], axis=1)
            return set(zip(seeds, (row.tobytes() for row in seen), strict=True))

        training = levels(0, num_levels=4, start_level=10)
        assert sorted(level for level, _ in training) == [10, 11, 12, 13]
        assert len({episode for _, episode in training}) > 1
        assert levels(1000, num_levels=4, start_level=10) == training
        assert levels(0, num_levels=1, start_level=12) < training
        held_out = {level for level, _ in levels(0, start_level=14)}
        assert len(held_out) == 64
        assert min(held_out) >= 14

    def test_what_is_given_to_reset_holds_until_changed(self, game: Game) -> None:
        env, changes = make(game, frameskip=20), {"difficulty": 2, "start_level": 7, "num_levels": 3}
        env.reset(options=changes)
        assert_same(rollout(env, 60), rollout(make(game, frameskip=20, **changes), 60))
        env.reset(options=dict.fromkeys(changes, 0))
        assert_same(rollout(env, 60), rollout(make(game, frameskip=20), 60))

    def test_each_environment_takes_up_its_own_settings_at_its_next_reset(self, game: Game) -> None:
        count, options = 4, {"frameskip": 5, "max_num_frames_per_episode": 200}
        params = mixed_params(game, count, np.random.default_rng(0))
        changed, untouched = (make_batch(game, count, autoreset_mode="SameStep", **options) for _ in range(2))
        assert_same(rollout(changed, 1), rollout(untouched, 1))
        changed.configure(difficulty=[1, 2, 3], indices=[1, 2, 3])
        changed.configure(params={name: values[2:] for name, values in params.items()}, indices=[2, 3])
        assert_same(play(changed, 1), play(untouched, 1))

        actions = actions_for(changed.single_action_space, 120, count)
        results = [changed.step(row) for row in actions]
        for row in range(count):
            single = make(game, **options)
            single.reset(seed=row)
            for action in (actions_for(single.action_space, 1, count)[0, row],) * 2:
                single.step(action)
            own = {name: values[row] for name, values in params.items() if row >= 2}
            for action, result in zip(actions[:, row], results, strict=True):
                seen, _, terminated, truncated, _ = single.step(action)
                if terminated or truncated:
                    seen, _ = single.reset(options={"difficulty": row, "params": own})
                assert_same(result[0][row], seen)
        assert changed.engine.states["difficulty"].tolist() == [0, 1, 2, 3]
