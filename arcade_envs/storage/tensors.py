"""The container of agents and checkpoints: safetensors with one JSON description and a checksum."""

import json
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

Tensors = dict[str, np.ndarray]

_KEY = "arcade-envs"
_MAX_HEADER = 2**22


def pack(tensors: Mapping[str, np.ndarray], description: Mapping[str, Any]) -> bytes:
    arrays = {name: np.asarray(array, order="C") for name, array in tensors.items()}
    whole = {**description, "crc32": _checksum(arrays)}
    return safetensors.numpy.save(arrays, {_KEY: json.dumps(whole, sort_keys=True)})


def describe(data: bytes, kind: str) -> dict[str, Any]:
    # safetensors gives metadata only for a path, so the header is read here: a length, then JSON.
    length = int.from_bytes(data[:8], "little")
    if length > min(_MAX_HEADER, len(data) - 8):
        raise ValueError("it is cut short, or is not a safetensors file")
    try:
        return {**json.loads(json.loads(data[8 : 8 + length])["__metadata__"][_KEY])}
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ValueError(f"it is not an arcade-envs {kind} file") from None


def unpack(data: bytes, description: Mapping[str, Any]) -> Tensors:
    try:
        tensors = safetensors.numpy.load(data)
    except (safetensors.SafetensorError, KeyError, TypeError) as error:
        raise ValueError(f"it is cut short or damaged ({error})") from None
    if description.get("crc32") != _checksum(tensors):
        raise ValueError("it is damaged: its checksum does not match")
    return tensors


def _checksum(tensors: Tensors) -> int:
    value = 0
    for name in sorted(tensors):
        value = zlib.crc32(tensors[name].tobytes(), value)
    return value


def group(tensors: Mapping[str, np.ndarray], prefix: str) -> Tensors:
    """The tensors named `prefix/...`, without the prefix."""
    start = f"{prefix}/"
    return {name.removeprefix(start): value for name, value in tensors.items() if name.startswith(start)}


def prefixed(prefix: str, tensors: Mapping[str, np.ndarray]) -> Tensors:
    return {f"{prefix}/{name}": value for name, value in tensors.items()}
