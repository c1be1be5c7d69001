"""The forward pass of dense and convolutional layers, in NumPy."""

import itertools
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from arcade_envs.core.checks import check_int

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "tanh": lambda x: np.tanh(x, out=x),
    "relu": lambda x: np.maximum(x, 0, out=x),
    "leaky_relu": lambda x: np.maximum(x, 0.01 * x, out=x),
    "elu": lambda x: np.maximum(x, np.expm1(np.minimum(x, 0)), out=x),
    "silu": lambda x: 0.5 * x * (1 + np.tanh(0.5 * x)),
}
MAX_LAYERS = 64
MAX_PATCH_ENTRIES = 2**24  # of one image in one convolution; Atari's usual network has 100,000

Shape = tuple[int, ...]


class Dense:
    def __init__(self, weight: np.ndarray, bias: np.ndarray, inputs: Shape) -> None:
        if weight.shape != (len(bias), np.prod(inputs)):
            raise ValueError(f"a layer of shape {weight.shape} cannot follow one that gives {inputs}")
        if len(inputs) == 3:  # torch flattens images with channels first, and here they come last
            weight = weight.reshape(-1, inputs[2], *inputs[:2]).transpose(0, 2, 3, 1).reshape(len(bias), -1)
        # BLAS builds sum in different orders. In float32 that flips a close decision now and then, and
        # scores would differ between machines. Only images are large enough to need float32's speed.
        self._matrix = np.ascontiguousarray(weight.T, np.float32 if len(inputs) == 3 else np.float64)
        self._bias = bias
        self.outputs: Shape = bias.shape

    def __call__(self, x: np.ndarray) -> np.ndarray:
        out = x.reshape(len(x), len(self._matrix)) @ self._matrix
        out += self._bias
        return out


class Convolution:
    """Square and unpadded, over images of shape (height, width, channels)."""

    def __init__(self, weight: np.ndarray, bias: np.ndarray, inputs: Shape, stride: int) -> None:
        size = self._size = weight.shape[-1]
        if len(inputs) != 3 or weight.shape != (len(bias), inputs[2], size, size) or size > inputs[0]:
            raise ValueError(f"a convolution of shape {weight.shape} does not fit inputs of shape {inputs}")
        self._stride = check_int("a stride", stride, 1, 512)
        side = (inputs[0] - size) // stride + 1
        if side * side * max(weight[0].size, len(bias)) > MAX_PATCH_ENTRIES:
            raise ValueError(f"a convolution of shape {weight.shape} is too large to run")
        flat = weight.transpose(0, 2, 3, 1).reshape(len(bias), -1)
        self._patch = Dense(flat, bias, flat.shape[1:])
        self.outputs: Shape = (side, side, len(bias))

    def __call__(self, x: np.ndarray) -> np.ndarray:
        windows = sliding_window_view(x, (self._size, self._size), (1, 2))
        patches = windows[:, :: self._stride, :: self._stride].transpose(0, 1, 2, 4, 5, 3)
        return self._patch(patches.reshape(-1, np.prod(patches.shape[3:]))).reshape(len(x), *self.outputs)


def read_layers(
    tensors: Mapping[str, np.ndarray], name: str, inputs: Shape, strides: Sequence[int] = ()
) -> list[Dense | Convolution]:
    """The layers stored as `name.0.weight`, `name.0.bias` and so on. The first `len(strides)` convolve."""
    layers: list[Dense | Convolution] = []
    for index in itertools.takewhile(lambda i: f"{name}.{i}.weight" in tensors, itertools.count()):
        weight, bias = tensors[f"{name}.{index}.weight"], tensors.get(f"{name}.{index}.bias")
        if index == MAX_LAYERS:
            raise ValueError(f"a network has at most {MAX_LAYERS} layers")
        if bias is None or bias.ndim != 1 or weight.ndim < 2 or not weight.size:
            raise ValueError(f"layer {name}.{index} lacks a proper weight or bias")
        convolves = index < len(strides)
        layers.append(
            Convolution(weight, bias, inputs, strides[index]) if convolves else Dense(weight, bias, inputs)
        )
        inputs = layers[-1].outputs
    return layers
