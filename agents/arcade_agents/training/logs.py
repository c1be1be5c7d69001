"""A run's CSV and TensorBoard logs. The checkpoint holds their rows, so both can always be written anew."""

import csv
import io
import math
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from arcade_agents.training.folder import replace_file

CSV_NAME = "progress.csv"
EVENTS_NAME = "events.out.tfevents.0.arcade-envs"
EPISODE_COLUMNS = ("steps", "seconds", "score", "training_score", "reward", "length")
_ON_POLICY = ("entropy_loss", "value_loss", "explained_variance")
UPDATE_COLUMNS = {
    "ppo": ("learning_rate", *_ON_POLICY, "policy_gradient_loss", "approx_kl", "clip_fraction"),
    "a2c": ("learning_rate", *_ON_POLICY, "policy_loss"),
    "dqn": ("learning_rate", "loss", "exploration_rate"),
    "sac": ("learning_rate", "actor_loss", "critic_loss", "ent_coef"),
}
_GROUPS = dict.fromkeys(EPISODE_COLUMNS, "rollout") | {"score": "validation"}

Row = dict[str, float]
"""Without the columns that have no value."""


class Logs:
    """Writes in the caller's thread, unlike TensorBoard's own writer, so that a full disk is an error."""

    def __init__(self, folder: Path, algo: str, rows: list[Row]) -> None:
        self.rows = rows
        self._columns = EPISODE_COLUMNS + UPDATE_COLUMNS[algo]
        self._encoders: dict[Path, Callable[[list[Row], bool], bytes]] = {
            folder / CSV_NAME: self._table,
            folder / EVENTS_NAME: _events,
        }
        self._behind = set(self._encoders)

    def add(self, values: Mapping[str, float]) -> None:
        self.rows.append(_known((name, values.get(name, math.nan)) for name in self._columns))
        for path in self._encoders.keys() - self._behind:
            try:
                with path.open("ab") as file:
                    file.write(self._encoders[path](self.rows[-1:], False))
            except PermissionError:  # on Windows, a spreadsheet has it open
                self._behind.add(path)

    def catch_up(self) -> None:
        for path in sorted(self._behind):
            if replace_file(path, self._encoders[path](self.rows, True)):
                self._behind.remove(path)

    def _table(self, rows: list[Row], header: bool) -> bytes:
        text = io.StringIO()
        writer = csv.DictWriter(text, self._columns, extrasaction="ignore")
        if header:
            writer.writeheader()
        for row in rows:
            writer.writerow(
                {name: f"{value:.7g}" for name, value in row.items()} | {"steps": int(row["steps"])}
            )
        return text.getvalue().encode()


def _events(rows: list[Row], header: bool) -> bytes:
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

    data, now = io.BytesIO(), time.time()
    events = [Event(wall_time=now, file_version="brain.Event:2")] if header else []
    for row in rows:
        tags = {
            f"{_GROUPS.get(name, 'train')}/{name}": value for name, value in row.items() if name != "steps"
        }
        scalars = [{"tag": tag, "simple_value": value} for tag, value in tags.items()]
        age = rows[-1]["seconds"] - row["seconds"]
        events.append(Event(wall_time=now - age, step=int(row["steps"]), summary={"value": scalars}))
    for event in events:
        RecordWriter(data).write(event.SerializeToString())
    return data.getvalue()


def _known(values: Iterable[tuple[str, float]]) -> Row:
    return {name: float(value) for name, value in values if not math.isnan(value)}


def read_rows(folder: Path) -> list[Row]:
    """The rows of a run's CSV log, without any that a kill cut short."""
    rows = []
    with (folder / CSV_NAME).open(newline="", encoding="utf-8-sig", errors="replace") as file:
        for cells in csv.DictReader(file):
            try:
                rows.append(_known((name, float(cell or "nan")) for name, cell in cells.items()))
            except (TypeError, ValueError):
                continue
    return [row for row in rows if "steps" in row and "seconds" in row]


def curve_of(rows: Iterable[Row], column: str = "score") -> dict[str, list[float]]:
    scored = [row for row in rows if column in row]
    return {name: [row[name] for row in scored] for name in ("steps", "seconds", column)}


def read_curve(folder: Path) -> dict[str, list[float]]:
    """Steps, seconds and score of each validation point in a run's CSV log."""
    return curve_of(read_rows(folder))
