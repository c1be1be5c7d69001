"""Recipes and their schema."""

import re
import sys
import typing
from pathlib import Path

import numpy as np
import pytest

from arcade_agents.agents.layers import ACTIVATIONS
from arcade_agents.training.recipes import ALGORITHMS, Schema, recipe_for
from arcade_agents.training.sb3.modules import ACTIVATION_MODULES
from arcade_envs import game_names, load_game


def recipe(game="flappy", algo="ppo", obs_type="state", **overrides):
    return recipe_for(load_game(game), algo, {"obs_type": obs_type, "continuous": algo == "sac"}, overrides)


@pytest.mark.parametrize("game", game_names())
def test_every_game_has_a_sound_recipe_for_every_algorithm(game):
    for algo in ALGORITHMS:
        for obs_type in ("state", "rgb", "grayscale"):
            defaults = recipe(game, algo, obs_type)
            assert recipe(game, algo, obs_type, **defaults) == defaults


def test_a_games_input_weights_go_with_the_normalisation():
    assert recipe("breakout")["input_weights"]
    assert not recipe("breakout", normalize_observations=False)["input_weights"]
    with pytest.raises(ValueError, match="needs normalize_observations"):
        recipe("breakout", normalize_observations=False, input_weights={"brick": 0.5})


def test_the_schema_the_defaults_and_the_manual_have_the_same_keys():
    manual = (Path(__file__).parents[2] / "docs" / "training.md").read_text("utf-8")
    keys = typing.get_type_hints(Schema)
    assert {key for algo in ALGORITHMS for key in recipe(algo=algo, obs_type="rgb")} == set(keys)
    assert [key for key in keys if f"`{key}`" not in manual] == []
    assert set(typing.get_args(keys["activation"])) == set(ACTIVATIONS) == set(ACTIVATION_MODULES)


@pytest.mark.parametrize(
    ("name", "value", "wanted"),
    [
        ("n_envs", 0, "an integer from 1 to 262,144"),
        ("n_envs", 1.5, "an integer from 1 to 262,144"),
        ("n_envs", True, "an integer from 1 to 262,144"),
        ("gamma", float("nan"), "a number from 0 to 1"),
        ("gamma", "0.5", "a number from 0 to 1"),
        ("gamma", object, "a number from 0 to 1"),
        ("normalize_rewards", 1, "True or False"),
        ("precision", "half", "one of 'auto', "),
        ("levels", "0,1", "a list in square brackets of up to 64 entries"),
        ("input_weights", 0.1, "set one name at a time"),
    ],
)
def test_a_bad_value_is_named_with_its_range(name, value, wanted):
    with pytest.raises(ValueError, match=f"^{name} must be {wanted}.*, not {re.escape(repr(value))}$"):
        recipe(**{name: value})


def test_the_entry_at_fault_is_named():
    with pytest.raises(ValueError, match=r"^each of levels must be an integer from 0 to 3, not 4$"):
        recipe(levels=[0, 4])


def test_values_may_come_in_any_natural_form():
    given = {"n_envs": 1e3, "n_steps": np.int64(8), "gamma": 1, "vf_coef": np.float32(0.5), "levels": 2}
    given |= {"policy_layers": range(3, 5), "value_layers": np.array([7]), "collect_ahead": np.False_}
    checked = recipe(**given)
    assert repr([checked[name] for name in given]) == "[1000, 8, 1.0, 0.5, [2], [3, 4], [7], False]"


def test_a_game_brings_its_own_recipes(tmp_path, monkeypatch):
    path = tmp_path / "outside_baselines" / "recipes.toml"
    path.parent.mkdir()
    path.with_name("__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("arcade_agents.baselines.baselines_package", lambda game: path.parent.name)
    path.write_text("[common]\ngamma = 0.5\n[ppo.state]\nn_envs = 7\n[ppo.pixels]\nn_envs = 9\n")
    assert [recipe(obs_type=kind)["n_envs"] for kind in ("state", "rgb")] == [7, 9]
    assert recipe(algo="dqn")["gamma"] == 0.5
    for text, cause in {"[ppo.state]\nn_env = 7": "Did you mean 'n_envs'", "[pp0]": "unknown table"}.items():
        path.write_text(text)
        with pytest.raises(ValueError, match=f"recipes.toml: .*{cause}"):
            recipe()
    del sys.modules[path.parent.name]
