"""Each replacement for a slow part of Stable-Baselines3 gives what the original gives."""

import numpy as np
import pytest
import stable_baselines3 as sb3
import torch
from stable_baselines3.common.vec_env import VecNormalize

from arcade_agents.training.sb3 import rollouts
from arcade_agents.training.sb3.modules import Layers, QuickCategorical, QuickTanh
from arcade_agents.training.sb3.rollouts import EpisodeEnds, QuickNormalize, QuickRolloutBuffer
from arcade_envs.sb3 import make_vec_env


def test_the_categorical_distribution_matches_torch():
    torch.manual_seed(0)
    logits = (3 * torch.randn(50, 6)).requires_grad_()
    actions = torch.randint(6, (50,))
    pair = QuickCategorical(6).proba_distribution(logits), torch.distributions.Categorical(logits=logits)
    ours, theirs = (torch.stack([each.log_prob(actions), each.entropy()]) for each in pair)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(each.sum(), logits) for each in (ours, theirs)))
    assert torch.equal(pair[0].mode(), logits.argmax(1))

    chances = torch.tensor([0.1, 0.0, 0.6, 0.3])
    drawn = QuickCategorical(4).proba_distribution(chances.log().expand(40_000, 4)).sample()
    torch.testing.assert_close(drawn.bincount() / 40_000, chances, atol=0.01, rtol=0)


@pytest.mark.parametrize(("bfloat16", "tolerance"), [(False, 1e-5), (True, 0.05)])
def test_hidden_layers_match_torch(bfloat16, tolerance):
    torch.manual_seed(0)
    linear, x = torch.nn.Linear(8, 8), torch.randn(5, 8)
    ours, theirs = Layers(linear, QuickTanh(), bfloat16=bfloat16)(x), linear(x).tanh()
    torch.testing.assert_close(ours, theirs, atol=tolerance, rtol=0)
    gradients = (torch.autograd.grad(each.sum(), linear.weight) for each in (ours, theirs))
    torch.testing.assert_close(*gradients, atol=tolerance, rtol=0)


def test_normalisation_matches_vec_normalize(monkeypatch):
    monkeypatch.setattr(rollouts, "STATISTICS_EVERY", 1)
    first, second = (make_vec_env("flappy", 8, seed=0) for _ in range(2))
    pair = (
        QuickNormalize(first, True, True, 0.9),
        VecNormalize(second, gamma=0.9, epsilon=rollouts.VARIANCE_FLOOR),
    )
    for env in pair:
        env.reset()
    finals = 0
    for actions in np.random.default_rng(0).integers(2, size=(150, 8)):
        ours, theirs = (env.step(actions) for env in pair)
        np.testing.assert_allclose(ours[0], theirs[0], atol=1e-4)
        np.testing.assert_allclose(ours[1], theirs[1], atol=1e-4)
        for row in ours[2].nonzero()[0]:
            finals += 1
            np.testing.assert_allclose(
                *(each[3][row]["terminal_observation"] for each in (ours, theirs)), atol=1e-4
            )
    assert finals


def collected(callback=None, **arguments):
    env = make_vec_env("flappy", 8, max_num_frames_per_episode=60)
    return sb3.A2C("MlpPolicy", env, n_steps=40, seed=0, device="cpu", **arguments).learn(1, callback)


def test_time_outs_are_valued_as_sb3_values_them():
    ours, theirs = collected(EpisodeEnds(8, bootstrap=True)).rollout_buffer, collected().rollout_buffer
    assert (theirs.rewards % 1 != 0).sum() >= 8
    np.testing.assert_allclose(ours.rewards, theirs.rewards, atol=1e-6)


def test_minibatches_hold_each_transition_once_and_whole():
    def rows(buffer, size):
        parts = [torch.column_stack([field.float() for field in batch]) for batch in buffer.get(size)]
        return [len(part) for part in parts], sorted(torch.cat(parts).tolist())

    quick = collected(rollout_buffer_class=QuickRolloutBuffer).rollout_buffer
    expected = rows(collected().rollout_buffer, None)[1]
    assert rows(quick, None) == ([320], expected)
    assert rows(quick, 150) == ([160, 160], expected)
