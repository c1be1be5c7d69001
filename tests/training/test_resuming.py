"""Runs survive Ctrl-C, SIGTERM, SIGKILL and a full disk."""

import builtins
import contextlib
import csv
import io
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from arcade_agents import load, train
from arcade_envs.storage.formats import CHECKPOINT_FORMAT
from arcade_envs.storage.tensors import group

OFF_POLICY = {
    "n_envs": 8,
    "learning_starts": 200,
    "batch_size": 16,
    "buffer_size": 1000,
    "validation_episodes": 0,
}
PIXELS = {"obs_type": "grayscale", "image_size": 32, "frame_stack": 2}


def interrupted(game, at_steps, **arguments):
    def press_ctrl_c(run):
        if run.steps >= at_steps:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        train(game, on_progress=press_ctrl_c, **arguments)


def checkpoint_of(folder):
    description = CHECKPOINT_FORMAT.read(folder / "checkpoint.safetensors", dict)
    return description.pop("tensors"), description


def check_same_run(first, second):
    def log(folder):
        return [
            row | {"seconds": ""}
            for row in csv.DictReader((folder / "progress.csv").read_text().splitlines())
        ]

    for name in ("latest.safetensors", "best.safetensors"):
        assert (first / name).read_bytes() == (second / name).read_bytes()
    assert log(first) == log(second)
    assert not list(first.glob(".*.tmp"))


@pytest.mark.parametrize(
    ("game", "algo", "options", "more"),
    [
        (
            "flappy",
            "ppo",
            {"repeat_action_probability": 0.2, "params": {"gravity": "0.2..0.4"}},
            {"validation_episodes": 2},
        ),
        ("flappy", "ppo", PIXELS, {"validation_episodes": 2}),
        ("flappy", "a2c", {"continuous": True}, {"collect_ahead": False}),
        ("spacewar", "ppo", {}, {"self_play": 0.5, "scripted_play": 0.25, "pool_every": 300, "pool_size": 3}),
        (
            "spacewar",
            "ppo",
            {"frame_stack": 2},
            {"self_play": 0.5, "pool_every": 300, "validation_episodes": 2},
        ),
    ],
)
def test_an_interrupted_run_ends_as_an_unbroken_one(game, algo, options, more, tiny, tmp_path):
    recipe = {name: value for name, value in (tiny | more).items() if algo == "ppo" or name != "batch_size"}
    arguments = {"steps": 2560, "algo": algo, "options": options, "hyperparameters": recipe}
    train(game, out=tmp_path / "whole", **arguments)
    interrupted(game, 1500, out=tmp_path / "broken", **arguments)
    assert load(tmp_path / "broken" / "latest.safetensors").provenance["steps"] == 1536
    train(game, out=tmp_path / "broken", resume=True, **arguments)
    check_same_run(tmp_path / "broken", tmp_path / "whole")


@pytest.mark.parametrize(
    ("algo", "options"), [("dqn", {}), ("sac", {}), ("dqn", {"obs_type": "rgb", "image_size": 32})]
)
def test_an_off_policy_run_refills_its_buffer_and_goes_on(algo, options, tmp_path):
    arguments = {"steps": 1024, "algo": algo, "options": options, "hyperparameters": OFF_POLICY}
    for name in ("a", "b"):
        interrupted("flappy", 512, out=tmp_path / name, **arguments)
    before = checkpoint_of(tmp_path / "a")[0]
    np.testing.assert_equal(group(checkpoint_of(tmp_path / "b")[0], "weights"), group(before, "weights"))

    interrupted("flappy", 640, out=tmp_path / "a", resume=True)
    refilling = checkpoint_of(tmp_path / "a")[0]
    optimizers = {name.partition("/")[0] for name in before if "optimizer" in name}
    assert len(optimizers) == (1 if algo == "dqn" else 3)
    for part in ("weights", *optimizers):
        np.testing.assert_equal(group(refilling, part), group(before, part))

    assert train("flappy", out=tmp_path / "a", resume=True).steps == 1024
    for name in optimizers:
        assert checkpoint_of(tmp_path / "a")[0][f"{name}/0/step"] > before[f"{name}/0/step"]


