"""Installs the package as users do, in new virtual environments, and checks that all of them agree.

The oldest Python gets a wheel and the oldest version that we declare of every dependency. The newest
Python gets a git URL, and so the last commit, with the newest dependencies.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PYTHONS = re.findall(r"Python :: (3\.\d+)", " ".join(PROJECT["classifiers"]))
SCORES = ("eval", "--agent", "pretrained", "--agent", "scripted", "--episodes", "20", "--json")


def run(*command: object, folder: Path, check: bool = True) -> subprocess.CompletedProcess[str]:
    bare = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "DISPLAY")}
    done = subprocess.run(
        [str(part) for part in command], cwd=folder, env=bare, capture_output=True, text=True
    )
    if check and done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done


def find_python(version: str) -> str:
    candidates = [
        shutil.which(f"python{version}"),
        *Path.home().glob(f".pyenv/versions/{version}.*/bin/python"),
    ]
    for candidate in filter(None, candidates):
        if run(candidate, "-V", folder=ROOT, check=False).returncode == 0:
            return str(candidate)
    sys.exit(f"Python {version} is needed, on the PATH or from pyenv")


class Install:
    def __init__(self, folder: Path, version: str) -> None:
        self.folder = folder / version
        self.folder.mkdir()
        run(find_python(version), "-m", "venv", "venv", folder=self.folder)

    def __call__(
        self, program: str, *arguments: object, check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        path = self.folder / "venv" / ("Scripts" if os.name == "nt" else "bin") / program
        return run(path, *arguments, folder=self.folder, check=check)

    def check_without_extras(self, *requirements: object) -> list[dict[str, object]]:
        """Returns the shipped and scripted agents' results."""
        self("pip", "install", *requirements)
        results = json.loads(self("arcade-envs", *SCORES).stdout)["results"]
        for command, extra in (("train", "train"), ("watch", "play")):
            message = self("arcade-envs", command, "flappy", check=False).stderr.strip().splitlines()
            assert len(message) == 1, message
            assert f'".[{extra}]"' in message[0], message
        self("pip", "install", "pytest")
        self(
            "pytest",
            "-q",
            "--noconftest",
            "-c",
            os.devnull,
            "-p",
            "no:cacheprovider",
            ROOT / "tests/games/test_digests.py",
        )
        print(f"Python {self.folder.name}: no extras, digests and eval pass", flush=True)
        return results


def main(folder: Path) -> None:
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT, folder=folder)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {"arcade_envs/py.typed", "arcade_agents/py.typed"} <= set(archive.namelist())
        weights = [entry.file_size for entry in archive.infolist() if entry.filename.endswith(".safetensors")]
    assert len(weights) == 5, weights
    assert sum(weights) < 3e6, weights

    oldest, newest = Install(folder, PYTHONS[0]), Install(folder, PYTHONS[-1])
    floors = [requirement.replace(">=", "==") for requirement in PROJECT["dependencies"]]
    url = f"git+{ROOT.as_uri()}"
    old_results, new_results = oldest.check_without_extras(wheel, *floors), newest.check_without_extras(url)
    for old, new in zip(old_results, new_results, strict=True):
        assert old["scores"] == new["scores"], (old, new)

    newest("pip", "install", f"arcade-envs[play] @ {url}")
    newest("arcade-envs", "watch", "spacewar", "--seconds", "1", "--record", "duel.mp4")
    assert (newest.folder / "duel.mp4").stat().st_size > 0

    oldest("pip", "install", "torch==2.13.0", check=False)  # the small CPU build, where pip is offered it
    oldest("pip", "install", f"{wheel}[play,train]", *floors)
    oldest("arcade-envs", "train", "flappy", "--steps", "100000", "--watch")
    assert list(oldest.folder.rglob("flappy*.gif")), "with no display, --watch records a clip"
    print("The installs agree, and play and train work")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
