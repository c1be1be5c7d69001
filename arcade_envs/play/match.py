"""A recorded game that runs a frame at a time, with a person or an agent in each seat."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from arcade_envs.core.controller import Controls
from arcade_envs.core.events import Event
from arcade_envs.core.game import Game, State
from arcade_envs.engine.kernels import kernels_for
from arcade_envs.engine.options import SHAPING_OPTIONS, Options
from arcade_envs.interfaces.env import ArcadeEnv
from arcade_envs.play.pilot import IDLE, Pilot
from arcade_envs.replay import Recorder

AFTERMATH_FRAMES = 60  # for the last explosion to play out


class Match:
    """`options` are an environment's. An agent that states its own sees and acts as those say."""

    def __init__(
        self,
        game: Game,
        agent: Any = None,
        opponent: Any = None,
        *,
        seed: int | None = None,
        folder: Path | None = None,
        **options: Any,
    ) -> None:
        self.game = game
        asked = Options.parse(options)
        view = {name: options.pop(name) for name in SHAPING_OPTIONS if name in options}
        if hasattr(agent, "fitted_to"):  # a baseline adapts to them, and a trained agent checks them
            agent = agent.fitted_to(view)
        self.pilot = None if agent is None else Pilot(agent, game, 0, view)
        self.rival = None if opponent is None else Pilot(opponent, game, 1, view)
        self._pilots = [pilot for pilot in (self.pilot, self.rival) if pilot]
        for name in ("full_action_space", "continuous"):
            options[name] = any(getattr(pilot.options, name) for pilot in self._pilots)
        if asked.max_episode_steps:
            frameskip = (self.pilot.options if self.pilot else asked).frameskip
            options["max_episode_steps"] = min(asked.max_episode_steps * frameskip, 2**31 - 1)
        env = ArcadeEnv(game.name, frameskip=1, **options)
        self._engine = env.engine
        _ = kernels_for(game).step_one  # compiled now, and not while a window waits for its first frame
        self.recorder = Recorder(env, folder)
        self.restart(seed)

    def restart(self, seed: int | None = None) -> None:
        self.recorder.reset(seed=seed)
        self.over = False
        self._after_frame()

    @property
    def states(self) -> np.ndarray:
        return self._engine.states

    def advance(self, first: Controls | None = None, second: Controls | None = None) -> None:
        """Play a frame. A seat that is given no controls is played by its agent, or the built-in opponent."""
        action_for = self._engine.actions.action_for
        action = action_for(first or (self.pilot.controls if self.pilot else IDLE))
        second = second or (self.rival.controls if self.rival else None)
        recorder = self.recorder
        result = (
            recorder.step(action) if second is None else recorder.step_against(action, action_for(second))
        )
        self.over = result[2] or result[3]
        self._after_frame()

    def forever(self) -> Iterator[np.ndarray]:
        """The states to show as the agents play episode after episode."""
        while True:
            yield self.states.copy()
            if self.over:
                yield from aftermath(self.states)
                self.restart()
            else:
                self.advance()

    def close(self) -> None:
        self.recorder.close()

    def _after_frame(self) -> None:
        if not self.over:
            for pilot in self._pilots:
                pilot.look(self.states)


def events_now(state: State) -> set[Event]:
    kept = state.events[: state.event_count]
    return set(map(Event, kept["kind"][kept["frame"] == state.frame].tolist()))


def aftermath(states: np.ndarray) -> Iterator[np.ndarray]:
    """The last state of a game with its clock running on, which is all that its effects follow."""
    last = states.copy()
    for frames in range(1, AFTERMATH_FRAMES + 1):
        later = last.copy()
        later["frame"] += frames * last["terminated"]  # a game that only ran out of time stands still
        yield later
