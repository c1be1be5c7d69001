"""Between Stable-Baselines3's policies and portable agents."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.torch_layers import FlattenExtractor, NatureCNN
from stable_baselines3.common.vec_env import VecNormalize
from stable_baselines3.dqn.policies import DQNPolicy
from stable_baselines3.sac.policies import SACPolicy
from torch import nn

from arcade_agents.agents.agent import Agent
from arcade_agents.agents.agent_file import save_agent
from arcade_agents.agents.network import Architecture, NetworkAgent
from arcade_agents.evaluation.foreign import ForeignAgent, options_for
from arcade_agents.training.sb3.modules import ACTIVATION_MODULES, ImageEncoder
from arcade_agents.training.sb3.rollouts import observation_scaling
from arcade_envs import load_game
from arcade_envs.engine.options import Options

_ACTIVATION_NAMES = {module: name for name, module in ACTIVATION_MODULES.items()} | {nn.Tanh: "tanh"}


def export_agent(
    model: Any,
    game: str,
    path: str | os.PathLike[str] | None = None,
    *,
    options: Mapping[str, Any] | None = None,
    normalizer: VecNormalize | None = None,
) -> NetworkAgent:
    """A PPO, A2C, DQN or SAC model as an agent that plays without torch, saved to `path` if one is given.

    The options and any VecNormalize are read from the model's environment. For a model that has none,
    as after `PPO.load`, pass `normalizer`, and a `frameskip` other than the default in `options`.
    """
    normalizer = normalizer or model.get_vec_normalize_env()
    if normalizer is None:
        ForeignAgent(model, load_game(game), options or {})  # refuses a model parted from its VecNormalize
    whole = options_for(model, load_game(game), options or {})
    agent = agent_from_policy(model.policy, game, whole, normalizer)
    if path is not None:
        save_agent(agent, path)
    return agent


def agent_from_policy(
    policy: Any,
    game: str,
    options: Mapping[str, Any],
    normalizer: VecNormalize | None,
    provenance: Mapping[str, Any] | None = None,
) -> NetworkAgent:
    parameters, head, strides = _portable_parameters(policy)
    tensors = {name: value.detach().cpu().numpy().copy() for name, value in parameters.items()}
    activation = _ACTIVATION_NAMES.get(policy.activation_fn)
    if activation is None:
        raise ValueError(f"agent files take the activations {', '.join(ACTIVATION_MODULES)}")
    if normalizer is not None and normalizer.norm_obs:
        if len(normalizer.observation_space.shape or ()) != 1:
            raise ValueError("agent files cannot hold a VecNormalize over pixels")
        tensors["observation.mean"], tensors["observation.scale"] = observation_scaling(normalizer)
    if normalizer is not None and normalizer.norm_reward:
        tensors["value.scale"] = np.array(np.sqrt(normalizer.ret_rms.var + normalizer.epsilon), np.float32)
    clip = float(normalizer.clip_obs) if normalizer else Architecture.clip
    changed = {name: value for name, value in options.items() if value != getattr(Options, name, None)}
    return NetworkAgent(game, changed, tensors, Architecture(head, activation, strides, clip), provenance)


def copy_weights(agent: NetworkAgent, policy: BasePolicy) -> None:
    """Put an agent's weights into a policy of the same shape."""
    parameters, *_ = _portable_parameters(policy)
    with torch.no_grad():
        for name, parameter in parameters.items():
            parameter.copy_(torch.tensor(agent.tensors[name]))
    if isinstance(policy, DQNPolicy):
        policy.q_net_target.load_state_dict(policy.q_net.state_dict())


def agent_from_zip(path: Path, game: str) -> Agent:
    """Unpickles `path`."""
    try:
        data, parameters, _ = load_from_zip_file(path, device="cpu")
        assert data is not None, "it has no settings"
        extra = {"use_sde": True} if data.get("use_sde") else {}
        arguments = data["observation_space"], data["action_space"], lambda _: 0.0
        policy = data["policy_class"](*arguments, **data["policy_kwargs"] | extra)
        policy.load_state_dict(parameters["policy"])
    except Exception as error:  # unpickling can raise anything
        raise ValueError(f"{path} is not a Stable-Baselines3 model that loads here: {error!r}") from None
    policy._last_obs = data.get("_last_obs")  # which shows whether it was trained under VecNormalize
    as_it_is = ForeignAgent(policy, load_game(game), {})
    try:
        return agent_from_policy(policy, game, as_it_is.options, None)
    except ValueError:  # a network of the user's own design, which only torch can run
        return as_it_is


def _portable_parameters(policy: Any) -> tuple[dict[str, torch.Tensor], str, tuple[int, ...]]:
    """The policy's parameters under the agent file's names, the kind of head, and the encoder's strides."""
    parameters: dict[str, torch.Tensor] = {}
    if getattr(getattr(policy, "actor", policy), "use_sde", False):
        raise ValueError("agent files cannot hold a policy with state-dependent exploration (use_sde)")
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
    if type(encoder) not in (FlattenExtractor, NatureCNN, ImageEncoder) or not policy.normalize_images:
        raise ValueError(f"agent files cannot hold this policy's own features, from {type(encoder).__name__}")
    leaves = [module for module in encoder.modules() if not any(module.children())]
    strides = tuple(module.stride[0] for module in leaves if isinstance(module, nn.Conv2d))
    return parameters | _numbered("encoder", leaves), head, strides


def _numbered(name: str, modules: Iterable[nn.Module]) -> dict[str, torch.Tensor]:
    layers = [module for module in modules if type(module) not in (*_ACTIVATION_NAMES, nn.Flatten)]
    for layer in layers:
        if not isinstance(layer, nn.Linear | nn.Conv2d):
            raise ValueError(f"agent files cannot hold a {type(layer).__name__} layer")
    return dict(pair for at, layer in enumerate(layers) for pair in layer.named_parameters(f"{name}.{at}"))
