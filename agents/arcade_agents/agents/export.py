"""Between Stable-Baselines3's policies and portable agents."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecNormalize
from stable_baselines3.dqn.policies import DQNPolicy
from stable_baselines3.sac.policies import SACPolicy
from torch import nn

from arcade_agents.agents.agent_file import save_agent
from arcade_agents.agents.network import Architecture, NetworkAgent, observation_scaling
from arcade_envs import load_game
from arcade_envs.engine.players.player import Player, as_made
from arcade_envs.engine.players.wrappers import Normalise, channels_first
from arcade_envs.engine.task import Task

ACTIVATION_NAMES = {
    nn.Tanh: "tanh",
    nn.ReLU: "relu",
    nn.LeakyReLU: "leaky_relu",
    nn.ELU: "elu",
    nn.SiLU: "silu",
}
CHECKED_OBSERVATIONS = 128
TOLERANCE = 5e-3  # of the outputs' size. A normaliser can magnify float32's rounding to a tenth of this


def export_agent(
    model: Any,
    game: str,
    path: str | os.PathLike[str] | None = None,
    *,
    options: Mapping[str, Any] | None = None,
    normalizer: VecNormalize | None = None,
) -> NetworkAgent:
    """A PPO, A2C, DQN or SAC model as an agent that plays without torch, saved to `path` if one is given.

    Its task and any VecNormalize are read from the model's environment. For a model that has none, as after
    `PPO.load`, pass the `normalizer` that it trained behind. `options` override the task.
    """
    told = options or {}
    player = as_made(model, load_game(game), told).told(told).behind(normalizer).checked()
    agent = agent_from_player(player, normalizer or model.get_vec_normalize_env())
    if path is not None:
        save_agent(agent, path)
    return agent


def agent_from_player(player: Player, normalizer: VecNormalize | None) -> NetworkAgent:
    """Refuses a player that the agent would not act like."""
    portable = (channels_first, Normalise(normalizer))
    if player.wrapping.levers or any(lens not in portable for lens in player.wrapping.lenses):
        raise ValueError(
            "agent files cannot hold wrappers, such as VecFrameStack, other than one VecNormalize. "
            "Train with the game's own options instead, such as frame_stack"
        )
    whole = getattr(player.agent, "policy", player.agent)  # which torch.compile may have wrapped
    policy = next((part for part in whole.modules() if isinstance(part, BasePolicy)), whole)
    agent = agent_from_policy(policy, player.task.game, player.task.options, normalizer)
    if not _acts_like(agent, player, policy):
        raise ValueError(
            f"agent files cannot hold this {type(policy).__name__}: "
            "its layers alone do not choose the actions that the model does"
        )
    return agent


@torch.no_grad()
def _acts_like(agent: NetworkAgent, player: Player, policy: Any) -> bool:
    rng, shape = np.random.default_rng(0), (CHECKED_OBSERVATIONS, *agent.observation_shape)
    seen: np.ndarray
    if agent.obs_type != "state":
        seen = rng.integers(256, size=shape, dtype=np.uint8)
    else:
        seen = rng.uniform(-1, 1, shape).astype(np.float32)
        if "observation.mean" in agent.tensors:
            seen = agent.tensors["observation.mean"] + 2 * seen / agent.tensors["observation.scale"]
    theirs = np.asarray(player.predict(seen)[0])
    ours = agent.preferences(seen)
    slack = TOLERANCE * np.abs(ours).max() + 1e-6
    if agent.task.parsed.continuous:
        return np.allclose(agent.predict(seen)[0], theirs, atol=slack)
    # A young network may choose one action everywhere, so its preferences are compared too.
    lensed = player.through_lenses(seen, [None] * len(player.wrapping.lenses), np.ones(len(seen), bool))
    shown = policy.obs_to_tensor(lensed)[0]
    is_dqn = isinstance(policy, DQNPolicy)
    outputs = policy.q_net(shown) if is_dqn else policy.get_distribution(shown).distribution.logits
    shortfall = ours.max(axis=1) - ours[np.arange(len(seen)), theirs]  # a near tie may go either way
    return bool(max(shortfall.max(), np.ptp(ours - outputs.cpu().numpy(), axis=1).max()) <= slack)


def agent_from_policy(
    policy: Any,
    game: str,
    options: Mapping[str, Any],
    normalizer: VecNormalize | None,
    provenance: Mapping[str, Any] | None = None,
) -> NetworkAgent:
    parameters, head, strides = _portable_parameters(policy)
    tensors = {name: value.detach().cpu().numpy().copy() for name, value in parameters.items()}
    made, probe = policy.activation_fn(), torch.linspace(-8, 8, 17)  # LeakyReLU(0.2) is not LeakyReLU()
    known = (
        name for kind, name in ACTIVATION_NAMES.items() if torch.allclose(kind()(probe), made(probe.clone()))
    )
    activation = next(known, None)
    if activation is None:
        raise ValueError(
            f"agent files take the activations {', '.join(ACTIVATION_NAMES.values())}, not {made}"
        )
    if normalizer is not None and normalizer.norm_obs:
        if options.get("obs_type", "state") != "state":
            raise ValueError("agent files cannot hold a VecNormalize over pixels")
        tensors["observation.mean"], tensors["observation.scale"] = observation_scaling(normalizer)
    if normalizer is not None and normalizer.norm_reward:
        tensors["value.scale"] = np.array(np.sqrt(normalizer.ret_rms.var + normalizer.epsilon), np.float32)
    clip = float(normalizer.clip_obs) if normalizer else Architecture.clip
    changed = Task(game, options).parsed.changed()
    return NetworkAgent(game, changed, tensors, Architecture(head, activation, strides, clip), provenance)


def copy_weights(agent: NetworkAgent, policy: BasePolicy) -> None:
    """Put an agent's weights into a policy of the same shape."""
    parameters, *_ = _portable_parameters(policy)
    with torch.no_grad():
        for name, parameter in parameters.items():
            parameter.copy_(torch.tensor(agent.tensors[name]))
    if isinstance(policy, DQNPolicy):
        policy.q_net_target.load_state_dict(policy.q_net.state_dict())


