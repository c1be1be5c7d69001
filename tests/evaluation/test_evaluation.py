"""Loading agents, and scoring any of them on whole, held-out episodes."""

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

from arcade_agents import Evaluation, evaluate, load
from arcade_agents.evaluation import episodes
from arcade_agents.seeds import evaluation_seeds, training_seeds, validation_seeds
from arcade_envs import load_game
from arcade_envs.sb3 import make_vec_env


class Constant:
    """The least that an agent can be: no keywords, and bare actions back."""

    def __init__(self, action):
        self.action = action

    def predict(self, observations):
        return [self.action] * len(observations)


def play_singly(predict, game, seeds, **options):
    """Each episode's score, return and length, through the plain Gymnasium interface."""
    env, outcomes = gym.make(load_game(game).id, **options), []
    for seed in seeds:
        observation, _ = env.reset(seed=seed)
        rewards, ended = [], False
        while not ended:
            observation, reward, terminated, truncated, info = env.step(predict(observation))
            rewards.append(reward)
            ended = terminated or truncated
        outcomes.append((info["score"], sum(rewards), len(rewards)))
    return outcomes


def outcomes(result):
    return list(zip(result.scores, result.returns, result.lengths, strict=True))


def with_scores(scores, **options):
    values = np.array(scores)
    return Evaluation("flappy", options, tuple(range(len(values))), values, values, values)


def tiny_ppo(env, policy="MlpPolicy"):
    return PPO(policy, env, n_steps=16, batch_size=32, seed=0, device="cpu")


@given(st.integers(0, 2**64 - 2), st.integers(1, 200))
def test_seed_lists_share_nothing_and_grow_at_the_end(seed, count):
    makers = (training_seeds, validation_seeds, evaluation_seeds)
    everything = [value for make in makers for run in (seed, seed + 1) for value in make(run, count)]
    assert len(set(everything)) == 6 * count
    assert all(type(value) is int and 0 <= value < 2**63 for value in everything)
    assert evaluation_seeds(seed, count + 7)[:count] == evaluation_seeds(seed, count)


def test_each_seed_gives_one_whole_episode():
    agent, options = load("scripted", "spacewar"), {"difficulty": 3, "repeat_action_probability": 0.2}
    result = evaluate(agent, "Arcade/Spacewar-v0", 20, seed=5, **options)
    assert list(result.seeds) == evaluation_seeds(5, 20)
    assert len(set(result.lengths)) > 5
    assert outcomes(result) == play_singly(lambda o: agent.predict(o)[0], "spacewar", result.seeds, **options)


def test_explicit_seeds_and_a_minimal_agent():
    result = evaluate(Constant(1), "shooter", seeds=np.array([3, 1, 4, 1]), num_levels=50)
    assert outcomes(result) == play_singly(lambda _: 1, "shooter", [3, 1, 4, 1], num_levels=50)


def test_splitting_into_batches_changes_nothing(monkeypatch):
    whole = evaluate(load("scripted", "spacewar"), "spacewar", 10)
    monkeypatch.setattr(episodes, "STATE_BATCH", 3)
    assert outcomes(evaluate(load("scripted", "spacewar"), "spacewar", 10)) == outcomes(whole)


def test_random_play_repeats_from_the_seed_in_both_seats():
    agent = load("random", "spacewar")
    stream = agent.rng.bit_generator.state
    first, again, other = (evaluate(agent, "spacewar", 20, seed, opponent=agent) for seed in (0, 0, 1))
    assert outcomes(first) == outcomes(again) != outcomes(other)
    assert agent.rng.bit_generator.state == stream


@pytest.mark.parametrize("options", [{}, {"continuous": True}, {"full_action_space": True}], ids=str)
def test_the_random_agent_covers_its_action_space(options):
    agent, env = load("random", "flappy", **options), gym.make("Arcade/Flappy-v0", **options)
    actions = agent.predict(np.zeros((2000, *agent.observation_shape)))[0]
    assert all(map(env.action_space.contains, actions))
    assert len(np.unique(actions, axis=0)) == getattr(env.action_space, "n", 2000)


def test_an_agent_with_memory_keeps_its_rows_and_learns_of_the_start():
    calls = []

    class Counter:
        def predict(self, observation, state=None, episode_start=None, deterministic=False):
            calls.append((len(observation), state, episode_start.all(), deterministic))
            return np.zeros(len(observation), int), (state or 0) + 1

    steps = evaluate(Counter(), "breakout", 5).lengths.max()
    assert calls == [(5, step or None, step == 0, True) for step in range(steps)]


def test_an_outside_agent_may_state_its_game_and_options():
    agent = Constant(17)
    agent.game, agent.options = "Flappy", {"full_action_space": True}
    assert evaluate(agent, "flappy", 2).options == agent.options
    with pytest.raises(ValueError, match="made for Flappy, not breakout"):
        evaluate(agent, "breakout")


@pytest.mark.parametrize(
    "options",
    [{}, {"continuous": True}, {"full_action_space": True}, {"obs_type": "rgb", "image_size": 40}],
    ids=str,
)
def test_a_reloaded_sb3_model_gets_the_options_that_its_spaces_imply(options, tmp_path):
    policy = "CnnPolicy" if "obs_type" in options else "MlpPolicy"
    tiny_ppo(make_vec_env("Arcade/Flappy-v0", 2, **options), policy).save(tmp_path / "model.zip")
    model = PPO.load(tmp_path / "model.zip", device="cpu")
    result = evaluate(model, "flappy", 2)
    assert result.options == options
    expected = play_singly(
        lambda o: model.predict(o, deterministic=True)[0], "flappy", result.seeds, **options
    )
    assert outcomes(result) == expected


