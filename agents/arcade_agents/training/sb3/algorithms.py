"""From a recipe to a Stable-Baselines3 model. The learning is SB3's own."""

import contextlib
import random
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import stable_baselines3 as sb3
import torch
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv

from arcade_agents.training.recipes import ON_POLICY, Recipe
from arcade_agents.training.sb3.modules import ACTIVATION_MODULES, ImageEncoder, QuickPolicy
from arcade_agents.training.sb3.rollouts import QuickRolloutBuffer

_SHARED = ("gamma", "n_steps", "batch_size", "max_grad_norm")
_ON_POLICY = ("n_epochs", "gae_lambda", "clip_range", "vf_coef")
_OFF_POLICY = ("buffer_size", "learning_starts", "train_freq", "gradient_steps", "tau")
_DQN = ("target_update_interval", "exploration_fraction", "exploration_final_eps")
PASSED_TO_SB3 = _SHARED + _ON_POLICY + _OFF_POLICY + _DQN


class _Paced:
    """The run calls `learn` once a round, and keeps the progress and the episode statistics itself."""

    def _update_current_progress_remaining(self, num_timesteps: int, total_timesteps: int) -> None:
        pass

    def _update_info_buffer(self, infos: list[dict[str, Any]], dones: np.ndarray | None = None) -> None:
        pass


class _Refilling(_Paced):
    """Can collect without updating, while an empty replay buffer fills."""

    num_timesteps: int
    updates_wait_until = 0

    def train(self, gradient_steps: int, batch_size: int = 0) -> None:
        if self.num_timesteps > self.updates_wait_until:
            super().train(gradient_steps, batch_size)  # type: ignore[misc]


class PPO(_Paced, sb3.PPO): ...


class A2C(_Paced, sb3.A2C): ...


class DQN(_Refilling, sb3.DQN): ...


class SAC(_Refilling, sb3.SAC): ...


def make_model(algo: str, recipe: Recipe, env: VecEnv, seed: int, device: torch.device) -> Any:
    arguments = {name: recipe[name] for name in PASSED_TO_SB3 if name in recipe}
    bfloat16 = recipe["precision"] == "bfloat16" or (recipe["precision"] == "auto" and _has_bfloat16(device))
    network: dict[str, Any] = {
        "activation_fn": ACTIVATION_MODULES[recipe["activation"]],
        "net_arch": recipe["policy_layers"],
        "optimizer_class": torch.optim.Adam,
        "optimizer_kwargs": {"fused": True},
    }
    if "convolutions" in recipe:
        network["features_extractor_class"] = ImageEncoder
        network["features_extractor_kwargs"] = {
            "convolutions": recipe["convolutions"],
            "features": recipe["features"],
            "bfloat16": bfloat16,
        }
    if algo in ON_POLICY:
        network["bfloat16"] = bfloat16
        network["net_arch"] = {"pi": recipe["policy_layers"], "vf": recipe["value_layers"]}
        network["optimizer_kwargs"] |= {"eps": 1e-5, "betas": (recipe["adam_beta1"], recipe["adam_beta2"])}
        arguments |= {"rollout_buffer_class": QuickRolloutBuffer, "normalize_advantage": True}
    elif algo == "sac":
        network["net_arch"] = {"pi": recipe["policy_layers"], "qf": recipe["value_layers"]}
        arguments["ent_coef"] = f"auto_{recipe['initial_ent_coef']}"
    first, last = recipe["learning_rate"], min(recipe["learning_rate"], recipe["final_learning_rate"])
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "You have specified a mini-batch size")  # ours are of equal size
        model = {"ppo": PPO, "a2c": A2C, "dqn": DQN, "sac": SAC}[algo](
            QuickPolicy if algo in ON_POLICY else "MlpPolicy",
            env,
            learning_rate=lambda remaining: last + (first - last) * remaining,
            policy_kwargs=network,
            seed=seed,
            device=device,
            **arguments,
        )
    model.set_logger(Logger(None, []))
    return model


def _has_bfloat16(device: torch.device) -> bool:
    """Whether this CPU multiplies bfloat16 in hardware. Without that it is slower than float32."""
    return device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


def set_progress(model: Any, recipe: Recipe, fraction: float) -> None:
    model._current_progress_remaining = 1 - fraction
    if "ent_coef" in recipe:
        first, last = recipe["ent_coef"], min(recipe["ent_coef"], recipe["final_ent_coef"])
        model.ent_coef = first + (last - first) * fraction


def find_device(name: str) -> torch.device:
    """Unlike SB3, refuses a device that is missing instead of falling back to the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"cannot use the device {name!r}: {str(error).splitlines()[0]}") from None
    return device


@contextlib.contextmanager
def torch_tuned(threads: int) -> Iterator[None]:
    """Process-wide settings for speed. They and the random streams that SB3 seeds are put back after."""
    distribution = torch.distributions.Distribution
    old_threads, validated = torch.get_num_threads(), distribution._validate_args
    flushed = not torch.tensor(1e-40).mul(1).item()
    python_stream, numpy_stream = random.getstate(), np.random.get_state()  # noqa: NPY002
    # Once glibc has freed a block this large, it stops returning every minibatch's memory to the system.
    np.empty(31 * 2**20, np.uint8)
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    distribution.set_default_validate_args(False)
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(old_threads)
        torch.set_flush_denormal(flushed)
        distribution.set_default_validate_args(validated)
        random.setstate(python_stream)
        np.random.set_state(numpy_stream)  # noqa: NPY002
