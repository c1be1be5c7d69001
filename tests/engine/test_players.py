"""An agent makes the same decisions in evaluation, as an opponent, in cross-play and in a clip."""

import copy
import pickle
import random

import gymnasium as gym
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from arcade_agents import evaluate, load
from arcade_agents.crossplay import cross_play
from arcade_envs import load_game, replay, spacewar_v0
from arcade_envs.play.match import Match
from arcade_envs.sb3 import make_vec_env
from arcade_envs.testing.tools import actions_for, assert_same, play, rollout
from arcade_envs.video import clip

ID = "Arcade/Spacewar-v0"


class Counting:
    """Its action depends on all that it sees, and on how many decisions it has made in this episode."""

    def __init__(self, **options):
        self.options, self.counts = options, []

    def predict(self, observations, state=None, episode_start=None):
        count = np.where(episode_start, 0, 0 if state is None else state)
        self.counts.append(int(count[0]))
        digest = observations.reshape(len(observations), -1).view(np.uint8).sum(axis=1, dtype=int)
        return (digest + count) % 12, count + 1


class NeverToldOfStarts(Counting):
    def predict(self, observations, state=None):
        return super().predict(observations, state, np.zeros(len(observations), bool))


def duel_by_hand(rival, seed, actions, frameskip, **limits):
    """The first seat's observations, in a game played a frame at a time with no adapter."""
    own = rival.options["frameskip"]
    duel, seen, state = spacewar_v0.parallel_env(frameskip=1, **limits), [], None
    view = spacewar_v0.parallel_env(**rival.options | {"frameskip": 1, "frame_stack": 1})
    observations, stack = duel.reset(seed=seed)[0], []
    for frame, action in enumerate(np.repeat(actions, frameskip)):
        if frame % own == 0:
            view.restore_state(duel.clone_state())
            stack = [*(stack or [view.observe()["player_1"]] * 3)[1:], view.observe()["player_1"]]
            shown = np.array(stack) if "frame_stack" in rival.options else stack[-1]
            (held,), state = Counting.predict(rival, shown[None], state, [False])
        observations = duel.step({"player_0": action, "player_1": held})[0]
        if (frame + 1) % frameskip == 0 or not duel.agents:
            seen.append(observations["player_0"])
        if not duel.agents:
            break
    return seen


@settings(max_examples=12)
@given(st.integers(1, 8), st.integers(1, 13), st.sampled_from([{}, {"frame_stack": 3}, {"obs_type": "rgb"}]))
def test_an_opponent_keeps_its_own_pace_view_and_memory(frameskip, own, view):
    rival, actions = Counting(frameskip=own, **view), actions_for(gym.spaces.Discrete(12), 20)
    with replay.Recorder(gym.make(ID, opponent=rival, frameskip=frameskip)) as env:
        env.reset(seed=3)
        seen = [env.step(action)[0] for action in actions]
    assert_same(seen, duel_by_hand(rival, 3, actions, frameskip))
    again = env.replays[0].make_env()
    again.reset(seed=3)
    assert_same([step[0] for step in env.replays[0].steps(again)], seen)


@pytest.mark.parametrize("kind", [Counting, NeverToldOfStarts])
@pytest.mark.parametrize("own", [3, 4, 12])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_each_row_has_its_own_memory_however_the_episodes_fall(kind, own, mode):
    options = {"opponent": kind(frameskip=own), "max_num_frames_per_episode": 52}
    native = gym.make_vec(ID, 3, autoreset_mode=mode, **options)
    singles = gym.make_vec(ID, 3, "sync", {"autoreset_mode": mode}, **options)
    assert_same(rollout(native, 4), rollout(singles, 4))
    for row in (1, 2):  # which puts the rows out of step
        for envs in (native, singles):
            envs.reset(options={"reset_mask": np.arange(3) == row})
        assert_same(play(native, row), play(singles, row))
    assert_same(play(native, 40), play(singles, 40))


def test_a_copy_takes_the_opponents_memory_along():
    env = gym.make(ID, opponent=Counting(frameskip=12, obs_type="grayscale"))
    rollout(env, 4)
    twins = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    assert_same([play(twin, 20) for twin in twins], [play(env, 20)] * 2)


def test_rows_given_to_another_opponent_leave_the_rest_as_they_were():
    changed, untouched = (gym.make_vec(ID, 3, opponent=Counting()) for _ in range(2))
    assert_same(rollout(changed, 5), rollout(untouched, 5))
    changed.set_opponent(None, 1)
    assert_same(*([step[0][::2] for step in play(envs, 10)] for envs in (changed, untouched)))


def test_memory_starts_again_with_each_episode_everywhere():
    short = {"max_num_frames_per_episode": 36}

    def in_a_clip(agent):
        clip(agent, "spacewar", seconds=3, height=32, **short)

    def against_a_clip(agent):
        clip(load("random", "spacewar"), seconds=3, height=32, opponent=agent, **short)

    def against_sb3(agent):
        venv = make_vec_env(ID, opponent=agent, **short)
        venv.reset()
        for _ in range(18):
            venv.step(np.zeros(1, int))

    def in_cross_play(agent):
        cross_play({"scripted": load("scripted", "spacewar"), "ours": agent}, "spacewar", 1, **short)

    for place in (in_a_clip, against_a_clip, against_sb3, in_cross_play):
        agent = Counting(frameskip=12)
        place(agent)
        assert agent.counts[:6] == [0, 1, 2] * 2, place.__name__


def test_a_watched_duel_is_the_evaluated_one():
    first, second = Counting(frameskip=6), Counting(frameskip=4, obs_type="grayscale")
    match = Match(load_game(ID), first, second, seed=8, repeat_action_probability=0.3)
    while not match.over:
        match.advance()
    result = evaluate(first, ID, seeds=[8], opponent=second, repeat_action_probability=0.3)
    assert (result.scores[0], result.lengths[0]) == (match.states[0].score, -(-match.states[0].frame // 6))


def test_a_trained_opponent_keeps_its_frame_skip_and_a_scripted_one_takes_the_games():
    for source, decides_every in (("pretrained", 4), ("scripted", 1)):
        env = gym.make(ID, frameskip=1, opponent=load(source, "spacewar"))
        (pilot,) = env.engine.rivals.agents
        assert pilot.options.frameskip == pilot.agent.frameskip == decides_every


@pytest.mark.parametrize(
    "draw",
    [
        lambda count: np.random.randint(12, size=count),  # noqa: NPY002
        lambda count: [random.randrange(12) for _ in range(count)],
        lambda count: torch.randint(12, (count,)).numpy(),
    ],
    ids=["numpy", "python", "torch"],
)
def test_an_agent_that_draws_from_a_shared_stream_repeats_and_leaves_it_alone(draw):
    agent = type("Dice", (), {"predict": lambda self, seen: draw(len(seen))})()

    def shared_streams():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()  # noqa: NPY002

    def lengths(seed):
        return evaluate(agent, ID, seeds=[1, 2, 3], seed=seed, opponent=agent, frameskip=30).lengths.tolist()

    before = shared_streams()
    assert lengths(0) == lengths(0) != lengths(1)
    assert shared_streams() == before


def test_a_seeded_reset_repeats_a_random_opponent():
    env = gym.make(ID, opponent=load("random", "spacewar"))
    assert_same(rollout(env, 30), rollout(env, 30))
