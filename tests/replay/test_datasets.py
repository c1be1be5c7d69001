"""Replays as Minari datasets."""

import dataclasses

import gymnasium as gym
import minari
import numpy as np
import pytest

from arcade_agents import load
from arcade_envs import game_names, load_game, replay


@pytest.fixture(autouse=True)
def datasets(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))
    return tmp_path / "minari"


def recorded(name="breakout", resets=(None, None), steps=30, **options):
    """The replays of random play, and each one's observations and last flags."""
    played = []
    with replay.Recorder(gym.make(load_game(name).id, **options)) as env:
        env.action_space.seed(0)
        for number, changes in enumerate(resets):
            seen, ended = [env.reset(seed=None if number else 2**64 - 1, options=changes)[0]], [False] * 2
            while len(seen) <= steps and not any(ended):
                observation, _, *ended, _ = env.step(env.action_space.sample())
                seen.append(observation)
            played.append((seen, ended))
    return env.replays, played


def check_plays_again(replays, played=None, **keywords):
    replay.to_minari(replays, "arcade/test-v0", **keywords)
    dataset = minari.load_dataset("arcade/test-v0")
    env, details = (
        dataset.recover_environment(),
        list(dataset.storage.get_episode_metadata(range(len(replays)))),
    )
    for index in reversed(range(len(replays))):  # so that no episode leans on the one before
        episode, detail = dataset[index], details[index]
        first, _ = env.reset(seed=detail["seed"], options=detail["options"])
        seen, rewards, terminations, truncations, _ = zip(*map(env.step, episode.actions), strict=True)
        np.testing.assert_array_equal([first, *seen], episode.observations)
        np.testing.assert_array_equal([rewards, terminations], [episode.rewards, episode.terminations])
        assert episode.infos["score"][-1] == replays[index].score
        assert episode.terminations[-1] or episode.truncations[-1]
        if played:
            np.testing.assert_array_equal(episode.observations, played[index][0])
            assert [terminations[-1], truncations[-1]] == played[index][1]
    return dataset


@pytest.mark.parametrize(
    "options",
    [
        {"continuous": True, "obs_type": "rgb", "image_size": 32},
        {"obs_type": "grayscale", "image_size": 32, "frame_stack": 1, "full_action_space": True},
        {"repeat_action_probability": 0.5, "frameskip": 2, "frame_stack": 3},
        {"num_levels": 3, "start_level": 2**62},
        {"max_episode_steps": 7},
        {"max_num_frames_per_episode": 30},
    ],
    ids=str,
)
def test_episodes_play_again_in_the_recovered_environment(options):
    check_plays_again(*recorded(**options))


@pytest.mark.parametrize("name", game_names())
def test_episodes_may_differ_in_all_that_reset_takes(name):
    params = load_game(name).params
    resets = [
        {"difficulty": 3, "params": {param.name: param.low for param in params}},
        {"params": {param.name: param.high for param in params}, "start_level": 2**64 - 1, "num_levels": 1},
        {"params": {param.name: f"{param.low}..{param.high}" for param in params}, "start_level": 7},
        {
            "difficulty": 1,
            "params": {param.name: None for param in params},
            "start_level": 0,
            "num_levels": 0,
        },
    ]
    check_plays_again(*recorded(name, resets))


def test_another_view_is_stored_and_a_dataset_is_never_replaced():
    replays = recorded(steps=1000)[0] + recorded(obs_type="grayscale", frame_stack=2)[0]
    dataset = check_plays_again(replays, view={"obs_type": "rgb", "image_size": 16})
    assert dataset.observation_space.shape == (16, 16, 3)
    with pytest.raises(ValueError, match="already exists"):
        replay.to_minari(replays[:1], "arcade/test-v0")
    assert minari.load_dataset("arcade/test-v0").total_episodes == 4


def test_an_export_says_that_the_second_seat_is_lost(tmp_path, command):
    replays, _ = recorded("spacewar", opponent=load("random", "spacewar"))
    with pytest.warns(UserWarning, match="In 2 of the 2 episodes .* second seat"):
        dataset = replay.to_minari(replays, "duels-v0", description="Mine.")
    assert dataset.storage.metadata["description"].startswith("Mine.\n\nIn 2 of the 2")
    replay.save(replays[0], tmp_path / "duel.replay")
    code, printed = command("replay", "duel.replay", "--minari", "more-v0")
    assert (code, "second seat" in printed) == (0, True)


def test_a_folder_a_file_or_one_replay_is_exported(tmp_path, command):
    replays, _ = recorded(steps=2)
    for name, each in zip("ab", replays, strict=True):
        replay.save(each, tmp_path / f"{name}.replay")
    assert command("replay", "a.replay", "--minari", "test-v0", "--record", "a.avi")[0] == 1
    sources = enumerate([str(tmp_path), tmp_path / "a.replay", replays[0]])
    assert [replay.to_minari(each, f"test-v{number}").total_episodes for number, each in sources] == [2, 1, 1]


def test_a_failed_export_leaves_no_folder(datasets):
    true = recorded()[0][0]
    for replays, dataset_id, keywords, cause in [
        ([], "test-v0", {}, "at least one"),
        ([true], "../test-v0", {}, "a dataset id looks like"),
        ([true], "test", {}, "a dataset id looks like"),
        ([true, dataclasses.replace(true, score=1)], "new/inner/test-v0", {}, "does not check out"),
        (
            [true, dataclasses.replace(true, options={"frameskip": 1})],
            "test-v0",
            {},
            "frameskip is the default",
        ),
        ([true], "new/test-v0", {"data_format": "floppy"}, "floppy"),
    ]:
        with pytest.raises(ValueError, match=cause):
            replay.to_minari(replays, dataset_id, **keywords)
    assert not list(datasets.rglob("*"))
