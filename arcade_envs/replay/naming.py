"""Files that the user did not name, which must never replace one that is there."""

import itertools
from collections.abc import Callable
from pathlib import Path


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
