"""Scripted players. A game's `scripted.py` has `play(observation, frameskip, sketch) -> Controls`.

`sketch` is a spare state record with the default parameters. A player that thinks ahead draws what it
observes into it and runs the game's own rules on it; it never sees the real state.
"""

import functools
import importlib
import itertools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from arcade_agents.agents.agent import Agent, MissingAgentError
from arcade_agents.baselines import baseline_file
from arcade_envs.core.controller import Controls
from arcade_envs.core.registry import baselines_package, game_ids, game_name, load_game
from arcade_envs.engine.actions import ActionSet

STICK = (-1.0, 0.0, 1.0)
POSITIONS = [Controls(*position) for position in itertools.product(STICK, STICK, (False, True))]


def scripted_games() -> list[str]:
    """The ids of the games that have a scripted agent."""
    return [game for game in game_ids() if baseline_file(game, "scripted.py")]


def script_of(game: str) -> Path:
    path = baseline_file(game, "scripted.py")
    if path is None:
        raise MissingAgentError(f"{game_name(game)} has no scripted agent: its baselines have no scripted.py")
    return path


class ScriptedAgent(Agent):
    """Plays from the state observation alone, with no memory and no randomness."""

    def __init__(self, game: str, options: Mapping[str, Any] | None = None) -> None:
        super().__init__(game, options)
        script_of(self.task.game)
        if self.obs_type != "state":
            raise ValueError(
                f"the scripted agent was made for {self.game} with obs_type='state', not {self.obs_type!r}"
            )
        parsed = self.task.parsed
        actions = ActionSet(load_game(self.task.game), parsed.full_action_space, parsed.continuous)
        self._action_for_position = np.array([actions.action_for(position) for position in POSITIONS])
        self._frameskip = parsed.frameskip

    def act(self, observations: np.ndarray, deterministic: bool) -> np.ndarray:
        newest = observations[:, -1] if len(self.observation_shape) > 1 else observations  # of a stack
        values = np.array(newest, np.float32, order="C")
        if not np.abs(values).max(initial=0) <= 1:  # compiled code would index with whatever it is given
            if np.isnan(values).any():
                raise ValueError("the scripted agent was given an observation that holds NaN")
            values.clip(-1, 1, out=values)
        positions = np.empty(len(observations), np.int64)
        play_batch, blank = _batch_player(self.task.game)
        sketch = blank.view(np.uint8).copy().view(blank.dtype)  # copying bytes is quicker than fields
        play_batch(values, self._frameskip, sketch, positions)
        return self._action_for_position[positions]

    def fitted_to(self, options: Mapping[str, Any]) -> Agent:
        return ScriptedAgent(self.task.game, {**self.task.options, **options})


@functools.cache
def _batch_player(game_id: str) -> tuple[Callable[..., None], np.ndarray]:
    """The compiled player, and a blank sketch."""
    import numba

    from arcade_envs.core.compiler import array, kernel

    game = load_game(game_id)
    play = importlib.import_module(f"{baselines_package(game_id)}.scripted").play
    blank = np.zeros(1, game.state)
    for param in game.params:
        blank["params"][param.name] = param.by_level[0]

    def play_batch(observations: np.ndarray, frameskip: int, sketch: np.ndarray, out: np.ndarray) -> None:
        for row in range(len(observations)):
            x, y, fire = play(observations[row], frameskip, sketch[0])
            across, down = 1 + (x > 0.5) - (x < -0.5), 1 + (y > 0.5) - (y < -0.5)
            out[row] = (across * len(STICK) + down) * 2 + bool(fire)  # an index into POSITIONS

    arguments = (array(np.float32, 2), numba.int64, array(game.state), array(np.int64))
    return kernel(play_batch, arguments, name=f"scripted_{game_id}", calls=[play, game.tick]), blank
