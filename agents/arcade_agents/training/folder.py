"""Finding, making, locking and writing to run folders."""

import contextlib
import itertools
import logging
import platform
import re
import time
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

from arcade_agents.training.settings import Settings
from arcade_envs import load_game
from arcade_envs.storage.files import write_atomically
from arcade_envs.storage.formats import SETTINGS_FORMAT

RUNS = Path("runs")
SETTINGS_NAME, CHECKPOINT_NAME, LOCK_NAME = "settings.json", "checkpoint.safetensors", ".lock"
PATIENCE_SECONDS = 1.0  # at a run's end, for a file that a virus scanner or a viewer has open
_DRAFT = re.compile(r"\.([\w.]+\.(json|png|csv|html|safetensors|arcade-envs))\.[0-9a-f]{8}\.tmp")
_PACKAGES = ("arcade-envs", "stable-baselines3", "torch", "gymnasium", "numpy", "numba")


def new_folder(game: str) -> Path:
    """Makes runs/GAME-N, with N above that of any run there. All versions of a game share the numbers."""
    name = load_game(game).name
    for number in itertools.count(max(_numbered_runs(name), default=0) + 1):
        with contextlib.suppress(FileExistsError):
            RUNS.mkdir(exist_ok=True)
            (RUNS / f"{name}-{number}").mkdir()
            break
        if not RUNS.is_dir():
            raise NotADirectoryError(f"{RUNS} is not a folder; say where the run goes with --out")
    return RUNS / f"{name}-{number}"


def newest_folder(game: str) -> Path:
    """Of this very version of the game."""
    rules = load_game(game)
    for _, folder in sorted(_numbered_runs(rules.name).items(), reverse=True):
        path = folder / SETTINGS_NAME
        if path.is_file() and SETTINGS_FORMAT.read(path, lambda stored: stored["game"]) == rules.id:
            return folder
    raise FileNotFoundError(f"there is no run of {game} to resume in {RUNS}; name its folder with --out")


def _numbered_runs(name: str) -> dict[int, Path]:
    matches = ((re.fullmatch(rf"{re.escape(name)}-([0-9]+)", path.name), path) for path in RUNS.glob("*"))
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
    """With the packages' own version strings, which name torch's build too, and any earlier ones."""
    path = folder / SETTINGS_NAME
    versions = {"python": platform.python_version()}
    versions |= {name: str(import_module(name.replace("-", "_")).__version__) for name in _PACKAGES}
    old = SETTINGS_FORMAT.read(path, dict) if path.exists() else {}
    new = settings.to_stored() | {"versions": versions}
    if earlier := [
        *old.get("earlier_versions", []),
        *([old["versions"]] if old.get("versions", versions) != versions else []),
    ]:
        new["earlier_versions"] = earlier
    if any(old.get(name) != value for name, value in new.items()):
        SETTINGS_FORMAT.write(path, new)


def replace_file(path: Path, data: bytes) -> bool:
    """False if another program has locked the file, as on Windows. `data` then waits in NAME.new.SUFFIX."""
    spare = _spare(path)
    with contextlib.suppress(PermissionError):
        spare.unlink(missing_ok=True)
    try:
        write_atomically(path, data)
    except PermissionError:
        write_atomically(spare, data)  # which fails too if the cause is the folder itself
        return False
    return True


def newest_copy(path: Path) -> Path:
    return _spare(path) if _spare(path).exists() else path


def settle(paths: Iterable[Path]) -> None:
    """Put what waits beside `paths` in its place, or say where it is."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    for path in paths:
        while _spare(path).exists():
            try:
                write_atomically(path, _spare(path).read_bytes())
                _spare(path).unlink()
            except PermissionError:
                if time.monotonic() > deadline:
                    logging.getLogger(__name__).warning(
                        f"{path} is read-only or open in another program, so it is out of date. The new "
                        f"one is {_spare(path)}. Once the file is free, --resume puts that in its place."
                    )
                    break
                time.sleep(0.05)


def _spare(path: Path) -> Path:
    return path.with_suffix(f".new{path.suffix}")
