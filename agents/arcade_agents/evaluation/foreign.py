"""Agents from elsewhere, such as Stable-Baselines3's models, and the options that their spaces call for."""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from arcade_agents.agents.agent import Agent
from arcade_envs import game_names, load_game
from arcade_envs.core.controller import ACTIONS
from arcade_envs.core.game import Game
from arcade_envs.core.registry import game_name
from arcade_envs.engine.actions import ActionSet
from arcade_envs.engine.options import SHAPING_OPTIONS, Options, observation_shape
from arcade_envs.engine.players import ask, normaliser_of

COLOURS = 3


class ForeignAgent(Agent):
    """Wraps anything with `predict`, passing it as much of Stable-Baselines3's signature as it takes."""

    def __init__(self, model: Any, game: Game, options: Mapping[str, Any]) -> None:
        if not callable(getattr(model, "predict", None)):
            raise ValueError(
                f"an agent needs a predict(observations) method, which {model!r} lacks; "
                "arcade_agents.load gives one for a name or a path"
            )
        super().__init__(game.name, options_for(model, game, options))
        self._model = model
        self._keywords = set(inspect.signature(model.predict).parameters)
        last_seen: Any = getattr(model, "_last_obs", None)
        beyond_range = getattr(last_seen, "dtype", None) == np.float32 and np.abs(last_seen).max() > 1
        if beyond_range and normaliser_of(model) is None:
            raise ValueError(
                "this model was trained on normalised observations, and their statistics are not part of it. "
                "Load it with its VecNormalize, as in PPO.load(path, env=your_vec_normalize)"
            )
        self.forget()

    def forget(self) -> None:
        """Start a new batch of episodes."""
        self._memory: Any = None
        self._starting = True

    def act(self, observations: np.ndarray, deterministic: bool) -> np.ndarray:
        starts = np.full(len(observations), self._starting)
        offered = {"state": self._memory, "episode_start": starts, "deterministic": deterministic}
        taken = {name: value for name, value in offered.items() if name in self._keywords}
        actions, self._memory = ask(self._model, observations, **taken)
        self._starting = False
        if np.shape(actions)[:1] != (len(observations),):
            raise ValueError(
                f"predict() was given a batch of {len(observations)} observations and must return an action "
                f"for each, not shape {tuple(np.shape(actions))}"
            )
        return actions


def options_for(model: Any, game: Game, given: Mapping[str, Any]) -> dict[str, Any]:
    """The `given` options, completed from what `model` reveals, and checked against its spaces."""
    sees, does = getattr(model, "observation_space", None), getattr(model, "action_space", None)
    options = {**_implied_by_spaces(sees, does, game), **_options_trained_with(model, game), **given}
    parsed = Options.parse(options)
    shape = observation_shape(game, parsed)
    channels_first = shape[-1:] + shape[:-1] if parsed.obs_type == "rgb" else shape
    if sees is not None and sees.shape not in (shape, channels_first):
        fitting = [name for name in game_names() if (len(load_game(name).observations),) == sees.shape]
        hint = f" (the state of {' or '.join(fitting)})" if fitting else ""
        raise ValueError(
            f"this agent was made for observations of shape {sees.shape}{hint}, "
            f"and {game.name} with {parsed.obs_type} observations has shape {shape}"
        )
    actions = ActionSet(game, parsed.full_action_space, parsed.continuous).make_space()
    if does is not None and does != actions:
        raise ValueError(f"this agent was made for the actions {does}, and {game.name} here takes {actions}")
    return options


def _implied_by_spaces(sees: Any, does: Any, game: Game) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if isinstance(does, spaces.Box):
        options["continuous"] = True
    elif does == spaces.Discrete(len(ACTIONS)) and game.actions != ACTIONS:
        options["full_action_space"] = True
    if isinstance(sees, spaces.Box) and len(sees.shape) == 3:
        first, size, last = sees.shape
        if COLOURS in (first, last):  # Stable-Baselines3 moves the colours to the front
            options.update(obs_type="rgb", image_size=size)
        else:
            options.update(obs_type="grayscale", image_size=size, frame_stack=first)
    return options


def _options_trained_with(model: Any, game: Game) -> dict[str, Any]:
    """What a model states, or the batch that it trained on shows. Spaces alone cannot give a frame skip."""
    if isinstance(getattr(model, "game", None), str) and game_name(model.game) != game.name:
        raise ValueError(f"this agent was made for {model.game}, not {game.name}")
    if isinstance(stated := getattr(model, "options", None), Mapping):
        return {name: stated[name] for name in SHAPING_OPTIONS if name in stated}
    engine = getattr(getattr(getattr(model, "env", None), "unwrapped", None), "engine", None)
    if engine is None:
        return {}
    spaces_differ = engine.options.obs_type == "state" or not engine.options.full_action_space
    if engine.game.name != game.name and spaces_differ:
        raise ValueError(f"this agent was made for {engine.game.name}, not {game.name}")
    return {name: getattr(engine.options, name) for name in SHAPING_OPTIONS}
