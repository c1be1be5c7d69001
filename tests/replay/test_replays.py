"""Recording, storing, checking and exporting replays."""

import base64
import contextlib
import copy
import dataclasses
import json
import subprocess
import sys
import zlib

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arcade_agents import load
from arcade_envs import game_names, load_game, replay
from arcade_envs.replay import Recorder, storage
from arcade_envs.storage.formats import REPLAY_FORMAT, checksum
from limits import capped


def play(env, steps=10**6, seed=0):
    """Random play. Returns the observations."""
    env.action_space.seed(seed)
    seen = []
    while len(seen) < steps:
        observation, _, terminated, truncated, _ = env.step(env.action_space.sample())
        seen.append(observation)
        if terminated or truncated:
            break
    return seen


def played_again(recorded):
    env = recorded.make_env()
    env.reset(seed=recorded.seed)
    return [result[0] for result in recorded.steps(env)]


def recording(name="breakout", seed=0, folder=None, **options):
    env = Recorder(gym.make(load_game(name).id, **options), folder)
    env.reset(seed=seed)
    return env


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    env = recording("collector", folder=tmp_path_factory.mktemp("replays"))
    play(env)
    assert env.replays[0].score != 0
    return env.paths[0]


OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "difficulty": st.integers(0, 3),
        "frameskip": st.integers(1, 9),
        "repeat_action_probability": st.floats(0, 1),
        "full_action_space": st.booleans(),
        "continuous": st.booleans(),
        "max_num_frames_per_episode": st.integers(1, 300),
        "max_episode_steps": st.integers(1, 80),
        "num_levels": st.integers(0, 5),
        "start_level": st.integers(0, 2**62),
    },
)


@settings(max_examples=40)
@given(st.sampled_from(game_names()), OPTIONS, st.none() | st.integers(0, 2**70))
def test_any_episode_comes_back_from_its_file(tmp_path_factory, name, options, seed):
    with recording(name, seed, tmp_path_factory.mktemp("replays"), **options) as env:
        first = play(env, 60)
        env.reset()
        second = play(env, 60, seed=1)
    for path, seen in zip(env.paths, (first, second), strict=True):
        np.testing.assert_array_equal(played_again(replay.load(path)), seen)


def test_levels_and_parameters_changed_along_the_way_are_recorded():
    with recording("flappy") as env:
        env.reset(options={"difficulty": 2, "params": {"gravity": np.float32(0.1)}})
        first = play(env, 5)
        env.unwrapped.configure(difficulty=1, params={"gravity": None})
        first += play(env, 5)
        env.reset()
        second = play(env)
    assert [each.options for each in env.replays] == [
        {"difficulty": 2, "params": {"gravity": float(np.float32(0.1))}},
        {"difficulty": 1},
    ]
    for each, seen in zip(env.replays, (first, second), strict=True):
        np.testing.assert_array_equal(played_again(each), seen)


def test_the_range_of_levels_in_force_is_recorded():
    with recording("collector", num_levels=5) as env:
        env.reset(options={"start_level": 7, "num_levels": 1})
        first = play(env, 40)
        env.unwrapped.configure(num_levels=0)
        first += play(env, 40)
        env.reset()
        second = play(env, 80)
    assert [each.options for each in env.replays] == [{"start_level": 7, "num_levels": 1}, {"start_level": 7}]
    for each, seen in zip(env.replays, (first, second), strict=True):
        np.testing.assert_array_equal(played_again(each), seen)


def test_whoever_has_the_second_seat_is_recorded(tmp_path):
    with recording("spacewar", folder=tmp_path, repeat_action_probability=0.25) as env:
        seen = play(env, 8)
        env.unwrapped.set_opponent(load("random", "spacewar"))
        seen += play(env, 8)
        seen += [env.step_against(1, 3)[0] for _ in range(8)]
        env.unwrapped.set_opponent(None)
        seen += play(env, 8)
        env.reset()
        play(env, 3)
    np.testing.assert_array_equal(played_again(replay.load(env.paths[0])), seen)
    assert replay.load(env.paths[1]).rival is None


