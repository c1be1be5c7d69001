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
        start = self._seed_from_generator() if seed is None else seed
        self.engine.reset(self.engine.all_rows, None if start is None else [start], options)
        super().reset(seed=None if seed is None else int(seed))
        self._ended = False
        self.screen.after_reset()
        return self.observe(), self.engine.info_of_one()

    def step(self, action: Any) -> StepResult:
        engine = self.engine
        observation, reward, terminated, truncated = engine.step_one(action)
        if terminated or truncated:
            self._note_end()
        return observation, reward, terminated, truncated, engine.info_of_one()

    def step_against(self, action: Any, rival_action: Any) -> StepResult:
        """Step a two-seat game with both seats' actions. The result is the first seat's."""
        check_seat(self.game, 1)
        table, row = self.engine.actions.read_one(rival_action)
        observation, reward, terminated, truncated = self.engine.step_one(action, table[row : row + 1])
        if terminated or truncated:
            self._note_end()
        return observation, reward, terminated, truncated, self.engine.info_of_one()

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

    def set_wrapper_attr(self, name: str, value: Any, **keywords: Any) -> bool:
        """What vector environments' `set_attr` calls. A misspelt option must not become a new attribute."""
        if not hasattr(self, name):
            self.engine.upcoming.refuse_if_ours(name, value)
        return super().set_wrapper_attr(name, value, **keywords)

    def _note_end(self) -> None:
        if self._ended:
            gymnasium.logger.warn(
                "step() was called after the episode ended, so nothing moved. Call reset()."
            )
        self._ended = True
