"""Settings and fixtures shared by every test."""

import signal

import pytest
from hypothesis import HealthCheck, settings

from arcade_agents.cli import main

settings.register_profile(
    "arcade", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("arcade")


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
