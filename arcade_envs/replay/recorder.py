"""The one recorder, for people, agents and users' own loops."""

import dataclasses
import functools
import math
import os
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import wrappers

from arcade_envs.core.game import Game
from arcade_envs.engine.kernels import BUILT_IN
from arcade_envs.engine.options import MAX_FRAMES
from arcade_envs.interfaces.env import ArcadeEnv
from arcade_envs.replay.episode import STORED_OPTIONS, Replay
from arcade_envs.replay.storage import SUFFIX, encode
from arcade_envs.storage.files import prepare_folder, user_path, write_numbered

ADDED_BY_MAKE = (
    wrappers.TimeLimit,
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RenderCollection,
)
NEXT_EPISODE_FIELDS = ("next_difficulty", "next_params", "overridden")


class Moment(NamedTuple):
    """A state that the episode passed through, and the step that led to it."""

    fingerprint: int
    score: int
    frame: int
    action: Any
    rival: list[list[float]] | None


class Recorder(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """Keeps a replay of each episode in `replays`, and writes it into `folder` if one is given.

    An episode is kept when it ends, or as far as it got when `reset` or `close` cuts it short. Restoring
    an earlier state of the episode rewinds its recording. Any other jump stops it until the next reset.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], folder: str | os.PathLike[str] | None = None) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, folder=folder and os.fspath(folder))
        self._game_env, self._step_limit = _unwrap(env)
        super().__init__(env)
        self.replays: list[Replay] = []
        self.paths: list[Path] = []
        self._folder = None if folder is None else user_path(folder).absolute()
        if self._folder:
            prepare_folder(self._folder)  # a bad folder fails before anyone has played
        self._seed = 0
        self._options: dict[str, Any] = {}
        self._moments: list[Moment] = []
        self._unkept = False

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        result = self.env.reset(seed=seed, options=options)
        try:
            self._keep()
        finally:
            self._seed, self._options = int(self._game_env.state.episode_seed), _options_of(self._game_env)
            self._moments = [self._moment(None, None)]
        return result

    def step(self, action: Any) -> Any:
        recording = self._follow()
        result = self.env.step(action)
        if recording:
            rivals = self._game_env.engine.rivals.controls
            self._note(action, rivals[0].tolist() if len(rivals) else None, result)
        return result

    def step_against(self, action: Any, rival_action: Any) -> Any:
        """Step a two-seat game with both seats' actions."""
        recording = self._follow()
        result = self._game_env.step_against(action, rival_action)
        if recording:
            table, row = self._game_env.engine.actions.read_one(rival_action)
            self._note(action, [table[row].tolist()], result)
        return result

    def close(self) -> None:
        try:
            self._keep()
        finally:
            super().close()

    def _follow(self) -> bool:
        """Catch up with what was done to the game behind this wrapper. Returns whether to record a step."""
        if not self._moments:
            return False
        state = self._game_env.state
        steps = int(state.steps)
        if steps < len(self._moments) and self._moments[steps].fingerprint == self._fingerprint():
            del self._moments[steps + 1 :]
            return not (state.terminated or state.truncated)
        self._keep()
        self._moments = []
        gymnasium.logger.warn(
            "The game is in a state that the recorded actions do not lead to, as after restore_state from "
            "another episode. The replay stops there, and recording starts again at the next reset()."
        )
        return False

    def _note(self, action: Any, rival: list[list[float]] | None, result: Any) -> None:
        actions = self._game_env.engine.actions
        table, row = actions.read_one(action)
        self._moments.append(self._moment(table[row].tolist() if actions.continuous else row, rival))
        self._unkept = True
        if result[2] or result[3]:
            self._keep()

    def _moment(self, action: Any, rival: list[list[float]] | None) -> Moment:
        state = self._game_env.state
        return Moment(self._fingerprint(), int(state.score), int(state.frame), action, rival)

    def _fingerprint(self) -> int:
        engine = self._game_env.engine
        return zlib.crc32((engine.states.view(np.uint8) & _episode_mask(engine.game)).data)

    def _keep(self) -> None:
        unkept, self._unkept = self._unkept, False
        if not unkept or len(self._moments) < 2:
            return
        game, steps = self._game_env.game, self._moments[1:]
        actions = np.array([step.action for step in steps], self.action_space.dtype)
        rival = _rival_controls([step.rival for step in steps])
        options = dict(self._options)
        if len(steps) <= self._step_limit < options.get("max_episode_steps", math.inf):
            options["max_episode_steps"] = self._step_limit
        replay = Replay(game.id, options, self._seed, steps[-1].score, steps[-1].frame, actions, rival)
        self.replays.append(replay)
        if self._folder:
            self.paths.append(save_numbered(replay, self._folder, len(self.paths) + 1))


def _rival_controls(steps: list[Any]) -> np.ndarray | None:
    """A row for each step, or for each of its frames if an opponent decided more often than the steps."""
    if all(rows is None or rows[0][2] == BUILT_IN for rows in steps):
        return None
    frames = max(map(len, steps))
    controls = np.array([np.broadcast_to(rows, (frames, 3)) for rows in steps], np.float32)
    return controls[:, 0] if frames == 1 else controls


def save_numbered(replay: Replay, folder: Path, first: int = 1) -> Path:
    return write_numbered(folder, replay.game.name, SUFFIX, encode(replay), first)


def _unwrap(env: Any) -> tuple[ArcadeEnv, float]:
    """The game, and the limit on steps that `gymnasium.make` keeps from it by wrapping it instead."""
    limit = math.inf
    while isinstance(env, ADDED_BY_MAKE):
        if isinstance(env, wrappers.TimeLimit) and env.spec:
            limit = min(limit, env.spec.max_episode_steps or math.inf)
        env = env.env
    if not isinstance(env, ArcadeEnv):
        raise ValueError(
            f"Recorder wraps one arcade game straight from gymnasium.make, not a {type(env).__name__}. "
            "Put other wrappers around it, so that it sees the actions that the game gets."
        )
    return env, limit if limit <= MAX_FRAMES else math.inf


def _options_of(env: ArcadeEnv) -> dict[str, Any]:
    """Those of the episode that has just started, since `reset` and `configure` can change some."""
    difficulty, values = int(env.state.difficulty), env.state.params
    changed = {
        param.name: values[param.name].item()
        for param in env.game.params
        if values[param.name] != param.by_level[difficulty]
    }
    levels = {name: env.engine.upcoming.value(name, 0) for name in ("start_level", "num_levels")}
    options = dataclasses.replace(env.engine.options, difficulty=difficulty, params=changed or None, **levels)
    return {name: value for name, value in options.changed().items() if name in STORED_OPTIONS}


@functools.cache
def _episode_mask(game: Game) -> np.ndarray:
    """Hides the bytes of a state that `configure` changes, which wait for the next episode."""
    mask = np.full(game.state.itemsize, 0xFF, np.uint8)
    for name in NEXT_EPISODE_FIELDS:
        dtype, offset = game.state.fields[name][:2]  # type: ignore[index]
        mask[offset : offset + dtype.itemsize] = 0
    return mask
