"""Anything with `predict`, together with the task and the wrappers that it was made for."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from arcade_envs.core.controller import ACTIONS
from arcade_envs.core.game import Game
from arcade_envs.core.registry import game_id, game_name, game_names, load_game
from arcade_envs.engine.actions import ActionSet
from arcade_envs.engine.options import IMAGE_OPTIONS, Options, observation_shape
from arcade_envs.engine.players import models
from arcade_envs.engine.players.wrappers import Stack, Wrapping, gymnasium_wrapping, vec_lenses
from arcade_envs.engine.task import Task, view_of

Given = Mapping[str, Any]
NOTHING: Given = {}
GIVE_WRAPPERS = (
    "If it trained behind wrappers, give them to it again: PPO.load(path, env=...) or wrappers=[...]"
)


@dataclass(frozen=True, eq=False)
class Player:
    """Takes the game's own observations, and gives the game's own actions."""

    agent: Any
    task: Task
    wrapping: Wrapping = Wrapping()  # noqa: RUF009
    masks: Callable[[], np.ndarray] | None = None
    """Gives the action masks of the batch that is being played."""

    @cached_property
    def keywords(self) -> set[str]:
        """The part of Stable-Baselines3's signature that the agent takes."""
        offered = {"state", "episode_start", "deterministic"}
        parameters = inspect.signature(self.agent.predict).parameters
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        return offered if takes_any else offered & set(parameters)

    def predict(
        self, observations: Any, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> tuple[Any, Any]:
        """For a batch. The state holds the agent's memory, and then what each lens has kept."""
        count = len(next(iter(observations.values())) if isinstance(observations, dict) else observations)
        starts = np.full(count, state is None) | (False if episode_start is None else episode_start)
        memory, *kept = state or [None] * (1 + len(self.wrapping.lenses))
        seen = self.through_lenses(observations, kept, starts)
        offered = {"state": memory, "episode_start": starts, "deterministic": deterministic}
        masks = {"action_masks": self.masks()} if self.masks else {}
        answer = self.agent.predict(seen, **{name: offered[name] for name in self.keywords}, **masks)
        actions, memory = answer if isinstance(answer, tuple) else (answer, None)
        if np.shape(actions)[:1] != (count,):
            raise ValueError(
                f"predict() was given a batch of {count} observations and must return an action for each, "
                f"not shape {tuple(np.shape(actions))}"
            )
        for lever in self.wrapping.levers:
            actions = lever(actions)
        return actions, (memory, *kept)

    def through_lenses(self, seen: Any, kept: list[Any], starts: np.ndarray) -> Any:
        for place, lens in enumerate(self.wrapping.lenses):
            seen, kept[place] = (
                lens(seen, kept[place], starts) if isinstance(lens, Stack) else (lens(seen), None)
            )
        return seen

    def told(self, options: Given) -> "Player":
        check_same_view(self.task, options)
        return replace(self, task=self.task.with_options(options))

    def on_trial(self, options: Given) -> "Player":
        """On its own task but on levels that it has not seen, unless `options` say otherwise."""
        task = self.task if options.get("num_levels") else self.task.held_out()
        return replace(self, task=task).told(options)

    def behind(self, venv: Any = None, replaced: Collection[str] = ()) -> "Player":
        """With the wrappers of the environment that its model holds. SB3's are those of `venv`, if given."""
        held = models.environment_of(self.agent)
        models.check_normalisation(self.agent, venv := venv or held)
        if venv is None:
            return self
        lenses, levers = gymnasium_wrapping(held or venv, replaced)
        return replace(self, wrapping=Wrapping(lenses + vec_lenses(venv), levers))

    def checked(self, observations: Any = None, actions: Any = None) -> "Player":
        """Refuse an agent whose spaces do not fit: the task's own, unless a wrapped game's are given."""
        game, options = load_game(self.task.game), self.task.parsed
        if self.masks is None and models.needs_masks(self.agent):
            raise ValueError(
                "this model learned with action masks, and a game has none. Give it the wrapper that made "
                "them, such as ActionMasker: evaluate(model, game, wrappers=[...])"
            )
        sees, does = (getattr(self.agent, name, None) for name in ("observation_space", "action_space"))
        if isinstance(sees, spaces.Box):
            self._check_sight(
                sees, _observation_space(game, options) if observations is None else observations
            )
        if actions is None:
            actions = ActionSet(game, options.full_action_space, options.continuous).make_space()
        if isinstance(does, spaces.Space) and does != actions and not self.wrapping.levers:
            raise ValueError(
                f"this agent was made for the actions {does}, and {self.task.name} here takes {actions}. "
                f"{GIVE_WRAPPERS}"
            )
        return self

    def _check_sight(self, sees: spaces.Box, shown: Any) -> None:
        obs_type, lenses = self.task.parsed.obs_type, self.wrapping.lenses
        blank = np.zeros((1, *shown.shape), shown.dtype)
        shape = self.through_lenses(blank, [None] * len(lenses), np.ones(1, bool)).shape[1:]
        transposed = shape[-1:] + shape[:-1] if obs_type == "rgb" else shape  # SB3 does that by itself
        if sees.shape not in (shape, transposed):
            fitting = [name for name in game_names() if (len(load_game(name).observations),) == sees.shape]
            hint = f" (the state of {' or '.join(fitting)})" if fitting else ""
            raise ValueError(
                f"this agent was made for observations of shape {sees.shape}{hint}, "
                f"and {self.task.name} with {obs_type} observations has shape {shape}. {GIVE_WRAPPERS}"
            )
        same_range = (sees.low.min(), sees.high.max()) == (shown.low.min(), shown.high.max())
        if models.is_sb3(self.agent) and not (same_range or lenses):
            raise ValueError(
                f"this model was made for observations on another scale, {sees}. {GIVE_WRAPPERS}"
            )


def _observation_space(game: Game, options: Options) -> spaces.Box:
    low, high, kind = (-1, 1, np.float32) if options.obs_type == "state" else (0, 255, np.uint8)
    return spaces.Box(low, high, observation_shape(game, options), kind)


def player_for(agent: Any, game: Game, told: Given = NOTHING, offered: Given = NOTHING) -> Player:
    """`agent`, ready to play `game`, or a ValueError that says what it was made for.

    `told` are options that the user chose for this agent. `offered` is the view of a game that it joins,
    which it takes where it has none of its own.
    """
    return as_made(agent, game, told, offered).on_trial(told).behind().checked()


def as_made(agent: Any, game: Game, told: Given = NOTHING, offered: Given = NOTHING) -> Player:
    """The agent with the task that it was made for. `told` and `offered` fill in what it leaves open."""
    pace = {name: value for name, value in offered.items() if name == "frameskip"}
    if isinstance(agent, Player):
        player = agent
    elif isinstance(getattr(agent, "player", None), Player):  # a zip that only torch can run
        player = replace(agent.player, task=agent.task)
    elif hasattr(agent, "fitted_to"):  # one of ours: a baseline adapts to the view, and a network checks it
        if agent.task.game != game.id:
            raise _for_another_game(agent.game, game)
        agent = agent.fitted_to({**(pace if agent.frameskip is None else {}), **view_of(told)})
        player = Player(agent, agent.task)
    else:
        player = Player(agent, _task_of_outsider(agent, game, told, offered, pace))
    if player.task.game == game.id:
        return player
    options = player.task.parsed  # only pixels, with the actions that all games share, carry over
    if options.obs_type == "state" or not (options.full_action_space or options.continuous):
        raise _for_another_game(player.task.name, game)
    return replace(player, task=Task(game.id, player.task.view))


def _task_of_outsider(agent: Any, game: Game, told: Given, offered: Given, pace: Given) -> Task:
    if not callable(getattr(agent, "predict", None)):
        raise ValueError(
            f"an agent needs a predict(observations) method, which {agent!r} lacks; "
            "arcade_agents.load gives one for a name or a path"
        )
    if isinstance(named := getattr(agent, "game", None), str) and game_id(named) != game.id:
        raise _for_another_game(named, game)
    states_any = isinstance(getattr(agent, "options", None), Mapping)
    stated = agent.options if states_any else {}
    if trained := models.task_trained_on(agent):
        return trained.with_options(stated)
    if models.has_spaces(agent):
        assumed = {**pace, **models.options_from_spaces(agent, game, {**stated, **told})}
    else:
        assumed = dict(pace if states_any else offered)
    return Task(game.id, {**assumed, **stated, **view_of(told)})


def _for_another_game(name: str, game: Game) -> ValueError:
    return ValueError(f"this agent was made for {name}, not {game_name(game.id)}")


def check_same_view(own: Task, told: Given) -> None:
    """A trained agent takes any frame skip, but what it sees and does is fixed."""
    options = own.parsed
    fixed = ["obs_type", *IMAGE_OPTIONS[options.obs_type], "continuous"]
    if not options.continuous and load_game(own.game).actions != ACTIONS:
        fixed.append("full_action_space")
    for name in fixed:
        if told.get(name) not in (None, made_for := getattr(options, name)):
            raise ValueError(
                f"this agent was made for {own.name} with {name}={made_for!r}, not {told[name]!r}"
            )