def test_a_rival_with_controls_for_each_frame_comes_back_from_its_file(tmp_path):
    with recording("spacewar") as env:
        play(env, 20)
    rival = np.random.default_rng(0).integers(-1, 2, (20, 4, 3)).astype(np.float32)
    replay.save(dataclasses.replace(env.replays[0], rival=rival), tmp_path / "duel")
    np.testing.assert_array_equal(replay.load(tmp_path / "duel").rival, rival)


@pytest.mark.parametrize(
    "view", [{"frame_stack": 4}, {"obs_type": "grayscale", "frame_stack": 1, "image_size": 16}], ids=str
)
def test_a_view_is_recorded_and_can_be_changed(view):
    with recording(**view) as env:
        seen = play(env, 5)
    [episode] = env.replays
    np.testing.assert_array_equal(played_again(episode), seen)
    assert episode.check() == episode.score
    assert episode.make_env(obs_type="rgb", image_size=32).observation_space.shape == (32, 32, 3)


def test_search_that_restores_earlier_states_leaves_only_the_line_played():
    with recording() as env:
        seen = []
        for round_number in range(5):
            root = env.unwrapped.clone_state()
            for searcher in (env, env.unwrapped):
                play(searcher, 7, seed=99)
                env.unwrapped.restore_state(root)
            seen += play(env, 4, seed=round_number)
    np.testing.assert_array_equal(played_again(*env.replays), seen)


def test_a_state_from_another_episode_stops_the_recording_until_the_next_reset():
    other = recording(seed=1)
    play(other, 10)
    with recording() as env:
        play(env, 10)
        env.unwrapped.restore_state(other.unwrapped.clone_state())
        with pytest.warns(UserWarning, match="The replay stops there"):
            play(env, 5)
        env.reset()
        play(env, 3)
    assert [len(played_again(each)) for each in env.replays] == [10, 3]


def test_a_refused_action_and_a_copy_leave_the_recording_whole():
    env = recording()
    seen = play(env, 5)
    with pytest.raises(ValueError, match="an action is"):
        env.step(99)
    with copy.deepcopy(env) as twin:
        seen += play(twin, 5)
    np.testing.assert_array_equal(played_again(*twin.replays), seen)


def test_recorders_share_a_folder_and_overwrite_nothing(tmp_path):
    for seed in range(3):
        with recording(seed=seed, folder=tmp_path) as env:
            play(env, 2)
    assert [replay.load(path).seed for path in sorted(tmp_path.iterdir())] == [0, 1, 2]


def test_the_recorder_refuses_what_it_cannot_replay():
    sticky = gym.wrappers.StickyAction(gym.make("Arcade/Flappy-v0"), 0.5)
    for env in (sticky, gym.make("CartPole-v1"), gym.make_vec("Arcade/Flappy-v0")):
        with pytest.raises(ValueError, match=r"straight from gymnasium\.make"):
            Recorder(env)


@pytest.mark.filterwarnings("error")
def test_a_newer_version_of_the_game_brings_no_warning(good, monkeypatch):
    newer = dataclasses.replace(gym.spec("Arcade/Collector-v0"), id="Arcade/Collector-v1")
    monkeypatch.setitem(gym.registry, newer.id, newer)
    assert replay.load(good).make_env().spec.id == "Arcade/Collector-v0"


def test_there_is_a_state_for_every_frame(good):
    assert [int(state[0].frame) for state in replay.load(good).states()] == list(range(3601))


def test_a_replay_is_small_and_needs_no_pygame(good):
    assert good.stat().st_size < 1000
    script = "import sys; sys.modules['pygame'] = None; from arcade_agents.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "replay", good, "--check"], capture_output=True, text=True
    )
    assert done.stdout.endswith(f"score {replay.load(good).score} confirmed\n"), done.stderr


def test_every_replay_in_a_folder_is_checked_and_reported(good, tmp_path, command):
    files = {"a.replay": b"", "b.REPLAY": good.read_bytes(), "c.replay": resealed(good, score=1)}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "d.replay").mkdir()
    code, printed = command("replay", "missing", tmp_path, good, "--check")
    assert (code, printed.count("confirmed"), printed.count("arcade-envs: ")) == (1, 2, 4)
    for line in ("a.replay: it is empty", "b.REPLAY: Collector", "c.replay: the replay does not", "4 of 6"):
        assert line in printed


