"""What every agent has in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from arcade_envs import load_game
from arcade_envs.core.controller import ACTIONS
from arcade_envs.engine.options import IMAGE_OPTIONS, Options, observation_shape
from arcade_envs.engine.task import Task


class MissingAgentError(FileNotFoundError, ValueError):
    """A game, such as one from another package, has no scripted or no pretrained agent."""


class Agent(ABC):
    """A player with Stable-Baselines3's `predict`. Subclasses write `act`, which always gets a batch."""

    def __init__(self, game: str, options: Mapping[str, Any] | None = None) -> None:
        self.task = Task(game, options or {})
        """What it was trained on, which is what it plays unless it is told otherwise."""
        rules = load_game(game)
        self.game, self.options = self.task.name, self.task.view
        """The environment options that it was made for, where they shape observations or actions."""
        parsed = Options.parse(self.options)
        self.obs_type = parsed.obs_type
        self.observation_shape = observation_shape(rules, parsed)
        self.rng = np.random.default_rng()
        """For any random choice that `act` makes. `evaluate` seeds it."""

    @abstractmethod
    def act(self, observations: np.ndarray, deterministic: bool) -> np.ndarray:
        """One action for each row of `observations`."""

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> tuple[np.ndarray, None]:
        batch, single = self.as_batch(observation)
        actions = self.act(batch, deterministic)
        return (actions[0] if single else actions), None

    def fitted_to(self, options: Mapping[str, Any]) -> "Agent":
        """This agent for an environment with `options`. Any frame skip will do, but its spaces are fixed."""
        own, wanted = Options.parse(self.options), Options.parse({**self.options, **options})
        fixed = ["obs_type", *IMAGE_OPTIONS[own.obs_type], "continuous"]
        if not own.continuous and load_game(self.game).actions != ACTIONS:
            fixed.append("full_action_space")
        for name in fixed:
            if getattr(own, name) != getattr(wanted, name):
                raise ValueError(
                    f"this agent was made for {self.game} with {name}={getattr(own, name)!r}, "
                    f"not {getattr(wanted, name)!r}"
                )
        return self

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
