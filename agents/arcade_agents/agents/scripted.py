"""Scripted players. Each game's module has `play(observation, frameskip, sketch) -> Controls`.

`sketch` is a spare state record with the default parameters. A player that thinks ahead draws what it
observes into it and runs the game's own rules on it; it never sees the real state.
"""

import functools
import importlib
import itertools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from arcade_agents.agents.agent import Agent, MissingAgentError
from arcade_envs import load_game
from arcade_envs.core.controller import Controls
from arcade_envs.engine.actions import ActionSet
from arcade_envs.engine.options import Options

SCRIPTED_GAMES = ("shooter", "flappy", "breakout", "spacewar", "collector")

STICK = (-1.0, 0.0, 1.0)
POSITIONS = [Controls(*position) for position in itertools.product(STICK, STICK, (False, True))]


class ScriptedAgent(Agent):
    """Plays from the state observation alone, with no memory and no randomness."""

    def __init__(self, game: str, options: Mapping[str, Any] | None = None) -> None:
        super().__init__(game, options)
        if self.game not in SCRIPTED_GAMES:
            raise MissingAgentError(f"{self.game} has no scripted agent; {', '.join(SCRIPTED_GAMES)} do")
        if self.obs_type != "state":
            raise ValueError(
                f"the scripted agent was made for {self.game} with obs_type='state', not {self.obs_type!r}"
            )
        parsed = Options.parse(self.options)
        self._state = load_game(game).state
        actions = ActionSet(load_game(game), parsed.full_action_space, parsed.continuous)
        self._action_for_position = np.array([actions.action_for(position) for position in POSITIONS])
        self._frameskip = parsed.frameskip

    def act(self, observations: np.ndarray, deterministic: bool) -> np.ndarray:
        values = np.array(observations, np.float32, order="C")
        if not np.abs(values).max(initial=0) <= 1:  # compiled code would index with whatever it is given
            if np.isnan(values).any():
                raise ValueError("the scripted agent was given an observation that holds NaN")
            values.clip(-1, 1, out=values)
        positions = np.empty(len(observations), np.int64)
        play_batch, blank = _batch_player(self.game)
        sketch = blank.copy().view(self._state)
        play_batch(values, self._frameskip, sketch, positions)
        return self._action_for_position[positions]

    def fitted_to(self, options: Mapping[str, Any]) -> Agent:
        return ScriptedAgent(self.game, {**self.options, **options})


@functools.cache
def _batch_player(name: str) -> tuple[Callable[..., None], np.ndarray]:
    """The compiled player, and the bytes of a blank sketch."""
    import numba

    from arcade_envs.core.compiler import array, kernel

    game = load_game(name)
    play = importlib.import_module(f"arcade_agents.baselines.{name}.scripted").play
    blank = np.zeros(1, game.state)
    for param in game.params:
        blank["params"][param.name] = param.by_level[0]

    def play_batch(observations: np.ndarray, frameskip: int, sketch: np.ndarray, out: np.ndarray) -> None:
        for row in range(len(observations)):
            x, y, fire = play(observations[row], frameskip, sketch[0])
            out[row] = (int(x + 1) * len(STICK) + int(y + 1)) * 2 + fire  # an index into POSITIONS

    arguments = (array(np.float32, 2), numba.int64, array(game.state), array(np.int64))
    return kernel(play_batch, arguments, name=f"scripted_{name}", calls=[play]), blank.view(np.uint8)
