"""One recorded episode, and playing it again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import gymnasium
import numpy as np

from arcade_envs.core.checks import check_int, check_names
from arcade_envs.core.game import Game
from arcade_envs.core.registry import load_game
from arcade_envs.engine.actions import ActionSet
from arcade_envs.engine.options import MAX_FRAMES, OPTION_NAMES, Options
from arcade_envs.engine.task import NOT_OF_THE_TASK
from arcade_envs.engine.upcoming import Upcoming
from arcade_envs.interfaces.env import StepResult

STORED_OPTIONS = tuple(name for name in OPTION_NAMES if name not in NOT_OF_THE_TASK)
VIEW_OPTIONS = ("obs_type", "image_size", "frame_stack", "render_mode")
"""These change what is seen of an episode, and never what happens in it."""


@dataclass(frozen=True, eq=False)
class Replay:
    """All that it takes to play an episode again, and how that should come out."""

    id: str
    options: Mapping[str, Any]
    """The environment's options, where they differ from the defaults."""
    seed: int
    score: int
    frames: int
    actions: np.ndarray = field(repr=False)
    rival: np.ndarray | None = field(default=None, repr=False)
    """The second seat's (x, y, fire) at each step or frame. None if the built-in opponent had it."""

    def __post_init__(self) -> None:
        game = self.game
        check_int("seed", self.seed, 0, 2**64 - 1)
        check_int("score", self.score, -(2**31), 2**31 - 1)
        check_int("frames", self.frames, 1, MAX_FRAMES)
        steps = check_int("the number of actions", len(self.actions), 1, self.frames)
        check_names("replay option", self.options, STORED_OPTIONS)
        options = Options.parse(self.options)
        Upcoming(game, np.zeros(1, game.state), options)  # which checks the parameters
        ActionSet(game, options.full_action_space, options.continuous).controls(self.actions, steps)
        if self.rival is not None:
            if game.seats == 1:
                raise ValueError(f"{game.title} has one seat, so its replays hold no rival")
            shapes = (steps, 3), (steps, options.frameskip, 3)
            if self.rival.shape not in shapes or not (np.abs(self.rival) <= 1).all():
                raise ValueError("the rival's controls must be three numbers from -1 to 1 for each action")

    @property
    def game(self) -> Game:
        return load_game(self.id)

    def make_env(self, **view: Any) -> gymnasium.Env[Any, Any]:
        """The environment that it was recorded in. `view` may change the observations and `render_mode`."""
        spec = gymnasium.spec(self.game.id)  # given an id, Gymnasium would advise a newer version
        return gymnasium.make(spec, **self.options_for(view))

    def options_for(self, view: Mapping[str, Any]) -> dict[str, Any]:
        check_names("way to view a replay", view, VIEW_OPTIONS)
        options, seen = dict(self.options), self.options.get("obs_type", "state")
        if view.get("obs_type", seen) != seen:  # its stack and size were chosen for the other observations
            options.pop("frame_stack", None)
            if view["obs_type"] == "state":
                options.pop("image_size", None)
        return {**options, **view}

    def steps(self, env: Any) -> Iterator[StepResult]:
        """Step `env`, made by `make_env` and reset with `seed`. A wrong outcome is a ValueError."""
        state, rivals = env.unwrapped.state, env.unwrapped.engine.rivals
        ended = False
        for index, action in enumerate(self.actions):
            if ended:
                raise self._mismatch(f"it ends after {index:,} of its {len(self.actions):,} actions")
            if self.rival is not None:
                rivals.controls = np.array(self.rival[index], np.float32).reshape(1, -1, 3)
            result = env.step(action)
            ended = result[2] or result[3]
            yield result
        if (state.score, state.frame) != (self.score, self.frames):
            raise self._mismatch(
                f"it claims a score of {self.score:,} in {self.frames:,} frames, "
                f"and its actions give {state.score:,} in {state.frame:,}"
            )

    def check(self) -> int:
        """Play it again and return its score, or raise ValueError if that is not the one recorded."""
        with self.make_env(obs_type="state") as env:
            env.reset(seed=self.seed)
            for _ in self.steps(env):
                pass
        return self.score

    def states(self) -> Iterator[np.ndarray]:
        """The state at the start and after every frame, whatever the frame skip, each an array of one."""
        shown: list[np.ndarray] = []
        env: Any = self.make_env(obs_type="state")
        with env:
            env.reset(seed=self.seed)
            engine = env.unwrapped.engine
            yield engine.states.copy()
            engine.on_frame = lambda states: shown.append(states.copy())
            for _ in self.steps(env):
                yield from shown
                shown.clear()

    def _mismatch(self, how: str) -> ValueError:
        return ValueError(f"the replay does not check out: {how}. It was edited, or made under other rules.")
