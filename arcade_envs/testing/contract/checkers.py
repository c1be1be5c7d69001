"""The ecosystem's own checkers, which must pass with no warning."""

from typing import Any

import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_sb3_env

from arcade_envs.core.game import Game
from arcade_envs.testing.tools import make

kinds = pytest.mark.parametrize(
    "options",
    [{}, {"obs_type": "rgb"}, {"obs_type": "grayscale"}, {"full_action_space": True}, {"continuous": True}],
    ids=["state", "rgb", "grayscale", "full", "continuous"],
)


class Checkers:
    @kinds
    def test_gymnasium_checker(self, game: Game, options: dict[str, Any]) -> None:
        # The check of rendering makes an environment in each mode, and is the same for every kind.
        check_env(make(game, **options).unwrapped, skip_render_check=bool(options))

    @kinds
    def test_sb3_checker(self, game: Game, options: dict[str, Any]) -> None:
        check_sb3_env(make(game, **options))

    def test_tables_are_filled_in(self, game: Game) -> None:
        env = make(game)
        assert env.get_action_meanings() == list(game.actions)
        assert env.observation_space.shape == (len(env.observation_names),)
        assert all(game.observations.values()), "each observation entry needs a meaning"
        assert game.summary
        assert game.how_to_play
        for param in game.params:
            assert all(param.low <= value <= param.high for value in param.by_level), param.name

    def test_state_takes_under_4_kb(self, game: Game) -> None:
        assert game.state.itemsize < 4096
