"""Cloned states."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from arcade_envs.core.game import Game


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """The whole state of one or more environments. Index it to pick some of them."""

    game_id: str
    layout: str
    records: np.ndarray  # a row of bytes for each environment
    frames: np.ndarray | None  # frame stacks: seat, environment, then an observation's axes
    rival_seen: np.ndarray | None  # with frame stacks, when each second seat's was last filled

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, index: Any) -> "Snapshot":
        rows = np.atleast_1d(np.arange(len(self))[index])
        frames = None if self.frames is None else self.frames[:, rows]
        seen = None if self.rival_seen is None else self.rival_seen[rows]
        return Snapshot(self.game_id, self.layout, self.records[rows], frames, seen)

    def __repr__(self) -> str:
        return f"<Snapshot of {len(self)} {self.game_id}>"


def check_fits(snapshot: Any, game: Game, count: int, frames: np.ndarray | None) -> None:
    """Refuse a snapshot that `count` environments of `game`, with these frame stacks, cannot take."""
    if not isinstance(snapshot, Snapshot):
        raise ValueError(f"restore_state takes what clone_state returned, not {type(snapshot).__name__}")
    if snapshot.game_id != game.id:
        raise ValueError(f"this state is from {snapshot.game_id}, so it cannot be restored in {game.id}")
    if len(snapshot) not in (1, count):
        raise ValueError(f"cannot restore {len(snapshot)} states into {count} environments")
    if frames is not None and (snapshot.frames is None or snapshot.frames.shape[2:] != frames.shape[2:]):
        raise ValueError(
            f"this state has no frame stack of shape {frames.shape[2:]}; clone it from an environment "
            "with the same obs_type, frame_stack and image_size"
        )
