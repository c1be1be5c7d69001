"""A native batch as a Stable-Baselines3 VecEnv."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from arcade_envs.engine.seeding import stream_seeds
from arcade_envs.interfaces.base import Adapter
from arcade_envs.interfaces.labels import labelled_action_space

_PER_ENVIRONMENT_METHODS = ("configure", "set_opponent", "clone_state", "restore_state")


class ArcadeVecEnv(Adapter, VecEnv):
    """Reports `info["episode"]` as `Monitor` does, with the game's score added."""

    def __init__(self, game: str, n_envs: int = 1, **options: Any) -> None:
        self._start_engine(game, n_envs, options)
        self.render_mode = self.engine.options.render_mode
        spaces = self.engine.observer.make_space(), labelled_action_space(self.engine)
        VecEnv.__init__(self, self.engine.count, *spaces)
        self.metadata = self.engine.options.metadata
        self._started = time.time()
        self._actions: Any = None

    def seed(self, seed: int | Sequence[int] | None = None) -> Sequence[int | None]:
        """Seed the next reset, with `seed + i` for environment `i` or with a list of seeds."""
        if seed is None:
            return super().seed()
        self._seeds = stream_seeds(seed, self.num_envs)[0].tolist()
        return self._seeds

    def reset(self) -> np.ndarray:
        shared = all(options == self._options[0] for options in self._options)
        if not shared:
            for row, options in enumerate(self._options):
                self.engine.reset_options(self.engine.rows(row), options)
        self.engine.reset(self.engine.all_rows, self._seeds, self._options[0] if shared else None)
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = [{"score": score} for score in self.engine.states["score"].tolist()]
        self.screen.after_reset()
        return self.observe()

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, scores, ended = self.engine.step(self._actions, False)
        infos = [{"score": score, "TimeLimit.truncated": False} for score in scores.tolist()]
        dones = terminated | truncated
        if ended:
            rows = dones.nonzero()[0]
            self._report_episodes(rows, observations, infos)
            self.engine.restart(rows, observations)
        return observations, rewards.astype(np.float32), dones, infos

    def observe(self) -> np.ndarray:
        """The observations now, as after `restore_state`."""
        return self.engine.observe()

    def _report_episodes(self, rows: np.ndarray, observations: np.ndarray, infos: list[Any]) -> None:
        seconds = round(time.time() - self._started, 6)
        fields = ("total_reward", "steps", "terminated", "success")
        columns = (self.engine.states[field][rows].tolist() for field in fields)
        for row, final, reward, steps, terminated, success in zip(
            rows.tolist(), observations[rows], *columns, strict=True
        ):
            info = infos[row]
            info["terminal_observation"] = final
            info["TimeLimit.truncated"] = not terminated
            info["episode"] = {"r": reward, "l": steps, "t": seconds, "score": info["score"]}
            if terminated and self.game.has_success:
                info["is_success"] = success

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self.screen.render() or [None] * self.num_envs

    def close(self) -> None:
        self._shut_down()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        rows = self.engine.rows(indices)
        if attr_name == "difficulty":
            return self.engine.states["difficulty"][rows].tolist()
        return [getattr(self, attr_name)] * len(rows)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if attr_name == "opponent":
            self.set_opponent(value, indices)
        elif attr_name in ("difficulty", "params"):
            self.configure(indices=indices, **{attr_name: value})
        else:
            raise AttributeError(f"cannot set {attr_name!r}; only difficulty, params and opponent can change")

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> list[Any]:
        rows = self.engine.rows(indices).tolist()
        if method_name == "render":
            images = self.get_images()
            return [images[row] for row in rows]
        if method_name in _PER_ENVIRONMENT_METHODS:
            return [getattr(self, method_name)(*method_args, indices=row, **method_kwargs) for row in rows]
        if method_name.startswith("_") or not hasattr(Adapter, method_name):
            raise AttributeError(f"the environments of a native batch have no method {method_name!r}")
        return [getattr(self, method_name)(*method_args, **method_kwargs)] * len(rows)

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None
    ) -> list[bool]:
        # SB3 asks about Monitor to learn whether it can trust info["episode"].
        return [wrapper_class is Monitor] * len(self.engine.rows(indices))


def make_vec_env(
    env_id: str, n_envs: int = 1, seed: int | Sequence[int] | None = None, **options: Any
) -> ArcadeVecEnv:
    """A VecEnv of `n_envs` games. `options` are those of `gymnasium.make_vec`."""
    env = ArcadeVecEnv(env_id, n_envs, **options)
    if seed is not None:
        env.seed(seed)
    return env
