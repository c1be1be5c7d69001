"""What all commands have in common: names in any spelling, and one line for a user's mistake."""

import shlex
import sys
from importlib.metadata import EntryPoint

import pytest

import arcade_envs
from arcade_agents.agents import loading, scripted
from arcade_agents.baselines import baseline_file
from arcade_envs import replay
from arcade_envs.core import registry

BRIEFLY = ("--seconds", 0.2, "--height", 32)


@pytest.mark.parametrize("name", ["list", "play", "train", "watch", "eval", "replay", "crossplay", "sweep"])
def test_every_command_has_help(command, name):
    code, printed = command(name, "-h")
    assert (code, "Usage" in printed) == (0, True)


def test_the_version(command):
    assert command("--version") == (0, f"arcade-envs {arcade_envs.__version__}\n")


@pytest.mark.parametrize("name", ["play", "train", "watch", "eval", "reference", "crossplay", "sweep"])
def test_a_typo_gets_the_nearest_game(command, name):
    code, printed = command(name, "arcade/FLAPY-v0")
    assert (code, len(printed.splitlines())) == (1, 1)
    assert "Did you mean flappy" in printed


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("watch flappy --agent ~no-such-user/run", "no agent file or run folder at ~no-such-user"),
        ("watch flappy --agent '[/red]:smile:'", "[/red]:smile:"),
        ("watch flappy --agent scriptd", "Did you mean 'scripted'"),
        ("watch flappy --agent taken", "cannot read taken"),
        ("watch flappy --difficulty 4", "difficulty must be"),
        ("watch flappy --option seed=1", "unknown option 'seed'"),
        ("watch flappy --option render_mode=human", "no render_mode"),
        ("watch flappy --agent random --option params.gravity=9", "gravity must be"),
        ("watch flappy --agent scripted --option obs_type=rgb", "obs_type='state'"),
        ("watch flappy --agent random --opponent random", "one seat"),
        ("watch flappy --agent random --replays taken", "taken"),
        ("watch flappy --agent random --record taken/clip.gif", "taken"),
        ("play flappy --opponent random", "one seat"),
        ("eval --agent random --episodes 0", "episodes must be"),
        ("replay missing.replay", "missing.replay: No such file"),
        ("replay taken", "not a replay"),
        ("replay .", "holds no .replay"),
        ("train flappy --out taken", "taken"),
        ("train flappy --resume --out ~no-such-user", "no run to resume"),
        ("sweep flappy --out taken", "taken"),
    ],
)
def test_a_mistake_ends_in_one_line(command, tmp_path, words, cause):
    (tmp_path / "taken").write_text("mine")
    code, printed = command(*shlex.split(words))
    assert code == 1
    assert printed.splitlines()[-1].startswith("arcade-envs: ")
    assert cause in printed.splitlines()[-1]
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("taken", "mine")]


@pytest.mark.parametrize(
    ("words", "missing", "extra"),
    [
        ("play", "pygame", "play"),
        ("watch flappy --agent nowhere", "imageio_ffmpeg", "play"),
        ("replay nowhere.replay", "pygame", "play"),
        ("train flappy", "stable_baselines3", "train"),
        ("sweep flappy", "joblib", "train"),
        ("eval --plot scores.png", "matplotlib", "train"),
    ],
)
def test_a_missing_extra_is_named_before_any_work(command, monkeypatch, words, missing, extra):
    monkeypatch.setitem(sys.modules, missing, None)
    code, printed = command(*words.split())
    (line,) = printed.splitlines()
    assert (code, f'pip install ".[{extra}]"' in line) == (1, True)


def test_a_file_that_cannot_be_written_is_named_and_no_draft_is_left(command, tmp_path):
    (tmp_path / "scores.png").mkdir()
    code, printed = command("eval", "flappy", "--agent", "random", "--episodes", 2, "--plot", "scores.png")
    assert (code, "arcade-envs: scores.png: " in printed) == (1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["scores.png"]


def test_a_tilde_that_the_shell_left_alone_is_the_home_folder(command, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    assert command("watch", "flappy", "--agent", "random", "--record=~/clip.gif", *BRIEFLY)[0] == 0
    assert (tmp_path / "home" / "clip.gif").is_file()


def test_watch_falls_back_to_the_best_agent_that_a_game_has(command, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "baseline_file", lambda game, name: None)
    watch = ("watch", "flappy", "--record", "clip.gif", *BRIEFLY)
    for instead in ("scripted", "random"):
        code, printed = command(*watch)
        assert (code, f"no pretrained agent, so this is the {instead} one" in printed) == (0, True)
        monkeypatch.setattr(scripted, "baseline_file", lambda game, name: None)
    assert command(*watch, "--agent", "pretrained")[0] == 1
    monkeypatch.setattr(loading, "baseline_file", lambda game, name: baseline_file("breakout", name))
    assert "no pretrained agent" in command(*watch)[1]
    (tmp_path / "weights").write_text("damaged")
    monkeypatch.setattr(loading, "baseline_file", lambda game, name: tmp_path / "weights")
    assert command(*watch)[0] == 1


def test_a_seed_repeats_a_watched_random_agent_under_the_options_given(command, tmp_path):
    words = "watch Arcade/Flappy-v0 --agent Random --seed 1 --option params.gravity=0.1 --record clip.gif"
    for _ in range(2):
        assert command(*words.split(), "--replays", "kept", "--seconds", 1, "--height", 32)[0] == 0
    first, second = map(replay.load, (tmp_path / "kept").iterdir())
    assert first.actions.tolist() == second.actions.tolist()
    assert first.options["params"] == {"gravity": 0.1}


def test_a_broken_game_package_is_reported_and_the_other_games_stay(command, monkeypatch):
    broken = EntryPoint("broken", "a_module_that_has_gone", registry.PLUGIN_GROUP)
    monkeypatch.setattr(registry, "entry_points", lambda group: [broken])
    registry._load_plugins.cache_clear()
    with pytest.warns(UserWarning, match="a_module_that_has_gone"):
        code, printed = command("list")
    registry._load_plugins.cache_clear()
    assert (code, "flappy" in printed) == (0, True)
