"""Faults that show only in a process of their own: imports, extras, the compile cache, forks and audio."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium as gym
import pytest

import arcade_envs
from arcade_envs.testing.tools import assert_same, rollout, run_python

ID = "Arcade/Flappy-v0"
HEAVY = "print(sorted({'numba', 'torch', 'pygame'} & set(sys.modules)))"
FIRST_OBSERVATION = f"""
import gymnasium, arcade_envs
print(gymnasium.make("{ID}").reset(seed=0)[0].tolist())
"""


def printed(code, **variables):
    return run_python("import sys\n" + code, **variables).decode().strip()


def first_observation():
    return str(gym.make(ID).reset(seed=0)[0].tolist())


@pytest.fixture
def installed_copy(tmp_path):
    """A copy of the package with no cache, and code that puts it first on the path."""
    package = tmp_path / "site" / "arcade_envs"
    shutil.copytree(Path(arcade_envs.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    return package, f"sys.path.insert(0, {str(package.parent)!r})\n"


def test_importing_and_asking_for_help_load_nothing_heavy():
    code = f"""
import contextlib, arcade_envs, arcade_agents
from arcade_agents.cli import main
sys.argv = ["arcade-envs", "--help"]
with contextlib.suppress(SystemExit):
    main()
{HEAVY}
"""
    output = printed(code)
    assert "Usage" in output
    assert output.endswith("[]")


def test_without_extras_games_and_pixels_work_and_the_rest_say_what_to_install():
    code = f"""
sys.modules.update(dict.fromkeys(["pygame", "stable_baselines3", "torch", "pettingzoo", "pytest"]))
import gymnasium, arcade_envs
gymnasium.make_vec("{ID}", 2, obs_type="rgb").reset()
env = gymnasium.make("{ID}", render_mode="rgb_array")  # as Stable-Baselines3 makes one from an id
env.reset(), env.step(0)
for attempt in (
    env.render,
    lambda: gymnasium.make("{ID}", render_mode="human"),
    lambda: gymnasium.make("{ID}").get_keys_to_action(),
    lambda: __import__("arcade_envs.sb3"),
    lambda: __import__("arcade_envs.spacewar_v0"),
    lambda: __import__("arcade_envs.testing.contract"),
):
    try:
        attempt()
    except ImportError as error:
        print(error)
"""
    lines = printed(code).splitlines()
    for line, extra in zip(lines, ("play", "play", "play", "train", "multiagent", "testing"), strict=True):
        assert "pip install" in line
        assert f"[{extra}]" in line


def test_a_server_renders_in_silence_with_the_mixer_off(monkeypatch):
    for name in (
        "DISPLAY",
        "WAYLAND_DISPLAY",
        "SDL_VIDEODRIVER",
        "SDL_AUDIODRIVER",
        "PYGAME_HIDE_SUPPORT_PROMPT",
    ):
        monkeypatch.delenv(name, raising=False)
    code = f"""
import gymnasium, arcade_envs
env = gymnasium.make("{ID}", render_mode="rgb_array")
env.reset(), env.step(1), env.render(), env.close()
pygame = sys.modules["pygame"]
assert not pygame.mixer.get_init() and not pygame.display.get_init()
"""
    assert printed(code) == ""


@pytest.mark.parametrize("closed_mode", ["rgb_array", "human"])
@pytest.mark.parametrize("kept_mode", ["rgb_array", "human"])
def test_closing_one_environment_leaves_another_rendering(closed_mode, kept_mode, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    closed, kept = (gym.make(ID, render_mode=mode, frameskip=1) for mode in (closed_mode, kept_mode))
    for env in (kept, closed):
        rollout(env, 1)
    before = kept.render()
    closed.close()
    assert_same(kept.render(), before)
    assert_same(rollout(kept, 2), rollout(gym.make(ID, frameskip=1), 2))
    kept.close()


def test_one_game_compiles_alone_once_and_again_after_a_shared_helper_is_edited(installed_copy):
    package, use_copy = installed_copy
    watch = "from numba.core import event\nevent.register('numba:compile', seen := event.RecordingListener())"
    report = """
print(len(seen.buffer) > 0)
print([name for name in sys.modules if name.startswith("arcade_envs.games.") and "flappy" not in name])
"""

    def run():
        return printed(use_copy + watch + FIRST_OBSERVATION + report, NUMBA_CACHE_DIR="").splitlines()

    assert run() == [first_observation(), "True", "[]"]
    assert run() == [first_observation(), "False", "[]"]
    helper = package / "core" / "random.py"
    helper.write_text(helper.read_text().replace("return low + int(", "return low + 1 + int("))
    observation, compiled, _ = run()
    assert (observation != first_observation(), compiled) == (True, "True")


def test_games_run_where_nothing_is_writable(installed_copy, tmp_path):
    package, use_copy = installed_copy
    for folder in [path for path in package.rglob("*") if path.is_dir()] + [package]:
        (folder / "__pycache__").touch()  # a file in the folder's place stops even an administrator
    nowhere = str(package / "__pycache__" / "home")
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA", "USERPROFILE"), nowhere)
    assert printed(use_copy + FIRST_OBSERVATION, NUMBA_CACHE_DIR="", **homes) == first_observation()
    assert not list(tmp_path.rglob("*.nbi"))


def test_four_processes_share_a_cold_cache(tmp_path):
    def run(_):
        return printed(FIRST_OBSERVATION, NUMBA_CACHE_DIR=str(tmp_path))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(run, range(4))) == {first_observation()}
    assert list(tmp_path.rglob("*.nbi"))
    assert run("from what they left") == first_observation()


def test_a_damaged_cache_is_compiled_again(tmp_path):
    printed(FIRST_OBSERVATION, NUMBA_CACHE_DIR=str(tmp_path))
    files = list(tmp_path.rglob("*.nb[ci]"))
    assert files
    for file in files:
        file.write_bytes(file.read_bytes()[:40])
    assert printed(FIRST_OBSERVATION, NUMBA_CACHE_DIR=str(tmp_path)) == first_observation()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_threaded_batch_steps_on_in_a_forked_child():
    code = f"""
import multiprocessing, warnings, gymnasium, arcade_envs
from arcade_envs.testing.tools import assert_same, play, rollout
warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)  # Python's own, for any process with threads
envs = gymnasium.make_vec("{ID}", 8192, num_threads=2)
rollout(envs, 3)
def go_on():
    return play(envs, 20)[-1]
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert_same(pool.apply_async(go_on).get(60), go_on())
print("same")
"""
    assert printed(code) == "same"


@pytest.mark.parametrize(("count", "obs_type"), [(4096, "state"), (16, "grayscale")])
def test_two_batches_step_from_two_threads(count, obs_type):
    def run(seed):
        return rollout(gym.make_vec(ID, count, num_threads=2, obs_type=obs_type), 30, seed)

    expected = [run(0), run(1)]
    with ThreadPoolExecutor(2) as pool:
        assert_same(list(pool.map(run, (0, 1))), expected)