def test_an_sb3_model_keeps_its_frame_skip_and_normalisation(tmp_path):
    envs = VecNormalize(make_vec_env("Arcade/Breakout-v0", 2, frameskip=8))
    model = tiny_ppo(envs).learn(64)
    result = evaluate(model, "breakout", 4)

    def played(prepare):
        return play_singly(
            lambda o: model.predict(prepare(o), deterministic=True)[0], "breakout", result.seeds, frameskip=8
        )

    assert outcomes(result) == played(envs.normalize_obs) != played(np.asarray)
    model.save(tmp_path / "model.zip")
    assert outcomes(evaluate(PPO.load(tmp_path / "model.zip", env=envs), "breakout", 4)) == outcomes(result)
    with pytest.raises(ValueError, match="trained on normalised observations"):
        evaluate(PPO.load(tmp_path / "model.zip"), "breakout")


def test_an_sb3_model_in_the_wrong_place_says_what_it_was_made_for():
    model = tiny_ppo(make_vec_env("Arcade/Flappy-v0", 2))
    with pytest.raises(ValueError, match="made for flappy, not breakout"):
        evaluate(model, "breakout")
    with pytest.raises(ValueError, match="made for flappy with continuous=False"):
        evaluate(model, "flappy", continuous=True)
    del model.action_space.arcade_envs  # as in a zip from before spaces had labels
    with pytest.raises(ValueError, match=r"made for observations of shape \(9,\) \(the state of flappy\)"):
        evaluate(model.policy, "breakout", frameskip=4)
    with pytest.raises(ValueError, match=r"made for the actions Discrete\(2\)"):
        evaluate(model.policy, "flappy", continuous=True, frameskip=4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"game": "breakout"}, "made for flappy, not breakout"),
        ({"obs_type": "rgb"}, "made for flappy with obs_type='state', not 'rgb'"),
        ({"episodes": 0}, "episodes must be"),
        ({"episodes": 10**9}, "episodes must be"),
        ({"seed": -1}, "seed must be"),
        ({"seeds": []}, "number of seeds"),
        ({"seeds": range(10**12)}, "number of seeds"),
        ({"seeds": [None]}, "each of seeds"),
        ({"seeds": 5}, "seeds must be a list"),
        ({"dificulty": 1}, "Did you mean 'difficulty'"),
        ({"agent": "scripted"}, "needs a predict"),
        ({"agent": Constant(2)}, "from 0 to 1, not 2"),
        ({"agent": type("Single", (), {"predict": lambda self, o: (0, None)})()}, "an action for each"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        evaluate(**{"agent": load("scripted", "flappy"), "game": "flappy", **arguments})


def test_load_names_its_mistakes():
    assert load(" Scripted", "FLAPPY").game == "flappy"
    with pytest.raises(ValueError, match="needs a game"):
        load("random")
    with pytest.raises(ValueError, match="unknown agent option 'difficulty'"):
        load("scripted", "flappy", difficulty=3)
    with pytest.raises(FileNotFoundError, match="Did you mean 'scripted'"):
        load("scriptd", "flappy")


def test_statistics_of_known_scores():
    result = with_scores([1000, 1, 2, 3, 4, 5, 6, 0])
    assert (result.mean, result.iqm) == (127.625, 3.5)
    scores = np.random.default_rng(0).normal(50, 10, 400)
    margin = 1.96 * scores.std() / 20
    assert with_scores(scores).interval == pytest.approx(
        [scores.mean() - margin, scores.mean() + margin], abs=0.05
    )
    assert with_scores(scores).interval == with_scores(scores).interval
    assert with_scores([99] * 50).interval == (99, 99)
    assert with_scores([99]).interval is None


@pytest.mark.parametrize(("source", "expected"), [("random", 0), ("scripted", 1)])
def test_normalised_scores_are_anchored_at_each_level(source, expected):
    assert evaluate(load(source, "spacewar"), "spacewar", 200, difficulty=2).normalised == expected


def test_a_changed_game_has_no_normalised_score():
    assert with_scores([1], params={"gravity": 0.3}).normalised is None
    assert with_scores([1], max_episode_steps=10).normalised is None
    assert with_scores([99], params={}, max_episode_steps=-1).normalised == 1


def test_an_sb3_opponent_plays_as_it_was_trained_and_repeats():
    envs = VecNormalize(make_vec_env("Arcade/Spacewar-v0", 2, seed=0))
    model = tiny_ppo(envs).learn(64)

    class Prepared:
        def predict(self, observations):
            return model.predict(envs.normalize_obs(observations), deterministic=True)

    def against(opponent):
        return outcomes(evaluate(load("scripted", "spacewar"), "spacewar", 8, opponent=opponent))

    assert against(model) == against(Prepared())

    shown = []
    model.predict = lambda observations: (shown.append(observations), [0])[1]
    env = gym.make("Arcade/Spacewar-v0", opponent=model)
    env.reset()
    expected = envs.normalize_obs(env.observe(1))
    env.step(0)
    np.testing.assert_array_equal(shown, [[expected]])


def test_a_scripted_opponent_is_told_the_frame_skip():
    def against(**made_for):
        rival = load("scripted", "spacewar", **made_for)
        return outcomes(evaluate(load("random", "spacewar"), "spacewar", 8, opponent=rival, frameskip=1))

    assert against() == against(frameskip=1)
