"""Who plays the second seat of each environment."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from arcade_envs.core.registry import load_game
from arcade_envs.engine.kernels import BUILT_IN
from arcade_envs.engine.observer import Observer
from arcade_envs.engine.options import IMAGE_OPTIONS, Options
from arcade_envs.engine.players import check_seat
from arcade_envs.engine.players.mind import stream_for
from arcade_envs.engine.players.pilot import Pilot
from arcade_envs.engine.players.player import player_for
from arcade_envs.engine.task import view_of

Foresee = Callable[[np.ndarray, int, np.ndarray], None]
"""`foresee(copy, frames, controls)` plays some frames of the coming step on a copy of the states."""


class Rivals:
    def __init__(self, game_id: str, count: int, options: Options) -> None:
        self.controls = np.full((count if load_game(game_id).seats == 2 else 0, 1, 3), BUILT_IN, np.float32)
        self.agents: list[Pilot] = []
        self._game_id, self._options = game_id, options
        self._stride = options.frameskip
        """Frames between the moments at which some agent may decide."""
        self._seed: int | None = None

    def assign(self, agent: Any, rows: np.ndarray) -> None:
        """Seat `agent` in `rows`; None seats the game's own opponent."""
        game, frameskip = load_game(self._game_id), self._options.frameskip
        check_seat(game, 1)
        new = []
        if agent is not None:
            view = {**view_of(self._options.changed()), "frameskip": frameskip}
            new.append(Pilot(player_for(agent, game, offered=view), 1, np.unique(rows)))
            new[0].mind.use(None if self._seed is None else stream_for(self._seed, 1))
        for pilot in self.agents:
            pilot.seated &= ~np.isin(pilot.rows, rows)
        self.agents = [pilot for pilot in self.agents + new if pilot.seated.any()]
        self._stride = math.gcd(frameskip, *(pilot.options.frameskip for pilot in self.agents))
        shape = (len(self.controls), 1 if self._stride == frameskip else frameskip, 3)
        self.controls = np.full(shape, BUILT_IN, np.float32)

    def start_afresh(self, rows: np.ndarray, seeds: np.ndarray | None = None) -> None:
        """Call when `rows` are reset or restored, with the batch's seeds if the reset had any."""
        if seeds is not None and len(rows):
            self._seed = int(seeds[rows[0]])
        for pilot in self.agents:
            pilot.start_afresh(rows)
            if seeds is not None:
                pilot.mind.use(stream_for(self._seed, 1))

    def choose(self, states: np.ndarray, observer: Observer, foresee: Foresee) -> None:
        """Fill `controls` for the coming step."""
        stride, controls = self._stride, self.controls
        for frame in range(0, self._options.frameskip, stride):
            if frame:
                states = states.copy() if frame == stride else states
                foresee(states, stride, controls[:, frame - 1 : frame].copy())
            for pilot in self.agents:
                try:
                    pilot.look(states, observer if self._shares_view(pilot.options) else None)
                except ValueError as error:
                    raise ValueError(f"the opponent's predict() is at fault: {error}") from error
                controls[pilot.rows[pilot.seated], frame:] = pilot.controls[pilot.seated, None]

    def _shares_view(self, theirs: Options) -> bool:
        names = ("frameskip", "obs_type", *IMAGE_OPTIONS[theirs.obs_type])
        return all(getattr(theirs, name) == getattr(self._options, name) for name in names)
