"""What is no object at all: scratches, smudges, stray light, captions and scale bars."""

import math

import torch
from torch import Tensor

from .canvas import CANVAS, blur, defocus, filtered, gaussian, mottle, standardised, whole
from .dice import Dice

POINTS_IN_STROKE = 64


def marks(dice: Dice) -> Tensor:
    """Returns the factor by which scratches, and dust on the sensor, change the light."""
    lines = strands(dice, 14, chance=0.35, steps=(0.05, 1), curl=dice.chance(0.5) * dice.spread(0.002, 0.02))
    scratches = ink(dice, *lines, width=dice.spread(0.4, 0.9)) * whole(0.25 * dice.normal())
    smudges = (mottle(dice, dice.spread(2, 9)) - 2.5).clamp(0, 1) * whole(dice.chance(0.25) * dice.uniform(0, 0.07))
    # In a shrunk copy of a picture, fibres are such short hairs, and a few of them can suggest a ring.
    hairs = strands(dice, 60, chance=0.1, steps=(0.03, 0.2), curl=dice.spread(0.015, 0.06))
    lint = ink(dice, *hairs, width=dice.spread(0.35, 0.7)) * whole(dice.uniform(0.2, 0.8))
    return (1 - lint) * (1 + scratches).clamp(min=0.1) * (1 - smudges) * (1 - _dust(dice)).clamp(min=0.1)


def _dust(dice: Dice) -> Tensor:
    """Dust on a window or a lens is out of focus, and leaves a few spots that are fainter than a bubble's shadow."""
    size, spots = dice.spread(0.9, 3.5), []
    number, darkest = dice.chance(0.55) * dice.spread(0.5, 12), dice.spread(0.04, 0.22)
    for factor in (0.75, 1.1, 1.6):
        seeds = dice.chance(number / CANVAS**2, CANVAS**2) * dice.spread(0.15, 1, CANVAS**2) * darkest
        spread = gaussian(size * factor, dice.angle(), dice.spread(1, 1.5))
        spots.append(filtered(seeds.view(-1, CANVAS, CANVAS), spread) * whole(math.tau * (size * factor) ** 2))
    return torch.stack(spots).amax(0)


def stray_light(dice: Dice, chance: float) -> Tensor:
    """Ragged reflections, thrown on the walls by lamps and by bubbles out of sight."""
    size = dice.spread(1.5, 7)
    ragged = (
        mottle(dice, size, dice.spread(1.5, 4))
        + 0.6 * mottle(dice, size / 2.5, dice.spread(1, 3))
        + 0.5 * mottle(dice, 5 * size)
    )
    patches = (standardised(ragged) - whole(dice.uniform(1.6, 3))).clamp(min=0) ** whole(dice.uniform(0.7, 2))
    return patches * whole(dice.chance(chance) * dice.spread(0.2, 6))


def ghosts(dice: Dice, chance: float) -> Tensor:
    """A glint far out of focus is an even, faint disc, whose size says nothing of its bubble's."""
    size, discs = dice.spread(3, 22), []
    for factor in (0.65, 1, 1.5):
        seeds = dice.chance(dice.spread(0.3, 5) / CANVAS**2, CANVAS**2) * dice.uniform(0.2, 1, CANVAS**2)
        spread = defocus(size * factor / 2) * gaussian(size * dice.spread(0.05, 0.3), dice.angle(), dice.spread(1, 2))
        discs.append(filtered(seeds.view(-1, CANVAS, CANVAS), spread) * whole(math.pi * (size * factor) ** 2))
    return torch.stack(discs).sum(0).clamp(min=0) * whole(dice.chance(chance) * dice.spread(0.15, 1.5))


