"""The table of stored formats, and their one reader and writer.

A document is a dict of JSON values. In a safetensors format it also holds arrays, under "tensors".
To change a format, raise its version here and add a step to `migrations.STEPS`.
"""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from arcade_envs.core.checks import check_int
from arcade_envs.storage import tensors
from arcade_envs.storage.files import user_path, write_atomically
from arcade_envs.storage.migrations import STEPS, Document

T = TypeVar("T")


class NewerFormatError(ValueError):
    """The file may be sound, but only a later release can read it."""


@dataclass(frozen=True)
class Format:
    name: str
    version: int
    max_bytes: int
    label: str | None = None
    """What the document's "format" says, if it has one."""
    encoding: Literal["json", "checksummed json", "safetensors"] = "json"
    max_values: int = 2**20
    """In a JSON file. Each value takes far more memory than its text."""

    def read(self, path: str | os.PathLike[str], parse: Callable[[Document], T]) -> T:
        """What `parse` makes of the file. Whatever is wrong with it becomes one ValueError that names it."""
        try:
            return parse(self.decode(self.read_bytes(path)))
        except KeyError as error:
            raise ValueError(f"cannot read {path}: it lacks {error}") from None
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            kind = NewerFormatError if isinstance(error, NewerFormatError) else ValueError
            raise kind(f"cannot read {path}: {error}") from None

    def write(self, path: str | os.PathLike[str], document: Mapping[str, Any]) -> None:
        write_atomically(user_path(path), self.encode(document))

    def read_bytes(self, path: str | os.PathLike[str]) -> bytes:
        source = user_path(path)
        self._check_size(source.stat().st_size)
        with source.open("rb") as file:
            return file.read(-1 if source.is_file() else self.max_bytes + 1)  # a pipe has no size

    def decode(self, data: bytes) -> Document:
        """The document, brought up to the current version."""
        self._check_size(len(data))
        if data.startswith(b"version https://git-lfs"):
            raise ValueError("it is a Git LFS pointer; fetch the file itself with `git lfs pull`")
        document = tensors.describe(data, self.name) if self.encoding == "safetensors" else self._json(data)
        if (found := document.get("format")) != self.label:
            other = f"its format is {found!r}, not {self.label or self.name!r}"
            raise ValueError(other if found else f"it is not a {self.name} file")
        version = check_int("its version", document.get("version"), 1, 2**31)
        if version > self.version:
            raise NewerFormatError(
                f"it has {self.name} format version {version}, which is newer than this release reads "
                f"({self.version}). Upgrade arcade-envs"
            )
        if self.encoding == "safetensors":
            document["tensors"] = tensors.unpack(data, document)
        elif self.encoding == "checksummed json" and document.get("checksum") != checksum(document):
            raise ValueError("it was edited or damaged: its checksum does not match")
        for older in range(version, self.version):
            document = STEPS[self.name, older](document)
        return document

    def encode(self, document: Mapping[str, Any]) -> bytes:
        head = ({"format": self.label} if self.label else {}) | {"version": self.version}
        whole = {**head, **document, **head}  # first in the file, and never the document's own
        if self.encoding == "safetensors":
            data = tensors.pack(whole.pop("tensors"), whole)
        else:
            if self.encoding == "checksummed json":
                whole["checksum"] = checksum(whole)
            data = f"{json.dumps(whole, indent=1)}\n".encode()
        self._check_size(len(data))
        return data

    def _json(self, data: bytes) -> Document:
        if data.count(b",") + data.count(b"[") + data.count(b"{") > self.max_values:
            raise ValueError(f"it is not a {self.name} file: it holds more than {self.max_values:,} values")
        try:
            document = json.loads(data)
        except (ValueError, RecursionError) as error:
            damaged = f"it is truncated, damaged or not a {self.name} file ({error})"
            raise ValueError(damaged if data else "it is empty") from None
        return document if isinstance(document, dict) else {}

    def _check_size(self, size: int) -> None:
        if size > self.max_bytes:
            raise ValueError(f"it is too large: {self.name} files hold at most {self.max_bytes:,} bytes")


def checksum(document: Mapping[str, Any]) -> str:
    """Covers the values and not their layout, so line endings and indentation may change."""
    values = {name: value for name, value in document.items() if name != "checksum"}
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


AGENT_FORMAT = Format("agent", 2, 2**28, "agent", "safetensors")
CHECKPOINT_FORMAT = Format("checkpoint", 2, 2**33, "checkpoint", "safetensors")
SETTINGS_FORMAT = Format("settings", 2, 2**22)
RESULT_FORMAT = Format("result", 2, 2**22)
REPLAY_FORMAT = Format("replay", 2, 2**25, "arcade-envs replay", "checksummed json", max_values=10_000)
SCORES_FORMAT = Format("high score", 1, 2**20, "arcade-envs high scores")
EVAL_JSON_VERSION = 1
"""Of what `eval --json` prints. We never read that back."""
