"""Reading what an outside model was trained on, from its environment or from the label on its spaces."""

import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from arcade_envs.core.controller import ACTIONS
from arcade_envs.core.game import Game
from arcade_envs.engine.players.wrappers import layers
from arcade_envs.engine.task import Task

LABEL = "arcade_envs"
"""The attribute of an action space that names its task. Wrappers hand the space on, and a zip keeps it."""

PARTED = (
    "this model may have been trained on normalised observations, and their statistics are not part of it. "
    "Name a folder that holds its zip and its vecnormalize.pkl, or load it with the environment that it "
    "trained on, as in PPO.load(path, env=your_vec_normalize)"
)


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
    holders = [model] if has_spaces(model) else []
    if (venv := environment_of(model)) is not None:
        *_, base = layers(venv, "venv")
        holders.insert(0, vars(base)["envs"][0].unwrapped if "envs" in vars(base) else base)
    labels = [label for holder in holders if (label := getattr(holder.action_space, LABEL, None))]
    if not labels:
        return None
    options = dict(labels[0]["options"])
    if params := options.get("params"):  # a value for each row of one batch means nothing in another
        options["params"] = {name: value for name, value in params.items() if not isinstance(value, list)}
    return Task(labels[0]["game"], options)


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
            "as in frameskip=4 or --option frameskip=4 (4 is the default), or set model.options"
        )
    return options


def may_be_normalised(saved: Mapping[str, Any], *, with_environment: bool = False) -> bool:
    """Whether a model may have learned behind a VecNormalize. `saved` is what its zip holds, or its vars.

    An on-policy model keeps an original observation only behind one. An off-policy model always keeps one,
    so there the label must show that the last observation reached it unchanged.
    """
    if saved.get("_last_original_obs") is None or saved["observation_space"].dtype == np.uint8:
        return False
    if with_environment and "buffer_size" in saved:
        return False
    seen, label = saved.get("_last_obs"), getattr(saved["action_space"], LABEL, {})
    return not (isinstance(seen, np.ndarray) and fingerprint(seen[0]) == label.get("last_observation"))


def check_normalisation(model: Any, venv: Any) -> None:
    """Refuse a model that is parted from its VecNormalize. `venv` has the wrappers that it plays behind."""
    has_one = any("norm_obs" in vars(layer) for layer in layers(venv, "venv"))
    if is_sb3(model) and not has_one and may_be_normalised(vars(model), with_environment=venv is not None):
        raise ValueError(PARTED)
