"""The stored reference scores are those of real play, and no cheap trick comes near them."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

from arcade_agents import evaluate, load
from arcade_agents.baselines.reference import reference_scores, stored
from arcade_agents.cli import app
from arcade_agents.evaluation import calibration
from arcade_envs.games import BUILT_IN

each_game = pytest.mark.parametrize("game", BUILT_IN.values())


@pytest.mark.parametrize(
    "game",
    [pytest.param(game, marks=() if game == "spacewar" else pytest.mark.slow) for game in BUILT_IN.values()],
)
def test_stored_scores_are_what_the_command_measures(game):
    result = CliRunner().invoke(app, ["reference", game], catch_exceptions=False)
    assert "The stored scores agree" in result.output


def test_the_manual_shows_the_stored_scores():
    page = (Path(__file__).parents[2] / "docs/evaluation.md").read_text(encoding="utf-8")
    entries = {game: stored(game)[game] for game in BUILT_IN}
    assert calibration.means_table(entries) in page
    assert calibration.exploits_table(entries) in page


@each_game
def test_scripted_is_far_above_random_at_every_difficulty(game):
    for difficulty in range(4):
        random, scripted = reference_scores(game, difficulty)
        assert scripted - random > (0.75 if game == "spacewar" else 0.8 * scripted)


@each_game
def test_no_trick_rivals_real_play(game):
    assert max(next(iter(stored(game).values()))["exploits"].values()) < 0.7 * reference_scores(game, 0)[1]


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
def test_random_play_fares_worse_at_each_difficulty(game, measure):
    episodes = 8000 if game == "spacewar" else 500
    results = [
        evaluate(load("random", game), game, episodes, difficulty=difficulty) for difficulty in range(4)
    ]
    means = [getattr(result, measure).mean() for result in results]
    assert means == sorted(set(means), reverse=True)
