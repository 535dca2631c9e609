"""Where ellipsoidal bubbles lie, and their sizes."""

import math

import torch
from torch import Tensor

from .canvas import CANVAS
from .dice import Dice
from .outlines import Outlines

MAX_BUBBLES = 780
RADII = (1.9, 135.0)


def gaps(x: Tensor, y: Tensor) -> Tensor:
    return torch.hypot(x[:, :, None] - x[:, None], y[:, :, None] - y[:, None]) + 1e-3


def scatter(
    dice: Dice, is_packed: bool, largest_median: float, least_median: float = 2.7, overlap_chance: float = 0.6
) -> Outlines:
    """Returns bubbles, the largest first. Packed ones touch; loose ones may overlap, as if at other depths."""
    count = MAX_BUBBLES
    median = dice.spread(5 if is_packed else least_median, largest_median)
    width = dice.either(0.25, dice.uniform(0.01, 0.12), dice.uniform(0.15, 0.75))
    giants = dice.chance(0.3) * dice.chance(0.02, count) * dice.uniform(0.5, 3, count)
    radius = (median * (width * dice.normal(count) + giants).exp()).clamp(*RADII)
    # Large bubbles often come with a haze of tiny satellites.
    radius = torch.lerp(
        radius, dice.uniform(2.3, 7, count), dice.chance(dice.chance(0.3) * dice.uniform(0.3, 0.97), count)
    )
    cover = (
        dice.uniform(0.45, 1.0) if is_packed else dice.either(0.6, dice.uniform(0.08, 0.7), dice.spread(0.0015, 0.2))
    )
    # Packed scenes also hold loose ones that are half-way through merging.
    is_merging = dice.chance(0.27 if is_packed else 0)
    cover = torch.lerp(cover, dice.uniform(0.1, 0.5), is_merging)
    areas = math.pi * radius**2
    exists = (areas.cumsum(1) - areas < cover * CANVAS**2) & (dice.chance(0.96) > 0)
    radius, order = (radius * exists).sort(dim=1, descending=True)
    exists, radius = exists.gather(1, order), radius.clamp(min=1)

    # The least distance between centres, as a share of the sum of the radii.
    loose_spacing = dice.either(overlap_chance, dice.uniform(0.38, 1), dice.uniform(1, 1.4))
    spacing = dice.uniform(0.92, 1.04) if is_packed else loose_spacing
    spacing = torch.lerp(spacing, dice.uniform(0.38, 0.8), is_merging)
    x, y = dice.uniform(0, CANVAS, count), dice.uniform(0, CANVAS, count)
    sticking = torch.maximum(is_merging, dice.chance(0.6 if is_packed else 0.4))
    x, y = _cluster(dice, x, y, radius, spacing, share=sticking * dice.uniform(0, 1))
    x, y, is_clear = push_apart(x, y, radius * spacing, exists, rounds=24 if is_packed else 6)
    # Now and then a small one lies in front of a large one, or behind it.
    is_clear |= (dice.chance(0 if is_packed else 0.15) * dice.chance(0.3, count) > 0) & (radius < 0.3 * radius[:, :1])

    flattening = dice.either(0.5, dice.uniform(0, 0.08), dice.uniform(0.1, 1.2)) * (0.25 if is_packed else 1)
    # Surface tension keeps the small ones round.
    stretch = flattening * dice.uniform(dice.uniform(0, 0.7), 1, count) * (radius / median).pow(0.6).clamp(max=1)
    stretch = stretch * ((radius - 1.5) / 3).clamp(max=1)
    angle = dice.angle() + dice.spread(0.1, 3) * dice.normal(count)
    return Outlines(x, y, radius, stretch, angle, exists & is_clear)


def _cluster(dice: Dice, x: Tensor, y: Tensor, radius: Tensor, spacing: Tensor, share: Tensor) -> tuple[Tensor, Tensor]:
    """Puts `share` of the bubbles against a larger one."""
    count = radius.shape[1]
    host = (dice.uniform(0, 1, count) * torch.arange(count, device=dice.device)).long()
    sticks, angle = dice.chance(share, count) > 0, dice.angle(count)
    sticks[:, 0] = False
    distance = spacing * (radius + radius.gather(1, host))
    for _ in range(3):
        x = torch.where(sticks, x.gather(1, host) + distance * angle.cos(), x)
        y = torch.where(sticks, y.gather(1, host) + distance * angle.sin(), y)
    return x, y


def push_apart(
    x: Tensor, y: Tensor, reach: Tensor, exists: Tensor, rounds: int, pace: float = 1.2
) -> tuple[Tensor, Tensor, Tensor]:
    """Returns the new places, and which bubbles ended clear of every larger one."""
    wanted = (reach[:, :, None] + reach[:, None]) * (exists[:, :, None] & exists[:, None])
    yielding = pace * reach[:, None] ** 2 / (reach[:, :, None] ** 2 + reach[:, None] ** 2)
    yielding *= 1 - torch.eye(x.shape[1], device=x.device)
    for _ in range(rounds):
        push = (wanted / gaps(x, y) - 1).clamp_(0, 50).mul_(yielding)
        places = torch.stack([x, y], dim=2)
        x, y = (places + places * push.sum(2, keepdim=True) - push @ places).unbind(2)
    tolerance = 0.3 * torch.minimum(reach[:, :, None], reach[:, None])
    return x, y, ~(gaps(x, y) < wanted - tolerance).tril(-1).any(2)
