"""State records that come from outside the engine."""

import functools
import hashlib

import numpy as np

from arcade_envs.core.game import Game


@functools.cache
def layout_of(game: Game) -> str:
    """A fingerprint of the state record, which changes if a release moves any field."""
    return hashlib.sha256(repr(game.state.descr).encode()).hexdigest()[:16]


def checked_records(game: Game, layout: str, records: np.ndarray) -> np.ndarray:
    """`records`, a row of bytes for each environment, ready for the kernels. Unfit ones are refused."""
    if layout != layout_of(game):
        raise ValueError(f"this {game.id} state is from another version of the package")
    return records
