"""The scripts in examples/ run, and learn."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
EXAMPLES = Path(__file__).parents[2] / "examples"


def printed_by(python, script, *arguments):
    done = subprocess.run(
        [python, EXAMPLES / script, *arguments], capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_plain_pytorch_loop_learns():
    random, trained = map(int, re.findall(r"mean score (-?\d+)", printed_by(sys.executable, "torch_a2c.py")))
    assert trained > 2 * random > 0


@pytest.mark.skipif("RLLIB_PYTHON" not in os.environ, reason="set RLLIB_PYTHON to a Python that has RLlib")
def test_rllib_learns_on_the_native_batch():
    printed = printed_by(os.environ["RLLIB_PYTHON"], "rllib_ppo.py")
    returns = [float(value) for value in re.findall(r"mean return (-?[\d.]+)", printed)]
    assert "the runners step ArcadeVectorEnv" in printed
    assert returns[-1] > 1.5 * returns[0] > 0


def test_cnn_policy_learns_from_pixels():
    random, trained = map(int, re.findall(r"mean score (-?\d+)", printed_by(sys.executable, "sb3_pixels.py")))
    assert trained > 1.5 * random > 0
