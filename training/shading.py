"""The parts from which the looks of bubbles are put together."""

from typing import NamedTuple

import torch
from torch import Tensor

from .surface import Surface


class Shade(NamedTuple):
    """What a point lets through from behind, and the light that it adds. The ground's is 1."""

    passed: Tensor
    added: Tensor


def inside(distance: Tensor, softness: float | Tensor) -> Tensor:
    return torch.sigmoid(distance / softness)


def towards(surface: Surface, direction: Tensor, jitter: float = 0.08) -> Tensor:
    """1 on the side that faces the direction, and -1 opposite."""
    return (surface.bearing - surface.varied(direction, jitter)).cos()


def edge_line(surface: Surface, least_share: float = 0.01, most_share: float = 0.2) -> Tensor:
    """A band inside the outline. Diffraction keeps it about a pixel wide, however small the bubble."""
    dice = surface.dice
    share = surface.varied(dice.spread(least_share, most_share).log(), 0.1).exp()
    width = torch.maximum(share * surface.radius, surface.each_scene(dice.uniform(0.7, 2.2)))
    return inside(
        width.clamp(max=0.6 * surface.radius) - surface.depth, 0.15 + width * surface.each_scene(dice.spread(0.02, 0.5))
    )


def ring(surface: Surface, least: float, most: float) -> Tensor:
    """A thin bright circle: a lamp, or a ray that was reflected inside."""
    dice = surface.dice
    width = torch.hypot(surface.each_scene(dice.spread(0.015, 0.1)), 0.35 / surface.radius)
    return (-0.5 * ((surface.reach - surface.varied(dice.uniform(least, most), 0.01)) / width) ** 2).exp()


def glints(surface: Surface, chance: float, brightest: float) -> Tensor:
    """Up to three lamps, each mirrored in the near wall and, turned over, in the far one."""
    dice, reach = surface.dice, surface.reach
    light, has_any = torch.zeros_like(reach), dice.chance(chance)
    for lamp_chance in (1, 0.35, 0.15):
        distance, facing = surface.varied(dice.uniform(0, 0.85), 0.03), towards(surface, dice.angle())
        size = surface.each_scene(dice.spread(0.035, 0.24)) ** 2 + (0.3 / surface.radius) ** 2
        power = has_any * dice.chance(lamp_chance) * dice.spread(0.3, brightest)
        for side, share in ((1, power), (-1, power * dice.chance(0.45) * dice.uniform(0.2, 1))):
            square = reach**2 + distance**2 - 2 * side * reach * distance * facing
            light += (
                surface.varied(share, 0.2 * share).clamp(min=0) * (-0.5 * (square.clamp(min=0) / size) ** 1.5).exp()
            )
    return light


def faded(surface: Surface, shade: Shade, chance: float, least: float) -> Shade:
    """Stray light, and cloudy oil between bubble and camera, take contrast away."""
    dice = surface.dice
    strength = dice.either(chance, dice.spread(least, 1), 1)
    strength = surface.each_object(strength * (1 - dice.uniform(0, 0.45) * dice.uniform(0, 1, surface.objects)))
    return Shade(1 + (shade.passed - 1) * strength, shade.added * strength)


def turned(surface: Surface, direction: Tensor, jitter: float | Tensor) -> tuple[Tensor, Tensor]:
    """Each point on the unit disc, along and across a direction."""
    bearing, reach = surface.bearing - surface.varied(direction, jitter), surface.reach.clamp(max=1)
    return reach * bearing.cos(), reach * bearing.sin()
