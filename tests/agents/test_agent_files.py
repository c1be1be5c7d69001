"""Agent files: the same actions as Stable-Baselines3's, no torch, no pickles, and clear refusals."""

import dataclasses
import json
import pickle
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
import safetensors.numpy
import stable_baselines3 as sb3
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from stable_baselines3.common.vec_env import VecNormalize

import arcade_agents
from arcade_agents import export_agent, load
from arcade_agents.agents.agent_file import AGENT_FORMAT, decode_agent, encode_agent
from arcade_envs.sb3 import make_vec_env
from limits import capped

SMALL_BUFFER = {"buffer_size": 100}
CASES = {
    "ppo": (sb3.PPO, {}, {"n_steps": 16}),
    "ppo-continuous": (sb3.PPO, {"continuous": True}, {"n_steps": 16}),
    "a2c-all-actions": (sb3.A2C, {"full_action_space": True, "frameskip": 2}, {}),
    "dqn": (sb3.DQN, {}, SMALL_BUFFER),
    "sac": (sb3.SAC, {"continuous": True}, SMALL_BUFFER),
    "ppo-rgb": (sb3.PPO, {"obs_type": "rgb", "image_size": 48}, {"n_steps": 16}),
    "dqn-grayscale": (sb3.DQN, {"obs_type": "grayscale", "image_size": 48, "frame_stack": 3}, SMALL_BUFFER),
}


def observations_of(options, count=64):
    envs = gym.make_vec("Arcade/Collector-v0", num_envs=count, **options)
    envs.reset(seed=1)
    envs.action_space.seed(0)
    for _ in range(60):
        observations = envs.step(envs.action_space.sample())[0]
    return observations


def untrained(algorithm, env, **arguments):
    """A model whose weights are spread enough that its actions vary."""
    policy = "MlpPolicy" if len(env.observation_space.shape) == 1 else "CnnPolicy"
    model = algorithm(policy, env, seed=0, device="cpu", **arguments)
    for name, parameter in model.policy.named_parameters():
        torch.nn.init.normal_(parameter, std=0.01 if "bias" in name else 1.5 / parameter[0].numel() ** 0.5)
    return model


@pytest.mark.parametrize("case", CASES)
def test_an_exported_model_acts_as_it_did(case, tmp_path):
    algorithm, options, arguments = CASES[case]
    env, observations = make_vec_env("collector", 4, seed=0, **options), observations_of(options)
    seen = observations
    if "obs_type" not in options:
        env = VecNormalize(env, clip_obs=2.0)
        env.obs_rms.update(observations)
        seen = env.normalize_obs(observations)
    model = untrained(algorithm, env, **arguments)
    export_agent(model, "collector", tmp_path / "agent.safetensors")
    agent = load(tmp_path / "agent.safetensors")

    expected = model.predict(seen, deterministic=True)[0]
    assert agent.options == options
    assert len(np.unique(expected)) > 1 or "obs_type" in options
    np.testing.assert_allclose(agent.predict(observations)[0], expected, atol=1e-4)
    np.testing.assert_allclose(agent.predict(observations[3])[0], expected[3], atol=1e-4)

    probabilities, values = agent.inspect(observations)
    with torch.no_grad():
        tensor = model.policy.obs_to_tensor(seen)[0]
        if algorithm is sb3.DQN:
            np.testing.assert_allclose(values, model.q_net(tensor).amax(1), atol=1e-4)
        elif algorithm is not sb3.SAC:
            np.testing.assert_allclose(values, model.policy.predict_values(tensor)[:, 0], atol=1e-4)
        if algorithm is sb3.DQN or "continuous" in options:
            assert probabilities is None
        else:
            truth = model.policy.get_distribution(tensor).distribution.probs
            np.testing.assert_allclose(probabilities, truth, atol=1e-4)


@pytest.mark.parametrize("name", ["Tanh", "ReLU", "LeakyReLU", "ELU", "SiLU"])
def test_every_activation_matches_torch(name):
    network = {"activation_fn": getattr(torch.nn, name)}
    model = untrained(sb3.A2C, make_vec_env("collector"), policy_kwargs=network)
    observations = observations_of({}, 8)
    expected = model.policy.predict_values(torch.tensor(observations)).detach()[:, 0]
    np.testing.assert_allclose(export_agent(model, "collector").inspect(observations)[1], expected, atol=1e-5)


@pytest.mark.parametrize("case", ["ppo", "ppo-continuous", "sac"])
def test_sampled_actions_follow_the_models_distribution(case):
    algorithm, options, arguments = CASES[case]
    model = untrained(algorithm, make_vec_env("collector", 4, **options), **arguments)
    agent = export_agent(model, "collector")
    agent.rng = np.random.default_rng(0)
    same = observations_of(options, 1).repeat(20_000, axis=0)
    ours, theirs = (player.predict(same, deterministic=False)[0] for player in (agent, model))
    np.testing.assert_allclose(ours.mean(axis=0), theirs.mean(axis=0), atol=0.06)
    np.testing.assert_allclose(ours.std(axis=0), theirs.std(axis=0), atol=0.06)


