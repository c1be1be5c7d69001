"""A native batch as a Gymnasium vector environment."""

import copy
import functools
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from arcade_envs.core.checks import check_choice
from arcade_envs.engine.options import Seeds
from arcade_envs.interfaces.base import Adapter
from arcade_envs.interfaces.labels import labelled_action_space


class ArcadeVectorEnv(Adapter, VectorEnv):
    _batched = True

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
        self._mode = self.metadata["autoreset_mode"] = AutoresetMode(autoreset_mode)
        self.single_observation_space = self.engine.observer.make_space()
        self.single_action_space = labelled_action_space(self.engine)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._resets_next_step = self.autoreset_mode is AutoresetMode.NEXT_STEP
        self._resets_same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        self._other_keys = [(at, key, f"_{key}") for at, key in enumerate(self.engine.info_keys)][2:]
        self._awaiting_reset = False

    @property
    def autoreset_mode(self) -> AutoresetMode:
        return self._mode

    @VectorEnv.np_random.setter  # type: ignore[attr-defined]
    def np_random(self, generator: np.random.Generator) -> None:
        self._np_random, self._np_random_seed = generator, -1
        # Autoresets follow it too. They draw on a copy, so that it gives a later `reset` the same seed.
        self.engine.states["engine_rng"] = copy.deepcopy(generator).integers(2**63, size=self.num_envs)
        self.engine.seeded = True

    @functools.cached_property
    def observation_space(self) -> Any:  # type: ignore[override]
        """Built on first use, because a Box holds four arrays as large as a batch of observations."""
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        mask = self._reset_mask(options if isinstance(options, Mapping) else {})
        self.engine.reset(
            np.flatnonzero(mask), self._seed_from_generator() if seed is None else seed, options
        )
        if isinstance(seed, numbers.Integral):
            super().reset(seed=int(seed))
        elif seed is not None:  # no one generator stands for a list of seeds
            self._np_random = self._np_random_seed = None
        self.closed = False
        self.screen.after_reset()
        return self.observe(), _masked(self.engine.info(), mask)

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if self._awaiting_reset:
            self._check_all_reset()
        engine = self.engine
        try:
            observations, rewards, terminated, truncated, columns, ended = engine.advance(
                actions, self._resets_next_step
            )
            masks = engine.new_masks
            info = {
                "score": columns[0], "_score": next(masks),
                "level_seed": columns[1], "_level_seed": next(masks),
            }  # fmt: skip
            for at, key, mask_key in self._other_keys:
                info[key], info[mask_key] = columns[at], next(masks)
            if ended and not self._resets_next_step:
                if self._resets_same_step:
                    self._reset_ended(observations, terminated | truncated, info)
                else:
                    self._awaiting_reset = True
        except BaseException:
            self._awaiting_reset = self._mode is AutoresetMode.DISABLED
            engine.settle(restart=self._resets_same_step)
            raise
        return observations, rewards, terminated, truncated, info

    def observe(self) -> np.ndarray:
        """The observations now, as after `restore_state`."""
        return self.engine.observe()

    def restore_state(self, state: Any, indices: Any = None) -> None:
        super().restore_state(state, indices)
        self.closed, self._awaiting_reset = False, self._mode is AutoresetMode.DISABLED

    def render(self) -> Any:
        return self.screen.render()

    def close_extras(self, **kwargs: Any) -> None:
        self._shut_down()

    def _reset_mask(self, options: Mapping[str, Any]) -> np.ndarray:
        mask = np.array(options.get("reset_mask", next(self.engine.new_masks)))
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise ValueError(
                f"reset_mask must be {self.num_envs} booleans, not {mask.dtype} of shape {mask.shape}"
            )
        return mask

    def _check_all_reset(self) -> None:
        waiting = self.engine.ended_rows()
        if len(waiting) and not self.closed:
            raise ResetNeeded(
                f"environment {waiting[0]} has ended and autoreset is disabled: "
                "call reset(options={'reset_mask': terminated | truncated})"
            )
        self._awaiting_reset = False

    def _reset_ended(self, observations: np.ndarray, ended: np.ndarray, info: dict[str, Any]) -> None:
        rows = ended.nonzero()[0]
        final_observations = np.empty(self.num_envs, object)
        for row, observation in zip(rows.tolist(), observations[rows], strict=True):
            final_observations[row] = observation
        self.engine.restart(rows, observations)
        fresh = self.engine.info()
        final_info = _masked({key: info[key] for key in fresh}, ended)
        info.update(fresh, final_obs=final_observations, final_info=final_info)
        info.update(_final_obs=ended, _final_info=ended.copy())


def _masked(columns: Mapping[str, np.ndarray], mask: np.ndarray) -> dict[str, np.ndarray]:
    """A vector `info` that speaks only for the environments in `mask`."""
    info = {}
    for key, column in columns.items():
        info[key], info[f"_{key}"] = column * mask, mask.copy()
    return info
