"""What each cell of each head should say. `src/detect/network.rs` reads the same outputs."""

import torch
from torch import Tensor

from .canvas import SIDE
from .scene import Scenes

STRIDES = (4, 8, 16, 32)
# The radii that each head answers for. Neighbours overlap, so that no size falls between them.
RADII = ((0, 11), (8, 24), (19, 52), (42, 999))
RADIUS_IN_CELLS = 1.5
# The outputs after the logit, the bubble's clarity, then how much the cell counts:
# above 0 for a bubble, 0 for none, and below 0 if either will do.
OFFSET_X, OFFSET_Y, LOG_RADIUS, STRETCH_COS, STRETCH_SIN, LOG_BLUR, CLARITY, WEIGHT = range(8)
FIELDS = WEIGHT + 1


def encode(scenes: Scenes) -> list[Tensor]:
    """`[scene, field, y, x]` for each head."""
    return [_encode_head(scenes, stride, least, most) for stride, (least, most) in zip(STRIDES, RADII, strict=True)]


def _encode_head(scenes: Scenes, stride: int, least: float, most: float) -> Tensor:
    bubbles, side = scenes.bubbles, SIDE // stride
    radius, device = bubbles.radius[..., None], bubbles.x.device
    is_near_size = bubbles.exists[..., None] & (radius > 0.75 * least) & (radius < 1.3 * most)
    is_required = scenes.is_required[..., None] & (radius >= least) & (radius <= most)

    # Each bubble bids for the cells round its centre, and each cell goes to the nearest bidder.
    steps = torch.arange(-2, 3, device=device)
    column = (bubbles.x[..., None] / stride).floor().long() + steps.repeat(5)
    row = (bubbles.y[..., None] / stride).floor().long() + steps.repeat_interleave(5)
    dx, dy = bubbles.x[..., None] / stride - column - 0.5, bubbles.y[..., None] / stride - row - 0.5
    distance, reach = torch.hypot(dx, dy), (0.3 * radius / stride).clamp(min=0.75)
    is_hit = is_required & (distance <= reach)
    bids = is_near_size & (distance <= reach + 0.3) & (column >= 0) & (column < side) & (row >= 0) & (row < side)
    cost = torch.where(bids, distance + 10 * ~is_hit, torch.inf).flatten(1)
    cell = torch.where(bids, row * side + column, side * side).flatten(1)
    lowest = torch.full((len(cost), side * side + 1), torch.inf, device=device).scatter_reduce(1, cell, cost, "amin")
    cell = torch.where(cost == lowest.gather(1, cell), cell, side * side)

    # A crowd must not drown the scenes with few bubbles.
    weight = (16 / scenes.is_required.sum(1).clamp(min=16).view(-1, 1, 1)) ** 0.35
    stretch, twice = bubbles.stretch[..., None], 2 * bubbles.angle[..., None]
    values = [
        dx,
        dy,
        (radius / (RADIUS_IN_CELLS * stride)).log(),
        stretch * twice.cos(),
        stretch * twice.sin(),
        scenes.blur[..., None].log(),
        scenes.clarity[..., None],
        torch.where(is_hit, weight, -weight),
    ]
    stacked = torch.stack([value.expand_as(dx).flatten(1) for value in values], dim=1)
    targets = torch.zeros(len(cost), FIELDS, side * side + 1, device=device).scatter_(
        2, cell[:, None].expand_as(stacked), stacked
    )
    return targets[..., :-1].reshape(-1, FIELDS, side, side)


def mirrored(targets: Tensor, across: bool, down: bool, transposed: bool) -> Tensor:
    """The targets of a picture that was flipped along x, then along y, then transposed."""
    x_sign, y_sign = 1 - 2 * across, 1 - 2 * down
    dx, dy, log_radius, cos, sin, *rest = targets.flip([-1] * across + [-2] * down).unbind(1)
    dx, dy, sin = dx * x_sign, dy * y_sign, sin * x_sign * y_sign
    if transposed:
        return torch.stack([dy, dx, log_radius, -cos, sin, *rest], dim=1).transpose(-1, -2)
    return torch.stack([dx, dy, log_radius, cos, sin, *rest], dim=1)
