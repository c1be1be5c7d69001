"""Who plays the second seat of each environment."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from arcade_envs.core.game import Game
from arcade_envs.core.registry import load_game
from arcade_envs.engine.actions import ActionSet
from arcade_envs.engine.kernels import BUILT_IN
from arcade_envs.engine.options import IMAGE_OPTIONS, Options
from arcade_envs.engine.players import ask, check_player, check_seat


class Seated(NamedTuple):
    agent: Any
    rows: np.ndarray
    actions: ActionSet
    sees_pixels: bool


class Rivals:
    def __init__(self, game_id: str, count: int, options: Options) -> None:
        self._game_id, game = game_id, load_game(game_id)
        self.controls = np.full((count if game.seats == 2 else 0, 1, 3), BUILT_IN, np.float32)
        self.agents: list[Seated] = []
        self._options = options

    def assign(self, agent: Any, rows: np.ndarray) -> None:
        """Seat `agent` in `rows`; None seats the game's own opponent."""
        game = load_game(self._game_id)
        check_seat(game, 1)
        new = [] if agent is None else [Seated(agent, rows, *self._needs_of(game, agent))]
        others = [other._replace(rows=np.setdiff1d(other.rows, rows)) for other in self.agents]
        self.agents = [seated for seated in others + new if len(seated.rows)]
        self.controls[rows] = BUILT_IN

    def start_afresh(self, rows: np.ndarray, seeds: np.ndarray | None = None) -> None:
        """Call when `rows` are reset or restored, with the batch's seeds if the reset had any."""

    def choose(self, states: np.ndarray, observer: Any, foresee: Callable[..., None]) -> None:
        """Ask each agent for its next actions."""
        views = {seated.sees_pixels: observer.empty(seated.sees_pixels) for seated in self.agents}
        for view in views.values():
            observer.fill(states, np.arange(len(states)), 1, view)
        for agent, rows, action_set, pixels in self.agents:
            actions = ask(agent, views[pixels][rows])[0]
            try:
                self.controls[rows, 0] = action_set.controls(actions, len(rows))
            except ValueError as error:
                raise ValueError(f"the opponent's predict() is at fault: {error}") from None

    def _needs_of(self, game: Game, agent: Any) -> tuple[ActionSet, bool]:
        """An agent that states its `options` gets those; any other sees and acts as the first seat does."""
        check_player(agent, game)
        wanted = Options.parse(agent.options) if hasattr(agent, "options") else self._options
        pixels, view = wanted.obs_type != "state", ("obs_type", *IMAGE_OPTIONS[wanted.obs_type])
        if pixels and any(getattr(wanted, name) != getattr(self._options, name) for name in view):
            made_for = ", ".join(f"{name}={getattr(wanted, name)!r}" for name in view)
            raise ValueError(f"this opponent was made for {made_for}; give the environment the same")
        return ActionSet(game, wanted.full_action_space, wanted.continuous), pixels