def strands(
    dice: Dice, count: int, chance: float, steps: tuple[float, float], curl: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Returns points along wandering lines as `[scene, line, point]`, and the length that each stands for."""
    points, shape = 6 * POINTS_IN_STROKE, (dice.scenes, count, -1)
    heading = dice.angle(count)[..., None] + dice.normal(count * points).view(shape).cumsum(2) * curl[..., None]
    step = dice.spread(*steps, count)[..., None]
    x = dice.uniform(0, CANVAS, count)[..., None] + (step * heading.cos()).cumsum(2)
    y = dice.uniform(0, CANVAS, count)[..., None] + (step * heading.sin()).cumsum(2)
    exists = dice.chance(chance) * dice.chance(dice.uniform(0.2, 1), count)
    return x, y, (step * exists[..., None]).expand_as(x)


def _glyphs(device: torch.device) -> Tensor:
    """`[glyph, point, xy]` in units of the height: 0, o, 8, 6, 9, 3, C, 1, 7, 4, m and a space."""

    def arc(y: float, width: float, height: float, start: float = 0, end: float = 1) -> Tensor:
        turn = torch.linspace(start, end, POINTS_IN_STROKE) * math.tau
        return torch.stack([width * turn.cos(), y + height * turn.sin()], dim=1)

    def line(*ends: float) -> Tensor:
        return torch.lerp(
            torch.tensor(ends[:2]), torch.tensor(ends[2:]), torch.linspace(0, 1, POINTS_IN_STROKE)[:, None]
        )

    zero, small, gone = arc(0, 0.28, 0.5), arc(0.15, 0.28, 0.35), line(0.0, 1e4, 0.0, 1e4)
    strokes = [
        (zero, zero),
        (small, small),
        (arc(-0.27, 0.22, 0.23), arc(0.23, 0.27, 0.27)),
        (arc(0.2, 0.27, 0.3), arc(0.1, 0.29, 0.6, 0.5, 0.83)),
        (arc(-0.2, 0.27, 0.3), arc(-0.1, 0.29, 0.6, 0, 0.33)),
        (arc(-0.26, 0.24, 0.24, -0.45, 0.25), arc(0.24, 0.26, 0.26, -0.25, 0.45)),
        (arc(0, 0.32, 0.5, 0.12, 0.88), gone),
        (line(0.05, -0.5, 0.05, 0.5), line(-0.18, -0.3, 0.05, -0.5)),
        (line(-0.27, -0.5, 0.27, -0.5), line(0.27, -0.5, -0.1, 0.5)),
        (line(0.15, -0.5, 0.15, 0.5), line(-0.3, 0.2, 0.3, 0.2)),
        (arc(0.5, 0.3, 0.68, 0.5, 1), line(0.0, -0.15, 0.0, 0.5)),
        (gone, gone),
    ]
    return torch.stack([torch.cat(pair) for pair in strokes]).to(device)


def caption(dice: Dice, pictures: Tensor) -> tuple[Tensor, Tensor]:
    """Burns in a line of text over a scale bar, sometimes on a plate. Also returns what the plate hides."""
    count, height = 9, dice.spread(7, 42)
    glyphs = _glyphs(dice.device)
    chosen = glyphs[dice.uniform(0, len(glyphs) - 1e-3, count).long()] * height[..., None, None]
    left, top, pitch = dice.uniform(-20, 250), dice.uniform(30, CANVAS - 30), height * dice.uniform(0.72, 0.95)
    x = (left + pitch * torch.arange(count, device=dice.device))[..., None] + chosen[..., 0]
    width, exists = height * dice.uniform(0.04, 0.1), dice.chance(0.09)
    text = ink(dice, x, top[..., None] + chosen[..., 1], (exists * height / 50)[..., None].expand_as(x), width)

    places = torch.arange(CANVAS, device=dice.device)

    def box(middle: Tensor, half_height: Tensor) -> Tensor:
        across = (places > left - pitch) & (places < left + count * pitch)
        return across[:, None] * ((places - middle).abs() < half_height)[:, :, None] * whole(exists)

    bar = box(top + height, width * dice.uniform(1, 3)) * whole(dice.chance(0.5))
    plate, tone = box(top, 1.4 * height) * whole(dice.chance(0.4)), whole(dice.chance(0.6))
    return torch.lerp(torch.lerp(pictures, 1 - tone, plate), tone, torch.maximum(text, bar)), plate


def ink(dice: Dice, x: Tensor, y: Tensor, length: Tensor, width: Tensor) -> Tensor:
    """From 0 to 1: lines of half-width `width` through points that each stand for `length` pixels."""
    is_inside = (x >= 0) & (x < CANVAS) & (y >= 0) & (y < CANVAS)
    place = (y.long() * CANVAS + x.long()) * is_inside
    density = torch.zeros(dice.scenes, CANVAS**2, device=dice.device).scatter_add_(
        1, place.flatten(1), (length * is_inside).flatten(1)
    )
    spread = blur(density.view(-1, CANVAS, CANVAS), width.clamp(min=0.6)) * whole(width) * math.sqrt(math.tau)
    return ((spread - 0.3) * 2.2).clamp(0, 1)
