"""Solid particles and fibres, which are to be found and told from bubbles."""

import torch
from torch import Tensor

from . import bodies
from .canvas import CANVAS, blur, mottle, whole
from .clutter import ink, strands
from .dice import Dice
from .outlines import Outlines
from .shading import Shade, edge_line, glints
from .surface import Surface

MAX_SOLIDS = 90
FIBRES, PIECES = 6, 24


def solids(dice: Dice, wear_chance: float) -> Outlines:
    """Most rigs have a few specks of dust. Used oil also holds wear particles, which may outnumber its bubbles."""
    number = torch.arange(MAX_SOLIDS, device=dice.device)
    is_speck = number < 20
    median = dice.spread(3.2, 15)
    wear = (median * (dice.uniform(0.15, 0.55) * dice.normal(MAX_SOLIDS)).exp()).clamp(2.5, 50)
    radius = torch.where(is_speck, dice.spread(1, 4, MAX_SOLIDS), wear)
    specks = dice.chance(0.65) * dice.spread(1, 14)
    particles = dice.chance(wear_chance) * dice.spread(1.5, 70).minimum(9000 / median**2)
    exists = torch.where(is_speck, number < specks, number - 20 < particles)
    places = torch.complex(dice.uniform(0, CANVAS, MAX_SOLIDS), dice.uniform(0, CANVAS, MAX_SOLIDS))
    # Particles clump together.
    step = torch.polar((radius + radius.roll(1, 1)) * dice.uniform(0.3, 1, MAX_SOLIDS), dice.angle(MAX_SOLIDS))
    places = torch.where(dice.chance(dice.uniform(-0.1, 0.3), MAX_SOLIDS) > 0, places.roll(1, 1) + step, places)
    corners = bodies.fragment(dice, MAX_SOLIDS) * torch.polar(radius, dice.angle(MAX_SOLIDS))[..., None]
    return Outlines.of_polygons(corners + places[..., None], exists)


def solid_shade(surface: Surface, is_lit_in_front: bool) -> Shade:
    """A solid has no lens in it. It is opaque, or grainy, or clear with dark edges."""
    dice, objects = surface.dice, surface.objects
    tone = dice.either(0.7, dice.uniform(0.02, 0.3), dice.uniform(0.3, 0.7))
    tone = surface.each_object(tone + (1 - tone) * dice.uniform(0, 0.5) * dice.uniform(0, 1, objects))
    grain = surface.under(mottle(dice, dice.spread(0.7, 3))) * surface.each_scene(
        dice.chance(0.4) * dice.uniform(0, 0.4)
    )
    is_clear = surface.each_object(dice.chance(dice.chance(0.25) * 0.4, objects))
    passed = torch.lerp(tone, torch.ones_like(tone), is_clear * (1 - edge_line(surface))) * grain.exp()
    if not is_lit_in_front:
        return Shade(passed, torch.zeros_like(passed))
    sheen = surface.each_scene(dice.chance(0.4) * dice.spread(1, 4)) * (2 * grain).exp()
    return Shade(passed, sheen + glints(surface, 0.1, 2))


def fibres(dice: Dice) -> tuple[Tensor, Outlines]:
    """Returns the factor by which fibres change the light, and pieces along them with their half-width and heading."""
    x, y, step = strands(dice, FIBRES, chance=0.22, steps=(0.08, 0.65), curl=dice.spread(0.012, 0.07))
    half_width = dice.spread(0.8, 4)
    tone = dice.either(0.85, dice.uniform(0.04, 0.7), dice.uniform(1.5, 3))
    drawn = ink(dice, x, y, step, half_width)
    # A clear fibre is a cylindrical lens, with a light core.
    core = ink(dice, x, y, step, 0.3 * half_width) * whole(dice.chance(0.12) * (half_width > 2) * dice.uniform(0.4, 1))
    light = 1 + blur(drawn * (1 - core), dice.chance(0.5) * dice.uniform(0, 1.8)) * whole(tone - 1)
    every = x.shape[2] // PIECES
    heading = torch.atan2(y.diff(dim=2)[..., every // 2 :: every], x.diff(dim=2)[..., every // 2 :: every]).flatten(1)
    x, y, step = (values[..., every // 2 :: every].flatten(1) for values in (x, y, step))
    # The ink's edge lies a little beyond the half-width that it is given.
    pieces = Outlines(x, y, 1.13 * half_width.expand_as(x), torch.ones_like(x), heading, step > 0)
    return light.clamp(min=0.01), pieces
