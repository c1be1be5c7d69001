"""The container of agents and checkpoints: safetensors with one versioned, checksummed JSON description."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

Tensors = dict[str, np.ndarray]

_KEY = "arcade-envs"
_MAX_HEADER = 2**22


@dataclass(frozen=True)
class TensorFormat:
    name: str
    version: int
    max_bytes: int

    def encode(self, tensors: Mapping[str, np.ndarray], description: Mapping[str, Any]) -> bytes:
        arrays = {name: np.asarray(array, order="C") for name, array in tensors.items()}
        whole = {**description, "format": self.name, "version": self.version, "crc32": _checksum(arrays)}
        data = safetensors.numpy.save(arrays, {_KEY: json.dumps(whole, sort_keys=True)})
        self._check_size(len(data))
        return data

    def decode(self, data: bytes) -> tuple[Tensors, dict[str, Any]]:
        description = self._describe(data)
        version = description.get("version")
        if type(version) is not int or version < 1:
            raise ValueError(f"its format version is {version!r}")
        if version > self.version:
            raise ValueError(
                f"it has {self.name} format version {version}, and this release reads up to version "
                f"{self.version}. Upgrade arcade-envs"
            )
        try:
            tensors = safetensors.numpy.load(data)
        except (safetensors.SafetensorError, KeyError, TypeError) as error:
            raise ValueError(f"it is cut short or damaged ({error})") from None
        if description.get("crc32") != _checksum(tensors):
            raise ValueError("it is damaged: its checksum does not match")
        return tensors, description

    def read_bytes(self, path: Path) -> bytes:
        if not path.is_file():
            raise FileNotFoundError(f"there is no {self.name} file at {path}")
        self._check_size(path.stat().st_size)
        return path.read_bytes()

    def _check_size(self, size: int) -> None:
        if size > self.max_bytes:
            raise ValueError(f"{self.name} files hold at most {self.max_bytes:,} bytes, not {size:,}")

    def _describe(self, data: bytes) -> dict[str, Any]:
        # safetensors gives metadata only for a path, so the header is read here: a length, then JSON.
        length = int.from_bytes(data[:8], "little")
        if data.startswith(b"version https://git-lfs"):
            raise ValueError("it is a Git LFS pointer; fetch the file itself with `git lfs pull`")
        if length > min(_MAX_HEADER, len(data) - 8):
            raise ValueError("it is cut short, or is not a safetensors file")
        try:
            description = json.loads(json.loads(data[8 : 8 + length])["__metadata__"][_KEY])
            found = description["format"]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise ValueError(f"it is not an arcade-envs {self.name} file") from None
        if found != self.name:
            raise ValueError(f"its format is {found!r}, not {self.name!r}")
        return description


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
