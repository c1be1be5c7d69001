"""The options and seeds that every interface takes, with their defaults and limits."""

import copy
import dataclasses
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from arcade_envs.core.checks import check_bool, check_choice, check_float, check_int, check_names
from arcade_envs.core.game import FPS, LEVELS, MAX_FRAMES, Game

Seeds: TypeAlias = int | Sequence[int | None] | np.ndarray | None

RENDER_MODES = ("human", "rgb_array")
OBS_TYPES = ("state", "rgb", "grayscale")
MAX_LEVEL = 2**64 - 1

SHAPING_OPTIONS = ("obs_type", "image_size", "frame_stack", "full_action_space", "continuous", "frameskip")
"""Those that decide what an agent sees and does."""
IMAGE_OPTIONS = {
    "state": ("frame_stack",),
    "rgb": ("image_size", "frame_stack"),
    "grayscale": ("image_size", "frame_stack"),
}
"""Those that shape each type of observation."""
DEFAULT_STACKS = {"state": 1, "rgb": 1, "grayscale": 4}

INTEGER_RANGES = {
    "difficulty": (0, LEVELS - 1),
    "frameskip": (1, 600),
    "image_size": (16, 512),
    "frame_stack": (1, 16),
    "max_num_frames_per_episode": (1, MAX_FRAMES),
    "max_episode_steps": (1, 2**31 - 1),
    "num_levels": (0, 2**62),
    "start_level": (0, MAX_LEVEL),
    "num_threads": (1, 256),
}


@dataclass(frozen=True)
class Options:
    render_mode: str | None = None
    difficulty: int = 0
    params: Mapping[str, Any] | None = None
    frameskip: int = 4
    obs_type: str = "state"
    image_size: int = 84
    frame_stack: int = None  # type: ignore[assignment]  # None becomes the default for `obs_type`
    repeat_action_probability: float = 0.0
    full_action_space: bool = False
    continuous: bool = False
    max_num_frames_per_episode: int | None = None
    max_episode_steps: int | None = None
    num_levels: int = 0
    start_level: int = 0
    opponent: Any = None
    num_threads: int | None = None

    def __post_init__(self) -> None:
        if self.frame_stack is None:
            object.__setattr__(self, "frame_stack", DEFAULT_STACKS[self.obs_type])

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "Options":
        """Check what a user passed. `params` and `opponent` depend on the game, so the engine checks them."""
        defaults = {field.name: field.default for field in dataclasses.fields(cls)}
        check_names("option", given, defaults)
        values = {**defaults, **given}
        if isinstance(values["params"], Mapping):  # copies of the environment read it again later
            values["params"] = copy.deepcopy(dict(values["params"]))
        if values["max_episode_steps"] == -1:  # Gymnasium's way to say "no limit"
            values["max_episode_steps"] = None
        for name, (low, high) in INTEGER_RANGES.items():
            if values[name] is not None or defaults[name] is not None:
                values[name] = check_int(name, values[name], low, high)
        for name in ("full_action_space", "continuous"):
            values[name] = check_bool(name, values[name])
        sticky = "repeat_action_probability"
        values[sticky] = check_float(sticky, values[sticky], 0.0, 1.0)
        check_choice("render_mode", values["render_mode"], (None, *RENDER_MODES))
        check_choice("obs_type", values["obs_type"], OBS_TYPES)
        if values["obs_type"] == "state" and values["image_size"] != cls.image_size:
            raise ValueError("image_size is for pixel observations: add obs_type='rgb' or 'grayscale'")
        return cls(**values)

    def changed(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        defaults = vars(Options()) | {"frame_stack": DEFAULT_STACKS[self.obs_type]}
        return {name: value for name, value in vars(self).items() if value != defaults[name]}

    @property
    def stacked(self) -> bool:
        """Whether observations have an axis of frames. A gray picture keeps it as its one channel."""
        return self.frame_stack > 1 or self.obs_type == "grayscale"

    @property
    def metadata(self) -> dict[str, Any]:
        return {"render_modes": list(RENDER_MODES), "render_fps": max(1, round(FPS / self.frameskip))}


OPTION_NAMES = tuple(field.name for field in dataclasses.fields(Options))


def observation_shape(game: Game, options: Options) -> tuple[int, ...]:
    size = options.image_size
    frame = {"state": (len(game.observations),), "rgb": (size, size, 3), "grayscale": (size, size)}
    return (options.frame_stack,) * options.stacked + frame[options.obs_type]


def stream_seeds(seeds: Seeds, count: int) -> tuple[np.ndarray, np.ndarray]:
    """A 64-bit seed for each environment, and a mask of those that were given one."""
    if seeds is None:
        return np.zeros(count, np.uint64), np.zeros(count, bool)
    if not isinstance(seeds, list | tuple | range | np.ndarray) or np.ndim(seeds) == 0:
        return np.arange(count, dtype=np.uint64) + np.uint64(_folded(seeds)), np.ones(count, bool)
    if len(seeds) != count:
        raise ValueError(f"expected one seed or a list of {count}, not {len(seeds)}")
    values = np.array([0 if seed is None else _folded(seed) for seed in seeds], np.uint64)
    return values, np.array([seed is not None for seed in seeds])


def _folded(seed: Any) -> int:
    if not isinstance(seed, numbers.Integral) or int(seed) < 0:
        raise ValueError(f"a seed is an integer from 0 up, not {seed!r}")
    return int(seed) % 2**64
