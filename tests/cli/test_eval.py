"""`arcade-envs eval`."""

import json

import imageio.v3 as iio
import pytest
from stable_baselines3 import PPO
from typer.testing import CliRunner

from arcade_agents import evaluate, load
from arcade_agents.agents.export import export_agent
from arcade_agents.cli import app
from arcade_envs.games import BUILT_IN
from arcade_envs.sb3 import make_vec_env


def run(*arguments):
    words = [str(word) for word in ("eval", "--episodes", 5, *arguments)]
    return CliRunner().invoke(app, words, catch_exceptions=False)


def results(*arguments):
    return json.loads(run(*arguments, "--json").stdout)["results"]


@pytest.fixture(scope="module")
def model():
    return PPO("MlpPolicy", make_vec_env("Arcade/Flappy-v0", 2), seed=0, device="cpu")


def test_json_matches_the_function():
    options = ("--difficulty", 2, "--seed", 7, "--option", "frameskip=2")
    entries = results("Breakout", "--agent", "random", "--agent", "scripted", *options)
    assert [entry["agent"] for entry in entries] == ["random", "scripted"]
    for entry in entries:
        result = evaluate(load(entry["agent"], "breakout"), "breakout", 5, 7, difficulty=2, frameskip=2)
        assert entry["scores"] == result.scores.tolist()
        assert entry["interval"] == list(result.interval)
        assert (entry["mean"], entry["iqm"], entry["normalised"]) == (
            result.mean,
            result.iqm,
            result.normalised,
        )
        assert entry["options"] == {"difficulty": 2, "frameskip": 2}


def test_the_table_and_plot_cover_every_game_when_none_is_named(tmp_path):
    lines = run("--agent", "random", "--plot", tmp_path / "scores.PNG").stdout.splitlines()
    assert [line.split()[0] for line in lines if line.split()[1:2] == ["random"]][:5] == [*BUILT_IN.values()]
    assert iio.imread(tmp_path / "scores.PNG").std() > 10


def test_one_episode_has_no_interval():
    row = run("flappy", "--agent", "scripted", "--episodes", 1).stdout.splitlines()[3]
    assert row.split() == ["flappy", "scripted", "99.0", "-", "99.0", "1.00"]


def test_a_saved_agent_picks_the_game_and_its_name_stays_text(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "[red]$a^$.safetensors"
    export_agent(model, "flappy", name)
    played = [(entry["game"], entry["agent"]) for entry in results("--agent", name, "--agent", "random")]
    assert played == [("flappy", name), ("flappy", "random")]
    assert name in run("--agent", name, "--plot", "scores.svg").stdout
    assert name in (tmp_path / "scores.svg").read_text(encoding="utf-8")
    with pytest.raises(ValueError, match="made for flappy, not shooter"):
        run("shooter", "--agent", name)
    with pytest.raises(ValueError, match="made for flappy with continuous=False, not True"):
        run("--agent", name, "--option", "continuous=true")


def test_a_zip_needs_trust(model, tmp_path):
    model.save(tmp_path / "model.zip")
    with pytest.raises(ValueError, match="--trusted"):
        run("flappy", "--agent", tmp_path / "model.zip")
    (entry,) = results("flappy", "--agent", tmp_path / "model.zip", "--trusted")
    assert entry["mean_length"] == evaluate(model, "flappy", 5).lengths.mean()


def test_an_opponent_takes_the_second_seat_of_every_game_that_has_one():
    (entry,) = results("--agent", "random", "--opponent", "scripted")
    expected = evaluate(load("random", "spacewar"), "spacewar", 5, opponent=load("scripted", "spacewar"))
    assert (entry["game"], entry["mean_length"]) == ("spacewar", expected.lengths.mean())
    assert (entry["options"], entry["normalised"]) == ({"opponent": "scripted"}, None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["flapy"], "Did you mean flappy"),
        (["--difficulty", 4], "difficulty must be"),
        (["--option", "episodes=3"], "unknown option"),
        (["--option", "opponent=random"], "--opponent"),
        (["flappy", "--opponent", "random"], "one seat"),
        (["--plot", "scores.txt"], "a plot is a .png"),
        (["--plot", "nowhere/scores.png"], "no folder nowhere"),
        (["--agent", "nowhere"], "no agent file or run folder"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises((ValueError, OSError), match=message):
        run("--agent", "random", *arguments)
