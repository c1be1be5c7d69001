"""Finding, making and locking run folders."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from arcade_agents.training.settings import Settings
from arcade_envs.storage.formats import SETTINGS_FORMAT

RUNS = Path("runs")
SETTINGS_NAME, CHECKPOINT_NAME, LOCK_NAME = "settings.json", "checkpoint.safetensors", ".lock"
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
    return SETTINGS_FORMAT.read(path, Settings.from_stored)


def write_settings(folder: Path, settings: Settings) -> None:
    SETTINGS_FORMAT.write(folder / SETTINGS_NAME, settings.to_stored())
