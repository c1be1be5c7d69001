"""An agent at the controls of a game that runs frame by frame."""

import functools
import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np

from arcade_envs.core.actions import ActionSet
from arcade_envs.core.controller import Controls
from arcade_envs.core.game import Game
from arcade_envs.core.observer import Observer
from arcade_envs.core.options import Options
from arcade_envs.interfaces.base import make_camera

IDLE = Controls(0.0, 0.0, False)


class Pilot:
    """Shows an agent just what its own environment would, as often, and holds its action in between.

    So a person, who acts on every frame, can share a game with any agent, whatever that was made for.
    """

    def __init__(
        self, agent: Any, game: Game, seat: int = 0, options: Mapping[str, Any] | None = None
    ) -> None:
        if not callable(getattr(agent, "predict", None)):
            raise ValueError(f"an agent needs a predict(observations) method, which {agent!r} lacks")
        if getattr(agent, "game", game.name) != game.name:
            raise ValueError(f"this agent was made for {agent.game}, not {game.name}")
        if seat >= game.seats:
            raise ValueError(f"{game.title} has one seat, so it takes no opponent")
        self.agent, self.game = agent, game
        self.options = Options.parse({**(options or {}), **getattr(agent, "options", {})})
        self.actions = ActionSet(game, self.options.full_action_space, self.options.continuous)
        self._observer = Observer(game, 1, self.options, make_camera)
        self._seat = seat
        can_sample = "deterministic" in inspect.signature(agent.predict).parameters
        self._predict = functools.partial(agent.predict, deterministic=True) if can_sample else agent.predict
        self._normaliser = getattr(agent, "get_vec_normalize_env", lambda: None)()  # an SB3 model's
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
        answer = self._predict(
            self._normaliser.normalize_obs(observations) if self._normaliser else observations
        )
        x, y, fire = self.actions.controls(answer[0] if isinstance(answer, tuple) else answer, 1)[0].tolist()
        self.controls = Controls(x, y, fire > 0)
