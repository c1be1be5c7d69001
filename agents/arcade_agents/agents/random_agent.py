"""The floor that every other agent is measured from."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from arcade_agents.agents.agent import Agent
from arcade_envs import load_game
from arcade_envs.engine.actions import ActionSet
from arcade_envs.engine.options import Options


class RandomAgent(Agent):
    """Picks uniformly from the action space on every step, whatever `deterministic` says."""

    def __init__(self, game: str, options: Mapping[str, Any] | None = None) -> None:
        super().__init__(game, options)
        parsed = Options.parse(self.options)
        self._actions = ActionSet(load_game(self.task.game), parsed.full_action_space, parsed.continuous)

    def act(self, observations: np.ndarray, deterministic: bool) -> np.ndarray:
        if self._actions.continuous:
            return self.rng.uniform(-1, 1, (len(observations), 3)).astype(np.float32)
        return self.rng.integers(len(self._actions.meanings), size=len(observations))

    def fitted_to(self, options: Mapping[str, Any]) -> Agent:
        fitted = RandomAgent(self.task.game, {**self.options, **options})
        fitted.rng = self.rng
        return fitted
