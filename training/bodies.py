"""The outlines of bodies that are no ellipsoids, as complex `[scene, object, corner]` of unit radius."""

import math

import torch
from torch import Tensor

from .dice import Dice
from .outlines import CORNERS, turns


def deformed(dice: Dice, softness: Tensor) -> Tensor:
    """Returns rising bubbles, whose wide side lies along x. `softness` is 0 where surface tension keeps one round."""
    count, turn = softness.shape[1], turns(CORNERS, dice.device)

    def each(draw: Tensor) -> Tensor:
        return (draw * softness)[..., None]

    x, y = turn.cos(), turn.sin()
    # A lens has pointed ends, and a pillow blunt ones.
    y = y.sign() * y.abs() ** (each(dice.uniform(0, 0.35) * dice.normal(count).clamp(-1.5, 2))).exp()
    # The wake flattens the rear, as far as a spherical cap's.
    cap = each(dice.either(0.3, 1, dice.uniform(0, 0.6)) * dice.uniform(dice.uniform(0, 1), 1.15, count)).clamp(max=1)
    y = torch.where(y > 0, y * (1 - cap), y)
    y = y * (1 + each(dice.uniform(0, 0.3) * dice.normal(count).clamp(-2, 2)) * x)
    y = y * (-each(dice.uniform(0.1, 1.2) * dice.uniform(dice.uniform(0, 0.8), 1, count)) * (1 - 0.6 * cap)).exp()
    bend = each(dice.uniform(0, 0.1) * dice.normal(count).clamp(-2, 2))
    outline = torch.complex(x + 0 * y, y + bend * x**2)
    ripple = dice.spread(0.02, 0.25)
    for lobes in range(2, 7):
        wave = (lobes * turn + dice.angle(count)[..., None]).cos()
        outline = outline * (each(ripple * dice.normal(count).clamp(-2, 2) / (lobes - 0.5)) * wave).exp()
    return of_unit_radius(outline)


def slug(dice: Dice, half_width: Tensor, length: Tensor) -> Tensor:
    """Returns Taylor bubbles in pixels, with their tails at x = 0 and their noses at x = `length`."""
    count, turn = length.shape[1], torch.linspace(-math.pi / 2, math.pi / 2, CORNERS // 2, device=dice.device)

    def end(depth: Tensor, bluntness: Tensor) -> tuple[Tensor, Tensor]:
        depth = torch.minimum(depth * (1 + 0.05 * dice.normal(count)) * half_width, length / 2)[..., None]
        drop = depth * (1 - turn.cos().clamp(min=0) ** bluntness[..., None])
        return drop, half_width[..., None] * turn.sin()

    is_slow = dice.chance(0.35)
    one = torch.ones_like(is_slow)
    nose_drop, nose_y = end(torch.lerp(dice.uniform(0.8, 1.7), one, is_slow), one)
    tail_drop, tail_y = end(
        torch.lerp(dice.uniform(-0.5, 1.1).clamp(min=0.02), one, is_slow), dice.either(0.7, 1, dice.uniform(0.5, 1))
    )
    taper = 1 - dice.chance(0.3) * dice.uniform(0, 0.15)
    nose = torch.complex(length[..., None] - nose_drop, nose_y * taper[..., None])
    return torch.cat([nose, torch.complex(tail_drop, -tail_y)], dim=2)


def fragment(dice: Dice, count: int) -> Tensor:
    """Returns wear particles and grit: cleaved along planes, torn, or worn round."""
    turn, most_faces = turns(CORNERS, dice.device), 9
    faces = dice.uniform(3, most_faces + 1, count).floor()[..., None]
    inverse = torch.full((dice.scenes, count, CORNERS), 0.55, device=dice.device)
    for face in range(most_faces):
        normal = (face + dice.uniform(-0.38, 0.38, count)[..., None]) * math.tau / faces
        distance = dice.uniform(0.62, 1.1, count)[..., None] + 99 * (face >= faces)
        inverse = torch.maximum(inverse, (turn - normal).cos() / distance)
    roughness = dice.either(0.7, dice.spread(0.02, 0.2), 0) * dice.uniform(0.5, 1.3, count)
    log_radius = -inverse.log() * dice.either(0.5, 1, dice.uniform(0.2, 1))[..., None]
    slope = dice.uniform(0.4, 1.1)
    for lobes in range(3, 14):
        size = roughness * dice.normal(count) / (lobes / 2) ** slope
        log_radius += size[..., None] * (lobes * turn + dice.angle(count)[..., None]).cos()
    outline = torch.polar(log_radius.exp(), turn + 0 * log_radius)
    elongation = (dice.spread(0.1, 1.5) * dice.uniform(0, 1, count) ** 1.5).exp()[..., None]
    return of_unit_radius(torch.complex(outline.real * elongation, outline.imag))


def of_unit_radius(corners: Tensor) -> Tensor:
    area = (corners.conj() * corners.roll(-1, 2)).imag.sum(2, keepdim=True) / 2
    return (corners - corners.mean(2, keepdim=True)) / (area.clamp(min=1e-3) / math.pi).sqrt()
