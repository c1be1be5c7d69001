"""Seeds for environments, spread so that runs share no stream and no agent is scored where it trained."""

import numpy as np

from arcade_envs.core.checks import check_int

MAX_SEED = 2**64 - 1
TRAINING, VALIDATION, EVALUATION = range(3)
PURPOSE_SHIFT = 61  # the purpose sits above the random bits, and the whole still fits a signed 64-bit integer


def training_seeds(seed: int, count: int) -> list[int]:
    return _spread(TRAINING, seed, count)


def validation_seeds(seed: int, count: int) -> list[int]:
    """For choices made during training, such as which checkpoint is best."""
    return _spread(VALIDATION, seed, count)


def evaluation_seeds(seed: int, count: int) -> list[int]:
    return _spread(EVALUATION, seed, count)


def _spread(purpose: int, seed: int, count: int) -> list[int]:
    """A longer list starts with the shorter one."""
    sequence = np.random.SeedSequence(check_int("seed", seed, 0, MAX_SEED), spawn_key=(purpose,))
    bits = sequence.generate_state(count, np.uint64) >> np.uint64(64 - PURPOSE_SHIFT)
    return (bits | np.uint64(purpose << PURPOSE_SHIFT)).tolist()
