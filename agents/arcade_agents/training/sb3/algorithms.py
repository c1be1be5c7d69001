"""From a recipe to a Stable-Baselines3 model, whose `train` method does all of the learning."""

import contextlib
import random
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import stable_baselines3 as sb3
import torch
from llvmlite.binding import get_host_cpu_features
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv
from threadpoolctl import threadpool_limits

from arcade_agents.training.recipes import ON_POLICY, Recipe
from arcade_agents.training.sb3.modules import ACTIVATION_MODULES, ImageEncoder, QuickPolicy

_SHARED = ("gamma", "n_steps", "batch_size", "max_grad_norm")
_ON_POLICY = ("n_epochs", "gae_lambda", "clip_range", "vf_coef")
_OFF_POLICY = ("buffer_size", "tau", "exploration_fraction", "exploration_final_eps")
PASSED_TO_SB3 = _SHARED + _ON_POLICY + _OFF_POLICY


def make_model(algo: str, recipe: Recipe, env: VecEnv, seed: int, device: torch.device) -> Any:
    arguments = {name: recipe[name] for name in PASSED_TO_SB3 if name in recipe}
    precision = _precision(recipe["precision"], device)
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
            "precision": precision,
        }
    if algo in ON_POLICY:
        network["precision"] = precision
        network["net_arch"] = {"pi": recipe["policy_layers"], "vf": recipe["value_layers"]}
        network["optimizer_kwargs"] |= {"eps": 1e-5, "betas": (recipe["adam_beta1"], recipe["adam_beta2"])}
        arguments["normalize_advantage"] = True
    elif algo == "sac":
        network["net_arch"] = {"pi": recipe["policy_layers"], "qf": recipe["value_layers"]}
        arguments["ent_coef"] = f"auto_{recipe['initial_ent_coef']}"
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "You have specified a mini-batch size")  # ours are of equal size
        model = getattr(sb3, algo.upper())(
            QuickPolicy if algo in ON_POLICY else "MlpPolicy",
            env,
            policy_kwargs=network,
            seed=seed,
            device=device,
            **arguments,
        )
    model.set_logger(Logger(None, []))
    return model


def _precision(name: str, device: torch.device) -> torch.dtype:
    if name == "auto":  # a CPU that cannot multiply bfloat16 in hardware is faster in float32
        quick = device.type == "cpu" and get_host_cpu_features().get("avx512bf16")
        name = "bfloat16" if quick else "float32"
    return getattr(torch, name)


def set_progress(model: Any, recipe: Recipe, fraction: float) -> None:
    """Move the learning rate and the entropy bonus to their place on the schedule."""

    def scheduled(name: str) -> float:
        first, last = recipe[name], min(recipe[name], recipe[f"final_{name}"])
        return first + (last - first) * fraction

    model.lr_schedule = lambda _: scheduled("learning_rate")
    if "ent_coef" in recipe:
        model.ent_coef = scheduled("ent_coef")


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


def tune_thread(threads: int) -> None:
    """Each thread that runs torch has its own copy of these settings."""
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)


@contextlib.contextmanager
def torch_tuned(threads: int) -> Iterator[None]:
    """Process-wide settings for speed. They and the random streams that SB3 seeds are put back after."""
    old_threads, flushed = torch.get_num_threads(), not torch.tensor(1e-40).mul(1).item()
    python_stream, numpy_stream = random.getstate(), np.random.get_state()  # noqa: NPY002
    # Once glibc has freed a block this large, it stops returning every minibatch's memory to the system.
    np.empty(31 * 2**20, np.uint8)
    try:
        # NumPy's threads spin while they wait, which is ruinous when the cores are taken.
        with threadpool_limits(1, "blas"), torch.random.fork_rng(devices=[]):
            tune_thread(threads)
            yield
    finally:
        torch.set_num_threads(old_threads)
        torch.set_flush_denormal(flushed)
        random.setstate(python_stream)
        np.random.set_state(numpy_stream)  # noqa: NPY002
