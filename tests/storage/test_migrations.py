"""Older versions of each stored format become the current one."""

import dataclasses
import json
from pathlib import Path

import pytest

from arcade_agents import load
from arcade_agents.agents.agent_file import decode_agent, encode_agent
from arcade_envs import replay
from arcade_envs.core import registry
from arcade_envs.storage import formats, migrations
from arcade_envs.storage.formats import AGENT_FORMAT, SETTINGS_FORMAT

RELEASE = Path(__file__).parent / "released" / "0.1.0"
TRAIN = "arcade-envs train collector --steps 8"


def test_every_older_version_has_its_step():
    table = [value for value in vars(formats).values() if isinstance(value, formats.Format)]
    assert set(migrations.STEPS) == {(each.name, old) for each in table for old in range(1, each.version)}


def test_a_released_agent_knows_its_whole_task_and_keeps_it():
    agent = load(RELEASE / "runs" / "collector")
    task = {"difficulty": 2, "params": {"fall_scale": 3.0}, "repeat_action_probability": 0.25}
    assert agent.task.options == decode_agent(encode_agent(agent)).task.options == task


@pytest.mark.parametrize(
    ("provenance", "options"),
    [
        ({}, {}),
        ({"command": 7, "recipe": None}, {}),
        ({"command": "python train.py --option difficulty=1", "recipe": {"levels": [1]}}, {}),
        ({"command": f"{TRAIN} --option 'unclosed", "recipe": {"levels": [0]}}, {}),
        ({"command": f"{TRAIN} --option colour=red", "recipe": {"levels": [0]}}, {}),
        ({"command": f"{TRAIN} --option frame_stack=8", "recipe": {"levels": [3, 1]}}, {"difficulty": 1}),
        (
            {
                "command": f"{TRAIN} --option start_level=5 --out a && {TRAIN} --option num_levels=2 "
                f"--start-from a && {TRAIN} --resume",
                "recipe": {"levels": [0]},
            },
            {"num_levels": 2},
        ),
    ],
)
def test_a_task_comes_from_the_agents_own_command(provenance, options):
    document = AGENT_FORMAT.read(RELEASE / "runs" / "collector" / "best.safetensors", dict)
    document |= {"options": {}, "provenance": provenance}
    assert decode_agent(dataclasses.replace(AGENT_FORMAT, version=1).encode(document)).task.options == options


def test_options_that_were_ignored_are_dropped():
    assert load(RELEASE / "agents" / "ppo-rgb.safetensors").options == {"obs_type": "rgb", "image_size": 16}
    options = replay.load(RELEASE / "replays" / "ignored-options.replay").options
    assert options.keys() == {"params", "max_num_frames_per_episode"}
    stack = {"obs_type": "grayscale", "image_size": 32, "frame_stack": 2}
    for stored, kept in [(stack, stack), (stack | {"obs_type": "state"}, {"obs_type": "state"})]:
        assert (
            SETTINGS_FORMAT.decode(json.dumps({"version": 1, "options": stored}).encode())["options"] == kept
        )


def test_a_short_name_means_the_version_that_the_release_had(monkeypatch):
    monkeypatch.setattr(registry, "_sources", {"Arcade/Flappy-v1": "later:GAME", **registry._sources})
    monkeypatch.setitem(registry._newest, "flappy", "Arcade/Flappy-v1")
    settings = SETTINGS_FORMAT.read(RELEASE / "runs" / "flappy" / "settings.json", dict)
    assert settings["game"] == "Arcade/Flappy-v0"
