"""A second version of a game lives beside the first, and takes nothing from it but the short name."""

import dataclasses
import json
import sys
import time
from pathlib import Path

import gymnasium as gym
import pytest

from arcade_agents import evaluate, load
from arcade_agents.baselines import baseline_file
from arcade_agents.baselines.reference import reference_scores
from arcade_envs import game_ids, game_names, kit, load_game, register_game, replay
from arcade_envs.core import registry
from arcade_envs.games.flappy import GAME, rules
from arcade_envs.play.commands import Command
from arcade_envs.play.launch import arcade
from arcade_envs.play.scores import HighScores

OLD, NEW = "Arcade/Flappy-v0", "Arcade/Flappy-v1"
RELEASED = Path(__file__).parents[1] / "storage/released/0.1.0"
pytestmark = pytest.mark.filterwarnings("ignore:.*is out of date")  # Gymnasium's advice on an older version

FALLS = """from arcade_envs.kit import Controls, compiled

@compiled
def play(obs, frameskip, s):
    return Controls(0.0, 0.0, False)
"""


@kit.compiled
def tick(s, controls):
    """A point for every frame, and the bird never flaps."""
    s.score = 0
    reward = rules.tick(s, kit.Controls(0.0, 0.0, False))
    s.score = s.frame
    return reward


SECOND = dataclasses.replace(GAME, id=NEW, tick=tick)


@pytest.fixture
def baselines(monkeypatch, tmp_path):
    """Registers the second version for one test, and gives the folder of its baselines, which is empty."""
    game_ids()
    for table in ("_sources", "_newest", "_baselines"):
        monkeypatch.setattr(registry, table, dict(getattr(registry, table)))
    folder = tmp_path / "second_baselines"
    folder.mkdir()
    (folder / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    register_game(NEW, SECOND, baselines=folder.name)
    yield folder
    del gym.registry[NEW]
    sys.modules.pop(folder.name, None)


def test_the_short_name_means_the_newest(baselines, command):
    assert (load_game("Flappy"), load_game(OLD), load_game("flappy-v0")) == (SECOND, GAME, GAME)
    assert game_names().count("flappy") == 1
    listed = [line.split()[:2] for line in command("list")[1].splitlines()]
    assert ["flappy", NEW] in listed
    assert [OLD, OLD] in listed


def test_a_new_version_has_no_baselines_and_the_old_keeps_its_own(baselines):
    assert reference_scores("flappy") is None
    assert reference_scores(OLD) == (0, 99)
    assert baseline_file("flappy", "recipes.toml") is None
    for name in ("scripted", "pretrained"):
        with pytest.raises(ValueError, match=f"no {name} agent"):
            load(name, "flappy")
        assert evaluate(load(name, OLD), OLD, episodes=2).normalised > 0.9
    with pytest.raises(ValueError, match="made for Arcade/Flappy-v0"):
        evaluate(load("pretrained", OLD), "flappy", episodes=1)


def test_reference_measures_each_versions_own_rules_into_its_own_file(baselines, command):
    assert "flappy has no scripted agent" in command("reference", "flappy")[1]
    (baselines / "scripted.py").write_text(FALLS)
    before = baseline_file(OLD, "reference.json").read_bytes()
    code, printed = command("reference", "flappy")
    assert (code, "differ for flappy" in printed) == (1, True)
    assert command("reference", "flappy", "--write")[0] == 0
    assert command("reference", NEW)[0] == 0
    means = json.loads((baselines / "reference.json").read_bytes())[NEW]["means"]
    assert means["random"] == means["scripted"]
    assert means["random"][0] > 30, "a score for each frame of the fall"
    assert evaluate(load("random", NEW), NEW, episodes=2).normalised is None, "equal scores make no scale"
    assert evaluate(load("random", OLD), OLD, episodes=2).mean == 0
    assert baseline_file(OLD, "reference.json").read_bytes() == before


def test_an_old_agent_and_replay_still_open_in_their_own_version(baselines):
    assert load(RELEASED / "runs/flappy").task.game == OLD
    recorded = replay.load(RELEASED / "replays/flappy.replay")
    assert recorded.game is GAME
    assert recorded.check() == recorded.score


def test_high_scores_are_kept_apart(baselines, tmp_path):
    HighScores(tmp_path, pytest.fail).add(GAME, 0, "ADA", 7)
    scores = HighScores(tmp_path, pytest.fail)
    assert (scores.best(load_game(OLD), 0), scores.best(load_game("flappy"), 0)) == (7, 0)


def test_the_arcade_lists_the_newest_and_plays_an_older_one_by_id(baselines, monkeypatch, tmp_path):
    for name in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"):
        monkeypatch.setenv(name, "dummy")
    shown = []
    app = arcade(OLD, data_folder=tmp_path, demo_agent=shown.append)
    try:
        menu, start = app.scenes
        assert SECOND in menu.cabinet.games
        assert GAME not in menu.cabinet.games
        start.command(Command.CHOOSE)
        while app.scenes[-1] is start:
            time.sleep(0.02)
            app.update()
        assert shown == [OLD]
        assert app.scenes[-1].match.recorder.unwrapped.engine.game is GAME
    finally:
        app.close()


def test_a_misspelt_package_of_baselines_is_named(baselines, monkeypatch):
    monkeypatch.setitem(registry._baselines, NEW, "no_such_baselines")
    with pytest.raises(ValueError, match="baselines='no_such_baselines'"):
        load("scripted", "flappy")
