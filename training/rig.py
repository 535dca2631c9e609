"""Parts of the rig that reach into the picture, and are neither bubbles nor dirt."""

import torch
from torch import Tensor
from torch.nn import functional

from .canvas import CANVAS, blur, coordinates, mottle, whole
from .dice import Dice

STEPS = 7


def parts(dice: Dice) -> tuple[Tensor, Tensor]:
    """Returns the share of each pixel that the rig hides, and the light that comes from there."""
    (first, faces), (second, _) = _nozzle(dice, 0.22), _nozzle(dice, 0.05)
    hidden = torch.stack([first, second, _round_opening(dice)]).amax(0)
    sheen = mottle(dice, dice.spread(2, 12), dice.spread(1, 6)) * whole(dice.chance(0.5) * dice.uniform(0, 0.9))
    sheen = sheen + blur(faces * first, dice.spread(0.4, 1.5)) * whole(dice.chance(0.7) * dice.uniform(0.2, 0.9))
    return blur(hidden, dice.spread(0.3, 2.5)).clamp(0, 1), whole(dice.spread(0.02, 0.3)) * sheen.exp()


def _nozzle(dice: Dice, chance: float) -> tuple[Tensor, Tensor]:
    """A nozzle, screw or probe is turned on a lathe, so its width changes in steps from its tip to its stem.

    Returns what it hides, and a random number for each of its faces, since each catches the light in its own way.
    """
    along, across = coordinates(dice.either(0.6, 0.05 * dice.normal(), dice.angle()))
    size = dice.spread(2.5, 55)
    along = (along - whole(dice.uniform(-120, 110))) / whole(size)
    across = (across - whole(dice.uniform(-120, 120))) / whole(size)
    ends = dice.spread(0.15, 2.2, STEPS).cumsum(1)
    widths = dice.uniform(0.25, 1.1, STEPS + 1)
    widths[:, -1:] = dice.uniform(0.12, 0.6)
    places = torch.linspace(0, 16, 512, device=dice.device).expand(dice.scenes, -1).contiguous()
    steps = torch.searchsorted(ends, places)
    profile = widths.gather(1, steps)
    profile = functional.avg_pool1d(functional.pad(profile[:, None], (3, 3), mode="replicate"), 7, 1)[:, 0]
    profile = profile * (places / dice.spread(0.1, 1.5)).clamp(max=1) ** dice.uniform(0.4, 1)
    thread = (places * dice.uniform(12, 40)).sin() * dice.chance(0.25) * 0.08
    place = (along * 32).clamp(0, 511).long().flatten(1)
    width = (profile * (1 + thread)).gather(1, place).view_as(along)
    bend = whole(0.02 * dice.normal()) * (along - whole(ends[:, -1].contiguous())).clamp(min=0) ** 1.5
    inside = ((width - (across - bend).abs()) * whole(size) + 0.5).clamp(0, 1) * (along > 0)
    # A hexagonal nut shows three faces side by side.
    side = (0.9 * (across - bend) / width.clamp(min=0.01) + 1.5).clamp(0, 2).long().flatten(1)
    faces = dice.normal(3 * (STEPS + 1)).gather(1, 3 * steps.gather(1, place) + side).view_as(along)
    return inside * whole(dice.chance(chance)), faces


def _round_opening(dice: Dice) -> Tensor:
    """A sight glass or an eyepiece leaves all round it dark."""
    along, across = coordinates(dice.angle())
    radius = dice.spread(25, 3 * CANVAS)
    centre = dice.uniform(0, 60) + (radius - 140).clamp(min=0) * dice.uniform(0.7, 1.2)
    outside = torch.hypot(along - whole(centre), across) - whole(radius)
    return torch.sigmoid(outside / whole(dice.spread(0.3, 6))) * whole(dice.chance(0.05))
