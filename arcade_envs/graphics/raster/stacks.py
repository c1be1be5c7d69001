"""Frame stacks, of pictures or of state vectors."""

import numpy as np

from arcade_envs.core.compiler import compiled
from arcade_envs.graphics.raster.lanes import copy


@compiled
def push(newest: np.ndarray, steps: int, history: np.ndarray, out: np.ndarray) -> None:
    """Write a stack into `out`, oldest frame first. At an episode's start it is `newest` over and over.

    All are arrays of bytes. `history` is a ring with a frame in each row, as `out` has. Its slots go by
    `steps`, so looking twice changes nothing.
    """
    depth, size = out.shape
    for age in range(depth):
        slot, place = (steps - age) % depth * size, (depth - 1 - age) * size
        if age > 0 and steps > 0:
            copy(out, place, history, slot, size)
        else:
            copy(out, place, newest, 0, size)
            copy(history, slot, newest, 0, size)
