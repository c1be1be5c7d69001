"""Scaling observations and rewards by running statistics."""

from typing import Any

import numpy as np
from stable_baselines3.common.running_mean_std import RunningMeanStd
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from arcade_agents.agents.network import observation_scaling, standardise
from arcade_envs.storage.tensors import Tensors

VARIANCE_FLOOR = 1e-4  # observations lie within [-1, 1], so anything steadier than this is a constant

Statistics = dict[str, RunningMeanStd]
"""Of the discounted "return" and, if it is normalised, the "observation"."""


class Normalizer(VecNormalize):
    """VecNormalize's statistics, in float32 and with a weight for each input. It is never stepped.

    The statistics change only between rounds, so both threads can read them during one.
    """

    def __init__(
        self, env: VecEnv, observations: bool, rewards: bool, gamma: float, weights: np.ndarray | float = 1.0
    ) -> None:
        super().__init__(env, norm_obs=observations, norm_reward=rewards, gamma=gamma, epsilon=VARIANCE_FLOOR)
        self.weights = weights
        self._statistics: dict[str, Any] = {"return": self.ret_rms} | (
            {"observation": self.obs_rms} if observations else {}
        )
        self._refresh()

    def normalize_obs(self, obs: Any) -> Any:
        return standardise(obs, self._mean, self._scale, self.clip_obs) if self.norm_obs else obs

    def absorb(self, news: Statistics) -> None:
        for name, moments in news.items():
            self._statistics[name].combine(moments)
        self._refresh()

    def state(self) -> Tensors:
        return {
            f"{name}.{part}": np.array(getattr(moments, part))
            for name, moments in self._statistics.items()
            for part in ("mean", "var", "count")
        }

    def restore(self, state: Tensors) -> None:
        for name, moments in self._statistics.items():
            moments.mean, moments.var = state[f"{name}.mean"], state[f"{name}.var"]
            moments.count = float(state[f"{name}.count"])
        self._refresh()

    def adopt(self, tensors: Tensors, count: float) -> None:
        """Take over an agent's normalisation, with the weight of `count` samples."""
        if self.norm_obs:
            moments = self._statistics["observation"]
            moments.mean, moments.count = tensors["observation.mean"].astype(float), count
            moments.var = self._variance(self.weights / tensors["observation.scale"].astype(float))
        if "value.scale" in tensors:
            self.ret_rms.var, self.ret_rms.count = self._variance(tensors["value.scale"].astype(float)), count
        self._refresh()

    def _variance(self, deviation: np.ndarray) -> np.ndarray:
        return np.maximum(deviation**2 - self.epsilon, 0)

    def _refresh(self) -> None:
        if self.norm_obs:
            self._mean, self._scale = observation_scaling(self)
