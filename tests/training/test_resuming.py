"""Runs survive Ctrl-C, SIGTERM, SIGKILL and a full disk."""

import contextlib
import csv
import random
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from arcade_agents import load, train
from arcade_agents.training.sb3.checkpoint import CHECKPOINT_FORMAT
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
        ("flappy", "ppo", {"repeat_action_probability": 0.2}, {"validation_episodes": 2}),
        ("flappy", "ppo", PIXELS, {}),
        ("flappy", "a2c", {"continuous": True}, {}),
        ("spacewar", "ppo", {}, {"self_play": 0.5, "scripted_play": 0.25, "pool_every": 300, "pool_size": 3}),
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
    ("algo", "options"), [("dqn", {}), ("sac", {}), ("dqn", PIXELS | {"obs_type": "rgb"})]
)
def test_an_off_policy_run_refills_its_buffer_and_goes_on(algo, options, tmp_path):
    arguments = {"steps": 1024, "algo": algo, "options": options, "hyperparameters": OFF_POLICY}
    for name in ("a", "b"):
        interrupted("flappy", 512, out=tmp_path / name, **arguments)
    before, counts = checkpoint_of(tmp_path / "a")
    assert counts["updates"] > 0
    np.testing.assert_equal(checkpoint_of(tmp_path / "b")[0], before)

    interrupted("flappy", 640, out=tmp_path / "a", resume=True)
    refilling = checkpoint_of(tmp_path / "a")[0]
    optimizers = {name.partition("/")[0] for name in before if "optimizer" in name}
    assert len(optimizers) == (1 if algo == "dqn" else 3)
    for part in ("weights", *optimizers):
        np.testing.assert_equal(group(refilling, part), group(before, part))

    assert train("flappy", out=tmp_path / "a", resume=True).steps == 1024
    assert checkpoint_of(tmp_path / "a")[1]["updates"] > counts["updates"]


def test_the_best_agent_of_an_early_stop_does_not_outlive_it(tiny, tmp_path):
    def crash(run):
        if run.steps == 1024:
            raise MemoryError

    interrupted("flappy", 256, steps=2560, out=tmp_path, hyperparameters=tiny | {"checkpoint_seconds": 0})
    with pytest.raises(MemoryError):
        train("flappy", out=tmp_path, resume=True, on_progress=crash)
    assert load(tmp_path).provenance["steps"] == 1024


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
