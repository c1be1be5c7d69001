"""Recipes: the numbers that train each game, read from TOML files and checked against a schema."""

import contextlib
import json
import math
import re
import tomllib
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict

import msgspec
import numpy as np
from msgspec import Meta, inspect

from arcade_agents.agents.network import NetworkAgent
from arcade_agents.baselines import baseline_file
from arcade_envs.core.checks import check_choice, check_names
from arcade_envs.core.game import LEVELS, Game
from arcade_envs.engine.options import MAX_FRAMES, Options, observation_shape

ALGORITHMS = ("ppo", "a2c", "dqn", "sac")
ON_POLICY = ("ppo", "a2c")
KINDS = ("state", "pixels")
FILE_NAME = "recipes.toml"
MAX_BUFFER_BYTES = 2**34
UPDATES_A_ROUND = 16  # of an off-policy algorithm, each after `train_freq` steps

Recipe = dict[str, Any]
Share = Annotated[float, Meta(ge=0, le=1)]
PositiveShare = Annotated[float, Meta(ge=1e-6, le=1)]
Repeats = Annotated[int, Meta(ge=1, le=2**16)]
Width = Annotated[int, Meta(ge=1, le=2048)]
Widths = Annotated[list[Width], Meta(max_length=8)]
Convolution = Annotated[list[Annotated[int, Meta(ge=1, le=256)]], Meta(min_length=3, max_length=3)]


class Schema(TypedDict, total=False):
    """Every key's type and range. An algorithm takes those that recipes.toml gives it a default for."""

    n_envs: Annotated[int, Meta(ge=1, le=2**18)]
    n_steps: Repeats
    batch_size: Annotated[int, Meta(ge=2, le=2**22)]
    n_epochs: Annotated[int, Meta(ge=1, le=1000)]
    learning_rate: Share
    final_learning_rate: Share
    ent_coef: Annotated[float, Meta(ge=0, le=10)]
    final_ent_coef: Annotated[float, Meta(ge=0, le=10)]
    initial_ent_coef: Annotated[float, Meta(ge=1e-6, le=10)]
    gamma: Share
    gae_lambda: Share
    clip_range: Annotated[float, Meta(ge=1e-3, le=10)]
    vf_coef: Annotated[float, Meta(ge=0, le=100)]
    max_grad_norm: Annotated[float, Meta(ge=1e-6, le=1e6)]
    adam_beta1: Annotated[float, Meta(ge=0, le=0.9999)]
    adam_beta2: Annotated[float, Meta(ge=0, le=0.99999)]
    buffer_size: Annotated[int, Meta(ge=1, le=2**30)]
    learning_starts: Annotated[int, Meta(ge=0, le=2**30)]
    train_freq: Repeats
    gradient_steps: Repeats
    tau: PositiveShare
    target_update_interval: Annotated[int, Meta(ge=1, le=2**30)]
    exploration_fraction: PositiveShare
    exploration_final_eps: Share
    policy_layers: Widths
    value_layers: Widths
    activation: Literal["tanh", "relu", "leaky_relu", "elu", "silu"]
    convolutions: Annotated[list[Convolution], Meta(max_length=8)]
    features: Width
    normalize_observations: bool
    normalize_rewards: bool
    input_weights: dict[str, Annotated[float, Meta(ge=1e-6, le=100)]]
    precision: Literal["auto", "float32", "bfloat16"]
    torch_threads: Annotated[int, Meta(ge=1, le=256)]
    collect_ahead: bool
    levels: Annotated[list[Annotated[int, Meta(ge=0, le=LEVELS - 1)]], Meta(max_length=64)]
    time_limit: Annotated[int, Meta(ge=0, le=MAX_FRAMES)]
    self_play: Share
    scripted_play: Share
    pool_size: Annotated[int, Meta(ge=1, le=256)]
    pool_seats: Annotated[int, Meta(ge=1, le=64)]
    pool_every: Annotated[int, Meta(ge=1, le=2**40)]
    validation_episodes: Annotated[int, Meta(ge=0, le=10_000)]
    checkpoint_seconds: Annotated[float, Meta(ge=0, le=86_400)]


