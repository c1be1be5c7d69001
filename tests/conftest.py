"""Settings and fixtures shared by every test."""

import signal

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

import arcade_agents
from arcade_agents.cli import main

settings.register_profile(
    "arcade", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("arcade")


@pytest.fixture(scope="session", autouse=True)
def _one_thread_each():
    """Workers that share the cores would spend their time waiting on each other's idle threads."""
    with pytest.MonkeyPatch.context() as patch, threadpool_limits(1):
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            patch.setenv(name, "1")
        yield


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_works():
    """A shell starts its background jobs with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs the command line in a temporary folder, and gives its exit code and all that it printed."""

    def run(*words):
        monkeypatch.setattr("sys.argv", ["arcade-envs", *map(str, words)])
        with pytest.raises(SystemExit) as exit_:
            main()
        return exit_.value.code, "".join(capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    handler = signal.getsignal(signal.SIGTERM)
    yield run
    signal.signal(signal.SIGTERM, handler)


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
    leaves.validate()  # the first text builds a table of characters, which must not count against a cap
    words = st.sampled_from(["rgb", "gaussian", "q_values", "sac", "breakout"])
    return st.recursive(
        leaves | words,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
        max_leaves=4,
    )
