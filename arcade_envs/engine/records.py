"""State records that come from outside the engine. Kernels check no index, so these are checked first."""

import functools
import hashlib
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from arcade_envs.core.compiler import array, compiled, kernel
from arcade_envs.core.events import Event
from arcade_envs.core.game import LEVELS, MAX_FRAMES, RANGED_TYPES, FormerState, Game, record

SOUND = -1
SET_BEFORE_RESET = ("engine_rng", "next_difficulty", "next_params", "overridden")
BYTE = np.dtype(np.uint8)
RUN = record(
    ("type", "u8"), ("start", "u8"), ("stride", "u8"), ("count", "u8"), ("low", "f8"), ("high", "f8")
)
"""Evenly spaced values in a record, of one of `RANGED_TYPES`, and the range that they must be in."""


class Field(NamedTuple):
    path: tuple[str, ...]
    dtype: np.dtype
    offsets: np.ndarray
    """Of each of its values in the record, with an axis for each array that it is in."""


@functools.cache
def layout_of(game: Game) -> str:
    """A fingerprint of the state record, which changes if a release moves any field."""
    return _fingerprint(game.state)


def checked_records(game: Game, layout: str, records: np.ndarray) -> np.ndarray:
    """`records`, a row of bytes for each environment, ready for the kernels. Unfit ones are refused."""
    former = None if layout == layout_of(game) else _former_state(game, layout)
    state = former.dtype if former else game.state
    if not isinstance(records, np.ndarray) or (records.dtype, records.shape[1:]) != (BYTE, (state.itemsize,)):
        raise ValueError(f"this {game.id} state is damaged: it should be rows of {state.itemsize:,} bytes")
    records = np.ascontiguousarray(records)
    if former:
        records = _converted(game, former, records.view(state)[:, 0])
    flaw = _flaw(game, records, started=True)
    if flaw and _never_reset(records.view(game.state)[:, 0]):  # as in a copy of a new environment
        flaw = _flaw(game, records, started=False)
    if flaw:
        raise ValueError(f"this {game.id} state is damaged: {flaw}")
    return records


def _flaw(game: Game, records: np.ndarray, started: bool) -> str | None:
    runs, names, events = _rules(game, started)
    row, number, index = _checker()(records, runs, events)
    if row == SOUND:
        return None
    if number == len(runs):
        return "it has an event from a frame that is yet to be played"
    kind, start, stride, _, low, high = runs[number].item()
    value = records[row].view(RANGED_TYPES[kind])[start + index * stride]
    return f"{names[number]} is {value}, outside its range of {low:.10g} to {high:.10g}"


def _fingerprint(state: np.dtype) -> str:
    def plain(part: Any) -> Any:
        """Without the declared ranges, which move nothing."""
        if isinstance(part, tuple) and isinstance(part[-1], dict):
            return part[0]
        return type(part)(map(plain, part)) if isinstance(part, list | tuple) else part

    return hashlib.sha256(repr(plain(state.descr)).encode()).hexdigest()[:16]


def _fields(dtype: np.dtype, path: tuple[str, ...] = (), offsets: Any = 0) -> Iterator[Field]:
    offsets = np.add.outer(
        offsets, np.arange(math.prod(dtype.shape)).reshape(dtype.shape) * dtype.base.itemsize
    )
    if dtype.base.fields is None:
        yield Field(path, dtype.base, np.asarray(offsets))
    for name, (part, offset, *_) in (dtype.base.fields or {}).items():
        yield from _fields(part, (*path, name), offsets + offset)


def _values(states: np.ndarray, field: Field) -> np.ndarray:
    return functools.reduce(lambda values, name: values[name], field.path, states)


def _former_state(game: Game, layout: str) -> FormerState:
    shapes = {field.path: field.offsets.shape for field in _fields(game.state)}
    for former in game.former_states:
        fit = all(
            np.all(np.less_equal(f.offsets.shape, shapes.get(f.path, np.inf))) for f in _fields(former.dtype)
        )
        if fit and _fingerprint(former.dtype) == layout:
            return former
    raise ValueError(f"this {game.id} state is from another version of the package, or of the game's rules")


