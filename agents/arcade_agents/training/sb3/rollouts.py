"""Batch-wide replacements for the parts of SB3's rollouts that work on one environment at a time."""

from collections.abc import Generator
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.type_aliases import RolloutBufferSamples
from stable_baselines3.common.vec_env import VecEnv, VecNormalize
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from arcade_agents.agents.network import standardise
from arcade_envs.storage.tensors import Tensors

STATISTICS_EVERY = 7  # steps; prime, so that it does not keep time with a game's own rhythms
VARIANCE_FLOOR = 1e-4  # observations lie within [-1, 1], so anything steadier than this is a constant


class QuickNormalize(VecNormalize):
    """VecNormalize in float32, with statistics from every few steps, and a weight for each input."""

    def __init__(
        self, env: VecEnv, observations: bool, rewards: bool, gamma: float, weights: np.ndarray | float = 1.0
    ) -> None:
        super().__init__(env, norm_obs=observations, norm_reward=rewards, gamma=gamma, epsilon=VARIANCE_FLOOR)
        self.steps = 0
        self.weights = weights
        self._refresh()

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, infos = self.venv.step_wait()
        self.old_obs, self.old_reward = observations, rewards  # type: ignore[assignment]
        self.returns = self.returns * self.gamma + rewards
        if self.steps % STATISTICS_EVERY == 0:
            self.ret_rms.update(self.returns)
            if self.norm_obs:
                self.obs_rms.update(observations)  # type: ignore[arg-type]
                self._refresh()
        self.steps += 1
        ended = dones.nonzero()[0].tolist()
        if ended:
            self.returns[ended] = 0
            finals = self.normalize_obs(np.array([infos[row]["terminal_observation"] for row in ended]))
            for row, final in zip(ended, finals, strict=True):
                infos[row]["terminal_observation"] = final
        return self.normalize_obs(observations), self.normalize_reward(rewards), dones, infos

    def normalize_obs(self, obs: Any) -> Any:
        return standardise(obs, self._mean, self._scale, self.clip_obs) if self.norm_obs else obs

    def state(self) -> Tensors:
        state = {"steps": np.array(self.steps), "returns": self.returns}
        for name, moments in self._moments().items():
            state |= {f"{name}.{part}": np.array(getattr(moments, part)) for part in ("mean", "var", "count")}
        return state

    def restore(self, state: Tensors) -> None:
        self.steps, self.returns = int(state["steps"]), state["returns"].copy()
        for name, moments in self._moments().items():
            moments.mean, moments.var = state[f"{name}.mean"], state[f"{name}.var"]
            moments.count = float(state[f"{name}.count"])
        self._refresh()

    def adopt(self, tensors: Tensors, count: float) -> None:
        """Take over an agent's normalisation, with the weight of `count` samples."""
        moments = self._moments()
        if self.norm_obs:
            moments["observation"].mean = tensors["observation.mean"].astype(float)
            moments["observation"].var = self._variance(
                self.weights / tensors["observation.scale"].astype(float)
            )
            moments["observation"].count = count
        if "value.scale" in tensors:
            self.ret_rms.var, self.ret_rms.count = self._variance(tensors["value.scale"].astype(float)), count
        self._refresh()

    def _variance(self, deviation: np.ndarray) -> np.ndarray:
        return np.maximum(deviation**2 - self.epsilon, 0)

    def _moments(self) -> dict[str, Any]:
        return {"return": self.ret_rms} | ({"observation": self.obs_rms} if self.norm_obs else {})

    def _refresh(self) -> None:
        if self.norm_obs:
            self._mean, self._scale = observation_scaling(self)


def observation_scaling(normalizer: VecNormalize) -> tuple[np.ndarray, np.ndarray]:
    """What to subtract from an observation, and what then to multiply it by."""
    moments: Any = normalizer.obs_rms
    weights = normalizer.weights if isinstance(normalizer, QuickNormalize) else 1.0
    scale = weights / np.sqrt(moments.var + normalizer.epsilon)
    return moments.mean.astype(np.float32), scale.astype(np.float32)


class QuickRolloutBuffer(RolloutBuffer):
    """Keeps its memory between rollouts, and gathers minibatches straight from it."""

    def reset(self) -> None:
        if not hasattr(self, "observations"):
            super().reset()
        self.pos, self.full = 0, False

    def get(self, batch_size: int | None = None) -> Generator[RolloutBufferSamples, None, None]:
        count = self.buffer_size * self.n_envs
        wide = [array.reshape(count, *array.shape[2:]) for array in (self.observations, self.actions)]
        flat = [array.ravel() for array in (self.values, self.log_probs, self.advantages, self.returns)]
        if batch_size is None or batch_size >= count:
            yield RolloutBufferSamples(*(self.to_torch(array, copy=False) for array in wide + flat))
            return
        # Equal parts, so that no short last minibatch makes a noisy update.
        for rows in np.array_split(torch.randperm(count).numpy(), count // batch_size):
            yield RolloutBufferSamples(
                *(self.to_torch(x.take(rows, axis=0), copy=False) for x in wide + flat)
            )


class EpisodeEnds(BaseCallback):
    """Notes each environment's latest score, and values all of a step's time-outs in one pass."""

    def __init__(self, count: int, bootstrap: bool) -> None:
        super().__init__()
        self.latest = np.full((3, count), np.nan)
        """Score, reward and length of each environment's latest episode."""
        self._bootstrap = bootstrap

    def _on_step(self) -> bool:
        ended, infos = self.locals["dones"].nonzero()[0].tolist(), self.locals["infos"]
        for row in ended:
            episode = infos[row]["episode"]
            self.latest[:, row] = episode["score"], episode["r"], episode["l"]
        if self._bootstrap:
            # With the flag gone, SB3 does not bootstrap them again.
            timed_out = [row for row in ended if infos[row].pop("TimeLimit.truncated")]
            if timed_out:
                self._add_final_values(timed_out, infos)
        return True

    def _add_final_values(self, rows: list[int], infos: list[Any]) -> None:
        model: Any = self.model
        finals = np.array([infos[row]["terminal_observation"] for row in rows])
        with torch.no_grad():
            values = model.policy.predict_values(torch.as_tensor(finals, device=model.device))
        self.locals["rewards"][rows] += model.gamma * values.cpu().numpy()[:, 0]
