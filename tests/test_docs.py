"""The manual agrees with the code, its examples run, and its links lead somewhere."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BUILT_IN_GAMES = sorted(path.parent.name for path in (ROOT / "arcade_envs/games").glob("*/rules.py"))


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("name", BUILT_IN_GAMES)
def test_game_tables_match_the_code(name):
    expected = runpy.run_path(str(ROOT / "docs/generate.py"))["page"](name)
    assert (ROOT / f"docs/games/{name}.md").read_text(encoding="utf-8") == expected, "run docs/generate.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\((?!http)([^)]+)\)", text) + re.findall(r'src="([^"]+)"', text):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings
            ], link


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    script = tmp_path / "example.py"
    script.write_text("\n".join(examples(page)), encoding="utf-8")
    headless = {**os.environ, "SDL_VIDEODRIVER": "dummy", "MINARI_DATASETS_PATH": str(tmp_path)}
    result = subprocess.run(
        [sys.executable, script], cwd=tmp_path, env=headless, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
