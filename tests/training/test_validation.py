"""The score that a run shows is the current policy's, and it chooses the best agent."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from arcade_agents import evaluate, load, train
from arcade_agents.seeds import validation_seeds
from arcade_agents.training.logs import read_curve
from arcade_agents.training.settings import Budget, Settings
from arcade_agents.training.validation import Validator

RELEASED_RUNS = Path(__file__).parents[1] / "storage" / "released" / "0.1.0" / "runs"


def column(folder, name):
    rows = csv.DictReader((folder / "progress.csv").read_text().splitlines())
    return {int(row["steps"]): float(row[name]) for row in rows if row[name]}


def tagged(folder, tag):
    return {event.step: event.value for event in EventAccumulator(str(folder)).Reload().Scalars(tag)}


def test_every_display_shows_the_policy_of_the_moment(tiny, tmp_path):
    options = {"max_num_frames_per_episode": 160, "num_levels": 3, "start_level": 5}
    recipe = tiny | {"validation_episodes": 8, "checkpoint_seconds": 0, "batch_size": 32}
    shown, true = {}, {}

    def score_it_too(run):
        shown[run.steps] = run.score
        agent = load(tmp_path / "latest.safetensors")
        true[run.steps] = evaluate(agent, "shooter", seeds=validation_seeds(0, 8), **options).mean

    run = train(
        "shooter",
        steps=5120,
        out=tmp_path,
        options=options,
        hyperparameters=recipe,
        on_progress=score_it_too,
    )
    logged = column(tmp_path, "score")
    assert 12 < len(logged) <= 20
    assert len(set(logged.values())) > 1
    assert logged == {steps: true[steps] for steps in logged} == {steps: shown[steps] for steps in logged}
    assert logged == tagged(tmp_path, "validation/score")
    assert read_curve(tmp_path)["score"] == list(logged.values())
    assert (run.validation_score, run.best_steps) == max((score, steps) for steps, score in logged.items())
    assert load(run).provenance["steps"] == run.best_steps
    assert column(tmp_path, "training_score")[5120] == pytest.approx(run.training_score)


def test_the_shortest_run_logs_a_score(tiny, tmp_path):
    run = train("flappy", steps=1, out=tmp_path, hyperparameters=tiny | {"validation_episodes": 2})
    assert column(tmp_path, "score") == {256: run.score}


def test_validation_plays_as_evaluate_does_at_each_difficulty():
    agent, budget = load("pretrained", "spacewar"), Budget(steps=1)
    settings = Settings.plan("spacewar", "ppo", 3, budget, {}, {"levels": [0, 3], "validation_episodes": 12})
    seeds = validation_seeds(3, 12)
    parts = [evaluate(agent, "spacewar", seeds=seeds[at::2], difficulty=3 * at).scores for at in (0, 1)]
    assert Validator(settings, agent).validate(agent, budget, 0, 1) == np.mean(parts)


def test_points_wait_when_they_would_take_over_a_tenth_of_the_run():
    agent = load("pretrained", "flappy")

    def points(budget):
        settings = Settings.plan("flappy", "ppo", 0, budget, {}, {"validation_episodes": 2})
        validator, found = Validator(settings, agent), []
        validator.validate(agent, budget, 0, 0)
        standing = validator.standing
        for steps in range(budget.steps // 1000, budget.steps + 1, budget.steps // 1000):
            if validator.is_due(budget, 0, steps):
                found.append(steps)
                standing.steps, standing.total_cost = steps, standing.total_cost + standing.cost
        return len(found)

    assert points(Budget(steps=100_000)) == 1
    assert 1 < points(Budget(steps=2_000_000)) < 20
    assert points(Budget(steps=100_000_000)) == 20
    assert points(Budget(steps=100_000_000_000)) > 100


def test_a_released_runs_scores_are_kept_under_their_true_name(tmp_path):
    folder = shutil.copytree(RELEASED_RUNS / "shooter", tmp_path / "run")
    old = column(folder, "score")
    train("shooter", out=folder, resume=True)
    assert len(old) == 2
    assert old.items() <= column(folder, "training_score").items()
    assert column(folder, "training_score") == tagged(folder, "rollout/training_score")
    assert min(column(folder, "score")) > max(old)
    assert "rollout/score" not in EventAccumulator(str(folder)).Reload().Tags()["scalars"]
