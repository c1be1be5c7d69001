"""One game as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from arcade_envs.core.checks import check_int
from arcade_envs.core.game import State
from arcade_envs.engine.options import Options
from arcade_envs.engine.players import check_seat
from arcade_envs.interfaces.base import Adapter
from arcade_envs.interfaces.labels import labelled_action_space

StepResult = tuple[np.ndarray, float, bool, bool, dict[str, Any]]


class ArcadeEnv(Adapter, gymnasium.Env[np.ndarray, Any]):
    metadata = Options().metadata

    def __init__(self, game: str, **options: Any) -> None:
        if "num_threads" in options:
            raise ValueError("num_threads is an option of the native batch: use gymnasium.make_vec")
        self._start_engine(game, 1, options)
        self.metadata = self.engine.options.metadata
        self.render_mode = self.engine.options.render_mode
        self.observation_space = self.engine.observer.make_space()
        self.action_space = labelled_action_space(self.engine)
        self._ended = False

    @property
    def state(self) -> State:
        """The live state record. Its fields are the game's own business and may change between releases."""
        return self.engine.states[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        first_unseeded = seed is None and not self.engine.running
        start = int(self.np_random.integers(2**63)) if first_unseeded else seed
        self.engine.reset(self.engine.all_rows, [start], options)
        super().reset(seed=None if seed is None else int(seed))
        self._ended = False
        self.screen.after_reset()
        return self.observe(), {"score": int(self.state.score)}

    def step(self, action: Any) -> StepResult:
        observation, reward, terminated, truncated, score = self.engine.step_one(action)
        if terminated or truncated:
            return observation, reward, terminated, truncated, self._final_info()
        return observation, reward, False, False, {"score": score}

    def step_against(self, action: Any, rival_action: Any) -> StepResult:
        """Step a two-seat game with both seats' actions. The result is the first seat's."""
        check_seat(self.game, 1)
        table, row = self.engine.actions.read_one(rival_action)
        observation, reward, terminated, truncated, score = self.engine.step_one(action, table[row : row + 1])
        info = self._final_info() if terminated or truncated else {"score": score}
        return observation, reward, terminated, truncated, info

    def observe(self, seat: int = 0) -> np.ndarray:
        """What a seat sees now, as after `restore_state`."""
        return self.engine.observe(check_int("seat", seat, 0, self.game.seats - 1))[0]

    def restore_state(self, state: Any, indices: Any = None) -> None:
        super().restore_state(state, indices)
        self._ended = False

    def render(self) -> Any:
        frames = self.screen.render()
        return frames and frames[0]

    def close(self) -> None:
        self._shut_down()

    def _final_info(self) -> dict[str, Any]:
        state = self.state
        if self._ended:
            gymnasium.logger.warn(
                "step() was called after the episode ended, so nothing moved. Call reset()."
            )
        self._ended = True
        info: dict[str, Any] = {"score": int(state.score)}
        if self.game.has_success and state.terminated:
            info["is_success"] = bool(state.success)
        return info
