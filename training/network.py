"""The network, built from a layer list that is saved with its weights and that both engines follow."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from . import symmetry
from .symmetry import Action, Symmetriser
from .targets import FIBRE, FIRST_SPOKE, LOGIT, OUTPUTS, SOLID

# The picture enters as squares of this side, with a channel for each of their pixels.
PATCH = 4
# Spokes are small numbers, which the optimiser's steps would drown if the heads gave them unscaled.
SPOKE_GAIN = 0.1


@dataclass(frozen=True)
class Shape:
    # For the strides 4, 8, 16 and 32: multiples of 16.
    channels: tuple[int, ...]
    residual_layers: tuple[int, ...]


@dataclass(frozen=True)
class Layer:
    """`skip + relu(filter * input)`. Both name a result: 0 is the picture, and 1 the first layer's."""

    size: int
    outputs: int
    resample: Literal["keep", "halve", "double"]
    input: int
    skip: int | None = None


def feature_pyramid(shape: Shape) -> tuple[list[Layer], list[int]]:
    """Returns the layers, down four levels and back up, and the result that each head reads."""
    layers: list[Layer] = []
    levels = []
    for level, (channels, depth) in enumerate(zip(shape.channels, shape.residual_layers, strict=True)):
        # Only a filter of even size halves a picture alike from both sides.
        layers.append(Layer(2, channels, "halve", len(layers)) if level else Layer(3, channels, "keep", 0))
        for _ in range(depth):
            layers.append(Layer(3, channels, "keep", len(layers), skip=len(layers)))
        levels.append(len(layers))
    for level in reversed(range(len(levels) - 1)):
        layers.append(Layer(1, shape.channels[level], "double", levels[level + 1], skip=levels[level]))
        layers.append(Layer(3, shape.channels[level], "keep", len(layers), skip=len(layers)))
        levels[level] = len(layers)
    return layers, levels


def _frozen(norm: nn.BatchNorm2d, features: Tensor) -> Tensor:
    # The backward pass needs these statistics, which the next ordinary pass changes in place.
    mean, variance = (norm.get_buffer(name).clone() for name in ("running_mean", "running_var"))
    return functional.batch_norm(features, mean, variance, norm.weight, norm.bias, eps=norm.eps)


class Network(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.layers, self.head_inputs = feature_pyramid(shape)
        channels = [PATCH**2] + [layer.outputs for layer in self.layers]
        self.filters = [
            nn.Conv2d(
                channels[layer.input],
                layer.outputs,
                layer.size,
                1 + (layer.resample == "halve"),
                (layer.size - 1) // 2,
                bias=False,
            )
            for layer in self.layers
        ]
        self.norms = [nn.BatchNorm2d(layer.outputs, momentum=0.02) for layer in self.layers]
        self.heads = [nn.Conv2d(channels[result], OUTPUTS, 1, bias=False) for result in self.head_inputs]
        # Objects are rare, so every cell starts out sure that it has none.
        biases = torch.zeros(len(self.heads), OUTPUTS)
        biases[:, [LOGIT, SOLID, FIBRE]] = torch.tensor([-4.0, -2, -3])
        self.head_biases = nn.Parameter(biases)
        self.gains = nn.Buffer(torch.where(torch.arange(OUTPUTS) < FIRST_SPOKE, 1, SPOKE_GAIN), persistent=False)
        self.parts = nn.ModuleList([*self.filters, *self.norms, *self.heads])
        for head in self.heads:
            head.weight.data *= 0.1
        self.symmetrise()
        for convolve in self.filters:
            # A mean of eight has lost this much of its spread.
            convolve.weight.data *= 8**0.5

    def forward(self, pictures: Tensor, *, is_frozen: bool = False) -> list[Tensor]:
        """Maps `[scene, 1, y, x]` to `[scene, output, y, x]` for each head.

        A frozen pass normalises as the engines do, by the running statistics, and leaves those as they are.
        """
        results = [functional.pixel_unshuffle(pictures, PATCH).contiguous(memory_format=torch.channels_last)]
        for layer, convolve, norm in zip(self.layers, self.filters, self.norms, strict=True):
            result = convolve(results[layer.input])
            result = functional.relu(_frozen(norm, result) if is_frozen else norm(result), inplace=True)
            if layer.resample == "double":
                result = functional.interpolate(result, scale_factor=2.0).to(result.dtype)
            results.append(result if layer.skip is None else result + results[layer.skip])
        heads = zip(self.heads, self.head_inputs, self.head_biases, strict=True)
        outputs = [head(results[result]).float() + bias.view(1, -1, 1, 1) for head, result, bias in heads]
        return [self.gains.view(1, -1, 1, 1) * one for one in outputs]

    def _actions(self) -> list[tuple[Tensor, Action]]:
        """Returns each tensor of the network, with what the flips and turns do to it."""
        results = [symmetry.of_square(PATCH)] + [symmetry.of_features(layer.outputs) for layer in self.layers]
        actions: list[tuple[Tensor, Action]] = []
        for layer, own, convolve, norm in zip(self.layers, results[1:], self.filters, self.norms, strict=True):
            actions.append(
                (convolve.weight, symmetry.product(own, results[layer.input], symmetry.of_square(layer.size)))
            )
            actions += [(values, own) for values in (*norm.parameters(), *norm.buffers()) if values.dim()]
        for head, result in zip(self.heads, self.head_inputs, strict=True):
            actions.append((head.weight, symmetry.product(symmetry.of_outputs(), results[result])))
        each_head = symmetry.product(symmetry.unmoved(len(self.heads)), symmetry.of_outputs())
        return [*actions, (self.head_biases, each_head)]

    def symmetriser(self) -> tuple[list[Tensor], Symmetriser]:
        """Returns the parameters, and what makes them or their gradients symmetric."""
        pairs = [(values, action) for values, action in self._actions() if values.requires_grad]
        return [values for values, _ in pairs], Symmetriser([action for _, action in pairs], self.head_biases.device)

    def symmetrise(self) -> None:
        """Makes the parameters and the normalisations' statistics symmetric."""
        pairs = self._actions()
        Symmetriser([action for _, action in pairs], self.head_biases.device)([values for values, _ in pairs])
