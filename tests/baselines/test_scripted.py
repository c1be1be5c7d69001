"""The scripted agents meet their targets, from the public observation alone."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from arcade_agents import evaluate, load
from arcade_agents.baselines.reference import reference_scores
from arcade_envs import load_game
from arcade_envs.games import BUILT_IN

each_game = pytest.mark.parametrize("game", BUILT_IN.values())


def few(game):
    """Enough episodes to tell play from chance."""
    return 200 if game == "spacewar" else 4


def observations_in_play(game, count=32, steps=60):
    envs = gym.make_vec(load_game(game).id, count)
    observations, _ = envs.reset(seed=0)
    agent = load("scripted", game)
    for _ in range(steps):
        observations = envs.step(agent.predict(observations)[0])[0]
    return observations


@each_game
@pytest.mark.parametrize("difficulty", range(4))
def test_plays_as_well_on_fresh_seeds_as_on_the_reference_ones(game, difficulty):
    assert evaluate(load("scripted", game), game, few(game), seed=1, difficulty=difficulty).normalised > 0.7


@each_game
@pytest.mark.parametrize(
    "options",
    [{"frameskip": 1}, {"frameskip": 6}, {"continuous": True}, {"full_action_space": True}],
    ids=str,
)
def test_adapts_to_other_controls(game, options):
    agent = load("scripted", game, **options)
    assert agent.options == options
    assert evaluate(agent, game, few(game)).normalised > 0.7
    env = gym.make(load_game(game).id, **options)
    assert env.action_space.contains(agent.predict(env.reset(seed=0)[0])[0])


@each_game
def test_the_action_depends_on_nothing_but_the_observation(game):
    observations, agent = observations_in_play(game), load("scripted", game)
    before = observations.copy()
    actions, state = agent.predict(observations)
    assert state is None
    assert np.array_equal(observations, before)
    assert [agent.predict(row)[0] for row in observations] == list(actions)
    assert np.array_equal(agent.predict(observations[::-1], deterministic=False)[0], actions[::-1])
    assert np.array_equal(agent.predict(observations.tolist())[0], actions)
    for twin in (copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))):
        assert np.array_equal(twin.predict(observations)[0], actions)


@each_game
@settings(max_examples=40)
@given(data=st.data())
def test_any_numbers_give_an_action(game, data):
    rules = load_game(game)
    numbers = st.floats(-1, 1, width=32) | st.floats(allow_nan=False, width=32)
    observation = data.draw(arrays(np.float32, len(rules.observations), elements=numbers))
    assert 0 <= load("scripted", game).predict(observation)[0] < len(rules.actions)


def test_it_plays_from_the_newest_of_a_stack():
    plain = evaluate(load("scripted", "collector"), "collector", 2)
    stacked = evaluate(load("scripted", "collector", frame_stack=3), "collector", 2)
    assert stacked.options["frame_stack"] == 3
    assert stacked.scores.tolist() == plain.scores.tolist()


def test_it_adapts_to_a_frame_skip_again_and_again_and_after_pickling():
    observations = observations_in_play("flappy")
    agent = pickle.loads(pickle.dumps(load("scripted", "flappy").fitted_to({})))
    actions = {}
    for frameskip in (12, 1):
        agent = agent.fitted_to({"frameskip": frameskip})
        actions[frameskip] = agent.predict(observations)[0].tolist()
        assert (
            actions[frameskip]
            == load("scripted", "flappy", frameskip=frameskip).predict(observations)[0].tolist()
        )
    assert actions[12] != actions[1]


def test_nan_is_refused():
    agent = load("scripted", "breakout")
    with pytest.raises(ValueError, match="NaN"):
        agent.predict(np.full(agent.observation_shape, np.nan))


@each_game
def test_another_games_observation_is_refused(game):
    for other in set(BUILT_IN.values()) - {game}:
        with pytest.raises(ValueError, match=f"made for {game} with state observations"):
            load("scripted", game).predict(np.zeros(len(load_game(other).observations)))


def test_spacewar_plays_the_second_seat_as_well_as_the_first():
    scripted = load("scripted", "spacewar")
    assert abs(evaluate(scripted, "spacewar", 600, opponent=scripted).mean) < 0.12
    against_random = evaluate(load("random", "spacewar"), "spacewar", 200, opponent=scripted)
    assert against_random.mean < -0.5


@pytest.mark.parametrize(
    ("game", "difficulty", "target"),
    [
        ("shooter", 0, 100_000),
        ("flappy", 0, 98),
        ("flappy", 3, 160),
        ("breakout", 0, 2000),
        ("spacewar", 0, 0.8),
        ("collector", 0, 590),
    ],
)
def test_reference_scores_meet_the_targets(game, difficulty, target):
    """test_reference.py checks the stored scores against real play."""
    assert reference_scores(game, difficulty)[1] >= target