_TYPES = typing.get_type_hints(Schema, include_extras=True)


def recipe_for(game: Game, algo: str, options: Mapping[str, Any], overrides: Mapping[str, Any]) -> Recipe:
    """The checked recipe. A `difficulty` among the options replaces the recipe's own `levels`."""
    check_choice("algo", algo, ALGORITHMS)
    parsed = Options.parse(options)
    kind = "state" if parsed.obs_type == "state" else "pixels"
    recipe = _read(Path(__file__).with_name(FILE_NAME), algo, kind)
    if own := baseline_file(game.id, FILE_NAME):
        try:
            recipe |= _checked(algo, _read(own, algo, kind), recipe)
        except (ValueError, TypeError) as error:
            raise ValueError(f"cannot use {own}: {error}") from None
    changes = _checked(algo, overrides, recipe)
    if "difficulty" in options:
        if changes.get("levels"):
            raise ValueError("give either the option difficulty or the hyperparameter levels, not both")
        recipe["levels"] = []
    if changes.get("normalize_observations") is False:
        recipe["input_weights"] = {}
    recipe |= changes
    recipe["levels"] = recipe["levels"] or [parsed.difficulty]
    _check_together(recipe, game, algo, parsed)
    return recipe


def input_weights(game: Game, recipe: Recipe) -> np.ndarray:
    """A weight for each entry of the state observation. Numbered entries share a name without the number."""
    names = [re.sub(r"\d+", "", name) for name in game.observation_names]
    check_names(f"{game.title} input", recipe["input_weights"], dict.fromkeys(names))
    return np.array([recipe["input_weights"].get(name, 1.0) for name in names])


def network_changes(recipe: Recipe, agent: NetworkAgent) -> Recipe:
    """The hyperparameters that give a recipe the agent's hidden layers and input weights."""
    its_recipe = agent.provenance.get("recipe")
    weights = its_recipe.get("input_weights", {}) if isinstance(its_recipe, dict) else {}
    theirs: Recipe = {"activation": agent.architecture.activation, "input_weights": weights}
    for part in ("policy", "value"):
        biases = (agent.tensors.get(f"{part}.{index}.bias") for index in range(len(agent.tensors)))
        if widths := [len(bias) for bias in biases if bias is not None]:
            theirs[f"{part}_layers"] = widths[:-1]
    return {name: value for name, value in theirs.items() if recipe.get(name, value) != value}


def round_length(algo: str, recipe: Recipe) -> int:
    """The steps that each game plays in one round."""
    return recipe["n_steps"] if algo in ON_POLICY else recipe["train_freq"] * UPDATES_A_ROUND


def check_effective(algo: str, recipe: Recipe, asked: Mapping[str, Any]) -> None:
    """Refuse a hyperparameter that was asked for and that the rest of the recipe leaves without effect."""
    idle = {}
    if algo not in ON_POLICY and "convolutions" not in recipe and recipe["precision"] == "bfloat16":
        idle["precision"] = f"{algo} learns from state observations in float32"
    if not (recipe["policy_layers"] or recipe.get("value_layers")) and recipe["activation"] != "relu":
        idle["activation"] = "policy_layers is empty, and convolutions always use relu"
    if not recipe["self_play"]:
        idle |= dict.fromkeys(("pool_size", "pool_seats", "pool_every"), "self_play is 0")
    for name in ("self_play", "scripted_play"):
        if recipe[name] and not round(recipe[name] * recipe["n_envs"]):
            idle[name] = f"that share of n_envs={recipe['n_envs']} is less than one game"
    for name in sorted(idle.keys() & asked.keys()):
        raise ValueError(f"{name} would have no effect, because {idle[name]}")


def _read(path: Path, algo: str, kind: str) -> Recipe:
    tables = tomllib.loads(path.read_text("utf-8"))
    check_names("table", tables, ("common", *ALGORITHMS))
    recipe: Recipe = {}
    for table in (dict(tables.get(name, {})) for name in ("common", algo)):
        recipe |= {name: value for name, value in table.items() if name not in KINDS} | table.get(kind, {})
    return recipe


