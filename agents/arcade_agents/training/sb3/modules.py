"""Torch modules for the networks: the usual ones, arranged to be cheap on a CPU."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.distributions import CategoricalDistribution
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn


class _Tanh(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        y = torch.from_numpy(np.tanh(x.detach().float().numpy())).to(x.dtype)
        ctx.save_for_backward(y)
        return y

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return torch.ops.aten.tanh_backward(grad, *ctx.saved_tensors)


class QuickTanh(nn.Tanh):
    """NumPy's tanh, which on a CPU is up to ten times as fast as torch's."""

    def forward(self, x: Tensor) -> Tensor:
        return _Tanh.apply(x) if x.is_cpu else x.tanh()


ACTIVATION_MODULES: dict[str, type[nn.Module]] = {
    "tanh": QuickTanh,
    "relu": nn.ReLU,
    "leaky_relu": nn.LeakyReLU,
    "elu": nn.ELU,
    "silu": nn.SiLU,
}


class Layers(nn.Sequential):
    """Hidden layers, which may multiply in bfloat16. Their weights and outputs stay float32."""

    def __init__(self, *layers: nn.Module, bfloat16: bool) -> None:
        super().__init__(*layers)
        self._bfloat16 = bfloat16 and bool(layers)

    def forward(self, x: Tensor) -> Tensor:
        if not self._bfloat16:
            return super().forward(x)
        with torch.autocast(x.device.type, torch.bfloat16, cache_enabled=False):
            return super().forward(x).float()


class QuickCategorical(CategoricalDistribution):
    """One log-softmax in place of `torch.distributions`. Actions lie on the first axis, which vectorises."""

    def proba_distribution(self, action_logits: Tensor) -> Self:
        self.log_probabilities = action_logits.T.contiguous().log_softmax(0)
        return self

    def log_prob(self, actions: Tensor) -> Tensor:
        return self.log_probabilities.gather(0, actions[None])[0]

    def entropy(self) -> Tensor:
        return -(self.log_probabilities.exp() * self.log_probabilities).sum(0)

    def sample(self) -> Tensor:
        below = self.log_probabilities[:-1].exp().cumsum(0)
        return (below <= torch.rand(below.shape[1], device=below.device)).sum(0)

    def mode(self) -> Tensor:
        return self.log_probabilities.argmax(0)


class QuickPolicy(ActorCriticPolicy):
    def __init__(self, *arguments: Any, bfloat16: bool, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.mlp_extractor.policy_net = Layers(*self.mlp_extractor.policy_net, bfloat16=bfloat16)
        self.mlp_extractor.value_net = Layers(*self.mlp_extractor.value_net, bfloat16=bfloat16)

    def _build(self, lr_schedule: Any) -> None:
        if isinstance(self.action_dist, CategoricalDistribution):
            self.action_dist = QuickCategorical(self.action_dist.action_dim)
        super()._build(lr_schedule)


class ImageEncoder(BaseFeaturesExtractor):
    """SB3's NatureCNN with the sizes left to the recipe: rows of channels, kernel size and stride."""

    def __init__(
        self, space: spaces.Box, convolutions: Sequence[Sequence[int]], features: int, bfloat16: bool
    ) -> None:
        super().__init__(space, features)
        channels, side, _ = space.shape
        layers: list[nn.Module] = []
        for outputs, size, stride in convolutions:
            layers += [nn.Conv2d(channels, outputs, size, stride), nn.ReLU()]
            channels, side = outputs, (side - size) // stride + 1
        layers += [nn.Flatten(), nn.Linear(channels * side**2, features), nn.ReLU()]
        self.layers = Layers(*layers, bfloat16=bfloat16)

    def forward(self, images: Tensor) -> Tensor:
        return self.layers(images)
