"""What each cell of each head should say. `src/detect/proposal.rs` reads the same outputs."""

from typing import NamedTuple

import torch
from torch import Tensor

from . import labels
from .labels import Kind
from .outlines import SPOKES

STRIDES = (4, 8, 16, 32)
# The sizes that each head answers for. Neighbours overlap, so that no size falls between them.
SIZES = ((0, 11), (8, 24), (19, 52), (42, 135))
FIBRE_STRIDE = 8
RADIUS_IN_CELLS = 1.5
# A long object needs a wider view than a round one of its area, so its size grows with this power of its aspect.
SIZE_POWER = 0.4
# The outputs of a head.
LOGIT, OFFSET_X, OFFSET_Y, LOG_RADIUS, STRETCH_COS, STRETCH_SIN, LOG_BLUR, SOLID, FIBRE, FIRST_SPOKE = range(10)
OUTPUTS = FIRST_SPOKE + SPOKES

_NO_BID = 1 << 30
_OBJECT_BITS = 10


class Cells(NamedTuple):
    """Each field is `[scene, cell]`, over the cells of all heads in turn."""

    # The object that the cell speaks for.
    owner: Tensor
    # The duty is 1 if the cell must propose its owner, -1 if it may, and 0 if it has none.
    duty: Tensor
    x: Tensor
    y: Tensor
    stride: Tensor


def size_of(objects: Tensor) -> Tensor:
    return objects[..., labels.RADIUS] * (SIZE_POWER * objects[..., labels.STRETCH]).exp()


def assign(objects: Tensor, side: int) -> Cells:
    """Each object bids for the cells round its centre, and each cell goes to the nearest bidder."""
    x, y, size, duty = objects[..., labels.X], objects[..., labels.Y], size_of(objects), objects[..., labels.DUTY]
    # The frame hides the centre of a cut object, and more so of a long one.
    margin = torch.minimum(torch.minimum(x, side - x), torch.minimum(y, side - y))
    is_required = (duty > 0) & (size < 0.6 * side) & (margin > size * (objects[..., labels.STRETCH] - 0.6).clamp(0, 1))
    is_fibre = objects[..., labels.KIND] == float(Kind.FIBRE)
    number, heads = torch.arange(objects.shape[1], device=x.device)[:, None], []
    steps = torch.arange(16, device=x.device)
    for stride, (least, most) in zip(STRIDES, SIZES, strict=True):
        count = side // stride
        may = (duty != 0) & torch.where(is_fibre, stride == FIBRE_STRIDE, (size > 0.75 * least) & (size < 1.3 * most))
        must = is_required & (is_fibre | ((size >= least) & (size <= most)))
        column = (x[..., None] / stride - 1.5).floor().long() + steps % 4
        row = (y[..., None] / stride - 1.5).floor().long() + steps // 4
        distance = torch.hypot(x[..., None] / stride - column - 0.5, y[..., None] / stride - row - 0.5)
        reach = (0.3 * size[..., None] / stride).clamp(0.75, 1.3)
        is_hit = must[..., None] & (distance <= reach)
        bids = (
            may[..., None] & (distance <= reach + 0.3) & (column >= 0) & (column < count) & (row >= 0) & (row < count)
        )
        # A bid's cost and its bidder share an integer, so that one minimum finds the winner.
        cost = (1000 * distance).int() + 2000 * is_fibre[..., None] + 10_000 * ~is_hit
        bid = torch.where(bids, cost * (1 << _OBJECT_BITS) + number, _NO_BID).int().flatten(1)
        cell = ((row % count) * count + column % count).flatten(1)
        best = bid.new_full((len(bid), count**2), _NO_BID).scatter_reduce(1, cell, bid, "amin")
        duties = torch.where(best == _NO_BID, 0, torch.where(best < 10_000 << _OBJECT_BITS, 1, -1))
        index = torch.arange(count**2, device=x.device).expand_as(best)
        centres = [(index % count + 0.5) * stride, (index // count + 0.5) * stride]
        heads.append([best.long() % (1 << _OBJECT_BITS), duties, *centres, torch.full_like(centres[0], stride)])
    return Cells(*(torch.cat(parts, dim=1) for parts in zip(*heads, strict=True)))


def wanted(owners: Tensor, x: Tensor, y: Tensor, stride: Tensor) -> Tensor:
    """Returns `[..., output]` for the cells at `x` and `y`, given their owners' labels. The logit is left at 0."""
    dx, dy, angle = owners[..., labels.X] - x, owners[..., labels.Y] - y, owners[..., labels.ANGLE]
    is_solid, is_fibre = (owners[..., labels.KIND] == float(kind) for kind in (Kind.SOLID, Kind.FIBRE))
    # A fibre has no centre along its length, so a cell points at the nearest place on it.
    along = (dx * angle.cos() + dy * angle.sin()) * is_fibre
    outputs = [
        torch.zeros_like(dx),
        (dx - along * angle.cos()) / stride,
        (dy - along * angle.sin()) / stride,
        (owners[..., labels.RADIUS].clamp(min=0.5) / (RADIUS_IN_CELLS * stride)).log(),
        owners[..., labels.STRETCH] * (2 * angle).cos(),
        owners[..., labels.STRETCH] * (2 * angle).sin(),
        owners[..., labels.BLUR].clamp(min=0.1).log(),
        is_solid.float(),
        is_fibre.float(),
    ]
    return torch.cat([torch.stack(outputs, dim=-1), owners[..., labels.FIRST_SPOKE :]], dim=-1)
