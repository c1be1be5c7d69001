"""The replay file: a small JSON document with a version and a checksum."""

import base64
import hashlib
import json
import os
import zlib
from typing import Any

import numpy as np

from arcade_envs.core.checks import check_int
from arcade_envs.engine.options import MAX_FRAMES
from arcade_envs.replay.episode import Replay
from arcade_envs.storage.files import user_path, write_atomically

FORMAT = "arcade-envs replay"
VERSION = 1
SUFFIX = ".replay"
MAX_BYTES = 32 * 2**20  # the longest episode, with noise on two analogue sticks, takes less
MAX_VALUES = 10_000  # a real file has a few dozen

INDEX = np.dtype("u1")
CONTROLS = np.dtype(("<f4", 3))
FIELDS = {"id": str, "options": dict, "seed": int, "score": int, "frames": int, "steps": int, "actions": str}


def save(replay: Replay, path: str | os.PathLike[str]) -> None:
    """Write `replay` to `path`, replacing any file there in one step."""
    document = {
        "format": FORMAT,
        "version": VERSION,
        "id": replay.id,
        "options": dict(replay.options),
        "seed": int(replay.seed),
        "score": int(replay.score),
        "frames": int(replay.frames),
        "steps": len(replay.actions),
        "actions": _pack(replay.actions, _action_type(replay.options)),
        "rival": None if replay.rival is None else _pack(replay.rival, CONTROLS),
    }
    text = json.dumps({**document, "checksum": checksum(document)}, indent=1)
    write_atomically(user_path(path), f"{text}\n".encode())


def load(path: str | os.PathLike[str]) -> Replay:
    """Read a replay, or raise ValueError saying what is wrong with the file. `Replay.check` plays it."""
    with user_path(path).open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    try:
        return _replay_from(_document_from(data))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def checksum(document: dict[str, Any]) -> str:
    """Covers the values and not their layout, so line endings and indentation may change."""
    values = {name: value for name, value in document.items() if name != "checksum"}
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def _document_from(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise ValueError(f"too large for a replay, which is at most {MAX_BYTES // 2**20} MiB")
    if data.count(b",") + data.count(b"[") + data.count(b"{") > MAX_VALUES:
        raise ValueError(f"not a replay file: it holds more than {MAX_VALUES:,} values")
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        if FORMAT.encode().startswith(data.partition(b'": "')[2][: len(FORMAT)]) and b"{" in data[:8]:
            raise ValueError("the replay is truncated or damaged: it is not complete JSON") from None
        raise ValueError("not a replay file" if data else "the file is empty") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError("not a replay file")
    version = check_int("the replay's version", document.get("version"), 1, 2**31)
    if version > VERSION:
        raise ValueError(
            f"replay format {version} is newer than this release reads ({VERSION}); upgrade arcade-envs"
        )
    if document.get("checksum") != checksum(document):
        raise ValueError("the replay was edited or damaged: its checksum does not match")
    return document


def _replay_from(document: dict[str, Any]) -> Replay:
    for name, kind in FIELDS.items():
        if not isinstance(document.get(name), kind):
            raise ValueError(f"the replay's {name} is missing, or is not of type {kind.__name__}")
    steps = check_int("steps", document["steps"], 1, MAX_FRAMES)
    return Replay(
        **{name: document[name] for name in ("id", "options", "seed", "score", "frames")},
        actions=_unpack(document, "actions", _action_type(document["options"]), steps),
        rival=None if document.get("rival") is None else _unpack(document, "rival", CONTROLS, steps),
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
