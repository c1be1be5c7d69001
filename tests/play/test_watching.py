"""Watching agents and replays, and filming them."""

import io
import os
import subprocess
import sys

import gymnasium as gym
import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence
from typer.testing import CliRunner

from arcade_agents import evaluate, load
from arcade_agents.cli import app as command_line
from arcade_envs import load_game, replay
from arcade_envs.graphics.window import window
from arcade_envs.play.launch import agent_viewer, replay_viewer
from arcade_envs.play.match import Match
from arcade_envs.video import clip, replay_clip

BREAKOUT = load_game("breakout")


class Spy:
    """Acts on a digest of all that it sees, so that any difference in its view changes the game."""

    def __init__(self, **options):
        self.options, self.seen = options, []

    def predict(self, observations, deterministic=False):
        assert deterministic
        (observation,) = observations
        self.seen.append(observation)
        digest = int(observation.view(np.uint8).sum())
        return [np.sin(np.float32([digest, 1, 2])) if self.options.get("continuous") else digest % 3], None

    def inspect(self, observation):
        return np.array([0.2, 0.3, 0.5]), float(len(self.seen))


def run(*arguments):
    return CliRunner().invoke(command_line, list(map(str, arguments)), catch_exceptions=False).output


def frame_of(driver):
    return int(driver.scene.shown[0].frame)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"frameskip": 3, "full_action_space": True},
        {"continuous": True},
        {"obs_type": "rgb", "image_size": 64},
        {"obs_type": "grayscale", "frame_stack": 3},
    ],
    ids=str,
)
def test_a_watched_agent_sees_just_what_its_own_environment_shows(drive, options):
    watched, alone = Spy(**options), Spy(**options)
    driver = drive(agent_viewer(Match(BREAKOUT, watched, seed=5, difficulty=2), "spy"))
    driver.frames(200)
    env = gym.make(BREAKOUT.id, difficulty=2, **options)
    observation, _ = env.reset(seed=5)
    for _ in watched.seen:
        observation, *_ = env.step(alone.predict([observation], True)[0][0])
    assert len(watched.seen) > 50
    np.testing.assert_array_equal(watched.seen, alone.seen)


def test_a_watched_duel_is_the_one_that_the_environment_plays():
    first, second = load("scripted", "spacewar"), load("scripted", "spacewar")
    match = Match(load_game("spacewar"), first, second, seed=3)
    while not match.over:
        match.advance()
    env = gym.make("Arcade/Spacewar-v0", opponent=second)
    observation, _ = env.reset(seed=3)
    while not (env.unwrapped.state.terminated or env.unwrapped.state.truncated):
        observation, *_ = env.step(first.predict(observation)[0])
    np.testing.assert_array_equal(match.states["ships"], env.unwrapped.engine.states["ships"])


def test_an_sb3_model_is_shown_the_normalised_observations_that_it_learned_from():
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecNormalize

    from arcade_envs.sb3 import make_vec_env

    normaliser = VecNormalize(make_vec_env(BREAKOUT.id, n_envs=2, seed=0))
    normaliser.obs_rms.mean[:] = np.random.default_rng(0).normal(size=normaliser.observation_space.shape)
    model = PPO("MlpPolicy", normaliser, seed=0)
    given = []
    model.policy.mlp_extractor.policy_net.register_forward_pre_hook(lambda _, inputs: given.append(inputs[0]))
    match = Match(BREAKOUT, model)
    np.testing.assert_array_equal(given[0][0], normaliser.normalize_obs(match.pilot.observations[0]))


def test_the_first_seats_view_is_not_forced_on_a_scripted_opponent():
    class Looks:
        def predict(self, observations):
            assert observations.shape == (1, 84, 84, 3)
            return [0]

    match = Match(load_game("spacewar"), Looks(), load("scripted", "spacewar"), obs_type="rgb")
    assert match.rival.observations[0].ndim == 1


def test_a_watched_baseline_adapts_to_the_options_as_an_evaluated_one_does():
    options = {"continuous": True, "frameskip": 1, "max_num_frames_per_episode": 1500, "difficulty": 3}
    match = Match(BREAKOUT, load("scripted", "breakout"), seed=5, **options)
    while not match.over:
        match.advance()
    result = evaluate(load("scripted", "breakout"), "breakout", seeds=[5], **options)
    assert match.states[0].total_reward == result.returns[0] > 0


def test_pause_step_and_speed(drive):
    driver = drive(agent_viewer(Match(BREAKOUT, Spy()), "spy"))
    driver.tap("p")
    driver.frames(9)
    assert frame_of(driver) == 1
    driver.tap("n", "n")
    assert frame_of(driver) == 8
    for keys, frames in [(("=", "=", "p"), 32), (("-",) * 4, 2)]:
        driver.down(*keys)
        before = frame_of(driver)
        driver.frames(8)
        assert frame_of(driver) - before == frames


