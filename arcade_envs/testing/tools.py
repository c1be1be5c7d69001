"""Helpers for testing games: repeatable actions, rollouts and exact comparison."""

import hashlib
import math
import os
import subprocess
import sys
from typing import Any

import gymnasium as gym
import numpy as np

from arcade_envs.core.game import Game


def make(game: Game, **options: Any) -> Any:
    """A single environment, typed loosely so that its own methods can be called."""
    return gym.make(game.id, **options)


def make_batch(game: Game, count: int, **options: Any) -> Any:
    return gym.make_vec(game.id, count, **options)


def actions_for(space: gym.Space[Any], *shape: int, seed: int = 0) -> np.ndarray:
    """Random actions of a single environment's `space`, the same with any version of any library."""
    shape = (*shape, *(space.shape or ()))
    noise = np.frombuffer(hashlib.shake_128(str(seed).encode()).digest(math.prod(shape)), np.uint8)
    values = noise.reshape(shape).astype(np.int64)
    return (
        values % space.n if isinstance(space, gym.spaces.Discrete) else (values / 128 - 1).astype(np.float32)
    )


def play(env: Any, steps: int, seed: int = 0) -> list[Any]:
    """Everything that a single or vector environment returns over some random steps, resets included."""
    if isinstance(env, gym.vector.VectorEnv):
        return [env.step(row) for row in actions_for(env.single_action_space, steps, env.num_envs, seed=seed)]
    results = []
    for action in actions_for(env.action_space, steps, seed=seed):
        results.append(env.step(action))
        if any(results[-1][2:4]):
            results.append(env.reset())
    return results


def rollout(env: Any, steps: int, seed: int = 0) -> list[Any]:
    """`play` from a seeded reset."""
    return [env.reset(seed=seed), *play(env, steps, seed)]


def long_skip(game: Game) -> int:
    """A frame skip at which a whole episode takes few steps."""
    return min(math.ceil(game.max_frames / 60), 60)


def difference(ours: Any, theirs: Any, path: str = "result") -> str | None:
    """Where two nests of containers, arrays and scalars first differ in type or in any bit."""
    if type(ours) is not type(theirs):
        return f"{path} is {type(ours).__name__} against {type(theirs).__name__}"
    if isinstance(ours, np.ndarray) and ours.dtype != object:
        same = (ours.dtype, ours.shape, ours.tobytes()) == (theirs.dtype, theirs.shape, theirs.tobytes())
        return None if same else f"{path} is {ours!r} against {theirs!r}"
    if isinstance(ours, list | tuple | np.ndarray):
        ours, theirs = dict(enumerate(ours)), dict(enumerate(theirs))
    if not isinstance(ours, dict):
        return None if ours == theirs else f"{path} is {ours!r} against {theirs!r}"
    if ours.keys() != theirs.keys():
        return f"{path} has {list(ours)} against {list(theirs)}"
    return next(filter(None, (difference(ours[key], theirs[key], f"{path}[{key!r}]") for key in ours)), None)


def assert_same(ours: Any, theirs: Any) -> None:
    if found := difference(ours, theirs):
        raise AssertionError(found)


def mixed_params(game: Game, count: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """For each of `count` environments, every parameter at its lowest, its highest or somewhere between."""
    params = {}
    for param in game.params:
        share = rng.uniform(-0.7, 1.7, count).clip(0, 1)
        values = (param.low + share * (param.high - param.low)).clip(param.low, param.high)
        params[param.name] = values.round() if param.is_integer else values
    return params


def run_python(code: str, given: bytes = b"", **variables: str) -> bytes:
    """What `code` prints in a new interpreter that finds the same modules. It must succeed in silence."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path)), **variables}
    command = [sys.executable, "-W", "error", "-c", code]
    done = subprocess.run(command, input=given, env=environment, capture_output=True, timeout=600)
    if done.returncode or done.stderr:
        raise AssertionError(f"exit code {done.returncode}:\n{done.stderr.decode(errors='replace')}")
    return done.stdout
