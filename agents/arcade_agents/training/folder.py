"""Finding, making and locking run folders."""

import contextlib
import itertools
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from arcade_agents.training.settings import VERSION, Settings
from arcade_envs.core.checks import check_int
from arcade_envs.storage.files import write_atomically

T = TypeVar("T")

RUNS = Path("runs")
SETTINGS_NAME, CHECKPOINT_NAME, LOCK_NAME = "settings.json", "checkpoint.safetensors", ".lock"
MAX_JSON_BYTES = 2**22
_DRAFT = re.compile(r"\.(\w+\.(json|png|csv|html|safetensors))\.[0-9a-f]{8}\.tmp")


def new_folder(game: str) -> Path:
    """Makes runs/GAME-N, with N above that of any run there."""
    for number in itertools.count(max(_numbered_runs(game), default=0) + 1):
        with contextlib.suppress(FileExistsError):
            RUNS.mkdir(exist_ok=True)
            (RUNS / f"{game}-{number}").mkdir()
            break
        if not RUNS.is_dir():
            raise NotADirectoryError(f"{RUNS} is not a folder; say where the run goes with --out")
    return RUNS / f"{game}-{number}"


def newest_folder(game: str) -> Path:
    runs = {number: path for number, path in _numbered_runs(game).items() if (path / SETTINGS_NAME).is_file()}
    if not runs:
        raise FileNotFoundError(f"there is no run of {game} to resume in {RUNS}; name its folder with --out")
    return runs[max(runs)]


def _numbered_runs(game: str) -> dict[int, Path]:
    matches = ((re.fullmatch(rf"{re.escape(game)}-([0-9]+)", path.name), path) for path in RUNS.glob("*"))
    return {int(match[1]): path for match, path in matches if match}


def check_unused(folder: Path) -> None:
    if (folder / SETTINGS_NAME).exists():
        raise FileExistsError(
            f"{folder} already holds a run. Continue it with --resume, or choose another --out"
        )
    if folder.exists() and any(not _is_ours(path) for path in folder.iterdir()):
        raise FileExistsError(f"{folder} is not empty. Choose a new folder for --out")


def _is_ours(path: Path) -> bool:
    return path.name == LOCK_NAME or bool(_DRAFT.fullmatch(path.name))


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other processes out, and clears the half-written drafts that a killed one left."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / LOCK_NAME).acquire(blocking=False)
    except Timeout:
        raise OSError(f"another process is working in {folder}") from None
    with held:
        for path in folder.iterdir():
            if _DRAFT.fullmatch(path.name):
                path.unlink()
        yield


def read_settings(folder: Path) -> Settings:
    path = folder / SETTINGS_NAME
    if not path.is_file():
        raise FileNotFoundError(f"there is no run to resume in {folder}: it has no {SETTINGS_NAME}")
    return read_json(path, VERSION, Settings.from_stored)


def read_json(path: Path, version: int, parse: Callable[[dict[str, Any]], T]) -> T:
    """What `parse` makes of a versioned file. Whatever is wrong with it becomes one ValueError."""
    try:
        if path.stat().st_size > MAX_JSON_BYTES:
            raise ValueError(f"it is larger than {MAX_JSON_BYTES:,} bytes")
        stored = json.loads(path.read_bytes())
        if check_int("its version", stored["version"], 1, 2**31) > version:
            raise ValueError(f"it has version {stored['version']}, and this release reads up to {version}")
        return parse(stored)
    except KeyError as error:
        raise ValueError(f"cannot read {path}: it lacks {error}") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise ValueError(f"cannot read {path}: {error}") from None


def write_settings(folder: Path, settings: Settings) -> None:
    write_atomically(folder / SETTINGS_NAME, f"{settings.to_json()}\n".encode())
