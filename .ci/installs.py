"""Installs the package as users do, in new virtual environments, and checks that all of them agree.

The oldest Python gets a wheel and the lowest version that we declare of every dependency, extras
included. The newest Python gets a git URL, and so the last commit, with the newest dependencies.
"""

import itertools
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
USERS_EXTRAS = {name: needs for name, needs in PROJECT["optional-dependencies"].items() if name != "dev"}

# In this order, so that each works without those after it. Datasets need pillow, and training no pygame.
USES_OF_EXTRAS = {
    "datasets": """
import gymnasium, minari
from arcade_envs import replay
with replay.Recorder(gymnasium.make("Arcade/Flappy-v0", obs_type="rgb")) as env:
    env.reset()
    env.step(0)
replay.to_minari(env.replays, "flappy/pixels-v0")
assert minari.load_dataset("flappy/pixels-v0")[0].observations.shape == (2, 84, 84, 3)
""",
    "multiagent": """
from pettingzoo.test import api_test, parallel_api_test
from arcade_envs import spacewar_v0
api_test(spacewar_v0.env())
parallel_api_test(spacewar_v0.parallel_env())
""",
    "train": """
import arcade_envs, stable_baselines3
stable_baselines3.PPO("MlpPolicy", "Arcade/Flappy-v0", n_steps=64).learn(64)
""",
}
TESTS_OF_EXTRAS = ("cli", "replay", "storage", "sweep", "play/test_watching.py")


def lowest_versions() -> str:
    """A pip constraints file. A dependency that states no lowest version is an error."""
    needs = itertools.chain(PROJECT["dependencies"], *USERS_EXTRAS.values())
    pins = {
        re.fullmatch(r"([\w-]+)(?:\[.*\])?>=([\d.]+)(?:,<.*)?", need).expand(r"\1==\2")
        for need in needs
        if not need.startswith(PROJECT["name"])
    }
    return "\n".join(sorted(pins))


def run(*command: object, folder: Path, check: bool = True) -> subprocess.CompletedProcess[str]:
    bare = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "DISPLAY")}
    bare["MINARI_DATASETS_PATH"] = str(folder / "minari")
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
        self("pip", "install", "pytest", *requirements[1:])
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
    (folder / "lowest.txt").write_text(lowest_versions(), encoding="utf-8")
    floors = ("--constraint", folder / "lowest.txt")
    url = f"git+{ROOT.as_uri()}"
    old_results, new_results = oldest.check_without_extras(wheel, *floors), newest.check_without_extras(url)
    for old, new in zip(old_results, new_results, strict=True):
        assert old["scores"] == new["scores"], (old, new)

    newest("pip", "install", f"arcade-envs[play] @ {url}")
    newest("arcade-envs", "watch", "spacewar", "--seconds", "1", "--record", "duel.mp4")
    assert (newest.folder / "duel.mp4").stat().st_size > 0

    for extra, program in USES_OF_EXTRAS.items():
        oldest("pip", "install", f"{wheel}[{extra}]", *floors)
        oldest("python", "-c", program)
    for_tests = ("imageio", "psutil", "pytest-xdist", "sb3-contrib")
    oldest("pip", "install", f"{wheel}[{','.join(USERS_EXTRAS)}]", *for_tests, *floors)
    oldest("arcade-envs", "train", "flappy", "--steps", "100000", "--watch")
    assert list(oldest.folder.rglob("flappy*.gif")), "with no display, --watch records a clip"
    for command in ("train", "replay", "eval --episodes many", "watch --unknown"):
        refused = oldest("arcade-envs", *command.split(), check=False)
        assert (refused.returncode, "Usage:" in refused.stderr) == (2, True), refused.stderr
    # Old libraries warn of what their own dependencies have since deprecated.
    pytest = ("pytest", "-q", "-W", "ignore", "-p", "no:cacheprovider")
    oldest(*pytest, "-n", 2, *(ROOT / "tests" / name for name in TESTS_OF_EXTRAS))
    oldest(*pytest, ROOT / "tests/games/test_contract.py", "-k", "flappy")
    oldest(*pytest, ROOT / "tests/sweep", "-m", "slow", "-k", "ray_cluster and False")
    print("The installs agree, and every extra works at its lowest versions")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
