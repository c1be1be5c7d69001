"""Training from Python and the command line: recipes, run folders, seeds and the choice of the best agent."""

import csv
import json
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from arcade_agents import evaluate, load, train
from arcade_agents.seeds import evaluation_seeds, training_seeds, validation_seeds
from arcade_agents.training import selection
from arcade_agents.training.folder import locked, read_settings
from arcade_agents.training.learner import Learner
from arcade_agents.training.recipes import ALGORITHMS, recipe_for
from arcade_agents.training.settings import Budget, Settings
from arcade_envs import game_names, load_game
from arcade_envs.sb3 import make_vec_env
from limits import capped


def plan(game="flappy", seed=0, options=None, **hyperparameters):
    return Settings.plan(game, "ppo", seed, Budget(steps=1000), options or {}, hyperparameters)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_training_learns(tmp_path):
    run = train("collector", steps=300_000, out=tmp_path, hyperparameters={"validation_episodes": 0})
    assert (
        evaluate(load(run), "collector", 20).mean
        > 2 * evaluate(load("random", "collector"), "collector", 20).mean
    )


def test_a_run_folder_holds_settings_logs_a_curve_and_agents(finished_run):
    folder = finished_run.folder
    stored = json.loads((folder / "settings.json").read_text())
    assert (stored["seed"], stored["recipe"]["n_envs"]) == (0, 16)
    assert stored["versions"]["torch"] == torch.__version__
    rows = list(csv.DictReader((folder / "progress.csv").read_text().splitlines()))
    assert [int(row["steps"]) for row in rows] == list(range(256, 4097, 256))
    rates = [float(row["learning_rate"]) for row in rows]
    first, last = stored["recipe"]["learning_rate"], stored["recipe"]["final_learning_rate"]
    np.testing.assert_allclose(rates, np.linspace(first, last, 16, endpoint=False), rtol=1e-5)
    events = EventAccumulator(str(folder)).Reload().Scalars("train/learning_rate")
    np.testing.assert_allclose([event.value for event in events], rates, rtol=1e-5)
    assert (folder / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert load(folder / "latest.safetensors").provenance["steps"] == 4096
    assert load(folder).provenance["steps"] == finished_run.best_steps


def test_the_recorded_command_makes_the_same_agent(finished_run, command, tmp_path):
    recorded = shlex.split(load(finished_run).provenance["command"])
    code, printed = command(*recorded[1:])
    assert code == 0
    assert "arcade-envs watch flappy --agent" in printed
    for name in ("latest.safetensors", "best.safetensors"):
        assert contents(tmp_path / "runs" / "flappy-1")[name] == contents(finished_run.folder)[name]


def test_watch_shows_the_trained_agent_and_is_checked_before_training(command, monkeypatch, tmp_path):
    shown = []
    monkeypatch.setattr(
        "arcade_agents.cli.watch.watch", lambda game, source, **rest: shown.append((load(source, game), rest))
    )
    changed_game = "--option difficulty=2 --option params.gravity=0.3"
    words = (
        f"train flappy --steps 1 --set n_envs=8 --set validation_episodes=0 {changed_game} --watch".split()
    )
    with monkeypatch.context() as without_play:
        without_play.setitem(sys.modules, "pygame", None)
        code, printed = command(*words)
    assert (code, "[play]" in printed, list(tmp_path.iterdir())) == (1, True, [])
    code, printed = command(*words)
    assert code == 0
    assert "eval flappy --agent runs/flappy-1 --difficulty 2 --option params.gravity=0.3" in printed
    ((agent, rest),) = shown
    assert agent.provenance["steps"] > 0
    assert rest == {"difficulty": 2, "option": ["params.gravity=0.3"]}


def test_another_seed_gives_other_weights(finished_run, tiny, tmp_path):
    other = load(train("flappy", steps=4096, seed=1, out=tmp_path, hyperparameters=tiny))
    assert not np.allclose(other.tensors["policy.0.weight"], load(finished_run).tensors["policy.0.weight"])


def test_runs_validation_and_evaluation_share_no_stream(tiny):
    def streams(seeds):
        env = make_vec_env("flappy", 16, seed=seeds)
        env.reset()
        return set(env.engine.states["rng"].tolist())

    used = [streams(evaluation_seeds(0, 16)), streams(validation_seeds(0, 16))]
    for seed in (0, 1):
        learner = Learner(plan(seed=seed, **tiny), torch.device("cpu"))
        learner.reset()
        used.append(set(learner.env.engine.states["rng"].tolist()))
        assert used[-1] == streams(training_seeds(seed, 16))
    assert len(set.union(*used)) == 4 * 16


def test_levels_and_the_time_limit_reach_the_batch(tiny):
    learner = Learner(plan("collector", **tiny | {"levels": [0, 3], "time_limit": 20}), torch.device("cpu"))
    learner.reset()
    learner.learn_round()
    assert learner.env.get_attr("difficulty") == [0, 3] * 8
    assert learner.recent()["length"] == 5


def test_training_leaves_the_process_as_it_was(tiny, tmp_path):
    def state():
        validates = torch.distributions.Distribution._validate_args
        return torch.get_num_threads(), torch.get_rng_state().tolist(), validates, np.float32(1e-40) * 2 > 0

    before = state()
    run = train("flappy", 0.05, out=tmp_path, hyperparameters=tiny | {"torch_threads": 3})
    assert run.seconds >= 0.05
    assert state() == before


@pytest.mark.parametrize("game", game_names())
def test_every_game_has_a_recipe_for_every_algorithm(game):
    for algo in ALGORITHMS:
        for obs_type in ("state", "rgb", "grayscale"):
            options = {"obs_type": obs_type, "continuous": algo == "sac", "difficulty": 2}
            assert recipe_for(load_game(game), algo, options, {})["levels"] == [2]


def test_the_manual_explains_every_recipe_key():
    manual = (Path(__file__).parents[2] / "docs" / "training.md").read_text("utf-8")
    for algo in ALGORITHMS:
        recipe = recipe_for(load_game("flappy"), algo, {"obs_type": "rgb", "continuous": algo == "sac"}, {})
        assert [key for key in recipe if f"`{key}`" not in manual] == []


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--set learning_rat=1", "Did you mean 'learning_rate'"),
        ("--set n_envs=0", "n_envs must be an integer"),
        ("--set policy_layers=64,64", "square brackets"),
        ("--set n_envs=200000 --set n_steps=60000", "GiB"),
        ("--set self_play=0.5", "one seat"),
        ("--option params.gravity=[0.2,0.3] --set n_envs=2", "one value for params.gravity"),
        ("--start-from Scripted", "no weights"),
        ("--set levels=[1,2] --option difficulty=1", "not both"),
        ("--option frameskp=2", "frameskip"),
        ("--option params.gravity=99", "gravity"),
        ("--option obs_type=rgb --option image_size=16", "too small"),
        ("--algo td3", "algo must be one of"),
        ("--algo dqn --option continuous=true", "continuous=False"),
        ("--seconds 5 --steps 5", "not both"),
        ("--seconds nan", "seconds must be"),
        ("--seed -1", "seed must be"),
        ("--device abacus", "abacus"),
        ("--resume", "no run of flappy"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(words, cause, command, tmp_path):
    code, printed = command("train", "flappy", *words.split())
    assert code == 1
    assert cause in printed
    assert printed.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten(finished_run, tiny, tmp_path, monkeypatch):
    before = contents(finished_run.folder)
    with pytest.raises(FileExistsError, match="--resume"):
        train("flappy", steps=1, out=finished_run.folder)
    for change in (
        {"seed": 1},
        {"algo": "a2c"},
        {"options": {"frameskip": 2}},
        {"hyperparameters": {"gamma": 0.5}},
    ):
        with pytest.raises(ValueError, match="cannot be resumed with"):
            train("flappy", out=finished_run.folder, resume=True, **change)
    with locked(finished_run.folder), pytest.raises(OSError, match="another process"):
        train("flappy", out=finished_run.folder, resume=True)
    assert contents(finished_run.folder) == before

    monkeypatch.chdir(tmp_path)
    shutil.copytree(finished_run, tmp_path / "runs" / "flappy-9")
    with pytest.raises(FileExistsError, match="not empty"):
        train("flappy", steps=1, out=tmp_path)
    assert train("flappy", steps=1, hyperparameters=tiny).folder.name == "flappy-10"


def test_a_run_can_start_from_another_agent(finished_run, tiny, tmp_path):
    frozen = tiny | {"learning_rate": 0}
    child = load(
        train("flappy", steps=1, seed=5, out=tmp_path / "a", hyperparameters=frozen, start_from=finished_run)
    )
    parent = load(finished_run)
    for name, tensor in parent.tensors.items():
        np.testing.assert_allclose(child.tensors[name], tensor, rtol=0.01, atol=1e-3)
    assert child.provenance["command"].startswith(parent.provenance["command"])
    assert str(finished_run.folder.parent) not in json.dumps(child.provenance)
    with pytest.raises(ValueError, match="cannot start from"):
        train("flappy", out=tmp_path / "b", hyperparameters={"policy_layers": [7]}, start_from=finished_run)


def test_a_clearly_better_earlier_agent_is_chosen():
    scripted, random = load("scripted", "collector"), load("random", "collector")
    run = plan("collector", validation_episodes=4)
    assert selection.choose_best(random, [scripted], run)[0] is scripted
    assert selection.choose_best(scripted, [random], run)[0] is scripted


def test_luck_rarely_displaces_a_better_final_agent(monkeypatch):
    rng, true_means = np.random.default_rng(0), {"final": 0.05, "a": 0.0, "b": 0.0, "c": 0.0}
    monkeypatch.setattr(
        selection, "_scores", lambda agent, _, seeds: rng.normal(true_means[agent], 1, len(seeds))
    )
    run = plan(validation_episodes=48)
    winners = [selection.choose_best("final", ["a", "b", "c"], run)[0] for _ in range(300)]
    assert winners.count("final") >= 294  # the top score of one round would pick it about a third of the time


def test_settings_saved_by_an_editor_still_read(finished_run, tmp_path):
    text = (finished_run.folder / "settings.json").read_text()
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "settings.json").write_bytes(f"\n{text}\n".replace("\n", "\r\n").encode(encoding))
        assert read_settings(tmp_path) == read_settings(finished_run.folder)
    for cause, bad in {
        "version 99": json.dumps(json.loads(text) | {"version": 99}),
        "cannot read": "[" * 10**5,
    }.items():
        (tmp_path / "settings.json").write_text(bad)
        with pytest.raises(ValueError, match=cause):
            read_settings(tmp_path)


@settings(max_examples=200)
@given(st.data())
@capped()
def test_edited_settings_read_or_raise_value_error(finished_run, json_values, tmp_path_factory, data):
    stored = json.loads((finished_run.folder / "settings.json").read_text())
    place = data.draw(st.sampled_from([stored, stored["recipe"], stored["budget"], stored["options"]]))
    place[data.draw(st.sampled_from([*sorted(place), "difficulty", "obs_type"]))] = data.draw(json_values)
    folder = tmp_path_factory.getbasetemp()
    (folder / "settings.json").write_text(json.dumps(stored))
    try:
        read = read_settings(folder)
    except ValueError:
        return
    assert Settings.from_stored(read.to_stored()).recipe == read.recipe
