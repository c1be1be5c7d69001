"""Random streams (SplitMix64) that live in the state record, so that a clone continues identically."""

import numpy as np

from arcade_envs.core.compiler import compiled
from arcade_envs.core.game import State

_STEP = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)


@compiled
def scramble(bits: np.uint64) -> np.uint64:
    # np.multiply wraps silently, where `*` would warn when run without Numba.
    bits = np.multiply(bits ^ (bits >> np.uint64(30)), _MIX_1)
    bits = np.multiply(bits ^ (bits >> np.uint64(27)), _MIX_2)
    return bits ^ (bits >> np.uint64(31))


@compiled
def unit_interval(bits: np.uint64) -> float:
    return int(np.int64(bits >> np.uint64(11))) * 2.0**-53


@compiled
def engine_bits(s: State) -> np.uint64:
    """The next 64 bits of the engine's stream, which games never touch."""
    s.engine_rng = np.add(s.engine_rng, _STEP)
    return scramble(s.engine_rng)


@compiled
def random(s: State) -> float:
    """The level's next random number, uniform in [0, 1)."""
    s.rng = np.add(s.rng, _STEP)
    return unit_interval(scramble(s.rng))


@compiled
def uniform(s: State, low: float, high: float) -> float:
    return low + (high - low) * random(s)


@compiled
def randint(s: State, low: int, high: int) -> int:
    """A uniform integer from `low` to `high`, both included."""
    return low + int((high - low + 1) * random(s))
