"""What users stored with a release opens, whole, in this one."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
import torch

from arcade_agents import evaluate, load, train
from arcade_agents.sweep import plan_sweep, run_sweep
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


def test_a_sweep_keeps_its_finished_jobs(files):
    recipe = {
        "n_envs": 4,
        "n_steps": 128,
        "policy_layers": [8],
        "value_layers": [8],
        "validation_episodes": 2,
    }
    jobs = plan_sweep(
        ["collector"], steps=512, seeds=[0], vary={"num_levels": [0, 1]}, hyperparameters=recipe, episodes=4
    )
    results = run_sweep(jobs, files / "sweep", on_result=lambda *_: pytest.fail("a job was trained again"))
    assert [result.scores.tolist() for result in results] == [
        job["scores"] for job in EXPECTED["sweep"].values()
    ]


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
