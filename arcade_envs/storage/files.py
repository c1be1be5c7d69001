"""Writing files so that none is left half written, and none is replaced unless the user named it."""

import contextlib
import errno
import itertools
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

_CANNOT_SWAP = (errno.EROFS, errno.EBUSY, errno.EINVAL, errno.ENOTSUP, errno.ENAMETOOLONG)
_PAUSE_SECONDS = 0.05  # time for a reader or a virus scanner to let go, on Windows
_LONGEST_STEM = 200  # in bytes, which leaves room within the usual 255


def user_path(path: str | os.PathLike[str]) -> Path:
    """`path` with a leading ~ expanded. Unlike `Path.expanduser`, it leaves an unknown ~name as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def check_writable(path: Path) -> None:
    """Raise what `open(path, "w")` would for a file or folder that is there, and change nothing."""
    with contextlib.suppress(FileNotFoundError):
        if path.is_file() or path.is_dir():  # closing a pipe would end its reader
            os.close(os.open(path, os.O_WRONLY))


def prepare_folder(folder: Path) -> None:
    """Make it if need be, and raise what making a file in it would."""
    folder.mkdir(parents=True, exist_ok=True)
    with _blamed_on(folder):
        tempfile.TemporaryFile(dir=folder).close()


def write_atomically(path: Path, data: bytes) -> None:
    """Write `path` as `open(path, "wb")` would, but in one step, so that a failure leaves it as it was.

    Where a new file cannot take the old one's place, the old one is written into: a device or pipe, a file
    with other hard links or another owner, a file in a read-only folder, or one that is open on Windows.
    PermissionError means that it is read-only, or locked as a spreadsheet locks its file, and is unchanged.
    Work that must go on then can try again later, or give `data` to `write_numbered`.
    """
    check_writable(path)
    with _blamed_on(path):
        if not (_is_swappable(path) and _swap(Path(os.path.realpath(path)), data)):
            path.write_bytes(data)


def write_numbered(folder: Path, stem: str, suffix: str, data: bytes, first: int = 1) -> Path:
    """Write a new file such as flappy-0001.gif. It appears whole, and no other process can get its name."""
    folder.mkdir(parents=True, exist_ok=True)
    with _blamed_on(folder), _draft(folder / f"{stem}{suffix}", data) as draft:
        return rename_numbered(draft, stem, suffix, first)


def rename_numbered(source: Path, stem: str, suffix: str, first: int = 1) -> Path:
    """Give `source` the first such name that is free in its folder."""
    for number in itertools.count(first):
        path = source.with_name(f"{_shortened(stem)}-{number:04}{suffix}")
        with contextlib.suppress(FileExistsError):
            _rename_to_new(source, path)
            break
    return path


@contextlib.contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    """An error names what the user knows, and not a hidden draft."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) if error.errno else error from None


def _rename_to_new(source: Path, path: Path) -> None:
    try:
        os.link(source, path)  # which, unlike a rename, refuses a name that is taken
    except OSError:  # if it was not that, the file system has no hard links
        path.touch(exist_ok=False)
        source.replace(path)
    else:
        source.unlink()


def _is_swappable(path: Path) -> bool:
    try:
        if path.stat().st_nlink != 1 or not path.is_file():
            return False
    except FileNotFoundError:
        return True
    # A name such as /dev/stdout stands for a file that is open, which a new file would not be.
    while not any(map(path.parent.resolve().is_relative_to, ("/proc", "/dev/fd"))):
        if not path.is_symlink():
            return True
        path = path.parent / path.readlink()
    return False


def _swap(path: Path, data: bytes) -> bool:
    """Returns whether a new file could take the place of `path`."""
    try:
        with _draft(path, data, like=path if path.exists() else None) as draft:
            try:
                draft.replace(path)
            except PermissionError:
                time.sleep(_PAUSE_SECONDS)
                draft.replace(path)
    except OSError as error:
        if isinstance(error, PermissionError) or error.errno in _CANNOT_SWAP:
            return False
        raise
    return True


@contextlib.contextmanager
def _draft(path: Path, data: bytes, like: Path | None = None) -> Iterator[Path]:
    """A hidden file beside `path` that holds `data`, with the owner and permissions of `like`."""
    draft = path.with_name(f".{_shortened(path.name)}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("xb") as file:
            if like:
                old, new = like.stat(), draft.stat()
                shutil.copystat(like, draft)
                if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
                    os.chown(draft, old.st_uid, old.st_gid)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _shortened(name: str) -> str:
    return os.fsencode(name)[:_LONGEST_STEM].decode(errors="ignore")
