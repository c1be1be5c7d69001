"""A native batch as a Gymnasium vector environment."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from arcade_envs.core.checks import check_choice
from arcade_envs.engine.seeding import Seeds
from arcade_envs.interfaces.base import Adapter
from arcade_envs.interfaces.labels import labelled_action_space


class ArcadeVectorEnv(Adapter, VectorEnv):
    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            check_choice("autoreset_mode", autoreset_mode, tuple(mode.value for mode in AutoresetMode))
        self._start_engine(game, num_envs, options)
        self.num_envs = self.engine.count
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**self.engine.options.metadata, "autoreset_mode": self.autoreset_mode}
        self.render_mode = self.engine.options.render_mode
        self.single_observation_space = self.engine.observer.make_space()
        self.single_action_space = labelled_action_space(self.engine)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._resets_next_step = self.autoreset_mode is AutoresetMode.NEXT_STEP
        self._resets_same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        self._everyone = np.ones(self.num_envs, bool)
        self._awaiting_reset = False

    @functools.cached_property
    def observation_space(self) -> Any:  # type: ignore[override]
        """Built on first use, because a Box holds four arrays as large as a batch of observations."""
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        mask = self._reset_mask(options if isinstance(options, Mapping) else {})
        self.engine.reset(np.flatnonzero(mask), seed, options)
        if isinstance(seed, int):
            super().reset(seed=seed)
        self.screen.after_reset()
        return self.observe(), {"score": self.engine.states["score"] * mask.astype(np.int64), "_score": mask}

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if self._awaiting_reset:
            self._check_all_reset()
        observations, rewards, terminated, truncated, scores, ended = self.engine.step(
            actions, self._resets_next_step
        )
        info = {"score": scores, "_score": self._everyone.copy()}
        if ended:
            if self._resets_same_step:
                self._reset_ended(observations, terminated, truncated, info)
            else:
                self._awaiting_reset = not self._resets_next_step
                self._add_successes(info, terminated)
        return observations, rewards, terminated, truncated, info

    def observe(self) -> np.ndarray:
        """The observations now, as after `restore_state`."""
        return self.engine.observe()

    def restore_state(self, state: Any, indices: Any = None) -> None:
        super().restore_state(state, indices)
        self._awaiting_reset = self.autoreset_mode is AutoresetMode.DISABLED

    def render(self) -> Any:
        return self.screen.render()

    def close_extras(self, **kwargs: Any) -> None:
        self._shut_down()

    def _reset_mask(self, options: Mapping[str, Any]) -> np.ndarray:
        mask = np.array(options.get("reset_mask", self._everyone))
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise ValueError(
                f"reset_mask must be {self.num_envs} booleans, not {mask.dtype} of shape {mask.shape}"
            )
        return mask

    def _check_all_reset(self) -> None:
        waiting = np.flatnonzero(self.engine.states["terminated"] | self.engine.states["truncated"])
        if len(waiting) and not self.closed:
            raise ResetNeeded(
                f"environment {waiting[0]} has ended and autoreset is disabled: "
                "call reset(options={'reset_mask': terminated | truncated})"
            )
        self._awaiting_reset = False

    def _reset_ended(
        self, observations: np.ndarray, terminated: np.ndarray, truncated: np.ndarray, info: dict[str, Any]
    ) -> None:
        ended = terminated | truncated
        rows = ended.nonzero()[0]
        final_observations = np.empty(self.num_envs, object)
        for row, observation in zip(rows.tolist(), observations[rows], strict=True):
            final_observations[row] = observation
        final_info = {"score": info["score"] * ended, "_score": ended.copy()}
        self._add_successes(final_info, terminated)
        info.update(
            final_obs=final_observations, _final_obs=ended, final_info=final_info, _final_info=ended.copy()
        )
        self.engine.restart(rows, observations)
        info["score"][rows] = self.engine.states["score"][rows]

    def _add_successes(self, info: dict[str, Any], terminated: np.ndarray) -> None:
        if self.game.has_success and terminated.any():
            info.update(is_success=self.engine.states["success"] & terminated, _is_success=terminated.copy())
