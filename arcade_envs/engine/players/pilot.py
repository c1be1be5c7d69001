"""A player at the controls of games that may run at another pace, with other observations, than its own."""

import dataclasses
import functools
from typing import Any

import numpy as np

from arcade_envs.core.registry import load_game
from arcade_envs.engine.actions import ActionSet
from arcade_envs.engine.observer import Observer
from arcade_envs.engine.options import observation_shape
from arcade_envs.engine.players import check_seat
from arcade_envs.engine.players.mind import Mind
from arcade_envs.engine.players.player import Player
from arcade_envs.engine.players.wrappers import Stack

AT_ONCE = -1


class Pilot:
    """Shows an agent just what its own environment would, as often, and holds its action in between."""

    def __init__(self, player: Player, seat: int, rows: np.ndarray) -> None:
        self.player, self.rows, self.options = player, rows, player.task.parsed
        game, options, count = load_game(player.task.game), self.options, len(rows)
        check_seat(game, seat)
        self.actions = ActionSet(game, options.full_action_space, options.continuous)
        self.mind = Mind(player, count)
        self.controls = np.zeros((count, 3), np.float32)
        kind = np.float32 if options.obs_type == "state" else np.uint8
        self.observations = np.zeros((count, *observation_shape(game, options)), kind)
        """What each row was shown at its latest decision."""
        self.next_frame = np.full(count, AT_ONCE)
        """When each row decides next."""
        self.seated = np.ones(count, bool)
        """Rows that another agent has taken over keep their place, for the sake of this one's memory."""
        self._seat = seat

    @property
    def agent(self) -> Any:
        return self.player.agent

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_eye"}

    def start_afresh(self, rows: np.ndarray) -> None:
        """The games in these rows of the batch have jumped, so treat them as new episodes."""
        self.next_frame[np.isin(self.rows, rows)] = AT_ONCE

    def look(self, states: np.ndarray, observer: Observer | None = None) -> bool:
        """Let the agent decide in the rows that are due, and return whether there were any.

        `observer` is the batch's own, if it has this agent's view and pace. Its frame stacks are then used,
        and so are part of a cloned state.
        """
        frames = states["frame"][self.rows]
        playing = self.seated & ~(states["terminated"][self.rows] | states["truncated"][self.rows])
        starts = playing & ((frames == 0) | (self.next_frame == AT_ONCE))
        due = starts | (playing & (frames >= self.next_frame))
        if not due.any():
            return False
        self._observe(states, due, starts, observer)
        actions = self.mind.decide(self.observations.copy(), due, starts)
        self.controls[due] = self.actions.controls(actions, int(due.sum()))
        self.next_frame[due] = frames[due] + self.options.frameskip
        return True

    def _observe(
        self, states: np.ndarray, due: np.ndarray, starts: np.ndarray, observer: Observer | None
    ) -> None:
        rows = self.rows[due]
        eye = observer or self._eye(len(states))
        seen = eye.empty()
        eye.fill(states, rows, self._seat, seen)
        if observer is None and self.options.stacked:
            newest = seen[rows].reshape(len(rows), *self.observations.shape[2:])
            earlier = self.observations[due].swapaxes(0, 1)
            self.observations[due] = Stack(self.options.frame_stack)(newest, earlier, starts[due])[0]
        else:
            self.observations[due] = seen[rows]

    @functools.cached_property
    def _eye(self) -> Any:
        """Gives an observer of single frames for a batch's size. It holds kernels, so is not pickled."""
        single = dataclasses.replace(self.options, frame_stack=1)
        return functools.cache(functools.partial(Observer, load_game(self.player.task.game), options=single))