def resealed(path, **changes):
    document = {**json.loads(path.read_bytes()), **changes}
    return json.dumps({**document, "checksum": checksum(document)}).encode()


def packed(data):
    return base64.b64encode(zlib.compress(data)).decode()


BAD_FILES = [
    (lambda good: b"", "is empty"),
    (lambda good: good.read_bytes()[:-40], "truncated"),
    (lambda good: good.read_bytes()[:20], "truncated"),
    (lambda good: good.read_bytes().replace(b'"score": ', b'"score": 1'), "edited"),
    (lambda good: resealed(good, version=99), "version 99, which is newer"),
    (lambda good: good.read_bytes() + b" " * REPLAY_FORMAT.max_bytes, "too large"),
    (lambda good: b"GIF89a\x00\xff", "not a replay"),
    (lambda good: b'{"a": 1}', "not a replay"),
    (lambda good: b"[" * 5000, "not a replay"),
    (lambda good: b"[" + b"[]," * 10**6 + b"[]]", "more than 10,000 values"),
    (lambda good: resealed(good, score=10**6), "claims a score of 1,000,000"),
    (lambda good: resealed(good, seed=-1), "seed must be"),
    (lambda good: resealed(good, id="os:system"), "unknown game"),
    (lambda good: resealed(good, id="Arcade/Collector-v1"), "unknown game"),
    (lambda good: resealed(good, options={"render_mode": "human"}), "unknown replay option"),
    (lambda good: resealed(good, options={"frameskip": 8}), "ends after 450 of its 900 actions"),
    (lambda good: resealed(good, options={"params": {"gravity": 1e9}}), "gravity must be"),
    (lambda good: resealed(good, steps=10**12), "steps must be"),
    (lambda good: resealed(good, actions="?"), "actions field is damaged"),
    (lambda good: resealed(good, actions=packed(bytes(10**7))), "does not hold 900 steps"),
    (lambda good: resealed(good, actions=packed(b"\x06" * 900)), "an action is an integer from 0 to 5"),
    (lambda good: resealed(good, rival=packed(bytes(900 * 12))), "one seat"),
]


@pytest.mark.parametrize(("damage", "cause"), BAD_FILES, ids=[cause for _, cause in BAD_FILES])
def test_a_bad_file_gets_an_error_that_names_the_cause(good, tmp_path, damage, cause):
    (tmp_path / "bad").write_bytes(damage(good))
    with pytest.raises(ValueError, match=cause):
        replay.load(tmp_path / "bad").check()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_still_checks_out(good, tmp_path, encoding):
    (tmp_path / "saved").write_bytes(f"\n{good.read_text()}\n".replace("\n", "\r\n").encode(encoding))
    assert replay.load(tmp_path / "saved").check() == replay.load(good).score


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from([*replay.episode.STORED_OPTIONS, "gravity"]), inner, max_size=2)
    ),
    max_leaves=4,
)


@settings(max_examples=300)
@given(st.sampled_from([*storage.FIELDS, "version", "rival", "rival_per_frame"]), VALUES)
@capped()
def test_any_value_in_any_field_is_refused_or_plays_true(good, field, value):
    path = good.with_name("fuzzed")
    path.write_bytes(resealed(good, **{field: value}))
    with contextlib.suppress(ValueError):
        assert replay.load(path).check() == json.loads(path.read_bytes())["score"]


@given(st.integers(0, 10**6), st.binary(max_size=4), st.integers(0, 4))
@capped()
def test_any_change_of_bytes_is_refused_or_harmless(good, place, inserted, removed):
    data, path = good.read_bytes(), good.with_name("fuzzed")
    place %= len(data)
    path.write_bytes(data[:place] + inserted + data[place + removed :])
    with contextlib.suppress(ValueError):
        np.testing.assert_array_equal(replay.load(path).actions, replay.load(good).actions)