def test_the_best_agent_of_an_early_stop_does_not_outlive_it(tiny, tmp_path):
    def crash(run):
        if run.steps == 1024:
            raise MemoryError

    interrupted("flappy", 256, steps=2560, out=tmp_path, hyperparameters=tiny | {"checkpoint_seconds": 0})
    with pytest.raises(MemoryError):
        train("flappy", out=tmp_path, resume=True, on_progress=crash)
    assert load(tmp_path).provenance["steps"] == 1024


def test_there_is_a_best_agent_at_every_moment(tiny, tmp_path):
    found = []
    arguments = {"out": tmp_path, "hyperparameters": tiny | {"validation_episodes": 2}}
    interrupted("flappy", 768, steps=2560, **arguments)
    stopped = load(tmp_path).provenance["steps"]
    train(
        "flappy",
        resume=True,
        on_progress=lambda _: found.append(load(tmp_path / "best.safetensors").provenance["steps"]),
        **arguments,
    )
    assert found[0] == stopped
    assert len(found) == 8


def test_a_new_budget_keeps_the_record_true(tiny, tmp_path):
    interrupted("flappy", 768, steps=2560, out=tmp_path, hyperparameters=tiny)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for budget in ({"steps": 64}, {"steps": 768}, {"seconds": 0.001}):
        with pytest.raises(ValueError, match="already trained for 768 steps"):
            train("flappy", out=tmp_path, resume=True, **budget)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before

    stored = json.loads((tmp_path / "settings.json").read_bytes())
    stored["versions"]["torch"] = "2.4.0"
    (tmp_path / "settings.json").write_text(json.dumps(stored))
    assert train("flappy", steps=1024, out=tmp_path, resume=True).steps == 1024
    now = json.loads((tmp_path / "settings.json").read_bytes())
    assert (now["budget"]["steps"], now["earlier_versions"]) == (1024, [stored["versions"]])
    assert now["command"].endswith(
        "&& : 'stopped at step 768' && arcade-envs train flappy --resume --steps 1024"
    )


