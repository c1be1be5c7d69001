"""The shipped agents: their size, their commands and their play."""

import shlex
from pathlib import Path

import pytest

import arcade_agents

FOLDER = Path(arcade_agents.__file__).with_name("baselines")
# Just under what the shipped files score (docs/results.md), or a round number below that.
FLOORS = {"shooter": 250_000, "flappy": 98.5, "breakout": 1_900, "spacewar": 0.95, "collector": 615}


def test_all_five_are_small():
    files = list(FOLDER.glob("*/*.safetensors"))
    assert {file.parent.name for file in files} == set(FLOORS)
    assert sum(file.stat().st_size for file in files) < 3e6


@pytest.mark.parametrize("game", FLOORS)
def test_each_names_the_command_that_trained_it(game):
    command = arcade_agents.load("pretrained", game).provenance["command"]
    assert shlex.split(command)[:3] == ["arcade-envs", "train", game]
    assert "/" not in command


@pytest.mark.parametrize("game", FLOORS)
def test_difficulty_0_score(game):
    agent = arcade_agents.load("pretrained", game)
    assert arcade_agents.evaluate(agent, game, episodes=200).mean >= FLOORS[game]


@pytest.mark.parametrize("difficulty", [1, 2, 3])
@pytest.mark.parametrize("game", FLOORS)
def test_each_plays_every_difficulty(game, difficulty):
    agent = arcade_agents.load("pretrained", game)
    assert arcade_agents.evaluate(agent, game, episodes=30, difficulty=difficulty).normalised > 0.5


@pytest.mark.parametrize("rival", [1, 2, 3, "scripted"])
def test_spacewar_has_a_winning_record(rival):
    seat = (
        {"opponent": arcade_agents.load(rival, "spacewar")} if rival == "scripted" else {"difficulty": rival}
    )
    agent = arcade_agents.load("pretrained", "spacewar")
    low, _ = arcade_agents.evaluate(agent, "spacewar", episodes=400, **seat).interval
    assert low > 0
