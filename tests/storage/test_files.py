"""A named file is written as `open(path, "w")` would write it, and a numbered one appears whole."""

import errno
import os
import signal
import stat
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium as gym
import pytest
from matplotlib.figure import Figure

from arcade_agents import load
from arcade_agents.agents.agent_file import save_agent
from arcade_agents.evaluation.figures import save_figure
from arcade_envs import replay
from arcade_envs.storage.files import write_atomically, write_numbered
from arcade_envs.video import Clip

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX links, pipes and permissions")

REPLAY = Path(__file__).parent / "released" / "0.1.0" / "replays" / "flappy.replay"
NOBODY = 65534


@pytest.fixture(scope="module", params=[".replay", ".gif", ".png", ".safetensors"])
def writer(request, tmp_path_factory):
    """A suffix, a function that writes such a file, and the bytes that it writes."""
    episode, agent = replay.load(REPLAY), load("pretrained", "flappy")
    write = {
        ".replay": lambda path: replay.save(episode, path),
        ".gif": Clip(b"GIF89a", "gif").save,
        ".png": lambda path: save_figure(Figure((1, 1)), path),
        ".safetensors": lambda path: save_agent(agent, path),
    }[request.param]
    path = tmp_path_factory.mktemp("plain") / f"plain{request.param}"
    write(path)
    return request.param, write, path.read_bytes()


@pytest.fixture
def home():
    """A folder of a user whom permissions bind. Root, whom they do not, becomes another user meanwhile."""
    with tempfile.TemporaryDirectory() as folder:
        user = os.geteuid()
        os.chown(folder, user or NOBODY, -1)
        os.seteuid(user or NOBODY)
        try:
            yield Path(folder)
        finally:
            os.seteuid(user)


def old_file(path, mode=0o644):
    path.write_bytes(b"old")
    path.chmod(mode)
    return path


def test_a_read_only_file_is_refused(writer, home):
    suffix, write, _ = writer
    path = old_file(home / f"kept{suffix}", 0o444)
    with pytest.raises(PermissionError, match=path.name):
        write(path)
    assert [file.read_bytes() for file in home.iterdir()] == [b"old"]


def test_a_file_in_a_read_only_folder_is_written(writer, home):
    suffix, write, data = writer
    path = old_file(home / f"old{suffix}")
    home.chmod(0o555)
    write(path)
    assert path.read_bytes() == data
    with pytest.raises(PermissionError, match=f"/new{suffix}"):
        write(home / f"new{suffix}")


@pytest.fixture
def flappy():
    return gym.make("Arcade/Flappy-v0")


def test_a_recorder_refuses_a_read_only_folder_before_anyone_plays(flappy, home):
    home.chmod(0o555)
    with pytest.raises(PermissionError, match=f"{home.name}'$"):
        replay.Recorder(flappy, home)


def test_links_and_permissions_are_kept(writer, tmp_path):
    suffix, write, data = writer
    private, shared = old_file(tmp_path / "private", 0o600), old_file(tmp_path / "shared")
    soft, hard, dangling = (tmp_path / f"{name}{suffix}" for name in ("soft", "hard", "dangling"))
    soft.symlink_to("private")
    hard.hardlink_to(shared)
    dangling.symlink_to("missing")
    for path in (soft, hard, dangling):
        write(path)
    assert [(tmp_path / name).read_bytes() for name in ("private", "shared", "missing")] == [data] * 3
    assert stat.S_IMODE(private.stat().st_mode) == 0o600
    assert len(list(tmp_path.iterdir())) == 6


def test_the_longest_name_works(writer, tmp_path):
    suffix, write, data = writer
    path = tmp_path / ("é" * ((255 - len(suffix)) // 2) + suffix)
    write(path)
    assert path.read_bytes() == write_numbered(tmp_path, path.stem, suffix, data).read_bytes() == data


def test_a_pipe_is_written_to(writer, tmp_path):
    suffix, write, data = writer
    os.mkfifo(pipe := tmp_path / f"pipe{suffix}")
    with subprocess.Popen(["cat", pipe], stdout=subprocess.PIPE) as reader, ThreadPoolExecutor() as pool:
        written = pool.submit(write, pipe)
        try:
            assert reader.communicate(timeout=60)[0] == data
        finally:
            reader.kill()
        written.result()


def test_standard_output_is_written_to_when_it_is_a_file(tmp_path):
    with (tmp_path / "output").open("w+b") as output:
        replay.save(replay.load(REPLAY), f"/dev/fd/{output.fileno()}")
        assert b"arcade-envs replay" in output.read()


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_is_kept(tmp_path):
    os.chown(path := old_file(tmp_path / "theirs"), NOBODY, NOBODY)
    write_atomically(path, b"new")
    assert (path.stat().st_uid, path.stat().st_gid, path.read_bytes()) == (NOBODY, NOBODY, b"new")


def failing(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


def test_a_file_that_windows_holds_open_is_written_into(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "replace", failing(errno.EACCES))
    write_atomically(old_file(tmp_path / "open"), b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"new"]


def test_a_full_disk_leaves_the_old_file_even_behind_a_link(tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(old_file(tmp_path / "old"))
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    with pytest.raises(OSError, match=r"No space.*link"):
        write_atomically(tmp_path / "link", b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"] * 2


@pytest.mark.parametrize("hard_links", [True, False])
def test_writers_at_once_each_get_their_own_number(tmp_path, monkeypatch, hard_links):
    if not hard_links:
        monkeypatch.setattr(os, "link", failing(errno.EPERM))
    with ThreadPoolExecutor(4) as pool:
        paths = list(pool.map(lambda byte: write_numbered(tmp_path, "a", ".b", bytes([byte])), range(20)))
    assert [path.read_bytes()[0] for path in paths] == list(range(20))
    assert len(list(tmp_path.iterdir())) == 20


KILLED_WHILE_SAVING = """
import os, signal, gymnasium
from arcade_envs.replay import Recorder
os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
with Recorder(gymnasium.make("Arcade/Flappy-v0"), ".") as env:
    env.reset()
    env.step(0)
"""


def test_a_recorder_killed_while_saving_leaves_no_replay(tmp_path):
    done = subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING], cwd=tmp_path)
    assert (done.returncode, list(tmp_path.glob("*.replay"))) == (-signal.SIGKILL, [])
