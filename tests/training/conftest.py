"""Small runs, shared by the training tests."""

import pytest
from hypothesis import strategies as st

import arcade_agents

TINY = {"n_envs": 16, "n_steps": 16, "batch_size": 64, "validation_episodes": 0, "levels": [0]}


@pytest.fixture(scope="session")
def tiny():
    """Hyperparameters that make a round of PPO 256 steps."""
    return dict(TINY)


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory):
    """Copy it before changing it."""
    out = tmp_path_factory.mktemp("finished") / "run"
    return arcade_agents.train(
        "flappy", steps=4096, out=out, hyperparameters=TINY | {"validation_episodes": 4}
    )


@pytest.fixture(scope="session")
def json_values():
    leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4)
    words = st.sampled_from(["rgb", "gaussian", "q_values", "sac", "breakout"])
    return st.recursive(
        leaves | words,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
        max_leaves=4,
    )
