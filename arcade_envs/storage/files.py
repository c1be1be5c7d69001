"""Writing files so that none is left half written, and none is replaced unless the user named it."""

import contextlib
import itertools
import os
import uuid
from collections.abc import Callable
from pathlib import Path


def user_path(path: str | os.PathLike[str]) -> Path:
    """`path` with a leading ~ expanded. Unlike `Path.expanduser`, it leaves an unknown ~name as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` with `data` in one step, or leave it as it was."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:  # name the file that was asked for, not the draft
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def write_numbered(
    folder: Path, stem: str, suffix: str, write: Callable[[Path], object], first: int = 1
) -> Path:
    """Have `write` fill a new file such as flappy-0001.gif, whose name no other process can also get."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(first):
        path = folder / f"{stem}-{number:04}{suffix}"
        try:
            path.touch(exist_ok=False)
            break
        except FileExistsError:
            continue
    try:
        write(path)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return path
