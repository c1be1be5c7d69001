"""The compiled loops that run any game: frame skip, sticky actions, time limits and resets."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np

from arcade_envs.core.compiler import array, compiled, identifier, kernel
from arcade_envs.core.controller import Controls
from arcade_envs.core.game import Game, State, record
from arcade_envs.core.random import engine_bits, scramble, unit_interval
from arcade_envs.graphics.raster.stacks import push

BUILT_IN = -1.0
"""In the button column of a rival's controls: the game's own opponent plays this environment."""

BAD_ACTION = -1


class Settings(NamedTuple):
    frameskip: int
    max_frames: int
    max_steps: int
    sticky: float


LEVEL_RANGE = record(("start_level", "u8"), ("num_levels", "u8"))

SETTINGS = numba.typeof(Settings(0, 0, 0, 0.0))
LEVEL_RANGES = array(LEVEL_RANGE)
INDEX = numba.int64
ROWS = array(np.int64)
ACTIONS = array(np.int64, read_only=True)
CONTROLS = array(np.float32, 2)
RIVALS = array(np.float32, 3)
"""For each environment, the second seat's controls on each frame of a step, or one row for them all."""
OBSERVATIONS = array(np.float32, 2)


@compiled
def start_episode(s: State, levels: Any) -> None:
    s.episode_seed = s.engine_rng
    level = engine_bits(s)
    # Unlimited levels lie at or above start_level too, so that a lower range is held out.
    level = level % levels.num_levels if levels.num_levels else level >> np.uint64(1)
    level = np.add(level, levels.start_level)
    s.level_seed = level
    s.rng = scramble(level)
    s.difficulty = s.next_difficulty
    s.params = s.next_params
    s.frame = s.steps = s.score = s.event_count = 0
    s.total_reward = 0.0
    s.terminated = s.truncated = s.success = False
    for seat in range(2):
        s.held[seat].x = s.held[seat].y = 0.0
        s.held[seat].fire = False


@compiled
def read_controls(table: np.ndarray, row: int) -> Controls:
    row = np.uint64(row)  # type: ignore[assignment]
    return Controls(np.float64(table[row, 0]), np.float64(table[row, 1]), table[row, 2] > 0)


@compiled
def stick(s: State, seat: int, wanted: Controls, sticky: float) -> Controls:
    """The controls that reach the game: those of the frame before, with probability `sticky`."""
    if not sticky > 0:
        return wanted
    held = s.held[seat]
    if unit_interval(engine_bits(s)) >= sticky:
        held.x, held.y, held.fire = wanted
    return Controls(np.float64(held.x), np.float64(held.y), held.fire)


@compiled
def finish_step(s: State, settings: Settings, reward: float) -> None:
    s.steps += 1
    s.total_reward += reward
    # Like Gymnasium's TimeLimit, the step limit truncates even when the game ends on that step.
    s.truncated = (s.frame >= settings.max_frames) & (not s.terminated) | (s.steps >= settings.max_steps)


def _advance_function(game: Game) -> Callable[..., float]:
    tick, opponent = game.tick, game.opponent

    def advance(s: State, settings: Settings, wanted: Controls, rivals: np.ndarray, row: int) -> float:
        reward = 0.0
        first_frame, last_frame = s.frame + 1, min(s.frame + settings.frameskip, settings.max_frames)
        while True:
            s.frame += 1
            controls = stick(s, 0, wanted, settings.sticky)
            if opponent is None:
                reward += tick(s, controls)
            else:
                if rivals[row, 0, 2] == BUILT_IN:
                    rival = opponent(s, 1)
                else:
                    given = read_controls(rivals[row], min(s.frame - first_frame, rivals.shape[1] - 1))
                    rival = stick(s, 1, given, settings.sticky)
                reward += tick(s, controls, rival)
            if s.terminated | (s.frame >= last_frame):
                break
        finish_step(s, settings, reward)
        return reward

    advance.__qualname__ = f"advance_{identifier(game.id)}"
    return compiled(advance)


def info_columns(game: Game) -> list[tuple[str, str, np.dtype]]:
    """The keys of `info`, each with its state field and its type in a batch."""
    fields = {"score": "score", "level_seed": "level_seed", **game.info}
    success = [("is_success", "success", np.dtype(bool))] if game.has_success else []
    return [(key, field, np.dtype(np.int64)) for key, field in fields.items()] + success


def _report_function(game: Game, count: int) -> Callable[..., None]:
    """Writes the first `count` of `info_columns`. Numba reads a field only by a name that is a constant."""
    if not count:
        return _report_nothing
    column = count - 1
    report_earlier, field = _report_function(game, column), info_columns(game)[column][1]

    def report(s: State, columns: tuple[np.ndarray, ...], row: int) -> None:
        report_earlier(s, columns, row)
        columns[column][row] = s[field]

    report.__qualname__ = f"report_{identifier(game.id)}_{column}"
    return compiled(report)


