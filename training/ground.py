"""What lies behind the bubbles: the light's unevenness, the cell's walls, and the texture of its surfaces."""

import math

import torch
from torch import Tensor

from .canvas import CANVAS, blur, coordinates, mottle, standardised, whole
from .dice import Dice


def lighting(dice: Dice) -> Tensor:
    """About 1, with a slope, patches, and now and then a wall or the edge of a round window."""
    along, across = coordinates(dice.angle())
    slope = along / CANVAS * whole(dice.either(0.28, dice.uniform(1, 4), dice.uniform(0, 0.6)))
    patches = mottle(dice, dice.spread(15, 70)) * whole(dice.spread(0.01, 0.3))
    bend = whole(dice.chance(0.5) * dice.normal() / 900) * along**2
    wall = torch.sigmoid((across + bend - whole(dice.uniform(-20, 170))) / whole(dice.spread(0.4, 25)))
    # A rod or a pipe shades from light to dark and back.
    band = (-(((along - whole(dice.uniform(-120, 120))) / whole(dice.spread(30, 150))) ** 2)).exp()
    slope = slope - band * whole(dice.chance(0.12) * dice.uniform(-1, 3.5))
    return (slope + patches + wall * whole(dice.chance(0.22) * (1.3 * dice.normal() - 0.6))).exp()


def texture(dice: Dice, is_lit_in_front: bool) -> Tensor:
    """About 1. It holds no bubbles, though some of it is round. Metal is mostly brushed, and glass grainy."""
    brushed_chance, grainy = (0.45, 0.35) if is_lit_in_front else (0.2, 1)
    clouds = mottle(dice, dice.spread(2.5, 14)) * whole(dice.chance(0.5) * dice.spread(0.005, 0.16))
    brushed = mottle(dice, dice.spread(0.5, 3), dice.spread(4, 60)) * whole(
        dice.chance(brushed_chance) * dice.spread(0.01, 0.2)
    )
    rough = mottle(dice, dice.spread(0.7, 3), dice.spread(1, 2.5)) * whole(dice.chance(0.3) * dice.spread(0.01, 0.4))
    kind = whole(dice.uniform(0, 1))
    pattern = torch.where(kind < 0.47, _pebbles(dice), torch.where(kind < 0.75, _lattice(dice), _mesh(dice)))
    marks = (clouds + brushed + rough) * whole(dice.either(0.4, 0.1, 1))
    return (
        _spots(dice, 0.15 * grainy**2)
        * (marks + pattern * whole(dice.chance(0.22 * grainy) * dice.spread(0.02, 0.22))).exp()
    )


def _pebbles(dice: Dice) -> Tensor:
    """Frosted glass and orange-peel coatings: crowded blobs of one size."""
    size = dice.spread(0.9, 3.2)
    noise = mottle(dice, size)
    bumps = standardised(noise - blur(noise, size))
    sign = whole(dice.either(0.7, 1, -1))
    return sign * standardised(torch.sigmoid((bumps - whole(dice.uniform(0, 1.2))) * whole(dice.spread(1, 6))))


def tool_marks(dice: Dice, chance: float) -> Tensor:
    """Returns the light that the rows of dashes on a machined surface add, as a share of the ground's."""
    along, across = coordinates(dice.angle())
    pitch = dice.spread(8, 45)
    row = ((across % whole(pitch)) - whole(pitch) / 2) / whole(dice.spread(0.7, 2.8))
    phase = along * math.tau / whole(pitch * dice.uniform(0.7, 1.6)) + mottle(dice, pitch) * whole(dice.uniform(0, 1.5))
    dashes = (-(row**2)).exp() * torch.sigmoid(4 * (phase.cos() + whole(dice.uniform(-0.5, 0.6))))
    return dashes * (0.5 * mottle(dice, dice.spread(3, 40))).exp() * whole(dice.chance(chance) * dice.spread(0.1, 1.2))


def _spots(dice: Dice, chance: float) -> Tensor:
    """Pits and grains in a window, which pass a little more light. Unlike bubbles, they have no rim."""
    size, spots = dice.spread(0.9, 3), []
    for factor in (0.7, 1, 1.4):
        seeds = dice.chance(dice.spread(0.002, 0.03) / (size * factor) ** 2, CANVAS**2) * dice.uniform(
            0.3, 1.6, CANVAS**2
        )
        spots.append(blur(seeds.view(-1, CANVAS, CANVAS), size * factor) * whole(math.tau * (size * factor) ** 2))
    profile = (
        (torch.stack(spots).amax(0).clamp(min=0) * whole(dice.uniform(1, 2))).pow(whole(dice.uniform(1, 2.5))).tanh()
    )
    return 1 + profile * whole(dice.chance(chance) * dice.spread(0.08, 0.8))


def _lattice(dice: Dice) -> Tensor:
    """The dots of a diffuser, a screen or a fibre bundle."""
    along, across = coordinates(dice.angle())
    pitch, warp = dice.spread(4, 15), dice.uniform(0, 0.35)
    along, across = (place + whole(warp * pitch) * mottle(dice, 1.2 * pitch) for place in (along, across))
    turns = [(along * math.cos(turn) + across * math.sin(turn)) / whole(pitch) for turn in (0, 2.094, 4.189)]
    waves = torch.stack(turns).mul(math.tau).cos().sum(0) + whole(dice.uniform(0, 0.8)) * mottle(dice, pitch / 3)
    return whole(dice.either(0.7, 1, -1)) * standardised(torch.sigmoid((waves - 0.7) * whole(dice.spread(0.5, 4))))


def _mesh(dice: Dice) -> Tensor:
    """A counting grid, a wire mesh, or the marks of a ruler."""
    pitch, width = whole(dice.spread(7, 90)), whole(dice.spread(0.5, 2.5))
    along, across = ((-((((place % pitch) - pitch / 2) / width) ** 2)).exp() for place in coordinates(dice.angle()))
    return -4 * torch.maximum(along, across * whole(dice.chance(0.7)))
