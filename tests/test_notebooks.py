"""Every notebook runs from top to bottom and shows pictures."""

import subprocess
import sys
from pathlib import Path

import pytest

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_runs(path, tmp_path):
    executed = tmp_path / path.name
    command = [sys.executable, "-m", "jupyter", "execute", path, "--output", executed]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    text = executed.read_text(encoding="utf-8")
    assert "image/png" in text
    assert "data:image/gif" in text
