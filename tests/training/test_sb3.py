"""What we feed Stable-Baselines3's `train` is what its own slower loops would have fed it."""

import ast
import contextlib
from pathlib import Path

import numpy as np
import pytest
import stable_baselines3 as sb3
import torch
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import VecNormalize

import arcade_agents.training
from arcade_agents.seeds import training_seeds
from arcade_agents.training.learner import Learner
from arcade_agents.training.sb3 import experience
from arcade_agents.training.sb3.modules import QuickTanh
from arcade_agents.training.sb3.normalizer import VARIANCE_FLOOR
from arcade_agents.training.settings import Budget, Settings
from arcade_envs.sb3 import make_vec_env

SHORT = {"max_num_frames_per_episode": 100}


@pytest.fixture
def start():
    with contextlib.ExitStack() as stack:

        def started(algo, options, game="flappy", **recipe):
            settings = Settings.plan(game, algo, 0, Budget(steps=10**6), options, {"n_envs": 8} | recipe)
            learner = stack.enter_context(contextlib.closing(Learner(settings, torch.device("cpu"))))
            learner.reset()
            return learner

        yield started


def twin_of(learner):
    return make_vec_env(learner.settings.game, 8, training_seeds(0, 8), **learner.settings.options)


def test_no_private_name_of_another_library_is_used():
    """An underscore is only on what a file's own classes define, and nothing of SB3's is overridden by it."""
    theirs = {
        name for kind in (sb3.PPO, sb3.DQN, sb3.SAC, ActorCriticPolicy, VecNormalize) for name in dir(kind)
    }
    for path in Path(arcade_agents.training.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        defined = {
            node.attr
            for node in attributes
            if isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"
        }
        defined |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        foreign = ({node.attr for node in attributes} - defined) | (defined & theirs)
        assert [name for name in foreign if name.startswith("_") and not name.endswith("__")] == [], path


@pytest.mark.parametrize(
    ("continuous", "precision", "tolerance"),
    [(False, "float32", 1e-5), (True, "float32", 1e-5), (False, "bfloat16", 0.05)],
)
def test_the_policy_and_its_gradients_match_sb3s(continuous, precision, tolerance, start):
    policy = start("ppo", {"continuous": continuous}, precision=precision, activation="relu").model.policy
    torch.nn.init.normal_(policy.action_net.weight, std=0.2)
    seen, actions = torch.randn(50, 9), torch.randn(50, 3) if continuous else torch.randint(2, (50,))
    ours, theirs = (
        torch.column_stack(kind.evaluate_actions(policy, seen, actions))
        for kind in (type(policy), ActorCriticPolicy)
    )
    torch.testing.assert_close(ours, theirs, atol=tolerance, rtol=tolerance)
    gradients = (torch.autograd.grad(each.mean(), list(policy.parameters())) for each in (ours, theirs))
    torch.testing.assert_close(*gradients, atol=tolerance, rtol=tolerance)


def test_tanh_matches_torch():
    x = torch.randn(5, 8, requires_grad=True)
    ours, theirs = QuickTanh()(x), x.tanh()
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(each.sum(), x) for each in (ours, theirs)))


def test_actions_are_drawn_by_their_chances(start):
    learner = start("ppo", {}, "breakout", n_envs=512, n_steps=32)
    last, chances = learner.method.actor.action_net, torch.tensor([0.1, 0.6, 0.3])
    last.weight.zero_()
    last.bias.copy_(chances.log() + 100)
    drawn = torch.cat([batch.actions for batch in learner.method.play(0, 0).data.get()])
    torch.testing.assert_close(drawn.bincount() / len(drawn), chances, atol=0.015, rtol=0)


