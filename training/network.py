"""The network, built from a layer list that is saved with its weights and that both engines follow."""

import json
import struct
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

HEAD_OUTPUTS = 7


@dataclass(frozen=True)
class Shape:
    # The picture enters as squares of this side, with a channel for each of their pixels.
    patch: int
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
    """The layers, down four levels and back up, and the result that each head reads."""
    layers: list[Layer] = []
    levels = []
    for level, (channels, depth) in enumerate(zip(shape.channels, shape.residual_layers, strict=True)):
        layers.append(Layer(3, channels, "keep" if level == 0 and shape.patch == 4 else "halve", len(layers)))
        for _ in range(depth):
            layers.append(Layer(3, channels, "keep", len(layers), skip=len(layers)))
        levels.append(len(layers))
    for level in reversed(range(len(levels) - 1)):
        layers.append(Layer(1, shape.channels[level], "double", levels[level + 1], skip=levels[level]))
        layers.append(Layer(3, shape.channels[level], "keep", len(layers), skip=len(layers)))
        levels[level] = len(layers)
    return layers, levels


class Network(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.patch = shape.patch
        self.layers, self.head_inputs = feature_pyramid(shape)
        channels = [shape.patch**2] + [layer.outputs for layer in self.layers]
        self.filters = [
            nn.Conv2d(
                channels[layer.input],
                layer.outputs,
                layer.size,
                1 + (layer.resample == "halve"),
                layer.size // 2,
                bias=False,
            )
            for layer in self.layers
        ]
        self.norms = [nn.BatchNorm2d(layer.outputs, momentum=0.02) for layer in self.layers]
        self.heads = [nn.Conv2d(channels[result], HEAD_OUTPUTS, 1, bias=False) for result in self.head_inputs]
        # Bubbles are rare, so every cell starts out sure that it has none.
        self.head_biases = nn.Parameter(torch.tensor([[-4.0] + [0.0] * (HEAD_OUTPUTS - 1)] * len(self.heads)))
        self.parts = nn.ModuleList([*self.filters, *self.norms, *self.heads])
        for head in self.heads:
            head.weight.data *= 0.1

    def forward(self, pictures: Tensor) -> list[Tensor]:
        """From `[scene, 1, y, x]` to `[scene, output, y, x]` for each head."""
        results = [functional.pixel_unshuffle(pictures, self.patch).contiguous(memory_format=torch.channels_last)]
        for layer, convolve, norm in zip(self.layers, self.filters, self.norms, strict=True):
            result = functional.relu(norm(convolve(results[layer.input])), inplace=True)
            if layer.resample == "double":
                result = functional.interpolate(result, scale_factor=2.0).to(result.dtype)
            results.append(result if layer.skip is None else result + results[layer.skip])
        heads = zip(self.heads, self.head_inputs, self.head_biases, strict=True)
        return [head(results[result]).float() + bias.view(1, -1, 1, 1) for head, result, bias in heads]

    def export(self, path: Path) -> None:
        """As safetensors, with each normalisation folded into its filter and the layer list in the header."""
        tensors: dict[str, Tensor] = {}
        for index, (convolve, norm) in enumerate(zip(self.filters, self.norms, strict=True)):
            folded = nn.utils.fuse_conv_bn_eval(convolve.eval(), norm.eval())
            tensors |= {f"layer{index}.{name}": values for name, values in folded.state_dict().items()}
        for index, head in enumerate(self.heads):
            tensors |= {f"head{index}.weight": head.weight, f"head{index}.bias": self.head_biases[index]}
        plan = {"patch": self.patch, "layers": [asdict(layer) for layer in self.layers], "heads": self.head_inputs}
        _write_safetensors(path, tensors, {"plan": json.dumps(plan)})


def _write_safetensors(path: Path, tensors: dict[str, Tensor], metadata: dict[str, str]) -> None:
    """By hand, so that training needs nothing but PyTorch."""
    header: dict[str, object] = {"__metadata__": metadata}
    data = bytearray()
    for name, tensor in tensors.items():
        values = struct.pack(f"<{tensor.numel()}f", *tensor.detach().flatten().tolist())
        header[name] = {
            "dtype": "F32",
            "shape": list(tensor.shape),
            "data_offsets": [len(data), len(data) + len(values)],
        }
        data += values
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)
