"""The stored reference scores are those of real play, and no cheap trick comes near them."""

import copy
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from arcade_agents import evaluate, load
from arcade_agents.agents.scripted import SCRIPTED_GAMES
from arcade_agents.baselines.reference import reference_scores, stored
from arcade_agents.cli import app
from arcade_agents.cli import reference as command
from arcade_agents.evaluation import calibration

each_game = pytest.mark.parametrize("game", SCRIPTED_GAMES)


@pytest.mark.parametrize(
    "game",
    [pytest.param(game, marks=() if game == "spacewar" else pytest.mark.slow) for game in SCRIPTED_GAMES],
)
def test_stored_scores_are_what_the_command_measures(game):
    result = CliRunner().invoke(app, ["reference", game], catch_exceptions=False)
    assert "The stored scores agree" in result.output


def test_a_stale_score_is_reported_and_can_be_rewritten(monkeypatch, tmp_path):
    stale = copy.deepcopy(stored())
    stale["means"]["spacewar"]["scripted"][2] += 0.005
    monkeypatch.setattr(command, "stored", lambda: stale)
    monkeypatch.setattr(command, "FILE", tmp_path / "reference.json")
    with pytest.raises(ValueError, match="differ for spacewar"):
        command.reference(["spacewar"])
    command.reference(["spacewar"], write=True)
    assert json.loads(command.FILE.read_text()) == stored()


def test_the_manual_shows_the_stored_scores():
    page = (Path(__file__).parents[2] / "docs/evaluation.md").read_text(encoding="utf-8")
    assert calibration.means_table(stored()["means"]) in page
    assert calibration.exploits_table(stored()["exploits"], stored()["means"]) in page


@each_game
def test_scripted_is_far_above_random_at_every_level(game):
    for level in range(4):
        random, scripted = reference_scores(game, level)
        assert scripted - random > (0.75 if game == "spacewar" else 0.8 * scripted)


@each_game
def test_no_trick_rivals_real_play(game):
    assert max(stored()["exploits"][game].values()) < 0.7 * reference_scores(game, 0)[1]


def test_lookup_takes_any_spelling_and_knows_its_limits():
    assert (
        reference_scores("Arcade/Flappy-v0", 3) == reference_scores("flappy", 3) != reference_scores("flappy")
    )
    assert reference_scores("pong", 0) is None
    with pytest.raises(ValueError, match="difficulty"):
        reference_scores("flappy", -1)


@pytest.mark.parametrize(
    ("game", "measure"),
    [("shooter", "lengths"), ("breakout", "lengths"), ("spacewar", "scores"), ("collector", "scores")],
)
def test_random_play_fares_worse_at_each_level(game, measure):
    episodes = 8000 if game == "spacewar" else 500
    results = [evaluate(load("random", game), game, episodes, difficulty=level) for level in range(4)]
    means = [getattr(result, measure).mean() for result in results]
    assert means == sorted(set(means), reverse=True)
