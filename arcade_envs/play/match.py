"""A recorded game that runs a frame at a time, with a person or an agent in each seat."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from arcade_envs.core.checks import check_names
from arcade_envs.core.controller import Controls
from arcade_envs.core.events import Event
from arcade_envs.core.game import Game, State
from arcade_envs.engine.kernels import kernels_for
from arcade_envs.engine.options import SHAPING_OPTIONS, Options
from arcade_envs.engine.players.mind import stream_for
from arcade_envs.engine.players.pilot import Pilot
from arcade_envs.engine.players.player import player_for
from arcade_envs.engine.task import Task
from arcade_envs.interfaces.env import ArcadeEnv
from arcade_envs.replay import Recorder

IDLE = Controls(0.0, 0.0, False)
ONLY_ROW = np.zeros(1, np.int64)
AFTERMATH_FRAMES = 60  # for the last explosion to play out


class Match:
    """`options` are an environment's. They override the task that the first seat's agent trained on."""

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
        check_names("option", options, vars(Options()))
        first = None if agent is None else player_for(agent, game, options)
        task = Task(game.id, options) if first is None else first.task
        view = {**task.view, "frameskip": task.parsed.frameskip}
        self.pilot = None if first is None else Pilot(first, 0, ONLY_ROW)
        self.rival = (
            None if opponent is None else Pilot(player_for(opponent, game, offered=view), 1, ONLY_ROW)
        )
        self._pilots = [pilot for pilot in (self.pilot, self.rival) if pilot]
        self.task = task

        # The game runs a frame at a time, so that a person can share it with any agent.
        rules = {name: value for name, value in task.options.items() if name not in SHAPING_OPTIONS}
        for name in ("full_action_space", "continuous"):
            rules[name] = any(getattr(pilot.options, name) for pilot in self._pilots)
        if steps := task.parsed.max_episode_steps:
            rules["max_episode_steps"] = min(steps * task.parsed.frameskip, 2**31 - 1)
        env = ArcadeEnv(game.id, frameskip=1, **rules)
        self._engine = env.engine
        _ = kernels_for(game).step_one  # compiled now, and not while a window waits for its first frame
        self.recorder = Recorder(env, folder)
        self.restart(seed)

    def restart(self, seed: int | None = None) -> None:
        self.recorder.reset(seed=seed)
        for seat, pilot in enumerate((self.pilot, self.rival)):
            if pilot and seed is not None:
                pilot.mind.use(stream_for(seed, seat))
        self.over = False
        self._after_frame()

    @property
    def states(self) -> np.ndarray:
        return self._engine.states

    def advance(self, first: Controls | None = None, second: Controls | None = None) -> None:
        """Play a frame. A seat that is given no controls is played by its agent, or the built-in opponent."""
        action_for = self._engine.actions.action_for
        action = action_for(first or (controls_held(self.pilot) if self.pilot else IDLE))
        second = second or (controls_held(self.rival) if self.rival else None)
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


def controls_held(pilot: Pilot) -> Controls:
    x, y, fire = pilot.controls[0].tolist()
    return Controls(x, y, fire > 0)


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
