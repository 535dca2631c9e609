"""Windows that are covered in small, weak lenses, each of which looks much like a bubble."""

import math

import torch
from torch import Tensor

from .canvas import CANVAS, blur, coordinates, filtered, gaussian, mottle, standardised, whole
from .dice import Dice

# A window's drops draw their sizes from a table of this side, which repeats.
TABLE_SIDE = 128


def etched(dice: Dice, chance: float) -> Tensor:
    """Etched or blasted glass is covered in shallow pits, each a weak lens.

    A pit's steep flank throws light out of the aperture, and its curvature gathers or spreads light, by the focus.
    """
    size, pits = dice.spread(0.9, 2.8), []
    density, elongation = dice.spread(0.006, 0.09), dice.spread(1, 1.5)
    for factor in (0.7, 1, 1.35):
        depths = dice.uniform(0.2, 1.2, CANVAS**2) * dice.chance(density / (size * factor) ** 2, CANVAS**2)
        spread = gaussian(size * factor, dice.angle(), elongation)
        pits.append(filtered(depths.view(-1, CANVAS, CANVAS), spread) * whole(math.tau * (size * factor) ** 2))
    noise = mottle(dice, size * dice.uniform(0.7, 1.3))
    # The glass between the pits is rough too, which tells them from small bubbles on a clear ground.
    height = standardised(torch.stack(pits).amax(0)) + noise * whole(dice.spread(0.35, 1.5))
    down, across = torch.gradient(height, dim=(1, 2))
    slope = (down**2 + across**2) / (down**2 + across**2).mean(dim=(1, 2), keepdim=True)
    flanks = (slope / whole(dice.uniform(1, 5))).tanh() * whole(dice.chance(0.7) * dice.spread(0.18, 1.3))
    focus = standardised(height - blur(height, 0.7 * size)) * whole(dice.either(0.75, 1, -1) * dice.spread(0.03, 0.25))
    relief = standardised(across) * whole(dice.chance(0.3) * dice.uniform(0, 0.15))
    return ((focus.tanh() + relief - flanks) * whole(dice.chance(chance))).exp()


def fogged(dice: Dice, chance: float) -> Tensor:
    """Condensation is a carpet of flat drops on the outside, with small ones in the gaps between the large."""
    largest, share = dice.uniform(2, 7), dice.spread(0.12, 1)
    rim, middle = whole(dice.chance(0.8) * dice.uniform(0.2, 0.9)), whole(dice.spread(0.1, 1.1))
    place, width = whole(dice.uniform(0.5, 0.95)), whole(dice.uniform(0.15, 0.38))
    # Out of focus, the light that a drop's rim loses lands around it.
    halo = whole(dice.chance(0.6) * dice.uniform(0.1, 0.5))
    light = torch.ones(dice.scenes, CANVAS, CANVAS, device=dice.device)
    for factor, filled in ((0.4, 1), (0.62, dice.uniform(0.6, 1)), (1, share), (1.4, share * dice.spread(0.02, 0.3))):
        reach = _reach_in_drops(dice, (factor * largest).clamp(min=1.2), filled)
        # Small drops blur away sooner, so the large ones can stand out like bubbles.
        strength = whole(min(factor, 1) ** dice.uniform(0, 1.5))
        drop = (1 + middle * (1 - (reach / place) ** 2).clamp(min=0)) * (
            1 - strength * rim * (-(((reach - place) / width) ** 2)).exp()
        )
        drop = drop + strength * halo * (-(((reach - 1.1) / 0.2) ** 2)).exp()
        light = torch.lerp(light, drop, torch.sigmoid(10 * (1.1 + 0.4 * halo - reach)))
    return blur(light, dice.uniform(0.3, 1.1)).clamp(min=0.05) ** whole(dice.chance(chance))


def _reach_in_drops(dice: Dice, radius: Tensor, filled: float | Tensor) -> Tensor:
    """Puts a drop in some squares of a warped grid. Returns each pixel's distance from its drop's centre, in radii."""
    warp, squash = whole(radius * dice.uniform(0.1, 0.7)), whole(dice.either(0.5, 1, dice.uniform(0.7, 1)))
    along, across = (
        (place + warp * mottle(dice, 1.6 * radius)) / whole(2.2 * radius) for place in coordinates(dice.angle())
    )
    along = along * squash + across.floor() / 2
    square = (along.floor().long() % TABLE_SIDE * TABLE_SIDE + across.floor().long() % TABLE_SIDE).flatten(1)
    size, x, y, luck = (dice.uniform(0, 1, TABLE_SIDE**2).gather(1, square).view_as(along) for _ in range(4))
    size = 0.27 + 0.18 * size
    dx, dy = ((place % 1) - 0.5 - (shift - 0.5) * (0.9 - 2 * size) for place, shift in ((along, x), (across, y)))
    return torch.hypot(dx, dy) / size + 9 * (luck > whole(filled + 0 * radius))