def test_the_overlay_shows_hitboxes_and_the_agents_mind(drive):
    spy = Spy()
    driver = drive(agent_viewer(Match(BREAKOUT, spy), "spy"))
    driver.tap("p")

    def picture():
        return driver.app.draw().get_buffer().raw

    pictures = {picture()}
    for key in ("h", "tab"):
        driver.tap(key)
        pictures.add(picture())
    driver.tap("tab", "h")
    assert picture() in pictures
    for changed in [(np.array([0.9, 0.1, 0.0]), None), (None, 7.0)]:
        spy.inspect = lambda _, changed=changed: changed
        driver.scene.match.pilot.next_frame += 1  # as after a new decision
        pictures.add(picture())
    assert len(pictures) == 5


def test_a_person_takes_the_controls_and_hands_them_back(drive):
    class Lefty:
        def predict(self, observations):
            return [2]

    match = Match(BREAKOUT, Lefty())
    driver = drive(agent_viewer(match, "lefty"))
    driver.tap("t")
    driver.frames(30)
    driver.down("right")
    driver.frames(3)
    driver.tap("t")
    driver.tap("escape")
    assert match.recorder.replays[0].actions.tolist() == [2, 1, 1, 1, 2]


def test_the_next_episode_follows_by_itself(drive):
    match = Match(load_game("flappy"), load("random", "flappy"), seed=0)
    drive(agent_viewer(match, "random")).frames(1500)
    assert len({each.seed for each in match.recorder.replays}) > 1


@pytest.fixture
def short_replay():
    with replay.Recorder(gym.make(BREAKOUT.id, max_num_frames_per_episode=90)) as env:
        env.reset(seed=0)
        while not env.step(1)[3]:
            pass
    return env.replays[0]


def test_a_replay_is_shown_frame_by_frame_to_its_end(drive, short_replay):
    driver = drive(replay_viewer(short_replay))
    driver.tap("n")
    assert frame_of(driver) == 2
    driver.tap("p")
    driver.frames(200)
    assert driver.scene.finished
    assert frame_of(driver) == 90
    driver.tap("r")
    assert frame_of(driver) == 1


def test_a_gif_loops_at_true_speed():
    made = clip(load("scripted", "flappy"), seconds=1.5, height=105)
    with Image.open(io.BytesIO(made.data)) as gif:
        assert (gif.size, gif.info["loop"]) == ((70, 105), 0)
        frames = [
            (frame.info["duration"], frame.convert("RGB").tobytes()) for frame in ImageSequence.Iterator(gif)
        ]
    assert sum(duration for duration, _ in frames) == 1500
    assert len({pixels for _, pixels in frames}) == 30
    assert made._repr_html_().startswith("<img")


def test_an_mp4_of_a_replay_runs_at_true_speed(tmp_path, short_replay):
    replay_clip(short_replay, height=101, format="mp4").save(tmp_path / "clip.MP4")
    frames, seconds = imageio_ffmpeg.count_frames_and_secs(str(tmp_path / "clip.MP4"))
    assert frames == 1 + 90 + 60
    assert seconds == pytest.approx(frames / 60, abs=0.06)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"seconds": 0}, "seconds must be"),
        ({"seconds": float("nan")}, "seconds must be"),
        ({"height": 10**6}, "height must be"),
        ({"format": "avi"}, "format must be"),
        ({"game": "breakout"}, "made for flappy"),
        ({"dificulty": 1}, "Did you mean 'difficulty'"),
        ({"opponent": Spy()}, "one seat"),
    ],
)
def test_a_bad_clip_is_refused_by_name(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        clip(load("random", "flappy"), **arguments)


def test_without_a_display_watch_records_and_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(window, "has_display", lambda: False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "flappy-0001.gif").write_text("mine")
    output = run("watch", "Flappy", "--agent", "random", "--seconds", 0.2, "--replays", "kept")
    assert str(tmp_path / "flappy-0002.gif") in output
    assert (tmp_path / "flappy-0001.gif").read_text() == "mine"
    assert (tmp_path / "flappy-0002.gif").read_bytes().startswith(b"GIF89a")
    assert "score 0 confirmed" in run("replay", "kept", "--check")
    run("replay", "kept", "--record", "new folder/-100%d.gif", "--height", 64)
    assert (tmp_path / "new folder" / "-100%d.gif").read_bytes().startswith(b"GIF89a")
    with pytest.raises(ValueError, match=r"\.gif or \.mp4"):
        run("watch", "flappy", "--agent", "random", "--record", "clip.avi")


def test_watch_opens_a_window_until_time_is_up_or_it_is_closed(unseen, tmp_path, monkeypatch):
    run(
        "watch", "breakout", "--agent", "scripted", "--seconds", 0.2, "--difficulty", 2, "--replays", tmp_path
    )
    shown = replay.load(tmp_path / "breakout-0001.replay")
    assert shown.options["difficulty"] == 2
    assert 12 <= shown.frames < 18
    pictures = []
    monkeypatch.setattr(
        window.Window, "show", lambda self, picture, fps: (pictures.append(picture), self.close())
    )
    run("watch", "breakout", "--agent", "random")
    run("replay", tmp_path / "breakout-0001.replay")
    run("play", "spacewar", "--opponent", "random")
    assert len(pictures) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="only here does the environment decide on a display")
def test_play_without_a_display_says_so_in_one_line():
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-m", "arcade_agents", "play"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    (line,) = (done.stdout + done.stderr).splitlines()
    assert "no display" in line
