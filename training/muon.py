"""Muon (Jordan and others, 2024): momentum whose matrices are made orthogonal before each step.

PyTorch's own takes no filters, and cannot be captured in a graph with a changing rate.
"""

import math

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
WEIGHT_DECAY = 0.05
# A quintic that drives every singular value towards 1, and how often it is applied.
QUINTIC, ROUNDS = (3.4445, -4.7750, 2.0315), 5


class Muon:
    def __init__(self, filters: list[nn.Parameter], rate: Tensor) -> None:
        self._filters, self._rate = filters, rate
        # Padding with zeros changes nothing, and lets one batched product serve all filters.
        rows, columns = max(len(one) for one in filters), max(one[0].numel() for one in filters)
        self._gradients = torch.zeros(len(filters), rows, columns, device=rate.device)
        self._momentum = torch.zeros_like(self._gradients)
        # Gives each step the size of one of Adam's, so that both can share a rate.
        sizes = [0.2 * math.sqrt(max(len(one), one[0].numel())) for one in filters]
        self._sizes = torch.tensor(sizes, device=rate.device).view(-1, 1, 1)

    def _parts(self, padded: Tensor) -> list[Tensor]:
        return [
            part[: len(one), : one[0].numel()].view(one.shape) for part, one in zip(padded, self._filters, strict=True)
        ]

    @torch.no_grad()
    def step(self) -> None:
        for part, one in zip(self._parts(self._gradients), self._filters, strict=True):
            if one.grad is not None:
                part.copy_(one.grad)
        self._momentum.lerp_(self._gradients, 1 - MOMENTUM)
        change = _orthogonal(self._gradients.lerp(self._momentum, MOMENTUM)) * self._sizes * self._rate
        kept = 1 - WEIGHT_DECAY * self._rate
        for part, one in zip(self._parts(change), self._filters, strict=True):
            one.mul_(kept).sub_(part)


def _orthogonal(matrices: Tensor) -> Tensor:
    matrices = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-7)
    matrices, (a, b, c) = matrices.bfloat16() if matrices.is_cuda else matrices, QUINTIC
    for _ in range(ROUNDS):
        gram = matrices @ matrices.mT
        matrices = torch.baddbmm(matrices, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), matrices, beta=a)
    return matrices.float()