@compiled
def _report_nothing(s: State, columns: tuple[np.ndarray, ...], row: int) -> None:
    pass


class Kernels:
    """One game's kernels, each compiled when it is first needed."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._advance = _advance_function(game)

    def _compile(self, function: Callable[..., Any], *arguments: Any, nogil: bool = True) -> Any:
        game = self._game
        calls: list[Callable[..., Any]] = [game.reset, game.tick, game.observe]
        name = f"{function.__name__}_{game.id}"
        return kernel(function, (array(game.state), *arguments), name=name, calls=calls, nogil=nogil)

    @functools.cached_property
    def reset(self) -> Callable[..., None]:
        reset_game = self._game.reset

        def reset(states: np.ndarray, levels: np.ndarray, rows: np.ndarray) -> None:
            for row in rows:
                start_episode(states[row], levels[row])
                reset_game(states[row])

        return self._compile(reset, LEVEL_RANGES, ROWS)

    @functools.cached_property
    def observe(self) -> Callable[..., None]:
        observe_game = self._game.observe

        def observe(states: np.ndarray, rows: np.ndarray, seat: int, out: np.ndarray) -> None:
            for row in rows:
                observe_game(states[row], seat, out[row])

        return self._compile(observe, ROWS, INDEX, OBSERVATIONS)

    @functools.cached_property
    def observe_stacks(self) -> Callable[..., None]:
        observe_game = self._game.observe

        def observe_stacks(
            states: np.ndarray, rows: np.ndarray, seat: int, history: np.ndarray, out: np.ndarray
        ) -> None:
            for row in rows:
                newest = out[row, -1]
                observe_game(states[row], seat, newest)
                push(newest.view(np.uint8), states[row].steps, history[row], out[row].view(np.uint8))

        return self._compile(observe_stacks, ROWS, INDEX, array(np.uint8, 3), array(np.float32, 3))

    @functools.cached_property
    def step_one(self) -> Callable[..., tuple[float, bool, bool]]:
        """Steps the first environment. Returning scalars is cheaper than filling arrays of one."""
        advance, observe = self._advance, self._game.observe

        def step_one(
            states: np.ndarray,
            settings: Settings,
            table: np.ndarray,
            action: int,
            rivals: np.ndarray,
            out: np.ndarray,
        ) -> tuple[float, bool, bool]:
            s = states[0]
            reward = 0.0
            if not (s.terminated | s.truncated):
                reward = advance(s, settings, read_controls(table, action), rivals, 0)
            observe(s, 0, out)
            return float(reward), bool(s.terminated), bool(s.truncated)

        return self._compile(step_one, SETTINGS, CONTROLS, INDEX, RIVALS, array(np.float32), nogil=False)

    @functools.cached_property
    def step(self) -> Callable[..., int]:
        """Steps environments `first` to `last`. Returns how many ended, or BAD_ACTION before any work."""
        advance, reset, observe = self._advance, self._game.reset, self._game.observe
        column_types = [array(kind) for _, _, kind in info_columns(self._game)]
        report = _report_function(self._game, len(column_types))

        def step(
            states: np.ndarray,
            settings: Settings,
            levels: np.ndarray,
            autoreset: bool,
            table: np.ndarray,
            actions: np.ndarray,
            rivals: np.ndarray,
            out: np.ndarray,
            rewards: np.ndarray,
            terminated: np.ndarray,
            truncated: np.ndarray,
            columns: tuple[np.ndarray, ...],
            first: int,
            last: int,
        ) -> int:
            rows = range(np.uint64(first), np.uint64(last))  # unsigned: no checks for negative indices
            highest = np.uint64(0)
            for row in rows:
                highest = max(highest, np.uint64(actions[row]))  # negative numbers look huge when unsigned
            if highest >= np.uint64(len(table)):
                return BAD_ACTION
            ended = 0
            for row in rows:
                s = states[row]
                reward = 0.0
                if not (s.terminated | s.truncated):
                    reward = advance(s, settings, read_controls(table, actions[row]), rivals, row)
                elif autoreset:
                    start_episode(s, levels[row])
                    reset(s)
                over, cut_short = s.terminated, s.truncated
                rewards[row], terminated[row], truncated[row] = reward, over, cut_short
                report(s, columns, row)
                ended += int(over | cut_short)
                observe(s, 0, out[row])
            return ended

        inputs = (SETTINGS, LEVEL_RANGES, numba.boolean, CONTROLS, ACTIONS, RIVALS)
        outputs = (OBSERVATIONS, array(np.float64), array(np.bool_), array(np.bool_))
        return self._compile(step, *inputs, *outputs, numba.types.Tuple(column_types), INDEX, INDEX)


kernels_for = functools.cache(Kernels)
