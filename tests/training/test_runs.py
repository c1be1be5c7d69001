"""Training from Python and the command line: run folders, seeds, tasks and recorded commands."""

import contextlib
import csv
import json
import shlex
import shutil
import sys
import threading

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from arcade_agents import evaluate, load, train
from arcade_agents.seeds import evaluation_seeds, training_seeds, validation_seeds
from arcade_agents.training.folder import locked, read_settings
from arcade_agents.training.learner import Learner
from arcade_agents.training.settings import Budget, Settings
from arcade_envs.engine.task import Task
from arcade_envs.sb3 import make_vec_env
from limits import capped

QUICK = [f"--set={pair}" for pair in ("n_envs=8", "n_steps=8", "validation_episodes=0")]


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
    assert stored["game"] == "Arcade/Flappy-v0"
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


@pytest.mark.parametrize("name", ["pretrained", "Random", "-x", "~", "my run"])
def test_printed_commands_name_the_run(name, command, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    code, printed = command("train", "flappy", "--steps", 1, "--out", f"./{name}", *QUICK)
    assert code == 0
    lines = [line for line in printed.splitlines() if line.startswith("  arcade-envs")]
    assert len(lines) == 2
    for line in lines:
        *head, source = shlex.split(line)
        assert head[2:] == ["flappy", "--agent"]
        assert not source.startswith(("-", "~"))
        assert load(source, "flappy").provenance == load(tmp_path / name).provenance


def test_a_chain_of_recorded_commands_makes_the_same_agent(command, tmp_path, monkeypatch):
    for words in (
        ["--steps", 64, "--out", "./pretrained", *QUICK],
        ["--steps", 128, "--out", "./pretrained", "--resume"],
        ["--steps", 64, "--out", "b/pretrained", "--start-from", "./pretrained", *QUICK],
        ["--steps", 64, "--out", "c", "--start-from", "b/pretrained/latest.safetensors", *QUICK],
    ):
        assert command("train", "flappy", *words)[0] == 0
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    for line in load(tmp_path / "c").provenance["command"].split(" && "):
        assert command(*shlex.split(line)[1:])[0] == 0
    np.testing.assert_equal(load("runs/flappy-1").tensors, load(tmp_path / "c").tensors)


def test_a_run_trains_over_a_range_of_a_parameter(tiny):
    learner = Learner(plan(options={"params": {"gravity": "0.2..0.4"}}, **tiny), torch.device("cpu"))
    learner.reset()
    drawn = learner.env.engine.states["params"]["gravity"]
    assert 0.2 <= drawn.min() < drawn.max() <= 0.4
    assert learner.agent().task.options["params"] == {"gravity": "0.2..0.4"}


def test_an_agent_carries_its_whole_task(tiny, tmp_path):
    options = {"params": {"gravity": 0.3}, "repeat_action_probability": 0.25, "num_levels": 5, "frameskip": 2}
    recipe = tiny | {"levels": [3, 1], "time_limit": 40}
    run = train("flappy", steps=1, out=tmp_path, options=options, hyperparameters=recipe)
    assert load(run).task == read_settings(tmp_path).task == Task("flappy", options | {"difficulty": 1})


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
    assert "eval flappy --agent runs/flappy-1\n" in printed
    ((agent, rest),) = shown
    assert agent.provenance["steps"] > 0
    assert (agent.task.options, rest) == ({"difficulty": 2, "params": {"gravity": 0.3}}, {})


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


def test_difficulties_and_the_time_limit_reach_the_batch(tiny):
    recipe = tiny | {"levels": [0, 3], "time_limit": 20}
    learner = Learner(
        plan("collector", options={"max_num_frames_per_episode": 400}, **recipe), torch.device("cpu")
    )
    with contextlib.closing(learner):
        learner.reset()
        learner.learn_round()
        assert learner.env.get_attr("difficulty") == [0, 3] * 8
        assert learner.recent()["length"] == 5


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_one_thread_gives_the_weights_that_two_do(algo, tmp_path):
    recipe = {"n_envs": 16, "n_steps": 4, "validation_episodes": 0, "collect_ahead": True} | (
        {"learning_starts": 64} if algo == "dqn" else {}
    )
    runs = [
        train(
            "breakout",
            steps=768,
            algo=algo,
            out=tmp_path / str(count),
            options={"num_threads": count},
            hyperparameters=recipe,
        )
        for count in (1, 2)
    ]
    np.testing.assert_equal(*(load(run).tensors for run in runs))


def test_training_leaves_the_process_as_it_was(tiny, tmp_path):
    def state():
        return (
            torch.get_num_threads(),
            torch.get_rng_state().tolist(),
            threading.active_count(),
            np.float32(1e-40) * 2 > 0,
        )

    before = state()
    run = train("flappy", 0.05, out=tmp_path, hyperparameters=tiny | {"torch_threads": 3})
    assert run.seconds >= 0.05
    assert state() == before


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
        ("--resume --start-from pretrained", "either --resume"),
        ("--option obs_type=rgb --option frame_stack=2", "no frame_stack with obs_type='rgb'"),
        ("--set pool_size=4", "pool_size would have no effect"),
        ("--algo dqn --set precision=bfloat16", "precision would have no effect"),
        ("--option obs_type=rgb --set activation=elu", "activation would have no effect"),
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


@pytest.mark.parametrize("game", ["flappy", "breakout"])
def test_a_run_takes_the_hidden_layers_of_the_agent_that_it_starts_from(game, tiny, tmp_path):
    frozen = tiny | {"learning_rate": 0}
    child = load(train(game, steps=1, out=tmp_path, hyperparameters=frozen, start_from="pretrained"))
    parent = load("pretrained", game)
    assert child.architecture.activation == parent.architecture.activation
    for name, tensor in parent.tensors.items():
        np.testing.assert_allclose(child.tensors[name], tensor, rtol=0.01, atol=1e-3)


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
def test_edited_settings_read_or_raise_value_error(finished_run, json_values, tmp_path_factory, data):
    stored = json.loads((finished_run.folder / "settings.json").read_text())
    place = data.draw(st.sampled_from([stored, stored["recipe"], stored["budget"], stored["options"]]))
    place[data.draw(st.sampled_from([*sorted(place), "difficulty", "obs_type"]))] = data.draw(json_values)
    folder = tmp_path_factory.getbasetemp()
    (folder / "settings.json").write_text(json.dumps(stored))
    try:
        with capped():
            read = read_settings(folder)
    except ValueError:
        return
    assert Settings.from_stored(read.to_stored()).recipe == read.recipe