def test_a_rollout_is_the_one_that_sb3_collects(start, monkeypatch):
    recipe = {"n_steps": 40, "batch_size": 150, "precision": "float32", "input_weights": {"fire_held": 0.1}}
    learner, played = start("ppo", SHORT, **recipe), []
    step = learner.env.engine.step
    monkeypatch.setattr(learner.env.engine, "step", lambda *given: played.append(given[0]) or step(*given))
    ours = learner.method.play(0, 0).data

    env, policy = VecNormalize(twin_of(learner), training=False, epsilon=VARIANCE_FLOOR), learner.model.policy
    env.ret_rms, env.normalize_obs = learner.normalizer.ret_rms, learner.normalizer.normalize_obs
    discounts = {name: learner.settings.recipe[name] for name in ("gamma", "gae_lambda")}
    model = sb3.PPO("MlpPolicy", env, n_steps=40, batch_size=320, device="cpu", **discounts)
    model.policy, model.train, actions = policy, lambda: None, map(torch.tensor, played)
    policy.action_dist.sample = lambda: next(actions)
    theirs = model.learn(1).rollout_buffer

    def rows(buffer):
        table = torch.cat([torch.column_stack([part.float() for part in batch]) for batch in buffer.get()])
        return table.sort(0).values

    assert [len(batch.actions) for batch in ours.get()] == [160, 160]
    assert theirs.episode_starts[1:].any()
    np.testing.assert_allclose(ours.returns, theirs.returns, atol=1e-4)
    torch.testing.assert_close(rows(ours), rows(theirs), atol=1e-4, rtol=0)
    for batch in ours.get():  # each row's parts still belong together
        values, log_probs, _ = policy.evaluate_actions(batch.observations, batch.actions)
        torch.testing.assert_close(
            (values, log_probs), (batch.old_values, batch.old_log_prob), atol=1e-4, rtol=0
        )


def test_the_statistics_match_vec_normalize(start, monkeypatch):
    monkeypatch.setattr(experience, "STATISTICS_EVERY", 1)
    learner = start("dqn", SHORT, train_freq=4)
    played = learner.method.play(0, 0)
    env = VecNormalize(twin_of(learner), gamma=learner.settings.recipe["gamma"], training=False)
    env.reset()
    env.training = True
    for _, _, actions, _ in played.data[0]:
        env.step(actions)
    for ours, theirs in (
        (played.statistics["return"], env.ret_rms),
        (played.statistics["observation"], env.obs_rms),
    ):
        np.testing.assert_allclose([ours.mean, ours.var], [theirs.mean, theirs.var], atol=1e-5)


@pytest.mark.parametrize(("algo", "n_steps", "frames"), [("dqn", 1, 100), ("dqn", 3, 1000), ("sac", 3, 100)])
def test_the_replay_buffer_holds_what_the_games_gave_and_scales_it_once(algo, n_steps, frames, start):
    recipe = {"input_weights": {"fire_held": 0.1}, "normalize_rewards": True, "n_steps": n_steps}
    learner = start(algo, {"max_num_frames_per_episode": frames}, buffer_size=512, **recipe)
    for _ in range(4):
        learner.learn_round()
    buffer, env = learner.model.replay_buffer, twin_of(learner)
    observations = env.reset()
    for at in range(64):
        np.testing.assert_array_equal(buffer.observations[at], observations)
        observations, rewards, dones, infos = env.step(buffer.actions[at].squeeze())
        following = [
            info.get("terminal_observation", now) for info, now in zip(infos, observations, strict=True)
        ]
        np.testing.assert_array_equal(buffer.next_observations[at], following)
        np.testing.assert_array_equal([buffer.rewards[at], buffer.dones[at]], [rewards, dones])
        np.testing.assert_array_equal(buffer.timeouts[at], [info["TimeLimit.truncated"] for info in infos])
    assert (buffer.dones.any(), buffer.timeouts.any()) == (True, frames == 100)

    batch, tensors = buffer.sample(2000, learner.model.get_vec_normalize_env()), learner.agent().tensors
    held = env.observation_names.index("fire_held")
    scaled = (np.float32([0, 1]) - tensors["observation.mean"][held]) * tensors["observation.scale"][held]
    for seen in (batch.observations, batch.next_observations):
        np.testing.assert_array_equal(seen[:, held].unique(), scaled)
