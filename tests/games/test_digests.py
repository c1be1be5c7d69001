"""Stored digests of trajectories, which hold on any machine and with any version of Python or a library.

A failure means that episodes or observations have changed, so users' replays and agents no longer fit.
If that was meant, raise the version in the game's id and add its digests: run this file.
"""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from arcade_envs import load_game
from arcade_envs.testing.tools import actions_for, make_batch

STORE = Path(__file__).with_name("digests.json")
GAMES = ("shooter", "flappy", "breakout", "spacewar", "collector")
COUNT = 16
CASES = {  # steps, options
    **{f"level {each}": (1000, {"difficulty": each}) for each in range(4)},
    "continuous, sticky, few levels": (
        1000,
        {
            "continuous": True,
            "repeat_action_probability": 0.25,
            "frameskip": 3,
            "num_levels": 5,
            "start_level": 7,
        },
    ),
    "rgb": (30, {"obs_type": "rgb", "image_size": 64, "frameskip": 15, "difficulty": 2}),
    "grayscale": (30, {"obs_type": "grayscale", "frameskip": 15}),
}


def digests(name, case):
    """One for what happened and one for what was seen, to tell a change of rules from one of observations."""
    steps, options = CASES[case]
    envs = make_batch(load_game(name), COUNT, **options)
    outcomes, seen = hashlib.sha256(), hashlib.sha256(envs.reset(seed=0)[0].astype("<f4"))
    actions, rows = actions_for(envs.single_action_space, steps, COUNT), np.arange(COUNT)
    for step in range(steps):
        observations, *results, info = envs.step(
            actions[step // (rows + 1), rows]
        )  # row n holds for n + 1 steps
        outcomes.update(np.array([*results, info["score"]], "<f8"))
        seen.update(observations.astype("<f4"))
    return {"outcomes": outcomes.hexdigest()[:16], "observations": seen.hexdigest()[:16]}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("name", GAMES)
def test_trajectories_are_unchanged(name, case):
    assert digests(name, case) == json.loads(STORE.read_text())[load_game(name).id][case], __doc__


def add_new_versions(store):
    """Stored digests are never replaced, and those of the first release cannot be made again."""
    stored = json.loads(store.read_text())
    for game in map(load_game, GAMES):
        if game.id in stored or game.id.endswith("-v0"):
            print(f"{game.id} is left as it is")
        else:
            stored[game.id] = {case: digests(game.id, case) for case in CASES}
            store.write_text(json.dumps(stored, indent=2) + "\n", newline="\n")
            print(f"{game.id} is added")


def test_a_released_versions_digests_are_never_written(tmp_path):
    stored = {load_game(name).id: "other digests" for name in GAMES}
    stored.pop("Arcade/Flappy-v0", None)
    (store := tmp_path / "digests.json").write_text(json.dumps(stored))
    add_new_versions(store)
    assert json.loads(store.read_text()) == stored


if __name__ == "__main__":
    add_new_versions(STORE)
