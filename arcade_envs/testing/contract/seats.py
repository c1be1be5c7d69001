"""Games for two: PettingZoo's interfaces, and agents in the second seat of a batch."""

import copy
import warnings
from typing import Any

import numpy as np
import pytest

from arcade_envs.core.game import Game
from arcade_envs.interfaces.duel import FIRST, PLAYERS, SECOND, ParallelDuel, TurnDuel
from arcade_envs.sb3 import make_vec_env
from arcade_envs.testing.tools import actions_for, assert_same, difference, make, make_batch, play, rollout

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)  # PettingZoo's tests import its own old modules
    from pettingzoo import test as checkers


class Reflex:
    """An agent whose action depends on all that it sees."""

    def __init__(self, game: Game, salt: int = 0) -> None:
        self.choices, self.salt = len(game.actions), salt

    def predict(self, observations: np.ndarray) -> tuple[np.ndarray, None]:
        raw = observations.reshape(len(observations), -1).view(np.uint8)
        return (raw.sum(axis=1, dtype=np.int64) + self.salt) % self.choices, None


class Seats:
    @pytest.mark.parametrize(
        "options", [{}, {"obs_type": "rgb"}, {"continuous": True}], ids=["state", "rgb", "continuous"]
    )
    def test_pettingzoo_checkers(self, game: Game, options: dict[str, Any]) -> None:
        def parallel() -> ParallelDuel:
            return ParallelDuel(game.id, frameskip=30, **options)

        checkers.parallel_api_test(parallel(), num_cycles=200)
        checkers.parallel_seed_test(parallel, num_cycles=100)
        checkers.api_test(TurnDuel(parallel()), num_cycles=200)
        checkers.seed_test(lambda: TurnDuel(parallel()), num_cycles=100)

    @pytest.mark.parametrize(
        "options", [{}, {"obs_type": "grayscale", "repeat_action_probability": 0.5}], ids=str
    )
    def test_an_opponent_plays_as_pettingzoos_second_player(
        self, game: Game, options: dict[str, Any]
    ) -> None:
        rival, options = Reflex(game), {"frameskip": 30, **options}
        duel = ParallelDuel(game.id, **options)
        single = make(game, opponent=rival, **options)
        batch = make_batch(game, 2, opponent=rival, autoreset_mode="SameStep", **options)
        venv: Any = make_vec_env(game.id, 2, seed=0, opponent=rival, **options)
        seen, _ = duel.reset(seed=0)
        single.reset(seed=0), batch.reset(seed=0), venv.reset()
        for action in actions_for(single.action_space, 300):
            seen, *rest = duel.step({FIRST: action, SECOND: rival.predict(seen[SECOND][None])[0][0]})
            assert_same(tuple(part[FIRST] for part in (seen, *rest)), single.step(action))
            assert rest[0][SECOND] == -rest[0][FIRST]
            assert rest[3][SECOND]["score"] == -rest[3][FIRST]["score"]
            if not duel.agents:
                seen, _ = duel.reset()
                single.reset()
            for envs in (batch, venv):
                assert_same(envs.step([action, 0])[0][0], seen[FIRST])

    def test_opponents_can_be_replaced_in_any_rows_at_any_time(self, game: Game) -> None:
        rivals = [None, Reflex(game), Reflex(game, salt=1)]
        mixed = make_batch(game, 3, opponent=Reflex(game, salt=2))
        rollout(mixed, 10)
        start = mixed.clone_state()
        for row, rival in enumerate(rivals):
            mixed.set_opponent(rival, row)
        seen = np.array([step[0] for step in play(mixed, 30)])
        for row, rival in enumerate(rivals):
            alike = make_batch(game, 3, opponent=rival)
            alike.restore_state(start)
            expected = np.array([step[0] for step in play(alike, 30)])
            assert_same(seen[:, row], expected[:, row])
            assert difference(seen[:, row - 1], expected[:, row - 1])

    def test_turns_equal_parallel_play_and_both_can_be_cloned(self, game: Game) -> None:
        options: dict[str, Any] = {"frameskip": 1, "repeat_action_probability": 0.5, "obs_type": "grayscale"}
        duel, turns = ParallelDuel(game.id, **options), TurnDuel(ParallelDuel(game.id, **options))
        duel.reset(seed=0)
        turns.reset(seed=1)
        for step, pair in enumerate(actions_for(duel.action_space(FIRST), 12, 2)):
            if step % 4 == 0:
                turns.step(pair[0])  # a half-finished round is forgotten
                turns.restore_state(duel.clone_state())
                duel = copy.deepcopy(duel)
            seen = duel.step(dict(zip(PLAYERS, pair, strict=True)))[0]
            for player, action in zip(PLAYERS, pair, strict=True):
                assert turns.agent_selection == player
                turns.step(action)
            assert_same({player: turns.observe(player) for player in PLAYERS}, seen)
