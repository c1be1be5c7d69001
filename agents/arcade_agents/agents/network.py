"""A trained network that plays on NumPy alone."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from arcade_agents.agents.agent import Agent
from arcade_agents.agents.layers import ACTIVATIONS, Dense, read_layers
from arcade_envs import load_game
from arcade_envs.core.checks import check_choice, check_float
from arcade_envs.engine.actions import ActionSet
from arcade_envs.engine.options import Options
from arcade_envs.storage.tensors import Tensors

DISCRETE_HEADS = ("categorical", "q_values")
CONTINUOUS_HEADS = ("gaussian", "squashed_gaussian")
LOG_STD_RANGE = (-20, 2)  # as in Stable-Baselines3's SAC
IMAGES_AT_ONCE = 32  # keeps a convolution's patches in the cache


@dataclass(frozen=True)
class Architecture:
    """What the tensors' names and shapes leave unsaid."""

    head: str
    activation: str
    strides: Sequence[int] = ()
    clip: float = 10.0
    """The largest size of a normalised observation entry."""


class NetworkAgent(Agent):
    """Observations are normalised or pass through `encoder`, then through `policy` or `value`."""

    def __init__(
        self,
        game: str,
        options: Mapping[str, Any],
        tensors: Tensors,
        architecture: Architecture,
        provenance: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(game, options)
        self.tensors = tensors
        self.architecture = architecture
        self.provenance = dict(provenance or {})
        """How it was made: for our runs, the command, the recipe and the number of steps."""
        self._check_numbers()
        inputs = self.observation_shape
        if self.obs_type == "grayscale":
            inputs = (*inputs[1:], inputs[0])
        elif self.obs_type == "state":
            inputs = (math.prod(inputs),)
        elif len(inputs) > 3:
            raise ValueError("a network takes one RGB picture, not a stack of them")
        self._encoder = read_layers(tensors, "encoder", inputs, architecture.strides)
        features = self._encoder[-1].outputs if self._encoder else inputs
        self._policy = read_layers(tensors, "policy", features)
        self._value = read_layers(tensors, "value", features)
        self._check_outputs()
        if architecture.head == "squashed_gaussian":
            latent = self._policy[-2].outputs if len(self._policy) > 1 else features
            self._log_std = Dense(tensors["log_std.weight"], tensors["log_std.bias"], latent)

    @property
    def frameskip(self) -> int:
        return self.task.parsed.frameskip

    def act(self, observations: np.ndarray, deterministic: bool) -> np.ndarray:
        latent = self._hidden(self._policy, self._features(observations))
        outputs, head = self._policy[-1](latent), self.architecture.head
        if head in DISCRETE_HEADS:
            if head == "categorical" and not deterministic:
                outputs = outputs + self.rng.gumbel(size=outputs.shape)
            return outputs.argmax(axis=1)
        squashed = head == "squashed_gaussian"
        if not deterministic:
            log_std = self._log_std(latent).clip(*LOG_STD_RANGE) if squashed else self.tensors["log_std.bias"]
            outputs += np.exp(log_std) * self.rng.standard_normal(outputs.shape, np.float32)
        return (np.tanh(outputs) if squashed else outputs.clip(-1, 1)).astype(np.float32)

    def preferences(self, observations: np.ndarray) -> np.ndarray:
        """The last layer's outputs for a batch: logits, Q-values or mean actions."""
        return self._policy[-1](self._hidden(self._policy, self._features(observations)))

    def inspect(self, observation: Any) -> tuple[np.ndarray | None, np.ndarray | None]:
        """Action probabilities and value, for one observation or a batch. None for what it does not have."""
        batch, single = self.as_batch(observation)
        features = self._features(batch)
        outputs = self._policy[-1](self._hidden(self._policy, features))
        probabilities = value = None
        if self.architecture.head == "categorical":
            weights = np.exp(outputs - outputs.max(axis=1, keepdims=True))
            probabilities = (weights / weights.sum(axis=1, keepdims=True))[0 if single else ...]
        if self.architecture.head == "q_values":
            value = outputs.max(axis=1)
        elif self._value:
            value = self._value[-1](self._hidden(self._value, features))[:, 0]
        if value is not None:
            value = (value * self.tensors.get("value.scale", np.float32(1)))[0 if single else ...]
        return probabilities, value

    def _features(self, observations: np.ndarray) -> np.ndarray:
        if self.obs_type != "state":
            starts = range(0, max(1, len(observations)), IMAGES_AT_ONCE)
            return np.concatenate([self._encode(observations[at : at + IMAGES_AT_ONCE]) for at in starts])
        x = observations.astype(np.float32, copy=False)
        if "observation.mean" not in self.tensors:
            return x
        mean, scale = self.tensors["observation.mean"], self.tensors["observation.scale"]
        return standardise(x, mean, scale, self.architecture.clip)

    def _encode(self, images: np.ndarray) -> np.ndarray:
        if self.obs_type == "grayscale":
            images = images.transpose(0, 2, 3, 1)
        x = images.astype(np.float32, order="C") / 255
        for layer in self._encoder:
            x = ACTIVATIONS["relu"](layer(x))
        return x

    def _hidden(self, layers: Sequence[Any], x: np.ndarray) -> np.ndarray:
        for layer in layers[:-1]:
            x = ACTIVATIONS[self.architecture.activation](layer(x))
        return x

    def _check_numbers(self) -> None:
        check_choice("activation", self.architecture.activation, tuple(ACTIVATIONS))
        check_float("clip", self.architecture.clip, 0, np.inf)
        for name, tensor in self.tensors.items():
            if tensor.dtype != np.float32 or not np.isfinite(tensor).all():
                raise ValueError(f"the network's {name} must hold finite float32 numbers")
        if "observation.mean" in self.tensors:
            self._require("observation.mean", self.observation_shape)
            self._require("observation.scale", self.observation_shape)
        if "value.scale" in self.tensors:
            self._require("value.scale", ())

    def _check_outputs(self) -> None:
        options = Options.parse(self.options)
        check_choice(
            "head", self.architecture.head, CONTINUOUS_HEADS if options.continuous else DISCRETE_HEADS
        )
        actions = ActionSet(load_game(self.task.game), options.full_action_space)
        wanted = 3 if options.continuous else len(actions.meanings)
        if not self._policy or self._policy[-1].outputs != (wanted,):
            raise ValueError(f"the network must end in {wanted} outputs to play {self.game}")
        if self._value and self._value[-1].outputs != (1,):
            raise ValueError("the value network must end in one output")
        if self._encoder and self.obs_type == "state":
            raise ValueError("a network for state observations has no encoder")
        if options.continuous:
            self._require("log_std.bias", (3,))
        if self.architecture.head == "squashed_gaussian":
            self._require("log_std.weight", self.tensors[f"policy.{len(self._policy) - 1}.weight"].shape)

    def _require(self, name: str, shape: tuple[int, ...]) -> None:
        found = self.tensors[name].shape if name in self.tensors else "missing"
        if found != shape:
            raise ValueError(f"for {self.game}, the network's {name} must have shape {shape}, but is {found}")


def standardise(x: np.ndarray, mean: np.ndarray, scale: np.ndarray, clip: float) -> np.ndarray:
    """Training and play share this, so that they round alike."""
    out = x - mean
    out *= scale
    return out.clip(-clip, clip, out=out)


def observation_scaling(normalizer: Any) -> tuple[np.ndarray, np.ndarray]:
    """The `mean` and `scale` of a VecNormalize. Ours may also have `weights` for its inputs."""
    scale = vars(normalizer).get("weights", 1.0) / np.sqrt(normalizer.obs_rms.var + normalizer.epsilon)
    return normalizer.obs_rms.mean.astype(np.float32), scale.astype(np.float32)
