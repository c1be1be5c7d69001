"""Torch modules for the networks: the usual ones, arranged to be cheap on a CPU."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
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


class QuickPolicy(ActorCriticPolicy):
    """Hidden layers multiply in `precision`. Weights, and the two output layers, stay float32."""

    def __init__(self, *arguments: Any, precision: torch.dtype, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.precision = precision

    def features(self, observations: Tensor) -> Any:
        if observations.dtype == torch.uint8:
            return self.extract_features(observations)
        return observations.flatten(1) if observations.ndim > 2 else observations

    def outputs(self, features: Tensor) -> Tensor:
        """Logits or mean actions."""
        return self.action_net(self._hidden(self.mlp_extractor.policy_net, features))

    def values(self, features: Tensor) -> Tensor:
        last = self.value_net
        return torch.addmv(last.bias, self._hidden(self.mlp_extractor.value_net, features), last.weight[0])

    def evaluate_actions(self, obs: Any, actions: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        features = self.features(obs)
        return self.values(features), *self.judge(self.outputs(features), actions)

    def judge(self, outputs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor | None]:
        """Each action's log-probability, and the entropy."""
        if isinstance(self.action_space, spaces.Box):
            distribution = self.action_dist.proba_distribution(outputs, self.log_std)
            return distribution.log_prob(actions), distribution.entropy()
        logs = outputs.T.contiguous().log_softmax(0)  # with actions on the first axis, it vectorises
        return logs.gather(0, actions[None])[0], -(logs.exp() * logs).sum(0)

    def _hidden(self, layers: nn.Sequential, x: Tensor) -> Tensor:
        for layer in layers:
            if isinstance(layer, nn.Linear):
                # Even a cast that changes nothing hands the interpreter to the other thread.
                parts = x, layer.weight, layer.bias
                x = nn.functional.linear(
                    *(it if it.dtype == self.precision else it.to(self.precision) for it in parts)
                )
            else:
                x = x.relu_() if isinstance(layer, nn.ReLU) else layer(x)
        return x.float()


class ImageEncoder(BaseFeaturesExtractor):
    """SB3's NatureCNN with the sizes left to the recipe: rows of channels, kernel size and stride."""

    def __init__(
        self, space: spaces.Box, convolutions: Sequence[Sequence[int]], features: int, precision: torch.dtype
    ) -> None:
        super().__init__(space, features)
        channels, side, _ = space.shape
        layers: list[nn.Module] = []
        for outputs, size, stride in convolutions:
            layers += [nn.Conv2d(channels, outputs, size, stride), nn.ReLU()]
            channels, side = outputs, (side - size) // stride + 1
        self.layers = nn.Sequential(*layers, nn.Flatten(), nn.Linear(channels * side**2, features), nn.ReLU())
        self._precision = precision

    def forward(self, images: Tensor) -> Tensor:
        if self._precision == torch.float32:
            return self.layers(images)
        with torch.autocast(images.device.type, self._precision, cache_enabled=False):
            return self.layers(images).float()
