"""The batch engine: every interface is a thin adapter over this class."""

import dataclasses
import functools
import math
from collections.abc import Callable, Iterator, Mapping
from operator import index
from typing import Any

import numpy as np
from gymnasium.error import ClosedEnvironmentError, ResetNeeded
from numpy import int64, ndarray

from arcade_envs.core.checks import check_int
from arcade_envs.core.game import Game
from arcade_envs.core.registry import load_game
from arcade_envs.engine.actions import INT64, ActionSet
from arcade_envs.engine.kernels import BAD_ACTION, Settings, info_columns, kernels_for
from arcade_envs.engine.observer import Observer, new_arrays
from arcade_envs.engine.options import MAX_FRAMES, Options, Seeds, observation_shape, stream_seeds
from arcade_envs.engine.records import checked_records, layout_of
from arcade_envs.engine.rivals import Rivals
from arcade_envs.engine.snapshot import Snapshot, check_fits
from arcade_envs.engine.threads import Crew, insist
from arcade_envs.engine.upcoming import Upcoming

MAX_ENVS = 2**22
MAX_BYTES = 2**34  # of state and one step's observations
INTEGERS = (int, int64)  # the usual types of one action, which skip the general checks

Step = tuple[ndarray, ndarray, ndarray, ndarray, Any, int]
"""Observations, rewards, terminated, truncated, a report, and how many environments have ended."""


