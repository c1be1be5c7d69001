"""The example package, once installed, is a game like any other."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "sixth_game"

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a module with the example installed in a folder of its own, and returns what it prints."""
    site, work = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("work")
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(site), *filter(None, sys.path)])}

    def run(*arguments):
        done = subprocess.run(
            [sys.executable, "-m", *arguments], cwd=work, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("pip", "install", "--no-deps", "--target", site, EXAMPLE)
    run.folder, run.site = work, site
    return run


def test_it_passes_the_contract_suite(run):
    (run.folder / "test_sheepdog.py").write_bytes((EXAMPLE / "test_sheepdog.py").read_bytes())
    assert " passed" in run("pytest", "-q", "test_sheepdog.py")


def test_the_command_line_lists_trains_evaluates_and_films_it(run):
    assert "Example/Sheepdog-v0" in run("arcade_agents", "list")
    run("arcade_agents", "train", "sheepdog", "--steps", "2000", "--out", "run")
    assert json.loads((run.folder / "run/settings.json").read_bytes())["recipe"]["gae_lambda"] == 0.97
    assert "sheepdog" in run("arcade_agents", "eval", "Sheepdog", "--agent", "run", "--episodes", "2")
    run("arcade_agents", "watch", "sheepdog", "--agent", "run", "--seconds", "1", "--record", "clip.gif")
    assert (run.folder / "clip.gif").read_bytes().startswith(b"GIF")


def test_its_baselines_are_installed_and_give_normalised_scores(run):
    def normalised(agent):
        words = ("eval", "sheepdog", "--agent", agent, "--episodes", "50", "--seed", "1", "--json")
        (result,) = json.loads(run("arcade_agents", *words))["results"]
        return result["normalised"]

    assert normalised("random") == pytest.approx(0, abs=0.05)
    assert normalised("scripted") == pytest.approx(1, abs=0.1)
    assert normalised("pretrained") > 0.8


def test_its_stored_scores_are_what_reference_measures(run):
    stored = run.site / "sheepdog/baselines/reference.json"
    before = stored.read_bytes()
    stored.unlink()
    assert "bark on the way out" in run("arcade_agents", "reference", "sheepdog", "--write")
    assert json.loads(stored.read_bytes()) == json.loads(before)


ARCADE = """
import os, pathlib
os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
from arcade_agents import load
from arcade_envs import load_game
from arcade_envs.graphics.sdl import pygame
from arcade_envs.kit import Event
from arcade_envs.play.launch import arcade
from arcade_envs.play.match import Match
from arcade_envs.play.scenes.lobby import COMPUTER
from arcade_envs.play.scenes.menu import Credits
from arcade_envs.play.scenes.verdict import verdict_on

game = load_game("sheepdog")
for name in ("scripted", "random"):
    match = Match(game, load(name, "sheepdog"), seed=0, difficulty=1)
    while not match.over:
        match.advance()
    print(verdict_on(game, match.states[0], COMPUTER, None).heading)
app = arcade(data_folder=pathlib.Path("data"))
print(*Credits(app.scenes[0]._lobby).lines[-1])
app.speaker.set_music(game)
app.speaker.play(Event.JUMP)
print(*(f"{pygame.mixer.Channel(n).get_sound().get_length():.2f}" for n in (0, 1)))
app.close()
"""


def test_the_arcade_has_its_endings_credit_music_and_bark(run):
    (run.folder / "in_the_arcade.py").write_text(ARCADE)
    printed = run("in_the_arcade").splitlines()
    assert printed == ["GOOD DOG!", "SUNSET", "Sheepdog Made as an example for arcade-envs", "9.60 0.13"]
