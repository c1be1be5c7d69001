"""A run's CSV and TensorBoard logs. A resumed run cuts both back to its checkpoint."""

import csv
import math
import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

CSV_NAME = "progress.csv"
EVENTS_NAME = "events.out.tfevents.0.arcade-envs"
EPISODE_COLUMNS = ("steps", "seconds", "score", "reward", "length")
_ON_POLICY = ("entropy_loss", "value_loss", "explained_variance")
UPDATE_COLUMNS = {
    "ppo": ("learning_rate", *_ON_POLICY, "policy_gradient_loss", "approx_kl", "clip_fraction"),
    "a2c": ("learning_rate", *_ON_POLICY, "policy_loss"),
    "dqn": ("learning_rate", "loss", "exploration_rate"),
    "sac": ("learning_rate", "actor_loss", "critic_loss", "ent_coef"),
}


class Logs:
    """Writes in the caller's thread, unlike TensorBoard's own writer, so that a full disk is an error."""

    def __init__(self, folder: Path, algo: str, sizes: Sequence[int] = (0, 0)) -> None:
        self._paths = (folder / CSV_NAME, folder / EVENTS_NAME)
        self._columns = EPISODE_COLUMNS + UPDATE_COLUMNS[algo]
        for path, size in zip(self._paths, sizes, strict=True):
            path.touch()
            os.truncate(path, min(size, path.stat().st_size))
        table_size, events_size = self.sizes
        if not table_size:
            self._append_row(self._columns)
        if not events_size:
            self._append_event(file_version="brain.Event:2")

    @property
    def sizes(self) -> list[int]:
        return [path.stat().st_size for path in self._paths]

    def write(self, values: Mapping[str, float]) -> None:
        known = {name: values[name] for name in self._columns if not math.isnan(values.get(name, math.nan))}
        self._append_row([_cell(known.get(name)) for name in self._columns])
        scalars = [
            {
                "tag": f"{'rollout' if name in EPISODE_COLUMNS else 'train'}/{name}",
                "simple_value": float(value),
            }
            for name, value in known.items()
            if name != "steps"
        ]
        self._append_event(step=int(values["steps"]), summary={"value": scalars})

    def _append_row(self, cells: Sequence[str]) -> None:
        with self._paths[0].open("a", newline="", encoding="utf-8") as file:
            csv.writer(file).writerow(cells)

    def _append_event(self, **fields: object) -> None:
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.summary.writer.record_writer import RecordWriter

        with self._paths[1].open("ab") as file:
            RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())


def _cell(value: float | None) -> str:
    return "" if value is None else str(value) if isinstance(value, int) else f"{value:.7g}"


def read_curve(folder: Path) -> dict[str, list[float]]:
    """Steps, seconds and score of each row of a run's CSV log that has all three."""
    curve: dict[str, list[float]] = {"steps": [], "seconds": [], "score": []}
    with (folder / CSV_NAME).open(newline="", encoding="utf-8-sig", errors="replace") as file:
        for row in csv.DictReader(file):
            try:
                point = [float(row[name]) for name in curve]
            except (KeyError, TypeError, ValueError):
                continue  # no episode had ended yet, or the run was killed while writing
            for column, value in zip(curve.values(), point, strict=True):
                column.append(value)
    return curve