class Engine:
    def __init__(self, game: Game, count: int, options: Options) -> None:
        self.game = game
        self.count = check_int("num_envs", count, 1, MAX_ENVS)
        self.options = dataclasses.replace(options, opponent=None)  # `rivals` knows who is seated now
        _check_memory(game, self.count, options)
        self.states = np.zeros(self.count, game.state)
        self.all_rows = np.arange(self.count, dtype=int64)
        self.actions = ActionSet(game, options.full_action_space, options.continuous)
        self._choices = 0 if options.continuous else len(self.actions.table)
        self.observer = Observer(game, self.count, options)
        self.rivals = Rivals(game.id, self.count, self.options)
        self.on_frame: Callable[[ndarray], None] | None = None
        """If set, it is shown the first environment's state after each frame within a step."""
        self.running = self.closed = False
        self.seeded = False
        """Whether the random streams have begun. Until then a copy is free to go its own way."""
        self.upcoming = Upcoming(game, self.states, self.options)

        max_frames = options.max_num_frames_per_episode or game.max_frames
        max_steps = options.max_episode_steps or MAX_FRAMES + 1
        self.step_limit = min(math.ceil(max_frames / options.frameskip), max_steps)
        self._settings = Settings(options.frameskip, max_frames, max_steps, options.repeat_action_probability)
        self._kernels = kernels_for(game)
        self._bytes = self.states.view(np.uint8).reshape(self.count, -1)
        self._crew = Crew(self.count, options.num_threads)
        self._columns = info_columns(game)
        self.info_fields = {key: self.states[field] for key, field, _ in self._columns}
        self.info_keys = list(self.info_fields)
        # Memory views give Python's own numbers, and quickly.
        self._scores, self._levels, *others = (field.data for field in self.info_fields.values())
        self._other_info = tuple(zip(self.info_keys[2:], others, strict=True))

        def outputs(*kinds: Any) -> Iterator[tuple[ndarray, ...]]:
            return zip(*(new_arrays((self.count,), kind) for kind in kinds), strict=False)

        self._new_results = outputs(float, bool, bool)
        self._new_columns = outputs(*(kind for _, _, kind in self._columns))
        self._new_vectors = new_arrays(self.observer.vectors_shape, np.float32)
        self._new_vector = new_arrays(self.observer.vectors_shape[1:], np.float32)
        self.new_masks = new_arrays((self.count,), bool, np.ones)
        if options.opponent is not None:
            self.rivals.assign(options.opponent, self.all_rows)

    def rows(self, indices: Any) -> ndarray:
        """Row numbers for None (all), an index, a sequence of them or a boolean mask."""
        if indices is None:
            return self.all_rows
        try:
            return self.all_rows[list(indices) if isinstance(indices, tuple) else indices].ravel()
        except (IndexError, ValueError) as error:
            raise ValueError(f"indices must pick from {self.count} environments: {error}") from None

    def reset(self, rows: ndarray, seeds: Seeds = None, changes: Mapping[str, Any] | None = None) -> None:
        """Start new episodes in `rows`. `seeds` covers the whole batch; `changes` are `reset`'s options."""
        self._check_can_start("reset", rows)
        values, given = stream_seeds(seeds, self.count)
        if changes:
            self.upcoming.change_at_reset(rows, changes)
        streams, seeded = self.states["engine_rng"], rows[given[rows]]
        if not self.seeded:
            streams[:] = np.random.default_rng().integers(2**64, size=self.count, dtype=np.uint64)
        streams[seeded] = values[seeded]
        self._start_episodes(rows)
        self.observer.forget(rows)
        self.rivals.start_afresh(rows, values if len(seeded) else None)
        self.running, self.closed, self.seeded = True, False, True

    def restart(self, rows: ndarray, observations: ndarray) -> None:
        """Start new episodes in `rows`, and put their first observations into `observations`."""
        self._start_episodes(rows)
        self.observer.fill(self.states, rows, 0, observations)

    def _start_episodes(self, rows: ndarray) -> None:
        if self.upcoming.ranges:
            self.upcoming.draw_params(rows)
        self._kernels.reset(self.states, self.upcoming.levels, rows)

    def ended_rows(self) -> ndarray:
        return np.flatnonzero(self.states["terminated"] | self.states["truncated"])

    def settle(self, restart: bool = False) -> None:
        """Do what follows the rules in a step that an exception cut short. It is harmless after any other."""

        def finish() -> None:
            if restart and self.running:
                self._start_episodes(self.ended_rows())
            if self.observer.stacked:
                self.observe()

        insist(finish)

    def info(self) -> dict[str, ndarray]:
        """What `info` holds now, as a new array for each key."""
        info = {key: self.info_fields[key].astype(kind) for key, _, kind in self._columns}
        if self.upcoming.huge_levels:
            info["level_seed"] = info["level_seed"].view(np.uint64)
        return info

    def info_of_one(self) -> dict[str, Any]:
        info: dict[str, Any] = {"score": self._scores[0], "level_seed": self._levels[0]}
        for key, values in self._other_info:
            info[key] = values[0]
        if self.upcoming.huge_levels:
            info["level_seed"] = np.uint64(info["level_seed"])
        return info

    def observe(self, seat: int = 0, pixels: bool | None = None) -> ndarray:
        self.check_running("observe")
        out = self.observer.empty(pixels)
        self.observer.fill(self.states, self.all_rows, seat, out)
        return out

    def step(self, actions: Any, autoreset: bool) -> Step:
        """`advance`, with only the scores as its report."""
        observations, rewards, terminated, truncated, columns, ended = self.advance(actions, autoreset)
        return observations, rewards, terminated, truncated, columns[0], ended

    def advance(self, actions: Any, autoreset: bool) -> Step:
        """Step every environment, and report an array for each of `info_keys`.

        One that had ended starts again if `autoreset`, or else stands still.
        """
        if not self.running:
            self.check_running("step")
        count, table, crew, upcoming = self.count, self.actions.table, self._crew, self.upcoming
        plain = type(actions) is ndarray and actions.dtype is INT64 and actions.strides == (8,)
        if not (plain and len(actions) == count) or self.actions.continuous:
            table, actions = self.actions.read_batch(actions, count)
        if self.rivals.agents or self.on_frame:
            self.actions.check_range(table, actions)
            self._prepare(table, actions, self.rivals.controls)
        if upcoming.ranges and autoreset:
            self.actions.check_range(table, actions)
            upcoming.draw_params(self.ended_rows())

        observations, columns = next(self._new_vectors), next(self._new_columns)
        rewards, terminated, truncated = next(self._new_results)
        arguments = (
            self.states, self._settings, upcoming.levels, autoreset, table, actions, self.rivals.controls,
            observations, rewards, terminated, truncated, columns, 0, count,
        )  # fmt: skip
        if crew.steps_alone:
            crew.steps_alone -= 1
            try:
                ended = self._kernels.step(*arguments)
                if not self.observer.plain and ended != BAD_ACTION:
                    observations = self.observe()
            except BaseException:
                self.settle()
                raise
        else:
            self.actions.check_range(table, actions)  # no part may start if another will be refused
            observations, ended = self._step_shared(arguments[:-2], observations)
        if ended == BAD_ACTION:
            self.actions.check_range(table, actions)
        if upcoming.huge_levels:
            columns = (columns[0], columns[1].view(np.uint64), *columns[2:])
        return observations, rewards, terminated, truncated, columns, ended

    def _step_shared(self, arguments: tuple[Any, ...], vectors: ndarray) -> tuple[ndarray, int]:
        observer = self.observer
        out = vectors if observer.plain else observer.empty()

        def observe(first: int, last: int) -> None:
            if not observer.plain:
                observer.fill(self.states, self.all_rows[first:last], 0, out)

        return out, self._crew.run(functools.partial(self._kernels.step, *arguments), observe)

    def step_one(self, action: Any, rival: ndarray | None = None) -> tuple[ndarray, float, bool, bool]:
        """Step a batch of one. `rival` is a row of controls that stands in for the seated opponent."""
        if not self.running:
            self.check_running("step")
        if type(action) in INTEGERS and 0 <= (row := index(action)) < self._choices:
            table = self.actions.table
        else:
            table, row = self.actions.read_one(action)
        rival = self.rivals.controls if rival is None else rival[None]
        if self.rivals.agents or self.on_frame:
            self._prepare(table, np.array([row]), rival)
        out = next(self._new_vector)
        try:
            reward, terminated, truncated = self._kernels.step_one(
                self.states, self._settings, table, row, rival, out
            )
            return out if self.observer.plain else self.observe()[0], reward, terminated, truncated
        except BaseException:
            self.settle()
            raise

    def _prepare(self, table: ndarray, actions: ndarray, rival: ndarray) -> None:
        if rival is self.rivals.controls and self.rivals.agents:
            self.rivals.choose(self.states, self.observer, functools.partial(self._foresee, table, actions))
        if self.on_frame:
            self._show_frames(self.on_frame, table, int(actions[0]), rival)

    def _foresee(self, table: ndarray, actions: ndarray, copy: ndarray, frames: int, rival: ndarray) -> None:
        """Play part of the coming step on a copy, for an opponent that decides more often than we step."""
        settings = self._settings._replace(frameskip=frames, max_steps=2**31)
        unused = (next(self._new_vectors), *next(self._new_results), next(self._new_columns))
        inputs = (copy, settings, self.upcoming.levels, False, table, actions, rival)
        self._kernels.step(*inputs, *unused, 0, self.count)

    def _show_frames(self, show: Callable[[ndarray], None], table: ndarray, row: int, rival: ndarray) -> None:
        """Play the coming step on a copy, a frame at a time. Games are deterministic, so the two agree."""
        copy = self._bytes[0].copy().view(self.game.state)
        settings = self._settings._replace(frameskip=1, max_steps=2**31)
        unused = next(self._new_vector)
        for frame in range(self._settings.frameskip):
            if copy[0].terminated or copy[0].truncated:
                break
            self._kernels.step_one(copy, settings, table, row, rival[:1, frame % rival.shape[1] :], unused)
            show(copy)

    def clone(self, rows: ndarray) -> Snapshot:
        self.check_running("clone the state")
        return self._snapshot(rows)

    def _snapshot(self, rows: ndarray) -> Snapshot:
        observer = self.observer
        stacks = (observer.history[:, rows], observer.rival_seen[rows]) if observer.stacked else (None, None)
        return Snapshot(self.game.id, layout_of(self.game), self._bytes.take(rows, axis=0), *stacks)

    def restore(self, snapshot: Snapshot, rows: ndarray) -> None:
        self._check_can_start("restore", rows)
        observer = self.observer
        check_fits(snapshot, self.game, len(rows), observer.history if observer.stacked else None)
        self._bytes[rows] = checked_records(self.game, snapshot.layout, snapshot.records)
        if observer.stacked:
            observer.history[:, rows] = np.asarray(snapshot.frames)
            observer.rival_seen[rows] = np.asarray(snapshot.rival_seen)
        self.rivals.start_afresh(rows)
        if self.count > 1 and self.states["level_seed"].max() >= 2**63:
            self.upcoming.huge_levels = True
        self.running, self.closed, self.seeded = True, False, True

    def check_running(self, doing: str) -> None:
        if self.closed:
            raise ClosedEnvironmentError(f"cannot {doing}: the environment is closed until its next reset()")
        if not self.running:
            raise ResetNeeded(f"cannot {doing} before the first reset()")

    def _check_can_start(self, doing: str, rows: ndarray) -> None:
        if not self.running and rows is not self.all_rows and len(np.unique(rows)) < self.count:
            self.check_running(f"{doing} part of the batch")

    def close(self) -> None:
        self.running, self.closed = False, True

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies and pickles carry the data, and find the game and its kernels again by name."""
        upcoming = (self.upcoming.levels, self.upcoming.ranges, self.upcoming.huge_levels)
        data = (self._snapshot(self.all_rows), self.rivals, upcoming, self.running, self.closed, self.seeded)
        return _rebuild, (self.game.id, self.count, self.options), data

    def __setstate__(self, data: tuple[Any, ...]) -> None:
        self.restore(data[0], self.all_rows)  # which refuses a pickle from a release with another layout
        self.rivals, upcoming, self.running, self.closed, self.seeded = data[1:]
        self.upcoming.levels, self.upcoming.ranges, self.upcoming.huge_levels = upcoming


def _rebuild(game_id: str, count: int, options: Options) -> Engine:
    return Engine(load_game(game_id), count, options)


def _check_memory(game: Game, count: int, options: Options) -> None:
    entries = int(np.prod(observation_shape(game, options)))
    size = entries * (4 if options.obs_type == "state" else 1)
    needed = count * (game.state.itemsize + size * (1 + game.seats * options.stacked))
    if needed > MAX_BYTES:
        raise ValueError(
            f"num_envs={count:,} with {options.obs_type} observations needs {needed / 2**30:,.0f} GiB, "
            f"and the limit is {MAX_BYTES // 2**30} GiB"
        )
