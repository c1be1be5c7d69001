"""The replay file: a small JSON document with a version and a checksum."""

import base64
import math
import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from arcade_envs.core.checks import check_int
from arcade_envs.engine.options import MAX_FRAMES, Options
from arcade_envs.replay.episode import Replay
from arcade_envs.storage.files import user_path, write_atomically
from arcade_envs.storage.formats import REPLAY_FORMAT

SUFFIX = ".replay"
INDEX = np.dtype("u1")
CONTROLS = np.dtype(("<f4", 3))
FIELDS = {"id": str, "options": dict, "seed": int, "score": int, "frames": int, "steps": int, "actions": str}


def save(replay: Replay, path: str | os.PathLike[str]) -> None:
    """Write `replay` to `path`, replacing any file there."""
    write_atomically(user_path(path), encode(replay))


def encode(replay: Replay) -> bytes:
    document = {
        "id": replay.id,
        "options": dict(replay.options),
        "seed": int(replay.seed),
        "score": int(replay.score),
        "frames": int(replay.frames),
        "steps": len(replay.actions),
        "actions": _pack(replay.actions, _action_type(replay.options)),
        "rival": None if replay.rival is None else _pack(replay.rival, CONTROLS),
        "rival_per_frame": replay.rival is not None and replay.rival.ndim == 3,
    }
    return REPLAY_FORMAT.encode(document)


def load(path: str | os.PathLike[str]) -> Replay:
    """Read a replay, or raise ValueError saying what is wrong with the file. `Replay.check` plays it."""
    return REPLAY_FORMAT.read(path, _replay_from)


def files_in(path: str | os.PathLike[str]) -> list[Path]:
    """A folder's replays. A file, or a folder with none, stands for itself, and `load` says what is wrong."""
    named = user_path(path)
    return sorted(file for file in named.glob("*") if file.suffix.lower() == SUFFIX) or [named]


def _replay_from(document: dict[str, Any]) -> Replay:
    for name, kind in FIELDS.items():
        if not isinstance(document.get(name), kind):
            raise ValueError(f"the replay's {name} is missing, or is not of type {kind.__name__}")
    steps = check_int("steps", document["steps"], 1, MAX_FRAMES)
    options, rival = document["options"], None
    if document.get("rival") is not None:
        frames = (Options.parse(options).frameskip,) if document.get("rival_per_frame") else ()
        check_int("the number of frames", (steps - 1) * math.prod(frames), 0, MAX_FRAMES)
        rival = _unpack(document, "rival", np.dtype((CONTROLS.base, (*frames, 3))), steps)
    return Replay(
        **{name: document[name] for name in ("id", "options", "seed", "score", "frames")},
        actions=_unpack(document, "actions", _action_type(options), steps),
        rival=rival,
    )


def _action_type(options: Any) -> np.dtype:
    return CONTROLS if options.get("continuous") else INDEX


def _pack(values: np.ndarray, dtype: np.dtype) -> str:
    return base64.b64encode(zlib.compress(np.asarray(values, dtype.base).tobytes(), 9)).decode()


def _unpack(document: dict[str, Any], name: str, dtype: np.dtype, steps: int) -> np.ndarray:
    size = steps * dtype.itemsize
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(document[name], validate=True), size + 1)
    except (ValueError, TypeError, zlib.error):
        raise ValueError(f"the replay's {name} field is damaged") from None
    if len(data) != size:
        raise ValueError(f"the replay's {name} field does not hold {steps:,} steps")
    return np.frombuffer(data, dtype)