def test_an_agent_plays_the_same_in_a_process_without_torch(finished_run, tmp_path):
    agent = load(finished_run)
    observations = np.random.default_rng(0).uniform(-1, 1, (200, *agent.observation_shape)).astype("f4")
    np.save(tmp_path / "seen.npy", observations)
    script = (
        "import sys; sys.modules['torch'] = sys.modules['stable_baselines3'] = None\n"
        "import arcade_agents, numpy\n"
        "print(arcade_agents.load(sys.argv[1]).predict(numpy.load(sys.argv[2]))[0].tolist())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, finished_run, tmp_path / "seen.npy"])
    assert "observation.mean" in agent.tensors
    assert json.loads(printed) == agent.predict(observations)[0].tolist()
    assert len(set(json.loads(printed))) == 2


@pytest.mark.parametrize("activation", [torch.nn.Tanh, torch.nn.Softsign])
def test_a_zip_loads_only_when_trusted(activation, tmp_path):
    model = untrained(sb3.A2C, make_vec_env("collector"), policy_kwargs={"activation_fn": activation})
    model.save(tmp_path / "model.zip")
    disguised = (tmp_path / "model.zip").rename(tmp_path / "model.safetensors")
    with pytest.raises(ValueError, match="trusted"):
        load(disguised, "collector")
    observations = observations_of({})
    actions = load(disguised, "collector", trusted=True).predict(observations)[0]
    np.testing.assert_array_equal(actions, model.predict(observations, deterministic=True)[0])


def test_a_model_parted_from_its_normalisation_is_refused(tmp_path):
    env = VecNormalize(make_vec_env("collector", 32, seed=0))
    sb3.A2C("MlpPolicy", env, n_steps=60, seed=0, device="cpu").learn(1).save(tmp_path / "model.zip")
    with pytest.raises(ValueError, match="normalised observations"):
        load(tmp_path / "model.zip", "collector", trusted=True)
    reloaded = sb3.A2C.load(tmp_path / "model.zip", device="cpu")
    with pytest.raises(ValueError, match="normalised observations"):
        export_agent(reloaded, "collector")
    assert "observation.mean" in export_agent(reloaded, "collector", normalizer=env).tensors


@pytest.mark.parametrize("source", ["pretrained", "scripted", "random"])
def test_an_agent_pickles(source):
    agent = load(source, "collector")
    twin, observations = pickle.loads(pickle.dumps(agent)), observations_of({})
    np.testing.assert_array_equal(twin.predict(observations)[0], agent.predict(observations)[0])


def test_wrong_sources_are_named(finished_run, tmp_path):
    with pytest.raises(ValueError, match="made for flappy, not breakout"):
        load(finished_run, "breakout")
    with pytest.raises(ValueError, match="'checkpoint', not 'agent'"):
        load(finished_run.folder / "checkpoint.safetensors")
    with pytest.raises(FileNotFoundError, match="holds no agent"):
        load(tmp_path)
    with pytest.raises(FileNotFoundError, match="no agent file or run folder"):
        load(tmp_path / "missing")


@pytest.fixture(scope="module")
def good(finished_run):
    return encode_agent(arcade_agents.load(finished_run))


def test_bad_files_are_refused_by_cause(good, tmp_path):
    description = AGENT_FORMAT.decode(good)
    tensors = description["tensors"]
    bias = tensors["policy.0.bias"]
    causes = {
        "cut short": good[:-9],
        "not a safetensors file": b"",
        "checksum": good[:-1] + bytes([good[-1] ^ 1]),
        "Git LFS": b"version https://git-lfs.github.com/spec/v1\n",
        "not an arcade-envs agent": safetensors.numpy.save(tensors),
        "version 99": dataclasses.replace(AGENT_FORMAT, version=99).encode(description),
        "Flappy-v7": AGENT_FORMAT.encode(description | {"game": "Arcade/Flappy-v7"}),
        "finite": AGENT_FORMAT.encode(description | {"tensors": tensors | {"policy.0.bias": bias * np.nan}}),
        "cannot follow": AGENT_FORMAT.encode(
            description | {"tensors": tensors | {"policy.0.bias": bias[1:]}}
        ),
    }
    path = tmp_path / "agent.safetensors"
    for cause, data in causes.items():
        path.write_bytes(data)
        with pytest.raises(ValueError, match=cause):
            load(path)
    with path.open("wb") as file:
        file.truncate(AGENT_FORMAT.max_bytes + 1)
    with pytest.raises(ValueError, match="at most"):
        load(path)


def check_plays_or_is_refused(data):
    try:
        agent = decode_agent(data)
    except ValueError:
        return
    observation = np.zeros(agent.observation_shape, np.float32)
    assert agent.predict(observation, deterministic=False)[0] in (0, 1)
    agent.inspect(observation)


@settings(max_examples=150)
@given(st.data())
@capped()
def test_edited_bytes_load_or_raise_value_error(good, data):
    at, junk = data.draw(st.integers(0, 2500)), data.draw(st.binary(min_size=1, max_size=3))
    check_plays_or_is_refused(good[:at] + junk + good[at + len(junk) :])


@settings(max_examples=200)
@given(st.data())
@capped()
def test_edited_contents_load_or_raise_value_error(good, json_values, data):
    description = AGENT_FORMAT.decode(good)
    tensors = description.pop("tensors")
    names = st.sampled_from([*sorted(tensors), "encoder.0.weight", "log_std.bias"])
    places = [description, description["architecture"], description["options"], None]
    place = places[data.draw(st.integers(0, 3))]  # Hypothesis must not hold what the test goes on to change
    if place is None:
        shape = data.draw(st.lists(st.sampled_from([0, 1, 2, 64]), max_size=3))
        tensors[data.draw(names)] = np.ones(shape, data.draw(st.sampled_from(["f4", "f8", "u1"])))
        tensors.pop(data.draw(names | st.just("")), None)
    else:
        place[data.draw(st.sampled_from([*sorted(place), "obs_type", "continuous"]))] = data.draw(json_values)
    check_plays_or_is_refused(AGENT_FORMAT.encode(description | {"tensors": tensors}))
