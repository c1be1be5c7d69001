"""Reading what an outside model was trained on, from its environment or from the label on its spaces."""

import inspect
import itertools
import math
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.wrappers import TimeLimit

from arcade_envs.core.controller import ACTIONS
from arcade_envs.core.game import Game
from arcade_envs.engine.players.wrappers import BYSTANDERS, layers
from arcade_envs.engine.task import Task

LABEL = "arcade_envs"
"""The attribute of an action space that names its task. Wrappers hand the space on, and a zip keeps it."""

PARTED = (
    "this model may have been trained on normalised observations, and their statistics are not part of it. "
    "Keep its zip and its vecnormalize.pkl in a folder of their own, or load it with the environment that it "
    "trained on, as in PPO.load(path, env=VecNormalize.load(statistics, envs))"
)
DENOMINATORS = np.arange(2, 129)


def fingerprint(observation: np.ndarray) -> int:
    return zlib.crc32(observation.tobytes())


def is_sb3(model: Any) -> bool:
    return any(kind.__module__.startswith("stable_baselines3.") for kind in type(model).__mro__)


def environment_of(model: Any) -> Any:
    """The VecEnv that a Stable-Baselines3 model holds, or None."""
    return model.get_env() if hasattr(model, "get_env") else None


def has_spaces(model: Any) -> bool:
    return all(getattr(model, name, None) is not None for name in ("observation_space", "action_space"))


def task_trained_on(model: Any) -> Task | None:
    holders, limit = [model] if has_spaces(model) and not _trained_on_since(model) else [], {}
    if (venv := environment_of(model)) is not None:
        *_, base = layers(venv, "venv")
        game, *wrappers = reversed(list(layers(vars(base).get("envs", [base])[0], "env")))
        holders.insert(0, game)
        for wrapper in itertools.takewhile(lambda each: type(each).__name__ in BYSTANDERS, wrappers):
            if isinstance(wrapper, TimeLimit) and wrapper.spec:  # gymnasium.make keeps this option to itself
                limit = {"max_episode_steps": wrapper.spec.max_episode_steps}
    labels = [label for holder in holders if (label := getattr(holder.action_space, LABEL, None))]
    if not labels:
        return None
    options = {**labels[0]["options"], **limit}
    if params := options.get("params"):  # a value for each row of one batch means nothing in another
        options["params"] = {name: value for name, value in params.items() if not isinstance(value, list)}
    return Task(labels[0]["game"], options)


def _trained_on_since(model: Any) -> bool:
    """Whether it was loaded and trained further. SB3 then keeps the old label, whatever the new task."""
    return getattr(model, "start_time", 0) > getattr(model.action_space, LABEL, {}).get("saved_at", math.inf)


def options_from_spaces(model: Any, game: Game, told: Mapping[str, Any]) -> dict[str, Any]:
    """For a model with no label: what its spaces settle. What they leave open, it must have been `told`."""
    options: dict[str, Any] = {}
    if isinstance(model.action_space, spaces.Box):
        options["continuous"] = True
    elif model.action_space == spaces.Discrete(len(ACTIONS)) and game.actions != ACTIONS:
        options["full_action_space"] = True
    needed = ["frameskip"] if is_sb3(model) else []
    if model.observation_space.dtype == np.uint8 and len(shape := model.observation_space.shape) > 2:
        needed.append("obs_type")
        options["image_size"] = shape[-2]
        if told.get("obs_type") == "grayscale":
            options["frame_stack"] = shape[0]
    if missing := [name for name in needed if name not in told]:
        raise ValueError(
            f"this model does not record the {' or the '.join(missing)} that it was trained with. Say so, "
            "as in frameskip=4 or --option frameskip=4 (4 is the default). For an opponent or cross-play, "
            "set model.options = {'frameskip': 4}, which is saved with the model"
        )
    return options


def may_be_normalised(saved: Mapping[str, Any]) -> bool:
    """Whether a model may have learned behind a VecNormalize. `saved` is what its zip holds, or its vars.

    An on-policy model keeps an original observation only behind one. An off-policy model always keeps one,
    so its last observation must prove that it came straight from the game.
    """
    seen, original = saved.get("_last_obs"), saved.get("_last_original_obs")
    if original is None or saved["observation_space"].dtype == np.uint8:
        return False
    if not isinstance(seen, np.ndarray):
        return True
    if fingerprint(seen[0]) == getattr(saved["action_space"], LABEL, {}).get("last_observation"):
        return False
    return not _bears_the_games_marks(seen, original)  # a callback saves while the game is a step ahead


def _bears_the_games_marks(seen: np.ndarray, original: np.ndarray) -> bool:
    """Games give simple fractions, and entries that stay as they were. A normaliser leaves neither.

    It does keep an entry that is always 0, and clips to a round number, so those two prove nothing.
    """
    largest, column = np.abs(seen).max(), seen[..., None]
    marked = (np.float32(np.round(column * DENOMINATORS) / DENOMINATORS) == column).any(axis=-1)
    if seen.shape == original.shape:
        marked |= seen == original
    marked &= (seen != 0) & (np.abs(seen) < largest)
    return bool(largest <= 1 and marked.reshape(len(seen), -1).any(axis=1).mean() >= 0.5)


def check_normalisation(model: Any, venv: Any) -> None:
    """Refuse a model that is parted from its VecNormalize. `venv` has the wrappers that it plays behind."""
    if normalisers := [layer for layer in layers(venv, "venv") if "norm_obs" in vars(layer)]:
        parted = all(each.norm_obs and not np.any(getattr(each.obs_rms, "mean", 1)) for each in normalisers)
    else:  # an off-policy model in its own environment needs no proof
        parted = venv is None or venv is not environment_of(model) or not hasattr(model, "buffer_size")
    if parted and is_sb3(model) and may_be_normalised(vars(model)):
        raise ValueError(PARTED)


def needs_masks(model: Any) -> bool:
    """Whether it learned with action masks, as MaskablePPO does unless its environment has none."""
    if not is_sb3(model) or "action_masks" not in inspect.signature(model.predict).parameters:
        return False
    return (venv := environment_of(model)) is None or venv.has_attr("action_masks")
