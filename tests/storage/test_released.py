"""What users stored with a release opens, whole, in this one."""

import dataclasses
import hashlib
import json
import shutil
from pathlib import Path

import pytest
import torch

from arcade_agents import evaluate, load, train
from arcade_agents.sweep import Result, plan_sweep, run_sweep
from arcade_agents.sweep.results import finished
from arcade_agents.sweep.summary import grouped
from arcade_agents.training.folder import read_settings
from arcade_agents.training.learner import Learner
from arcade_agents.training.sb3.checkpoint import restore_checkpoint
from arcade_envs import load_game, replay
from arcade_envs.play.scores import HighScores
from arcade_envs.testing.tools import actions_for

RELEASE = Path(__file__).parent / "released" / "0.1.0"
EXPECTED = json.loads((RELEASE / "expected.json").read_bytes())
OWN_TASK = {"difficulty": 2, "params": {"fall_scale": 3.0}, "repeat_action_probability": 0.25}
TASKS = {
    "ppo": OWN_TASK,
    "collector": OWN_TASK,
    "shooter": {"difficulty": 3},
    "flappy": {"params": {"gravity": 0.1}},
}


@pytest.fixture
def files(tmp_path):
    return shutil.copytree(RELEASE, tmp_path / "release")


@pytest.mark.parametrize(
    ("kind", "name"), [(kind, name) for kind in ("agents", "runs") for name in EXPECTED[kind]]
)
def test_an_agent_scores_as_it_did(kind, name):
    expected = EXPECTED[kind][name]
    agent = load(RELEASE / kind / (f"{name}.safetensors" if kind == "agents" else name))
    assert evaluate(agent, expected["game"], 4, **TASKS.get(name, {})).scores.tolist() == expected["scores"]


@pytest.mark.parametrize("algo", ["a2c", "dqn", "sac"])
def test_a_run_starts_from_an_agent(algo, tmp_path):
    file, frozen = RELEASE / "agents" / f"{algo}.safetensors", {"learning_rate": 0, "validation_episodes": 0}
    parent = load(file)
    run = train(parent.game, steps=1, out=tmp_path, algo=algo, hyperparameters=frozen, start_from=file)
    assert (load(run).tensors["policy.0.weight"] == parent.tensors["policy.0.weight"]).all()


@pytest.mark.parametrize("name", EXPECTED["runs"])
def test_a_checkpoints_games_go_on_as_they_did(name):
    folder = RELEASE / "runs" / name
    learner = Learner(read_settings(folder), torch.device("cpu"))
    learner.reset()
    restore_checkpoint(learner, (folder / "checkpoint.safetensors").read_bytes())
    future = hashlib.sha256()
    for actions in actions_for(learner.env.action_space, 300, learner.env.num_envs):
        future.update(learner.env.step(actions)[0].astype("<f4"))
    assert future.hexdigest()[:16] == EXPECTED["runs"][name]["future"]


@pytest.mark.parametrize("name", EXPECTED["runs"])
def test_a_run_resumes_from_where_it_stopped(name, files):
    folder, steps = files / "runs" / name, []
    train(
        EXPECTED["runs"][name]["game"],
        out=folder,
        resume=True,
        on_progress=lambda run: steps.append(run.steps),
    )
    assert (steps[0], steps[-1]) == (1024, 2048)
    assert load(folder / "latest.safetensors").provenance["steps"] == 2048


def released_sweep(steps=512, episodes=4, **changes):
    recipe = {
        "n_envs": 4,
        "n_steps": 128,
        "policy_layers": [8],
        "value_layers": [8],
        "validation_episodes": 2,
    }
    recipe = {name: value for name, value in (recipe | changes).items() if value is not None}
    vary = {"num_levels": [0, 1]}
    return plan_sweep(
        ["collector"], steps=steps, seeds=[0], vary=vary, hyperparameters=recipe, episodes=episodes
    )


def test_a_sweep_keeps_its_finished_jobs_and_scores_them_on_held_out_levels(files):
    before = sorted((files / "sweep").glob("[!.]*"))
    stored = [job["scores"] for job in EXPECTED["sweep"].values()]
    for _ in range(2):
        unlimited, limited = results = run_sweep(
            released_sweep(), files / "sweep", on_result=lambda *_: pytest.fail("a job was trained again")
        )
        assert [result.folder.name for result in results] == list(EXPECTED["sweep"])
        assert (unlimited.scores.tolist(), unlimited.training_scores) == (stored[0], None)
        held_out = evaluate(load(limited.folder), "collector", 4, num_levels=0, start_level=1)
        assert limited.training_scores.tolist() == stored[1] != held_out.scores.tolist()
        assert limited.scores.tolist() == held_out.scores.tolist()
    assert sorted((files / "sweep").glob("[!.]*")) == before


@pytest.mark.parametrize(
    "changes", [{"steps": 640}, {"episodes": 5}, {"n_envs": 8}, {"n_envs": None}, {"gamma": 0.5}], ids=str
)
def test_a_released_result_is_not_taken_for_another_job(files, changes):
    assert not list(finished(released_sweep(**changes), files / "sweep" / "jobs"))


def test_a_released_result_is_not_taken_for_an_edited_game(files):
    job = released_sweep()[0]
    asked = job, dataclasses.replace(job, source="edited"), job
    assert [len(list(finished([each], files / "sweep" / "jobs"))) for each in asked] == [1, 0, 1]


def test_a_released_result_is_not_taken_for_the_budget_that_its_run_was_extended_to(files):
    train("collector", steps=1024, out=files / "sweep" / "jobs" / next(iter(EXPECTED["sweep"])), resume=True)
    assert not list(finished(released_sweep(steps=1024), files / "sweep" / "jobs"))


def test_seeds_that_trained_with_other_defaults_are_not_pooled(files):
    path = files / "sweep" / "jobs" / next(iter(EXPECTED["sweep"])) / "settings.json"
    path.write_text(path.read_text().replace('"gamma": 0.98', '"gamma": 0.5'))
    [(job, old)] = finished(released_sweep()[:1], files / "sweep" / "jobs")
    assert old.job.settings.recipe["gamma"] == 0.5
    groups = grouped([old, Result(job, files, old.scores)])
    assert [group.setting for group in groups] == ["num_levels=0 (0.1.0 recipe)", "num_levels=0"]


@pytest.mark.parametrize("name", EXPECTED["replays"])
def test_a_replay_checks_out(name):
    episode, expected = replay.load(RELEASE / "replays" / f"{name}.replay"), EXPECTED["replays"][name]
    assert episode.check() == expected["score"]
    assert list(episode.make_env().observation_space.shape) == expected["shape"]


def test_high_scores_are_read_and_added_to(files):
    flappy, spacewar = load_game("flappy"), load_game("spacewar")
    HighScores(files, pytest.fail).add(flappy, 0, "DDD", 20)
    scores = HighScores(files, pytest.fail)
    assert scores.table(flappy, 0) == [("BBB", 40), ("DDD", 20), ("AAA", 12)]
    assert scores.table(spacewar, 3) == [("CCC", 2)]
