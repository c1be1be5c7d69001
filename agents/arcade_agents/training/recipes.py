"""Recipes: the numbers that train each game, read from recipes.toml and checked."""

import math
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from arcade_agents.agents.layers import ACTIVATIONS
from arcade_envs.core.checks import check_bool, check_choice, check_float, check_int, check_names
from arcade_envs.core.game import LEVELS, Game
from arcade_envs.engine.options import MAX_FRAMES, Options, observation_shape

ALGORITHMS = ("ppo", "a2c", "dqn", "sac")
ON_POLICY = ("ppo", "a2c")
MAX_BUFFER_BYTES = 2**34
MAX_WIDTH, MAX_DEPTH = 2048, 8

Recipe = dict[str, Any]

INTEGERS = {
    "n_envs": (1, 2**18),
    "n_steps": (1, 2**16),
    "batch_size": (2, 2**22),
    "n_epochs": (1, 1000),
    "buffer_size": (1, 2**30),
    "learning_starts": (0, 2**30),
    "train_freq": (1, 2**16),
    "gradient_steps": (1, 2**16),
    "target_update_interval": (1, 2**30),
    "features": (1, MAX_WIDTH),
    "torch_threads": (1, 256),
    "time_limit": (0, MAX_FRAMES),
    "pool_size": (1, 256),
    "pool_seats": (1, 64),
    "pool_every": (1, 2**40),
    "validation_episodes": (0, 10_000),
}
FLOATS = {
    "learning_rate": (0, 1),
    "final_learning_rate": (0, 1),
    "ent_coef": (0, 10),
    "final_ent_coef": (0, 10),
    "initial_ent_coef": (1e-6, 10),
    "gamma": (0, 1),
    "gae_lambda": (0, 1),
    "clip_range": (1e-3, 10),
    "vf_coef": (0, 100),
    "max_grad_norm": (1e-6, 1e6),
    "adam_beta1": (0, 0.9999),
    "adam_beta2": (0, 0.99999),
    "tau": (1e-6, 1),
    "exploration_fraction": (1e-6, 1),
    "exploration_final_eps": (0, 1),
    "self_play": (0, 1),
    "scripted_play": (0, 1),
    "checkpoint_seconds": (0, 86_400),
}
CHOICES = {"activation": tuple(ACTIVATIONS), "precision": ("auto", "float32", "bfloat16")}


def recipe_for(game: Game, algo: str, options: Mapping[str, Any], overrides: Mapping[str, Any]) -> Recipe:
    """The checked recipe. A `difficulty` among the options replaces the recipe's own `levels`."""
    check_choice("algo", algo, ALGORITHMS)
    parsed = Options.parse(options)
    tables = tomllib.loads(Path(__file__).with_name("recipes.toml").read_text("utf-8"))
    kind = "state" if parsed.obs_type == "state" else "pixels"
    recipe: Recipe = {}
    for table in (tables["common"], tables[algo]):
        recipe |= {name: value for name, value in table.items() if name != "pixels"} | table.get(kind, {})
    recipe |= tables.get("games", {}).get(game.name, {}).get(algo, {}).get(kind, {})
    check_names(f"{algo} hyperparameter", overrides, recipe)
    if "difficulty" in options:
        if overrides.get("levels", []) != []:
            raise ValueError("give either the option difficulty or the hyperparameter levels, not both")
        recipe["levels"] = []
    recipe = {name: _checked(name, value) for name, value in {**recipe, **overrides}.items()}
    recipe["levels"] = recipe["levels"] or [parsed.difficulty]
    _check_together(recipe, game, algo, parsed)
    return recipe


def input_weights(game: Game, recipe: Recipe) -> np.ndarray:
    """A weight for each entry of the state observation. Numbered entries share a name without the number."""
    names = [re.sub(r"\d+", "", name) for name in game.observation_names]
    check_names(f"{game.title} input", recipe["input_weights"], dict.fromkeys(names))
    return np.array([recipe["input_weights"].get(name, 1.0) for name in names])


def _checked(name: str, value: Any) -> Any:
    if name in INTEGERS:
        whole = isinstance(value, float) and value.is_integer()  # such as 1e6
        return check_int(name, int(value) if whole else value, *INTEGERS[name])
    if name in FLOATS:
        return check_float(name, value, *FLOATS[name])
    if name in CHOICES:
        check_choice(name, value, CHOICES[name])
        return value
    if name == "input_weights":
        if not isinstance(value, Mapping):
            raise ValueError(f"{name} gives inputs their weights, as in {name}.brick=0.1, not {value!r}")
        return {key: check_float(f"{name}.{key}", weight, 1e-6, 100) for key, weight in value.items()}
    if name == "levels":
        return _integers(name, [value] if isinstance(value, int) else value, 0, LEVELS - 1, most=64)
    if name.endswith("_layers"):
        return _integers(name, value, 1, MAX_WIDTH, MAX_DEPTH)
    if name == "convolutions":
        rows = [_integers(name, row, 1, 256, 3) for row in _listed(name, value, MAX_DEPTH)]
        if any(len(row) != 3 for row in rows):
            raise ValueError(f"each of convolutions is [channels, size, stride], unlike {value!r}")
        return rows
    return check_bool(name, value)


def _listed(name: str, value: Any, most: int) -> list[Any]:
    if not isinstance(value, list | tuple | range) or len(value) > most:
        raise ValueError(f"{name} must be a list in square brackets of up to {most} entries, not {value!r}")
    return list(value)


def _integers(name: str, value: Any, low: int, high: int, most: int) -> list[int]:
    return [check_int(f"each of {name}", entry, low, high) for entry in _listed(name, value, most)]


def _check_together(recipe: Recipe, game: Game, algo: str, options: Options) -> None:
    if algo in ("dqn", "sac") and options.continuous != (algo == "sac"):
        raise ValueError(f"{algo} needs continuous={algo == 'sac'}")
    shared = recipe["self_play"] + recipe["scripted_play"]
    if shared and game.seats == 1:
        raise ValueError(f"{game.title} has one seat, so self_play and scripted_play must be 0")
    if shared > 1:
        raise ValueError("self_play and scripted_play are shares of the batch, and add up to at most 1")
    if recipe["n_envs"] < len(recipe["levels"]):
        raise ValueError(f"n_envs={recipe['n_envs']} is too few for {len(recipe['levels'])} levels")
    pixels = options.obs_type != "state"
    if pixels and recipe["normalize_observations"]:
        raise ValueError("normalize_observations is for state observations; pixels are divided by 255")
    if (input_weights(game, recipe) != 1).any() and not recipe["normalize_observations"]:
        raise ValueError("input_weights needs normalize_observations; to drop them, set input_weights={}")
    side = options.image_size
    for _, size, stride in recipe.get("convolutions", ()):
        if size > side:
            raise ValueError(f"image_size={options.image_size} is too small for {recipe['convolutions']}")
        side = (side - size) // stride + 1
    rollout = recipe["n_envs"] * recipe["n_steps"]
    if algo in ON_POLICY and rollout < 2:
        raise ValueError("n_envs times n_steps must be at least 2")
    stored = rollout if algo in ON_POLICY else 2 * recipe["buffer_size"]
    needed = stored * math.prod(observation_shape(game, options)) * (1 if pixels else 4)
    if needed > MAX_BUFFER_BYTES:
        culprit = "n_envs or n_steps" if algo in ON_POLICY else "buffer_size"
        raise ValueError(
            f"the buffer needs {needed / 2**30:,.0f} GiB, and the limit is {MAX_BUFFER_BYTES // 2**30}: "
            f"lower {culprit}"
        )
