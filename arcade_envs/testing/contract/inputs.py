"""Ordinary actions are taken in any form. Misuse raises an error that names the cause and changes nothing."""

from typing import Any

import numpy as np
import pytest
import torch
from gymnasium.error import ClosedEnvironmentError, ResetNeeded
from numba.core import event

from arcade_envs.core.game import Game
from arcade_envs.sb3 import make_vec_env
from arcade_envs.testing.tools import actions_for, assert_same, make, make_batch

COUNT = 4
interfaces = pytest.mark.parametrize("interface", ["single", "batch", "threads", "pixels", "sb3"])


def build(game: Game, interface: str, **options: Any) -> Any:
    if interface == "single":
        return make(game, **options)
    if interface == "sb3":
        return make_vec_env(game.id, COUNT, **options)
    extra: dict[str, Any] = {"threads": {"num_threads": 2}, "pixels": {"obs_type": "grayscale"}}
    return make_batch(game, COUNT, **extra.get(interface, {}), **options)


def forms_of(action: np.ndarray) -> list[Any]:
    """The ways in which programs hand over an action or a batch of them."""
    read_only = action.copy()
    read_only.flags.writeable = False
    types = ("f8", ">f4") if action.dtype.kind == "f" else ("i1", "u1", "i4", "u8", ">i8")
    forms = [action.tolist(), read_only, torch.as_tensor(action), *(action.astype(kind) for kind in types)]
    if action.ndim == 0:
        return [*forms, *(action.astype(kind)[()] for kind in types)]
    strided = np.stack([action, action], axis=-1)[..., 0]
    return [*forms, tuple(action), strided, action[::-1].copy()[::-1], np.asfortranarray(action)]


class Inputs:
    @interfaces
    @pytest.mark.parametrize("continuous", [False, True], ids=["discrete", "continuous"])
    def test_actions_are_taken_in_any_form(self, game: Game, interface: str, continuous: bool) -> None:
        env = build(game, interface, continuous=continuous)
        shape = () if interface == "single" else (COUNT,)
        action = np.asarray(actions_for(env.engine.actions.make_space(), *shape, seed=1))
        env.reset()
        start = env.clone_state()
        expected = env.step(action)
        with event.install_recorder("numba:compile") as compilations:
            for form in forms_of(action):
                env.restore_state(start)
                assert_same(env.step(form), expected)
        assert not compilations.buffer

    @interfaces
    @pytest.mark.parametrize("continuous", [False, True], ids=["discrete", "continuous"])
    def test_a_bad_action_is_refused(self, game: Game, interface: str, continuous: bool) -> None:
        env = build(game, interface, continuous=continuous)
        good: Any = [0, 0, 0] if continuous else 0
        bad: list[Any] = [None, "up", [0, 0]]
        if continuous:
            bad += [1, [0, np.nan, 0], [np.inf, 0, 0], [0, None, 0]]
        else:
            bad += [-1, len(game.actions), 2**63, 2**70, 1.5, np.nan]
        if interface != "single":
            bad = [[good] * (COUNT - 1) + [action] for action in bad]
            bad += [None, good, [], [good] * (COUNT - 1), [good] * (COUNT + 1), [[good, good]] * COUNT]
        env.reset()
        before = env.clone_state().records
        for action in bad:
            with pytest.raises(ValueError, match="action"):
                env.step(action)
            assert_same(env.clone_state().records, before)

    @interfaces
    def test_only_reset_comes_first_or_after_close(self, game: Game, interface: str) -> None:
        env = build(game, interface)
        action = 0 if interface == "single" else np.zeros(COUNT, int)
        for call in (lambda: env.step(action), env.clone_state):
            with pytest.raises(ResetNeeded, match="reset"):
                call()
        env.reset()
        env.step(action)
        env.close()
        env.close()
        for call in (lambda: env.step(action), env.clone_state):
            with pytest.raises(ClosedEnvironmentError, match="closed"):
                call()
        env.reset()
        env.step(action)
        assert env.engine.states["steps"].min() == 1

    def test_a_step_after_the_end_warns_and_moves_nothing(self, game: Game) -> None:
        env = make(game, max_num_frames_per_episode=2)
        env.reset()
        last = env.step(0)
        with pytest.warns(UserWarning, match="reset"):
            again = env.step(1)
        assert_same(again, (last[0], 0.0, *last[2:]))
