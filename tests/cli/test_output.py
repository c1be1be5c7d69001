"""What commands print, whatever the output can encode."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

REPLAY = Path(__file__).parents[1] / "storage" / "released" / "0.1.0" / "replays" / "flappy.replay"


def test_a_name_that_the_output_cannot_encode_stops_nothing(tmp_path):
    for name in ("a-\N{SNOWMAN}.replay", "b.replay"):
        shutil.copy(REPLAY, tmp_path / name)
    words = [sys.executable, "-m", "arcade_agents", "replay", tmp_path, "--check"]
    printed = subprocess.check_output(words, env=os.environ | {"PYTHONIOENCODING": "ascii"}, text=True)
    assert printed.count("confirmed") == 2