def _converted(game: Game, former: FormerState, old: np.ndarray) -> np.ndarray:
    states, kept = np.zeros(len(old), game.state), {field.path for field in _fields(game.state)}
    for field in _fields(former.dtype):
        if field.path in kept:
            values = _values(old, field)
            _values(states, field)[tuple(map(slice, values.shape))] = values  # an array may have grown
    former.finish(old, states)
    return states.view(BYTE).reshape(len(states), -1)


def _never_reset(states: np.ndarray) -> bool:
    return not any(
        _values(states, f).any() for f in _fields(states.dtype) if f.path[0] not in SET_BEFORE_RESET
    )


def _engine_ranges(game: Game) -> dict[tuple[str, ...], tuple[float, float]]:
    frames, most = (0, max(MAX_FRAMES, game.max_frames)), float(np.finfo(float).max)
    return {
        **dict.fromkeys([("frame",), ("steps",), ("events", "frame")], frames),
        **dict.fromkeys([("difficulty",), ("next_difficulty",)], (0, LEVELS - 1)),
        **dict.fromkeys([("held", "x"), ("held", "y")], (-1, 1)),
        **{(when, p.name): (p.low, p.high) for when in ("params", "next_params") for p in game.params},
        ("total_reward",): (-most, most),
        ("events", "kind"): (0, max(Event)),
        ("overridden",): (0, 1),
    }


@functools.cache
def _rules(game: Game, started: bool) -> tuple[np.ndarray, list[str], np.ndarray]:
    """The runs to check, the name of each, and which 4-byte words hold `frame`, `event_count` and events."""
    ranges, every_field = _engine_ranges(game), {field.path: field for field in _fields(game.state)}
    runs, names = [], []
    for path, field in every_field.items():
        dtype, offsets = field.dtype, np.atleast_1d(field.offsets)
        if dtype.kind == "b":
            dtype, ranges[path] = BYTE, (0, 1)
        limits = dict(dtype.metadata or {}).get("range", ranges.get(path))
        if limits and (started or path[0] in SET_BEFORE_RESET):
            if field.offsets.ndim:  # an array's slots hold 0 until they are first used
                limits = (min(limits[0], 0), max(limits[1], 0))
            if dtype.kind == "f":
                limits = np.array(limits, dtype).tolist()  # rounded as the values are
            for line in offsets.reshape(-1, offsets.shape[-1]) // dtype.itemsize:
                runs.append((RANGED_TYPES.index(dtype), line[0], np.ptp(line[:2]), len(line), *limits))
                names.append(".".join(path))
    words = [
        every_field[path].offsets.ravel() // 4 for path in (("frame",), ("event_count",), ("events", "frame"))
    ]
    return np.array(runs, RUN), names, np.concatenate(words)


@compiled
def _first_outside(values: np.ndarray, run: Any) -> int:
    for index in range(run.count):
        if not run.low <= values[run.start + uint64(index) * run.stride] <= run.high:
            return np.int64(index)  # type: ignore[return-value]
    return SOUND


def _first_flaw(records: np.ndarray, runs: np.ndarray, events: np.ndarray) -> tuple[int, int, int]:
    for row in range(len(records)):
        data = records[row]
        for number in range(len(runs)):
            run = runs[number]
            if run.type == 0:  # in the order of RANGED_TYPES
                index = _first_outside(data.view(np.float64), run)
            elif run.type == 1:
                index = _first_outside(data.view(np.int32), run)
            elif run.type == 2:
                index = _first_outside(data, run)
            elif run.type == 3:
                index = _first_outside(data.view(np.int16), run)
            elif run.type == 4:
                index = _first_outside(data.view(np.float32), run)
            elif run.type == 5:
                index = _first_outside(data.view(np.int8), run)
            else:
                index = _first_outside(data.view(np.int64), run)
            if index != SOUND:
                return row, number, index
        words = data.view(np.uint32)
        for event in range(min(words[events[1]], len(events) - 2)):
            if words[events[2 + event]] > words[events[0]]:
                return row, len(runs), event
    return SOUND, SOUND, SOUND


@functools.cache
def _checker() -> Callable[..., tuple[int, int, int]]:
    """One small kernel serves every game."""
    arguments = (array(BYTE, 2, read_only=True), array(RUN), array(np.int64))
    return kernel(_first_flaw, arguments, name="first_flaw", nogil=False)
