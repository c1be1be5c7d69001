"""The example package, once installed, is a game like any other."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "sixth_game"

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a module with the example installed in a folder of its own, and returns what it prints."""
    site, work = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("work")
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(site), *filter(None, sys.path)])}

    def run(*arguments):
        done = subprocess.run(
            [sys.executable, "-m", *arguments], cwd=work, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("pip", "install", "--no-deps", "--target", site, EXAMPLE)
    run.folder = work
    return run


def test_it_passes_the_contract_suite(run):
    (run.folder / "test_sheepdog.py").write_bytes((EXAMPLE / "test_sheepdog.py").read_bytes())
    assert " passed" in run("pytest", "-q", "test_sheepdog.py")


def test_the_command_line_lists_trains_evaluates_and_films_it(run):
    assert "Example/Sheepdog-v0" in run("arcade_agents", "list")
    run("arcade_agents", "train", "sheepdog", "--steps", "2000", "--out", "run")
    assert "sheepdog" in run("arcade_agents", "eval", "Sheepdog", "--agent", "run", "--episodes", "2")
    run("arcade_agents", "watch", "sheepdog", "--agent", "run", "--seconds", "1", "--record", "clip.gif")
    assert (run.folder / "clip.gif").read_bytes().startswith(b"GIF")
