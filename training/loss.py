"""How wrong the heads are, and the threshold that rendered scenes call for."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn import functional

from . import labels, targets
from .labels import Kind
from .targets import FIBRE, FIRST_SPOKE, LOG_BLUR, LOG_RADIUS, LOGIT, OFFSET_X, SOLID, STRETCH_COS, STRIDES, Cells

WEIGHTS = {"score": 2, "ellipse": 1, "contour": 16, "blur": 0.25, "kind": 0.9, "wavering": 3}
# How much less sure the network should be of a bubble that can just be made out.
FAINT_DOUBT = 0.2
# A solid counts less than a bubble, and a fibre has many cells.
KIND_WEIGHTS = {Kind.BUBBLE: 1, Kind.SOLID: 0.7, Kind.FIBRE: 0.25, Kind.UNKNOWN: 0.7}
# Most outlines are ellipses, so the median spoke is 0, and an absolute error alone would teach nothing else.
# Errors below this are squared, and an ellipse's count for this share.
SMALL_SPOKE_ERROR, ELLIPSE_SHARE = 0.02, 0.15
# The default threshold has the best F-score with this beta, which weighs precision above recall.
BETA = 0.5


def losses(heads: list[Tensor], objects: Tensor, twins: int) -> Tensor:
    """Returns the losses that `WEIGHTS` names. The last `twins` scenes are the first ones, cropped elsewhere."""
    side = heads[0].shape[-1] * STRIDES[0]
    outputs, cells = torch.cat([head.flatten(2).mT for head in heads], dim=1), targets.assign(objects, side)
    owners = objects.gather(1, cells.owner[..., None].expand(-1, -1, labels.FIELDS))
    wanted = targets.wanted(owners, cells.x, cells.y, cells.stride)
    errors, kind = (outputs - wanted).abs(), owners[..., labels.KIND]
    is_fibre = kind == float(Kind.FIBRE)

    # A crowd must not drown the scenes with few bubbles.
    required = (objects[..., labels.DUTY] > 0) & (objects[..., labels.KIND] < float(Kind.FIBRE))
    crowd = (16 / required.sum(1, keepdim=True).clamp(min=16)) ** 0.35
    weight = crowd * _size_weight(targets.size_of(owners))
    weight = weight * sum(share * (kind == float(one)) for one, share in KIND_WEIGHTS.items())
    weight = weight * (1 + 0.4 * (owners[..., labels.STRETCH] - 1).clamp(0, 2))
    # Empty cells are weighed to match, or scores would run low in a crowd and high for large objects.
    empty = 0.85 * crowd**0.6 * _size_weight(2.2 * cells.stride) * (cells.duty == 0)
    # Where either score will do, the cell may propose, so it should still know the object.
    must, may = weight * (cells.duty > 0), weight * (cells.duty < 0)

    size = torch.where(is_fibre, 6, targets.size_of(owners).clamp(min=1))
    misplacement = (
        errors[..., OFFSET_X:LOG_RADIUS].sum(2) * cells.stride / size
        + 2.5 * errors[..., LOG_RADIUS]
        + 0.5 * errors[..., STRETCH_COS:LOG_BLUR].sum(2)
    )
    # A cell that places its bubble badly should be less sure of it, so that the merge prefers another.
    # Nobody can place a tiny or blurred one to a small share of its radius, so those are judged more mildly.
    # So is a slug, whose ends are found by tracing.
    mildness = size / (size + 5 + 2.5 * owners[..., labels.BLUR]) / (1 + 0.45 * owners[..., labels.STRETCH] ** 2)
    score = (1 - 0.38 * misplacement.detach() * mildness).clamp(0.3, 1)
    score = (cells.duty > 0) * score * (1 - FAINT_DOUBT * (1 - owners[..., labels.CLARITY]))
    logit = outputs[..., LOGIT]
    surprise = _cross_entropy(logit, score) * (logit.sigmoid() - score).abs() ** 1.5
    confusion = _cross_entropy(outputs[..., SOLID], wanted[..., SOLID]) * (kind != float(Kind.UNKNOWN)) * ~is_fibre
    confusion = confusion + _cross_entropy(outputs[..., FIBRE], wanted[..., FIBRE])
    spokes = wanted[..., FIRST_SPOKE:]
    distortion = functional.smooth_l1_loss(outputs[..., FIRST_SPOKE:], spokes, reduction="none", beta=SMALL_SPOKE_ERROR)
    has_contour = (spokes.abs().amax(2) > 0.01) & (kind == float(Kind.BUBBLE))
    parts = [
        surprise * (must + empty),
        misplacement * (must + 0.3 * may),
        distortion.mean(2) * torch.where(has_contour, 1, ELLIPSE_SHARE) * (must + 0.08 * may),
        errors[..., LOG_BLUR] * (must + 0.3 * may),
        confusion * (must + 0.3 * may),
    ]
    sums = torch.stack([part.sum() for part in parts]) / (must.sum() + 1)
    return torch.cat([sums, _wavering(logit, cells, objects, side, twins)[None]])


def _size_weight(size: Tensor) -> Tensor:
    """Large objects are few, and hold most of the gas."""
    return (size / 10).clamp(1, 9).sqrt()


def _cross_entropy(logit: Tensor, wanted: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logit, wanted, reduction="none")


def _best_scores(logit: Tensor, cells: Cells, count: int) -> Tensor:
    """Returns each object's best score as `[scene, object]`, or 0 if it has no cell."""
    # Cells without an owner add nothing, and are spread out so that they do not queue for one address.
    owner = torch.where(cells.duty != 0, cells.owner, torch.arange(logit.shape[1], device=logit.device) % count)
    scores = logit.sigmoid() * (cells.duty != 0)
    return scores.new_zeros(len(scores), count).scatter_reduce(1, owner, scores, "amax")


