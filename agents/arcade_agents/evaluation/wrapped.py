"""Episodes behind the user's own wrappers."""

import contextlib
import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv

from arcade_envs.engine.players import models
from arcade_envs.engine.players.mind import Mind
from arcade_envs.engine.players.player import Player
from arcade_envs.engine.players.wrappers import layers

Wrapper = Callable[[Any], Any]


class Wrapped:
    """Gymnasium's wrappers go round each game, its vector wrappers round the batch, and SB3's last."""

    def __init__(
        self, player: Player, wrappers: Wrapper | Sequence[Wrapper], extra: Mapping[str, Any]
    ) -> None:
        self._game = player.task.game
        self._single: list[Wrapper] = []
        self._vector: list[Wrapper] = []
        self._options = {**player.task.options, **extra}
        self._options.pop("num_threads", None)
        venv = None
        for wrapper in [wrappers] if callable(wrappers) else wrappers:
            venv = self._add(wrapper, venv)
        with contextlib.closing(self._batch(1)) as envs:
            given = [*layers(envs, "env"), *layers(envs.unwrapped.envs[0], "env")]
            self.player = player.behind(venv, {type(layer).__name__ for layer in given})
            self._seated_at(envs).checked(envs.single_observation_space, envs.single_action_space)

    def _seated_at(self, envs: Any) -> Player:
        batch = envs.unwrapped
        if models.needs_masks(self.player.agent) and batch.envs[0].has_wrapper_attr("action_masks"):
            return replace(self.player, masks=lambda: np.stack(batch.call("action_masks")))
        return self.player

    def _add(self, wrapper: Wrapper, venv: Any) -> Any:
        """A wrapper may be any function, so its kind is that of the first environment that it accepts."""
        if not callable(wrapper):
            raise ValueError(f"each of wrappers takes an environment and returns one, unlike {wrapper!r}")
        refusals = []
        for kept, kind, make in (
            (self._single, gymnasium.Env, self._one),
            (self._vector, VectorEnv, lambda: self._batch(1)),
        ):
            try:
                if venv is None and isinstance(wrapper(make()), kind):
                    kept.append(wrapper)
                    return None
            except (AssertionError, AttributeError, TypeError) as error:
                refusals.append(error)
        try:
            from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

            venv = wrapper(venv or DummyVecEnv([self._one]))
            assert isinstance(venv, VecEnv), "it returns no environment"
        except (ImportError, AssertionError, AttributeError, TypeError) as error:
            raise ValueError(f"the wrapper {wrapper!r} does not fit: {[*refusals, error][0]}") from error
        return venv

    def _one(self) -> gymnasium.Env[Any, Any]:
        env = gymnasium.make(self._game, **self._options)
        return functools.reduce(lambda inner, wrapper: wrapper(inner), self._single, env)

    def _batch(self, count: int) -> Any:
        envs = SyncVectorEnv([self._one] * count, autoreset_mode=AutoresetMode.NEXT_STEP)
        return functools.reduce(lambda inner, wrapper: wrapper(inner), self._vector, envs)

    def play(
        self, seeds: list[int], stream: np.random.Generator, deterministic: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The game's own score, with the rewards and steps that the wrappers report."""
        count = len(seeds)
        envs = self._batch(count)
        mind, everyone = Mind(self._seated_at(envs), count, stream), np.ones(count, bool)
        scores, returns, lengths = np.zeros(count, np.int64), np.zeros(count), np.zeros(count, np.int64)
        with contextlib.closing(envs), mind.shared_streams:  # so that a noisy wrapper repeats too
            observations, starts, live = envs.reset(seed=seeds)[0], everyone, everyone.copy()
            while live.any():
                actions = mind.decide(observations, everyone, starts, deterministic)
                observations, rewards, terminated, truncated, _ = envs.step(actions)
                returns, lengths, starts = returns + live * rewards, lengths + live, ~everyone
                for row in np.flatnonzero(live & (terminated | truncated)):
                    scores[row], live[row] = envs.unwrapped.envs[row].unwrapped.state.score, False
        return scores, returns, lengths
