"""A short soak with bounds checks on and an empty cache, and proof that the soak can fail."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from arcade_envs import game_names

SOAK = Path(__file__).parents[2] / "benchmarks" / "soak.py"

FAULTY_GAME = """
import runpy, sys
soak = runpy.run_path(sys.argv[1])["soak"]
from arcade_envs import kit, register_game

@kit.compiled
def reset(s):
    s.speed = 0.0

@kit.compiled
def tick(s, controls):
    if s.frame == 50:
        {fault}
    return 0.0

@kit.compiled
def observe(s, seat, out):
    out[0] = s.cells[0]

@kit.compiled
def draw(s, canvas, seat):
    pass

params = (kit.Param("unused", 1, 0, 2, "nothing"),)
state = kit.state_dtype(params, ("speed", "f8"), ("cells", "i4", (4,)))
tables = ("Faulty-v0", "", (), (64, 64), kit.ACTIONS, 100, params, state, dict(cell="the first"))
register_game("Faulty-v0", kit.Game(*tables, reset, tick, observe, kit.Look(draw)))
soak("faulty", 1)
"""


def python(*arguments, **variables):
    command = [sys.executable, *arguments]
    return subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True)


@pytest.mark.parametrize(
    "game", [pytest.param(name, marks=() if name == "flappy" else pytest.mark.slow) for name in game_names()]
)
def test_no_game_steps_out_of_bounds(game, tmp_path):
    done = python(SOAK, game, "--steps", "1e6", NUMBA_CACHE_DIR=str(tmp_path))
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith(f"{game}: 1,")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("s.cells[s.frame - 46] = 1", "IndexError"),
        ("s.cells[0] = 2", "cell is 2.0"),
        ("return s.speed / s.speed", "a reward is not finite"),
    ],
)
def test_the_soak_catches_a_faulty_game(fault, message):
    assert message in python("-c", FAULTY_GAME.format(fault=fault), SOAK).stderr.splitlines()[-1]
