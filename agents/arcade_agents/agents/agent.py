"""What every agent has in common."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from arcade_envs import load_game
from arcade_envs.engine.options import observation_shape
from arcade_envs.engine.players.player import check_same_view
from arcade_envs.engine.task import Task


class MissingAgentError(FileNotFoundError, ValueError):
    """A game, such as one from another package, has no scripted or no pretrained agent."""


class Agent(ABC):
    """A player with Stable-Baselines3's `predict`. Subclasses write `act`, which always gets a batch."""

    def __init__(self, game: str, options: Mapping[str, Any] | None = None) -> None:
        self._take_task(Task(game, options or {}))
        self.rng = np.random.default_rng()
        """For any random choice that `act` makes. `evaluate` seeds it."""

    def _take_task(self, task: Task) -> None:
        self.task = task
        """What it was trained on, which is what it plays unless it is told otherwise."""
        self.game = task.name
        self.options = task.view
        """The environment options that it was made for, where they shape observations or actions."""
        self.obs_type = task.parsed.obs_type
        self.observation_shape = observation_shape(load_game(task.game), task.parsed)

    @property
    def frameskip(self) -> int | None:
        """The frames between its decisions, or None if it keeps the pace of any game that it joins."""
        return self.options.get("frameskip")

    @property
    def is_stateless(self) -> bool:
        """Whether each action follows from its observation alone, so that rows can be asked for apart."""
        return type(self).predict is Agent.predict

    @abstractmethod
    def act(self, observations: np.ndarray, deterministic: bool) -> np.ndarray:
        """One action for each row of `observations`."""

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> tuple[np.ndarray, Any]:
        batch, single = self.as_batch(observation)
        actions = self.act(batch, deterministic)
        return (actions[0] if single else actions), None

    def fitted_to(self, options: Mapping[str, Any]) -> "Agent":
        """This agent for an environment with `options`. Any frame skip will do, but its spaces are fixed."""
        check_same_view(self.task, options)
        return self.with_task(self.task.with_options(options))

    def with_task(self, task: Task) -> Self:
        twin = copy.copy(self)
        twin._take_task(task)
        return twin

    def as_batch(self, observation: Any) -> tuple[np.ndarray, bool]:
        """The observation with a batch axis, and whether that had to be added."""
        values = np.asarray(observation)
        single = values.shape == self.observation_shape
        if not single and values.shape[1:] != self.observation_shape:
            raise ValueError(
                f"this agent was made for {self.game} with {self.obs_type} observations of shape "
                f"{self.observation_shape}, and was given shape {values.shape}"
            )
        return (values[None] if single else values), single
