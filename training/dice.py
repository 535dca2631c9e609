"""Random numbers for a batch of scenes."""

import math
import random

import torch
from torch import Tensor


class Dice:
    """Each draw has a row for each scene. `columns` gives each of a scene's objects its own number."""

    def __init__(self, scenes: int, device: torch.device, seed: int) -> None:
        self.scenes = scenes
        self.device = device
        # For choices that the whole batch shares, so that Python can branch on them.
        self.shared = random.Random(seed)
        self._generator = torch.Generator(device).manual_seed(seed)

    def uniform(self, least: float | Tensor, most: float | Tensor, columns: int = 1) -> Tensor:
        share = torch.rand(self.scenes, columns, device=self.device, generator=self._generator)
        return least + (most - least) * share

    def spread(self, least: float, most: float, columns: int = 1) -> Tensor:
        """Uniform in the logarithm, for what has no natural scale."""
        return self.uniform(math.log(least), math.log(most), columns).exp()

    def normal(self, columns: int = 1) -> Tensor:
        return torch.randn(self.scenes, columns, device=self.device, generator=self._generator)

    def angle(self, columns: int = 1) -> Tensor:
        return self.uniform(0, math.tau, columns)

    def chance(self, probability: float | Tensor, columns: int = 1) -> Tensor:
        """1 with that probability, else 0."""
        return (self.uniform(0, 1, columns) < probability).float()

    def either(self, probability: float, first: float | Tensor, second: float | Tensor) -> Tensor:
        return second + self.chance(probability) * (first - second)

    def noise(self, side: int) -> Tensor:
        return self.normal(side * side).view(self.scenes, side, side)
