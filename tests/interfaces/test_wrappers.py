"""The libraries' recorders and common wrappers work over the native batch."""

import json
import subprocess

import gymnasium as gym
import imageio_ffmpeg
import numpy as np
import pytest
from gymnasium.wrappers import vector
from stable_baselines3.common import vec_env
from stable_baselines3.common.env_util import make_vec_env as make_dummy_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

from arcade_envs.sb3 import make_vec_env
from arcade_envs.testing.tools import actions_for, assert_same, rollout

ID = "Arcade/Flappy-v0"


def only_video(folder):
    """Frames and frames a second."""
    (path,) = folder.glob("*.mp4")
    described = subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), "-i", path], capture_output=True).stderr
    assert b"yuv420p" in described  # the format that browsers play
    frames, seconds = imageio_ffmpeg.count_frames_and_secs(str(path))
    return frames, frames / seconds


def record_single(folder):
    env = gym.wrappers.RecordVideo(gym.make(ID, render_mode="rgb_array", frameskip=2), folder)
    rollout(env, 14)
    env.close()


def record_batch(folder):
    envs = vector.RecordVideo(gym.make_vec(ID, 2, render_mode="rgb_array", frameskip=2), folder)
    rollout(envs, 14)
    envs.close()


def record_sb3(folder):
    venv = make_vec_env(ID, 2, render_mode="rgb_array", frameskip=2)
    venv = vec_env.VecVideoRecorder(venv, folder, lambda step: step == 0)
    venv.reset()
    for _ in range(14):
        venv.step(np.zeros(2, int))
    venv.close()


@pytest.mark.parametrize("record", [record_single, record_batch, record_sb3])
def test_video_recorders_write_clips_at_true_speed(record, tmp_path):
    record(str(tmp_path / "videos"))
    frames, fps = only_video(tmp_path / "videos")
    assert frames in (14, 15)  # MoviePy's rounding can drop the last
    assert fps == pytest.approx(30, rel=0.1)


@pytest.mark.parametrize(
    ("wrap", "options"),
    [
        (vector.NormalizeObservation, {}),
        (vector.NormalizeReward, {}),
        (vector.DictInfoToList, {}),
        (vector.FlattenObservation, {"obs_type": "grayscale"}),
        (vector.GrayscaleObservation, {"obs_type": "rgb"}),
        (lambda envs: vector.ClipReward(envs, -0.5, 0.5), {}),
        (lambda envs: vector.RescaleObservation(envs, np.float32(0), np.float32(1)), {}),
        (lambda envs: vector.RescaleAction(envs, np.float32(-2), np.float32(2)), {"continuous": True}),
    ],
)
def test_a_vector_wrapper_cannot_tell_the_batch_from_singles(wrap, options):
    native, singles = (wrap(gym.make_vec(ID, 3, mode, frameskip=20, **options)) for mode in (None, "sync"))
    assert_same(rollout(native, 30), rollout(singles, 30))


def test_episode_statistics():
    envs = vector.RecordEpisodeStatistics(gym.make_vec(ID, 2))
    envs.reset(seed=0)
    for _ in range(25):
        envs.step(np.zeros(2, int))
    # From rest at y = 100, the bird reaches the ground on its 52nd frame.
    assert (list(envs.return_queue), list(envs.length_queue)) == ([-1, -1], [13, 13])


def test_worker_processes_equal_the_native_batch():
    envs = gym.make_vec(ID, 2, "async", {"context": "spawn"}, frameskip=20)
    try:
        assert_same(rollout(envs, 20), rollout(gym.make_vec(ID, 2, frameskip=20), 20))
    finally:
        envs.close()


@pytest.mark.parametrize(
    ("wrap", "options"),
    [
        (vec_env.VecNormalize, {}),
        (lambda venv: vec_env.VecFrameStack(venv, 3), {}),
        (lambda venv: vec_env.VecCheckNan(venv, raise_exception=True), {}),
        (vec_env.VecTransposeImage, {"obs_type": "rgb"}),
    ],
)
def test_an_sb3_wrapper_cannot_tell_the_batch_from_singles(wrap, options):
    def played(venv):
        results = [venv.reset()]
        for actions in actions_for(venv.action_space, 30, 3):
            *arrays, infos = venv.step(actions)
            results.append((arrays, [info.get("terminal_observation") for info in infos]))
        return results

    options = {"frameskip": 20, **options}
    singles = make_dummy_vec_env(lambda: gym.make(ID, **options), 3, seed=0)
    assert_same(played(wrap(make_vec_env(ID, 3, seed=0, **options))), played(wrap(singles)))


def test_sb3_evaluates_from_the_reported_episodes():
    class Idle:
        def predict(self, observations, **_):
            return np.zeros(len(observations), int), None

    result = evaluate_policy(Idle(), make_vec_env(ID, 2), 4, return_episode_rewards=True)
    assert result == ([-1] * 4, [13] * 4)


def test_breakout_reports_its_lives():
    assert gym.make("Arcade/Breakout-v0").reset()[1]["lives"] == 3


def test_monitor_finds_is_success_under_a_step_limit():
    env = Monitor(gym.make("Arcade/Collector-v0", max_episode_steps=2), info_keywords=("is_success",))
    assert rollout(env, 2)[2][4]["episode"]["is_success"] is False


@pytest.mark.parametrize(
    ("options", "limit"), [({}, 4500), ({"frameskip": 1}, 18000), ({"max_num_frames_per_episode": 33}, 9)]
)
def test_the_step_limit_makes_observations_aware_of_time(options, limit):
    env = gym.make(ID, **options)
    limited = gym.wrappers.TimeLimit(env, env.unwrapped.step_limit)
    assert gym.wrappers.TimeAwareObservation(limited).max_timesteps == limit


def test_an_environment_made_from_a_spec_keeps_its_whole_length():
    env = gym.make(gym.make("Arcade/Collector-v0").spec, frameskip=2)
    env.reset()
    assert [env.step(0)[2:4] for _ in range(1800)] == [(False, False)] * 1799 + [(True, False)]


def test_info_is_plain_enough_for_json():
    env, venv = gym.make("Arcade/Collector-v0"), make_vec_env("Arcade/Breakout-v0", 2)
    venv.reset()
    infos = [env.reset()[1], env.step(0)[4], *venv.reset_infos, *venv.step(np.zeros(2, int))[3]]
    assert_same(json.loads(json.dumps(infos)), infos)


@pytest.mark.parametrize("start_level", [200, 2**62, 2**64 - 1])
def test_every_level_seed_fits_in_a_batch(start_level):
    native, singles = (gym.make_vec(ID, 8, mode, start_level=start_level) for mode in (None, "sync"))
    played = rollout(native, 2)
    assert_same(played, rollout(singles, 2))
    other = gym.make_vec(ID, 8)
    other.restore_state(native.clone_state())
    for info in (played[0][1], played[2][4], other.step(np.zeros(8, int))[4]):
        assert info["level_seed"].tolist() == native.engine.states["level_seed"].tolist()


@pytest.mark.parametrize("count", [3, 40])
def test_results_are_the_callers_own_however_long_they_are_kept(count):
    spoiled, kept = gym.make_vec(ID, count), gym.make_vec(ID, count)
    expected = rollout(kept, 600)[1:]
    spoiled.reset(seed=0)
    for actions, step in zip(actions_for(kept.single_action_space, 600, count), expected, strict=True):
        *arrays, info = result = spoiled.step(actions)
        assert_same(result, step)
        for array in (*arrays, *info.values()):
            array.fill(0)
