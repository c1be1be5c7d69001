"""An agent at the controls of a game that runs frame by frame."""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np

from arcade_envs.core.controller import Controls
from arcade_envs.core.game import Game
from arcade_envs.engine.actions import ActionSet
from arcade_envs.engine.observer import Observer
from arcade_envs.engine.options import Options
from arcade_envs.engine.players import ask, check_player, check_seat

IDLE = Controls(0.0, 0.0, False)


class Pilot:
    """Shows an agent just what its own environment would, as often, and holds its action in between.

    So a person, who acts on every frame, can share a game with any agent, whatever that was made for.
    """

    def __init__(
        self, agent: Any, game: Game, seat: int = 0, options: Mapping[str, Any] | None = None
    ) -> None:
        check_player(agent, game)
        check_seat(game, seat)
        self.agent, self.game = agent, game
        options = options or {}
        pace = {name: value for name, value in options.items() if name == "frameskip"}
        self.options = Options.parse({**getattr(agent, "options", options), **pace})
        self.actions = ActionSet(game, self.options.full_action_space, self.options.continuous)
        self._observer = Observer(game, 1, self.options)
        self._seat = seat
        can_sample = "deterministic" in inspect.signature(agent.predict).parameters
        self._keywords = {"deterministic": True} if can_sample else {}
        self.observation = np.zeros(self._observer.shape)
        self.controls = IDLE

    def decides_on(self, frame: int) -> bool:
        return frame % self.options.frameskip == 0

    def look(self, states: np.ndarray) -> None:
        """Call after a reset and after every frame."""
        frame = int(states[0].frame)
        if not self.decides_on(frame):
            return
        seen = states.copy()
        seen["steps"] = frame // self.options.frameskip  # frame stacks turn with the step count
        observations = self._observer.empty(self._observer.pixels)
        self._observer.fill(seen, np.zeros(1, np.int64), self._seat, observations)
        self.observation = observations[0]
        actions = ask(self.agent, observations, **self._keywords)[0]
        x, y, fire = self.actions.controls(actions, 1)[0].tolist()
        self.controls = Controls(x, y, fire > 0)