def _wavering(logit: Tensor, cells: Cells, objects: Tensor, side: int, twins: int) -> Tensor:
    """Returns the mean squared difference between an object's scores in two crops of its scene."""
    best = _best_scores(logit, cells, objects.shape[1])
    offset = (objects[..., labels.X : labels.Y + 1] - side / 2).abs().amax(2)
    is_whole = (offset + targets.size_of(objects) + 4 < side / 2) & (objects[..., labels.KIND] != float(Kind.FIBRE))
    is_in_both = (is_whole & (best > 0))[:twins] & (is_whole & (best > 0))[-twins:]
    return ((best[:twins] - best[-twins:]) ** 2 * is_in_both).sum() / (is_in_both.sum() + 1)


def threshold(batches: Iterable[tuple[list[Tensor], Tensor]]) -> float:
    """Returns the logit at which the proposals of bubbles have the best F-score."""
    hits, strays = [], []
    for heads, objects in batches:
        cells = targets.assign(objects, heads[0].shape[-1] * STRIDES[0])
        logit = torch.cat([head[:, LOGIT].flatten(1) for head in heads], dim=1)
        is_bubble = (objects[..., labels.DUTY] > 0) & (objects[..., labels.KIND] == float(Kind.BUBBLE))
        best = _best_scores(logit, cells, objects.shape[1])
        hits.append(best[is_bubble & (best > 0)].logit())
        # A proposal is a cell that scores above its neighbours.
        is_peak = [(head[:, LOGIT] == functional.max_pool2d(head[:, LOGIT], 3, 1, 1)) for head in heads]
        is_stray = [
            peak & (head[:, SOLID] < 0) & (head[:, FIBRE] < 0) for peak, head in zip(is_peak, heads, strict=True)
        ]
        strays.append(logit[torch.cat([one.flatten(1) for one in is_stray], dim=1) & (cells.duty == 0) & (logit > -2)])
    found, false = torch.cat(hits), torch.cat(strays)
    logits = torch.linspace(-1.5, 1.5, 61, device=found.device)
    right, wrong = ((values[:, None] > logits).sum(0) for values in (found, false))
    best_index = int((right / (right + wrong + BETA**2 * len(found) + 1)).argmax())
    for index in sorted({*range(10, 51, 5), best_index}):
        recall, share = right[index] / max(len(found), 1), wrong[index] / (right[index] + wrong[index] + 1)
        print(f"At a logit of {logits[index]:5.2f}, {recall:.1%} are found and {share:.2%} are false")
    return float(logits[best_index])