def _portable_parameters(policy: Any) -> tuple[dict[str, torch.Tensor], str, tuple[int, ...]]:
    """The policy's parameters under the agent file's names, the kind of head, and the encoder's strides."""
    parameters: dict[str, torch.Tensor] = {}
    if getattr(getattr(policy, "actor", policy), "use_sde", False):
        raise ValueError("agent files cannot hold a policy with state-dependent exploration (use_sde)")
    if memory := next((part for part in policy.modules() if isinstance(part, nn.RNNBase)), None):
        raise ValueError(f"agent files cannot hold the {type(memory).__name__} of a {type(policy).__name__}")
    if isinstance(policy, ActorCriticPolicy):
        encoder, head = policy.pi_features_extractor, "categorical"
        parameters |= _numbered("policy", [*policy.mlp_extractor.policy_net, policy.action_net])
        if policy.share_features_extractor or isinstance(encoder, FlattenExtractor):
            parameters |= _numbered("value", [*policy.mlp_extractor.value_net, policy.value_net])
        if isinstance(policy.action_space, spaces.Box):
            head, parameters["log_std.bias"] = "gaussian", policy.log_std
    elif isinstance(policy, DQNPolicy):
        encoder, head = policy.q_net.features_extractor, "q_values"
        parameters |= _numbered("policy", policy.q_net.q_net)
    elif isinstance(policy, SACPolicy):
        encoder, head = policy.actor.features_extractor, "squashed_gaussian"
        parameters |= _numbered("policy", [*policy.actor.latent_pi, policy.actor.mu])
        parameters |= dict(policy.actor.log_std.named_parameters("log_std"))  # type: ignore[attr-defined]
    else:
        raise ValueError(
            f"agent files hold the policies of PPO, A2C, DQN and SAC, not {type(policy).__name__}"
        )
    leaves = [module for module in encoder.modules() if not any(module.children())]
    usual = (
        (nn.Conv2d, nn.ReLU, nn.Flatten, nn.Linear)
        if policy.observation_space.dtype == np.uint8
        else (nn.Flatten,)
    )
    if not all(type(leaf) in usual for leaf in leaves) or not policy.normalize_images:
        raise ValueError(f"agent files cannot hold this policy's own features, from {type(encoder).__name__}")
    strides = tuple(module.stride[0] for module in leaves if isinstance(module, nn.Conv2d))
    return parameters | _numbered("encoder", leaves), head, strides


def _numbered(name: str, modules: Iterable[nn.Module]) -> dict[str, torch.Tensor]:
    layers = [module for module in modules if not isinstance(module, (*ACTIVATION_NAMES, nn.Flatten))]
    for layer in layers:
        if not isinstance(layer, nn.Linear | nn.Conv2d):
            raise ValueError(f"agent files cannot hold a {type(layer).__name__} layer")
    return dict(pair for at, layer in enumerate(layers) for pair in layer.named_parameters(f"{name}.{at}"))
