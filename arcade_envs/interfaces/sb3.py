"""A native batch as a Stable-Baselines3 VecEnv."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from arcade_envs.engine.options import OPTION_NAMES, stream_seeds
from arcade_envs.engine.upcoming import CHANGEABLE
from arcade_envs.interfaces.base import Adapter
from arcade_envs.interfaces.labels import labelled_action_space

FLOAT32, UINT64 = np.dtype(np.float32), np.dtype(np.uint64)
FEW = 32  # environments, up to which writing every value is faster than finding those that changed
_PER_ENVIRONMENT_METHODS = ("configure", "set_opponent", "clone_state", "restore_state")


def _values(column: np.ndarray) -> Any:
    """Indexing the result gives numbers of the type that a single environment's `info` has."""
    return column if column.dtype is UINT64 else column.data


class _InfoList:
    """A dict for each environment. Values seldom change, and copying a dict is faster than building one."""

    def __init__(self, count: int, keys: list[str]) -> None:
        self._dicts = [{**dict.fromkeys(keys), "TimeLimit.truncated": False} for _ in range(count)]
        self._keys = list(enumerate(keys))
        self._shown = [b""] * len(keys)

    def of(self, columns: tuple[np.ndarray, ...]) -> list[dict[str, Any]]:
        dicts, shown = self._dicts, self._shown
        for at, key in self._keys:
            column, before = columns[at], shown[at]
            if (now := column.tobytes()) != before:
                shown[at] = b""  # after an interrupt, all is written again
                rows: Any = range(len(dicts))
                if before and len(dicts) > FEW:
                    rows = (column != np.frombuffer(before, column.dtype)).nonzero()[0].tolist()
                values = _values(column)
                for row in rows:
                    dicts[row][key] = values[row]
                shown[at] = now
        return [*map(dict.copy, dicts)]


class ArcadeVecEnv(Adapter, VecEnv):
    """Reports `info["episode"]` as `Monitor` does, with the game's score added."""

    _batched = True
    __setattr__: Any = object.__setattr__  # a step sets an attribute, and `set_attr` has its own check

    def __init__(self, game: str, n_envs: int = 1, **options: Any) -> None:
        self._start_engine(game, n_envs, options)
        spaces = self.engine.observer.make_space(), labelled_action_space(self.engine)
        VecEnv.__init__(self, self.engine.count, *spaces)
        self.metadata = self.engine.options.metadata
        self._started = time.time()
        self._actions: Any = None
        self._infos = _InfoList(self.num_envs, self.engine.info_keys)
        self._first_info: dict[str, np.ndarray] = {}

    @property
    def reset_infos(self) -> list[dict[str, Any]]:
        """Each environment's info from the start of its episode. Few read it, so it is built on request."""
        columns = {key: _values(column) for key, column in self._first_info.items()}
        return [{key: column[row] for key, column in columns.items()} for row in range(self.num_envs)]

    @reset_infos.setter
    def reset_infos(self, _: Any) -> None:
        """SB3's constructor sets it."""

    def seed(self, seed: int | Sequence[int] | None = None) -> Sequence[int | None]:
        """Seed the next reset, with `seed + i` for environment `i` or with a list of seeds."""
        if seed is None:
            return super().seed()
        self._seeds = stream_seeds(seed, self.num_envs)[0].tolist()
        return self._seeds

    def reset(self) -> np.ndarray:
        shared = all(options is self._options[0] for options in self._options)
        for row, options in enumerate(() if shared else self._options):
            if options:
                self.engine.upcoming.change_at_reset(self.engine.rows(row), options)
        self.engine.reset(self.engine.all_rows, self._seeds, self._options[0] if shared else None)
        self._reset_seeds()
        self._reset_options()
        self._first_info = self.engine.info()
        self.screen.after_reset()
        return self.observe()

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        engine = self.engine
        try:
            observations, rewards, terminated, truncated, columns, ended = engine.advance(
                self._actions, False
            )
            infos, dones = self._infos.of(columns), terminated | truncated if ended else terminated
            if ended:
                rows = dones.nonzero()[0]
                self._report_episodes(rows, observations, infos)
                engine.restart(rows, observations)
                for key, column in self._first_info.items():
                    column[rows] = engine.info_fields[key][rows]
        except BaseException:
            engine.settle(restart=True)
            raise
        return observations, rewards.astype(FLOAT32), dones, infos

    def observe(self) -> np.ndarray:
        """The observations now, as after `restore_state`."""
        return self.engine.observe()

    def _report_episodes(self, rows: np.ndarray, observations: np.ndarray, infos: list[Any]) -> None:
        seconds = round(time.time() - self._started, 6)
        columns = (
            self.engine.states[field][rows].tolist() for field in ("total_reward", "steps", "terminated")
        )
        for row, final, reward, steps, terminated in zip(
            rows.tolist(), observations[rows], *columns, strict=True
        ):
            info = infos[row]
            info["terminal_observation"] = final
            info["TimeLimit.truncated"] = not terminated
            info["episode"] = {"r": reward, "l": steps, "t": seconds, "score": info["score"]}

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self.screen.render() or [None] * self.num_envs

    def close(self) -> None:
        self._shut_down()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        rows = self.engine.rows(indices)
        if attr_name == "difficulty":  # of the episodes being played
            return self.engine.states["difficulty"][rows].tolist()
        if attr_name in OPTION_NAMES:
            return [self._option(attr_name, row) for row in rows]
        return [getattr(self, attr_name)] * len(rows)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if attr_name not in (*CHANGEABLE, "opponent"):
            raise AttributeError(
                f"cannot set {attr_name!r}; only {', '.join(CHANGEABLE)} and opponent can change"
            )
        self._set_option(attr_name, value, indices)

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> list[Any]:
        rows = self.engine.rows(indices).tolist()
        if method_name == "render":
            images = self.get_images()
            return [images[row] for row in rows]
        if method_name == "get_wrapper_attr":
            return self.get_attr(method_args[0], rows)
        if method_name == "set_wrapper_attr":
            self.set_attr(method_args[0], method_args[1], rows)
            return [True] * len(rows)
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
