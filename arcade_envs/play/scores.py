"""High scores for each game and difficulty, in one file that several windows can share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from arcade_envs.core.game import Game
from arcade_envs.storage.files import rename_numbered
from arcade_envs.storage.formats import SCORES_FORMAT, NewerFormatError

PLACES = 5
NAME_LENGTH = 8
LOCK_SECONDS = 5


class Entry(NamedTuple):
    name: str
    score: int


class HighScores:
    """Trouble with the file goes to `report`, and never stops a game."""

    def __init__(self, folder: Path, report: Callable[[str], None]) -> None:
        self.path = folder / "high-scores.json"
        self.last_name = "PLAYER"
        self._report = report
        self._tables: dict[str, list[Entry]] = {}
        self.refresh()

    def table(self, game: Game, level: int) -> list[Entry]:
        """The best entries, highest first, as last read."""
        return self._tables.get(_key(game, level), [])

    def best(self, game: Game, level: int) -> int:
        return max((entry.score for entry in self.table(game, level)), default=0)

    def place_for(self, game: Game, level: int, score: int) -> int | None:
        """The place, from 0, that `score` would take in the table. A tie goes to the older entry."""
        place = sum(entry.score >= score for entry in self.table(game, level))
        return place if score > 0 and place < PLACES else None

    def refresh(self) -> None:
        """Take in what other windows have saved."""
        with self._reporting("High scores could not be read"):
            if self.path.exists():
                try:
                    self._read()
                except ValueError:
                    with self._lock():
                        self._read_or_set_aside()

    def add(self, game: Game, level: int, name: str, score: int) -> None:
        entry = Entry(name[:NAME_LENGTH], score)
        self._enter(_key(game, level), entry)  # if the file fails, the score still shows until the end
        with self._reporting("The score was not saved"), self._lock():
            if self._read_or_set_aside():
                self._enter(_key(game, level), entry)
            tables = {key: [entry._asdict() for entry in table] for key, table in self._tables.items()}
            SCORES_FORMAT.write(self.path, {"last_name": self.last_name, "tables": tables})

    def _enter(self, key: str, entry: Entry) -> None:
        self.last_name = entry.name
        self._tables[key] = _ranked([*self._tables.get(key, []), entry])

    def _read(self) -> None:
        self.last_name, self._tables = SCORES_FORMAT.read(self.path, _parse)

    def _read_or_set_aside(self) -> bool:
        """Returns whether there was a sound file to read. The lock must be held."""
        try:
            self._read()
        except FileNotFoundError:
            return False
        except NewerFormatError:
            raise
        except ValueError as error:
            aside = rename_numbered(self.path, "high-scores-damaged", ".json")
            self._report(f"The high scores were damaged ({error}), and are set aside as {aside}")
            return False
        return True

    def _lock(self) -> FileLock:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(self.path.with_suffix(".lock"), timeout=LOCK_SECONDS)

    @contextmanager
    def _reporting(self, failure: str) -> Iterator[None]:
        try:
            yield
        except (OSError, NewerFormatError) as error:
            self._report(f"{failure}: {error}")


def _parse(document: dict[str, Any]) -> tuple[str, dict[str, list[Entry]]]:
    tables = {key: [_checked(**entry) for entry in table] for key, table in document["tables"].items()}
    return _checked(document["last_name"], 0).name, {key: _ranked(table) for key, table in tables.items()}


def _checked(name: str, score: int) -> Entry:
    if not isinstance(name, str) or not isinstance(score, int) or abs(score) >= 2**31:
        raise ValueError("an entry is not a name and a score")
    return Entry(name[:NAME_LENGTH], score)


def _ranked(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: -entry.score)[:PLACES]


def _key(game: Game, level: int) -> str:
    return f"{game.id} level {level}"