def test_resume_passes_over_a_run_of_another_version(finished_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("flappy-1", "flappy-2"):
        settings = shutil.copytree(finished_run, tmp_path / "runs" / name) / "settings.json"
    settings.write_text(settings.read_text().replace("Flappy-v0", "Flappy-v1"))
    assert train("flappy", resume=True).folder.name == "flappy-1"


@pytest.fixture
def held(monkeypatch):
    """Names of files that are open in another program, which on Windows keeps them from being changed."""
    names = set()

    def guard(module, name, changed_path):
        real = getattr(module, name)

        def guarded(*arguments, **keywords):
            path = changed_path(*arguments, **keywords)
            if isinstance(path, str | Path) and Path(path).name in names:
                raise PermissionError(13, "Permission denied", str(path))
            return real(*arguments, **keywords)

        monkeypatch.setattr(module, name, guarded)

    for module in (io, builtins):
        guard(module, "open", lambda path, mode="r", *_, **__: "r" not in mode and path)
    guard(os, "open", lambda path, flags, *_, **__: flags & os.O_WRONLY and path)
    guard(os, "truncate", lambda path, _: path)
    guard(os, "replace", lambda _, path: path)
    return names


def test_a_run_goes_on_while_its_files_are_open_elsewhere(held, tiny, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("arcade_agents.training.folder.PATIENCE_SECONDS", 0)
    files = {"progress.csv", "curve.png", "best.safetensors", "latest.safetensors", "checkpoint.safetensors"}
    arguments = {"steps": 2560, "hyperparameters": tiny | {"checkpoint_seconds": 0}}
    train("flappy", out=tmp_path / "whole", **arguments)

    def open_for_a_while(run):
        held.update(files) if run.steps < 1024 else held.clear()

    train("flappy", out=tmp_path / "a", on_progress=open_for_a_while, **arguments)
    check_same_run(tmp_path / "a", tmp_path / "whole")

    interrupted("flappy", 512, out=tmp_path / "b", **arguments)
    held.update(files)
    interrupted("flappy", 1024, out=tmp_path / "b", resume=True)
    assert train("flappy", out=tmp_path / "b", resume=True).steps == 2560
    assert "progress.new.csv" in caplog.text
    assert load(tmp_path / "b" / "best.new.safetensors").provenance["steps"] == 2560
    held.clear()
    train("flappy", out=tmp_path / "b", resume=True)
    check_same_run(tmp_path / "b", tmp_path / "whole")
    assert not list(tmp_path.glob("*/*.new.*"))


def test_a_finished_run_can_be_given_a_bigger_budget(finished_run, command, tmp_path):
    folder = shutil.copytree(finished_run, tmp_path / "runs" / "flappy-1")
    assert command("train", "flappy", "--resume", "--steps", 5120)[0] == 0
    provenance = load(folder / "latest.safetensors").provenance
    assert provenance["steps"] == 5120
    assert provenance["command"].endswith("&& arcade-envs train flappy --resume --steps 5120")


def test_a_damaged_or_missing_checkpoint_is_named_and_nothing_changes(finished_run, tmp_path):
    folder = shutil.copytree(finished_run, tmp_path / "run")
    checkpoint = folder / "checkpoint.safetensors"
    checkpoint.write_bytes(checkpoint.read_bytes()[:-100])
    with pytest.raises(ValueError, match=r"cannot resume from .*cut short"):
        train("flappy", steps=9000, out=folder, resume=True)
    checkpoint.unlink()
    with pytest.raises(FileNotFoundError, match="--start-from"):
        train("flappy", steps=9000, out=folder, resume=True)
    for path in folder.iterdir():
        assert path.read_bytes() == (finished_run.folder / path.name).read_bytes()


@contextlib.contextmanager
def files_limited_to(size):
    """The system then refuses to write past `size`, part-way through a write, as a full disk does."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("room", [700, 20_000], ids=["in a log", "in a checkpoint"])
def test_a_run_stopped_by_a_full_disk_resumes(room, tiny, tmp_path):
    arguments = {"steps": 2560, "hyperparameters": tiny | {"checkpoint_seconds": 0}}
    train("flappy", out=tmp_path / "whole", **arguments)
    with contextlib.ExitStack() as stack, pytest.raises(OSError, match="too large"):
        train(
            "flappy",
            out=tmp_path / "broken",
            on_progress=lambda run: run.steps == 768 and stack.enter_context(files_limited_to(room)),
            **arguments,
        )
    assert load(tmp_path / "broken").provenance["steps"] == 768
    train("flappy", out=tmp_path / "broken", resume=True)
    check_same_run(tmp_path / "broken", tmp_path / "whole")


@pytest.mark.slow
def test_a_run_killed_at_random_moments_ends_as_an_unbroken_one(tiny, tmp_path):
    recipe = tiny | {"checkpoint_seconds": 0}  # so that many kills land in the middle of a save
    train("flappy", steps=100_000, out=tmp_path / "whole", hyperparameters=recipe)
    folder, chance = tmp_path / "broken", random.Random(0)
    interrupted("flappy", 256, steps=100_000, out=folder, hyperparameters=recipe)
    words = [sys.executable, "-m", "arcade_agents", "train", "flappy", "--resume", "--out", folder]
    for stop in ["terminate"] + ["kill"] * 5:
        steps = load(folder / "latest.safetensors").provenance["steps"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
            while checkpoint_of(folder)[1]["steps"] <= steps + 256:
                assert process.poll() is None, process.stdout.read()
                time.sleep(0.02)
            time.sleep(chance.uniform(0, 0.1))
            getattr(process, stop)()
            printed = process.communicate()[0]
        assert process.returncode != 0
        if stop == "terminate" and sys.platform != "win32":
            assert process.returncode == 128 + signal.SIGTERM
            assert "--resume" in printed
            assert "Traceback" not in printed
    assert checkpoint_of(folder)[1]["steps"] < 100_000
    train("flappy", out=folder, resume=True)
    check_same_run(folder, tmp_path / "whole")