def _checked(algo: str, values: Mapping[str, Any], defaults: Recipe) -> Recipe:
    check_names(f"{algo} hyperparameter", values, defaults)
    return {name: _converted(name, value) for name, value in values.items()}


def _converted(name: str, value: Any) -> Any:
    kind: Any = inspect.type_info(_TYPES[name])
    with contextlib.suppress(TypeError, AttributeError, ValueError):  # which leaves it to be refused
        value = json.loads(json.dumps(value, default=_plain), parse_float=_whole_if_possible)
    value = [value] if name == "levels" and type(value) is int else value
    try:
        return msgspec.convert(value, _TYPES[name])
    except msgspec.ValidationError as error:
        for index in re.findall(r"\[(\d+)\]", str(error)):  # the path to the entry at fault
            name, kind, value = f"each of {name}", kind.item_type, value[int(index)]
        raise ValueError(f"{name} must be {_wanted(kind)}, not {value!r}") from None


def _plain(value: Any) -> Any:
    """For NumPy's numbers and arrays, ranges and mappings."""
    if isinstance(value, Mapping):
        return dict(value)
    return list(value[:1000]) if isinstance(value, range) else value.tolist()


def _whole_if_possible(text: str) -> float:
    """So that 1e6 serves as an integer."""
    return int(number) if (number := float(text)).is_integer() else number


def _wanted(kind: inspect.Type) -> str:
    match kind:
        case inspect.IntType(ge=low, le=high):
            return f"an integer from {low:,} to {high:,}"
        case inspect.FloatType(ge=low, le=high):
            return f"a number from {low:g} to {high:g}"
        case inspect.LiteralType(values):
            return f"one of {', '.join(map(repr, values))}"
        case inspect.ListType(min_length=least, max_length=most):
            return f"a list in square brackets of {'' if least else 'up to '}{most} entries"
        case inspect.DictType(value_type=item):
            return f"set one name at a time, as in input_weights.NAME=0.1, each to {_wanted(item)}"
    return "True or False"


def _check_together(recipe: Recipe, game: Game, algo: str, options: Options) -> None:
    if algo in ("dqn", "sac") and options.continuous != (algo == "sac"):
        raise ValueError(f"{algo} needs continuous={algo == 'sac'}")
    shared = recipe["self_play"] + recipe["scripted_play"]
    if shared and game.seats == 1:
        raise ValueError(f"{game.title} has one seat, so self_play and scripted_play must be 0")
    if shared > 1:
        raise ValueError("self_play and scripted_play are shares of the batch, and add up to at most 1")
    if recipe["n_envs"] < len(recipe["levels"]):
        raise ValueError(f"n_envs={recipe['n_envs']} is too few for levels={recipe['levels']}")
    pixels = options.obs_type != "state"
    if options.obs_type == "rgb" and options.stacked:
        raise ValueError(
            "training takes no frame_stack with obs_type='rgb'. Stack 'grayscale' frames instead"
        )
    if pixels and recipe["normalize_observations"]:
        raise ValueError("normalize_observations is for state observations; pixels are divided by 255")
    if (input_weights(game, recipe) != 1).any() and not recipe["normalize_observations"]:
        raise ValueError("input_weights needs normalize_observations")
    side = options.image_size
    for _, size, stride in recipe.get("convolutions", ()):
        if size > side:
            raise ValueError(f"image_size={options.image_size} is too small for {recipe['convolutions']}")
        side = (side - size) // stride + 1
    rollout = recipe["n_envs"] * round_length(algo, recipe)
    if rollout < 2:
        raise ValueError("n_envs times n_steps must be at least 2")
    stored = 3 * rollout + 2 * recipe.get("buffer_size", 0)  # one is played, one dealt and one learned from
    needed = stored * math.prod(observation_shape(game, options)) * (1 if pixels else 4)
    if needed > MAX_BUFFER_BYTES:
        culprit = "n_envs or n_steps" if algo in ON_POLICY else "buffer_size, n_envs or train_freq"
        raise ValueError(
            f"the buffer needs {needed / 2**30:,.0f} GiB, and the limit is {MAX_BUFFER_BYTES // 2**30}: "
            f"lower {culprit}"
        )
