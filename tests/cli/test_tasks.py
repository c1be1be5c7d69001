"""A run's task reaches every command that plays its agent."""

import json
from pathlib import Path

import pytest

from arcade_agents import evaluate, load, train
from arcade_envs import replay

TASK = {"difficulty": 2, "params": {"fall_scale": 3.0}, "repeat_action_probability": 0.25, "frameskip": 30}
RELEASED = Path(__file__).parents[1] / "storage" / "released" / "0.1.0"


@pytest.fixture(scope="module")
def run(tiny, tmp_path_factory):
    recipe = {name: value for name, value in tiny.items() if name != "levels"}
    options = TASK | {"num_levels": 1, "start_level": 5}
    return train(
        "collector", steps=256, out=tmp_path_factory.mktemp("run"), options=options, hyperparameters=recipe
    )


def results(command, *words):
    code, printed = command("eval", "--episodes", 4, "--json", *words)
    assert code == 0, printed
    return json.loads(printed)["results"]


def test_eval_plays_a_runs_own_task_on_held_out_levels(command, run):
    for source in (run.folder, run.folder / "latest.safetensors"):
        own, shipped = results(command, "--agent", source, "--agent", "pretrained")
        assert own["options"] == TASK | {"num_levels": 0, "start_level": 6}
        assert (shipped["options"], shipped["normalised"] > 0.5, own["normalised"]) == ({}, True, None)
    printed = command("eval", "--episodes", 2, "--agent", run.folder, "--agent", "pretrained")[1]
    assert all(words in printed for words in ("difficulty=2", "params.fall_scale=3.0", "the default game"))


def test_each_part_of_the_task_can_be_overridden_alone(command, run):
    words = ["--difficulty", 0, "--option", "params.gravity=2", "--option", "num_levels=1"]
    (result,) = results(command, "--agent", run.folder, *words)
    params = {"fall_scale": 3.0, "gravity": 2}
    assert result["options"] == TASK | {"difficulty": 0, "params": params, "num_levels": 1, "start_level": 5}
    assert evaluate(load(run), "collector", 1, params=None).options["params"] is None
    assert evaluate(load(run, frameskip=60), "collector", 1).lengths.tolist() == [60]


def test_watch_plays_it_too(command, run, tmp_path):
    words = ["--record", "clip.gif", "--seconds", 0.2, "--height", 32, "--replays", "kept"]
    code, printed = command("watch", "collector", "--agent", run.folder, *words)
    assert (code, "params.fall_scale=3.0" in printed) == (0, True)
    (episode,) = map(replay.load, (tmp_path / "kept").iterdir())
    assert episode.options == TASK | {"frameskip": 1, "start_level": 6}


def test_an_agent_file_of_the_first_release_finds_its_task(command):
    (result,) = results(command, "--agent", RELEASED / "agents" / "ppo.safetensors")
    assert (
        result["scores"] == json.loads((RELEASED / "expected.json").read_bytes())["agents"]["ppo"]["scores"]
    )


def test_crossplay_plays_the_task_that_the_trained_agents_share(command, tiny, tmp_path):
    options = {"params": {"thrust": 0.05}, "frameskip": 6}
    train("spacewar", steps=256, out=tmp_path / "run", options=options, hyperparameters=tiny)
    for more, expected in (([], ["params.thrust=0.05"]), (["--agent", "pretrained"], [])):
        printed = command("crossplay", "--agent", "run", *more, "--episodes", 2, "--json")[1]
        assert json.loads(printed)["settings"] == expected
