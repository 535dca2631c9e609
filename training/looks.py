"""How a bubble looks under each kind of light, from where a sphere sends the camera's rays."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from .canvas import mottle
from .surface import Surface


class Shade(NamedTuple):
    """What a point lets through from behind, and the light that it adds. The ground's is 1."""

    passed: Tensor
    added: Tensor


def _inside(distance: Tensor, softness: float | Tensor) -> Tensor:
    return torch.sigmoid(distance / softness)


def _towards(surface: Surface, direction: Tensor, jitter: float = 0.08) -> Tensor:
    """1 on the side that faces the direction, and -1 opposite."""
    return (surface.bearing - surface.varied(direction, jitter)).cos()


def _edge_line(surface: Surface, least_share: float = 0.01, most_share: float = 0.2) -> Tensor:
    """A band inside the outline. Diffraction keeps it about a pixel wide, however small the bubble."""
    dice = surface.dice
    share = surface.varied(dice.spread(least_share, most_share).log(), 0.1).exp()
    width = torch.maximum(share * surface.radius, surface.each_scene(dice.uniform(0.7, 2.2)))
    return _inside(
        width.clamp(max=0.6 * surface.radius) - surface.depth, 0.15 + width * surface.each_scene(dice.spread(0.02, 0.5))
    )


def _ring(surface: Surface, least: float, most: float) -> Tensor:
    """A thin bright circle: a lamp, or a ray that was reflected inside."""
    dice = surface.dice
    width = torch.hypot(surface.each_scene(dice.spread(0.015, 0.1)), 0.35 / surface.radius)
    return (-0.5 * ((surface.reach - surface.varied(dice.uniform(least, most), 0.01)) / width) ** 2).exp()


def _glints(surface: Surface, chance: float, brightest: float) -> Tensor:
    """Up to three lamps, each mirrored in the near wall and, turned over, in the far one."""
    dice, reach = surface.dice, surface.reach
    light, has_any = torch.zeros_like(reach), dice.chance(chance)
    for lamp_chance in (1, 0.35, 0.15):
        distance, facing = surface.varied(dice.uniform(0, 0.85), 0.03), _towards(surface, dice.angle())
        size = surface.each_scene(dice.spread(0.035, 0.24)) ** 2 + (0.3 / surface.radius) ** 2
        power = has_any * dice.chance(lamp_chance) * dice.spread(0.3, brightest)
        for side, share in ((1, power), (-1, power * dice.chance(0.45) * dice.uniform(0.2, 1))):
            square = reach**2 + distance**2 - 2 * side * reach * distance * facing
            light += (
                surface.varied(share, 0.2 * share).clamp(min=0) * (-0.5 * (square.clamp(min=0) / size) ** 1.5).exp()
            )
    return light


def _faded(surface: Surface, shade: Shade, chance: float, least: float) -> Shade:
    """Stray light, and cloudy oil between bubble and camera, take contrast away."""
    dice = surface.dice
    strength = dice.either(chance, dice.spread(least, 1), 1)
    strength = surface.each_object(strength * (1 - dice.uniform(0, 0.45) * dice.uniform(0, 1, surface.objects)))
    return Shade(1 + (shade.passed - 1) * strength, shade.added * strength)


def back_lit(surface: Surface) -> Shade:
    """A ray is bright if refraction still leads it to the light, which may be small, wide or off to one side."""
    dice = surface.dice
    ripple = surface.under(mottle(dice, dice.spread(2, 12))) * surface.each_scene(
        dice.chance(0.3) * dice.uniform(0, 0.16)
    )
    height = (surface.reach * (1 + ripple)).clamp(0, 1)
    index = surface.each_scene(dice.either(0.75, dice.uniform(1.3, 1.5), dice.uniform(1.05, 1.3)))
    bend = 2 * ((height * index).clamp(max=1).asin() - height.asin())
    is_trapped = _inside(height * index - 1, 0.01)
    source = dice.spread(0.08, 1.3)
    offset = surface.varied(dice.chance(0.4) * dice.uniform(0, 0.9) * source, 0.08 * source)
    miss = (bend**2 + offset**2 - 2 * bend * offset * _towards(surface, dice.angle())).clamp(min=0).sqrt()
    oblong = 1 + surface.each_scene(dice.chance(0.25) * dice.uniform(0, 0.5)) * (
        2 * _towards(surface, dice.angle()) ** 2 - 1
    )
    half_width = surface.varied(source.log(), dice.uniform(0, 0.25)).exp() * oblong
    seen = _inside(half_width - miss, half_width * surface.each_scene(dice.spread(0.04, 0.5))) * (1 - is_trapped)

    floor = surface.each_scene(dice.spread(0.01, 0.5))
    passed = floor + (surface.each_scene(dice.uniform(0.6, 1.15)) - floor) * seen
    # Neighbours and the room's walls show as arcs in the dark rim.
    arcs = _ring(surface, 0.65, 0.92) * (
        1 + surface.each_scene(dice.uniform(0, 0.8)) * surface.under(mottle(dice, dice.spread(2, 10)))
    )
    passed = passed + arcs.clamp(min=0) * surface.each_scene(dice.chance(0.35) * dice.spread(0.05, 0.6))
    return _faded(surface, Shade(passed, _glints(surface, 0.15, 1.5)), 0.45, 0.2)


def silhouette(surface: Surface) -> Shade:
    """In parallel light, or under-resolved, a bubble's bright middle shrinks to little or nothing."""
    dice = surface.dice
    middle = _inside(surface.each_scene(dice.uniform(0.05, 0.5)) - surface.reach, 0.08)
    passed = surface.each_scene(dice.spread(0.03, 0.6)) + middle * surface.each_scene(
        dice.chance(0.7) * dice.uniform(0, 0.3)
    )
    return _faded(surface, Shade(passed, torch.zeros_like(passed)), 0.4, 0.4)


def droplet(surface: Surface) -> Shade:
    """Two liquids differ little in index: a thin line, fringes within it, and perhaps something afloat."""
    dice, reach = surface.dice, surface.reach.clamp(max=1)
    slope = surface.each_scene(dice.chance(0.35) * 0.25 * dice.normal()) * _towards(surface, dice.angle()) * reach**2
    body = surface.varied(dice.uniform(0.8, 1.2), 0.02) + surface.each_scene(0.13 * dice.normal()) * reach**4 + slope
    fringes = (surface.depth * surface.each_scene(dice.spread(0.5, 2))).sin() * (-surface.depth.clamp(min=0) / 5).exp()
    body = body + fringes * surface.each_scene(dice.chance(0.35) * 0.22 * dice.normal())
    body = body + _ring(surface, 0.5, 0.92) * surface.each_scene(dice.chance(0.3) * 0.2 * dice.normal())
    # A small drop is a strong lens: its middle is bright on one side of the focus, and dark on the other.
    focus = dice.chance(0.55) * dice.either(0.8, dice.uniform(0.1, 0.9), dice.uniform(-0.4, 0))
    body = (
        body
        + surface.varied(focus, 0.4 * focus) * (-((reach / 0.5) ** 2)).exp() * (6 / surface.radius).clamp(max=1) ** 1.5
    )
    contents = surface.under(mottle(dice, dice.spread(0.6, 3), dice.spread(1, 3)))
    is_filled = dice.chance(0.35) * dice.chance(dice.uniform(0.2, 1.2), surface.objects)
    body = body * (-(contents**3).clamp(-2, 5) * surface.each_object(is_filled * dice.spread(0.01, 0.14))).exp()

    darkness = surface.varied(dice.either(0.9, dice.uniform(0.1, 0.8), dice.uniform(1.2, 2)), 0.04)
    uneven = 1 + surface.each_scene(dice.chance(0.35) * dice.uniform(0, 0.7)) * _towards(surface, dice.angle())
    passed = body + (darkness - body) * (_edge_line(surface) * uneven).clamp(max=1)
    return _faded(surface, Shade(passed.clamp(min=0.02), _glints(surface, 0.1, 1)), 0.35, 0.3)


def front_lit(surface: Surface) -> Shade:
    """Reflection grows towards the rim, and is total beyond the critical angle. Lamps show as glints or a ring."""
    dice, reach = surface.dice, surface.reach.clamp(max=1)
    fresnel = reach ** surface.each_scene(dice.spread(2, 12))
    total = _inside(reach - surface.each_scene(dice.uniform(0.62, 0.88)), surface.each_scene(dice.spread(0.015, 0.1)))
    rim = torch.lerp(
        torch.lerp(fresnel, total, surface.each_scene(dice.chance(0.4))),
        _edge_line(surface),
        surface.each_scene(dice.chance(0.35)),
    )
    rim = rim * (1 + surface.each_scene(dice.uniform(0, 1)) * _towards(surface, dice.angle()))
    lamps = (surface.bearing * surface.each_scene(dice.uniform(5, 20).round())).cos() * surface.each_scene(
        dice.chance(0.4)
    )
    ring_lamp = _ring(surface, 0.15, 0.75) * (1 + lamps) * surface.each_scene(dice.chance(0.35) * dice.spread(0.3, 5))
    power = surface.varied(dice.either(0.8, dice.spread(0.3, 5), -dice.uniform(0.2, 0.45)), 0.06)
    added = rim * power.clamp(min=0) + ring_lamp + _glints(surface, 0.7, 8)
    passed = surface.each_scene(dice.uniform(0.55, 1.25)) * (1 + rim * power.clamp(max=0))
    return _faded(surface, Shade(passed, added), 0.3, 0.35)


def side_lit(surface: Surface) -> Shade:
    """Oblique light gives relief: a bright crescent on one side, and a dark one opposite."""
    dice, reach = surface.dice, surface.reach.clamp(max=1)
    facing = _towards(surface, dice.angle() + math.pi * dice.chance(dice.chance(0.3) / 2, surface.objects), jitter=0.2)
    # The crescents may fade before the outline, where the surface turns away from the light.
    fading = 1 - surface.each_scene(dice.chance(0.55) * dice.uniform(0.4, 0.95)) * _inside(
        reach - surface.each_scene(dice.uniform(0.55, 0.9)), 0.06
    )
    relief = (
        facing
        * reach ** surface.each_scene(dice.spread(0.7, 5))
        * surface.varied(dice.uniform(0.3, 1.5), 0.15)
        * fading
    )
    # Often only the bright one shows.
    relief = torch.lerp(relief, relief.clamp(min=0), surface.each_scene(dice.chance(0.5) * dice.uniform(0.5, 1)))
    relief += surface.under(mottle(dice, dice.spread(1, 4), dice.spread(1, 3))) * surface.each_scene(
        dice.chance(0.4) * dice.uniform(0, 0.25)
    )
    both_ends = (2 * facing**2 - 1) * reach**3 * surface.each_scene(dice.chance(0.4) * 0.5 * dice.normal())
    line = _edge_line(surface) * surface.each_scene(dice.chance(0.45) * (0.35 * dice.normal() - 0.15))
    passed = (surface.varied(0.13 * dice.normal(), 0.06) + relief + both_ends + line).exp()
    return _faded(surface, Shade(passed, _glints(surface, 0.5, 2)), 0.5, 0.25)


def mirror(surface: Surface) -> Shade:
    """On a dark ground, a bubble is a curved mirror of all the lights and bright neighbours round it."""
    dice, reach = surface.dice, surface.reach.clamp(max=1)
    polar, likeness = 2 * reach.asin(), dice.spread(0.1, 2)
    room = torch.zeros_like(reach)
    for most_turns in (2, 4, 9):
        around = surface.bearing * surface.each_scene(dice.uniform(1, most_turns).round()) + surface.varied(
            dice.angle(), likeness
        )
        outwards = polar * surface.each_scene(dice.uniform(1, 2 + most_turns)) + surface.varied(
            dice.angle(), likeness / 2
        )
        room += around.sin() * reach.sqrt() * surface.each_scene(dice.uniform(0.2, 0.8)) + 0.5 * outwards.sin()
    sparkle = surface.under(mottle(dice, dice.spread(0.7, 3)))
    room += sparkle * surface.each_scene(dice.uniform(0, 0.7)) + surface.each_scene(dice.uniform(0.5, 3.5)) * (
        reach**2 - 0.75
    )
    patches = _inside(room - surface.each_scene(dice.uniform(-0.2, 1.3)), surface.each_scene(dice.spread(0.08, 0.6)))
    rim = (
        _edge_line(surface, 0.03, 0.25)
        * (surface.each_scene(dice.uniform(0, 0.9)) * sparkle + 0.5 * _towards(surface, dice.angle())).exp()
    )
    power = dice.spread(0.8, 30)
    added = patches * surface.each_scene(dice.chance(0.75) * power) + rim * surface.each_scene(
        0.3 + power * dice.spread(0.03, 0.5)
    )
    added = added + _ring(surface, 0.4, 0.85) * surface.each_scene(dice.chance(0.5) * power * dice.spread(0.02, 0.4))
    # Grazing rays show what lies behind the bubble, which is dark.
    added *= 1 - surface.each_scene(dice.chance(0.35) * dice.uniform(0.7, 1)) * _inside(
        reach - surface.each_scene(dice.uniform(0.84, 0.96)), 0.02
    )
    # A wide lamp leaves a ragged blaze on one side, and a sheen over the rest.
    facing = reach * _towards(surface, dice.angle(), jitter=0.35)
    blaze = _inside(
        facing + 0.1 * room - surface.varied(dice.uniform(0.1, 0.7), 0.12), surface.each_scene(dice.spread(0.03, 0.2))
    )
    sheen = (facing * surface.each_scene(dice.uniform(0, 1.2)) + 0.25 * room).exp() * (0.3 + reach**2)
    added += blaze * surface.each_scene(dice.chance(0.45) * power * dice.uniform(1, 3))
    added += sheen * surface.each_scene(dice.chance(0.6) * power * dice.spread(0.03, 0.3))
    return _faded(surface, Shade(surface.each_scene(dice.uniform(0.4, 1.3)), added + _glints(surface, 0.6, 25)), 0, 1)


def glowing(surface: Surface) -> Shade:
    """Fluorescent drops, or cloudy ones that scatter the light."""
    dice = surface.dice
    thickness = (1 - surface.reach.clamp(max=0.999) ** 2) ** surface.each_scene(dice.spread(0.02, 0.4))
    added = thickness * surface.varied(dice.spread(2, 14).log(), dice.uniform(0, 0.4)).exp()
    return Shade(torch.ones_like(added), added + _glints(surface, 0.15, 4))


def debris(surface: Surface) -> Surface:
    """Cuts each ellipse down to an uneven polygon of three to five corners."""
    dice, objects = surface.dice, surface.objects
    sides, reach = dice.uniform(3, 6, objects).floor(), torch.zeros_like(surface.reach)
    for side in range(5):
        normal = (side + dice.uniform(-0.25, 0.25, objects)) * math.tau / sides
        distance = dice.uniform(0.3, 0.6, objects) + (side >= sides) * 9
        reach = torch.maximum(
            reach, surface.reach * (surface.bearing - surface.each_object(normal)).cos() / surface.each_object(distance)
        )
    rough = surface.under(mottle(dice, dice.spread(1, 3))) * surface.each_scene(
        dice.chance(0.5) * dice.uniform(0, 0.25)
    )
    surface.reach = torch.maximum(surface.reach, reach + rough)
    return surface


class Lighting(NamedTuple):
    shade: Callable[[Surface], Shade]
    # Its share of all scenes.
    weight: float
    packed_chance: float
    opaque_chance: float
    shadow_chance: float
    largest_median: float = 75
    dark_field_chance: float = 0


LIGHTINGS = (
    Lighting(back_lit, 0.25, packed_chance=0.18, opaque_chance=0.25, shadow_chance=0.03),
    Lighting(silhouette, 0.11, packed_chance=0, opaque_chance=0.1, shadow_chance=0, largest_median=25),
    Lighting(droplet, 0.18, packed_chance=0.55, opaque_chance=0.3, shadow_chance=0.03),
    Lighting(front_lit, 0.13, packed_chance=0.2, opaque_chance=0.5, shadow_chance=0.25, dark_field_chance=0.3),
    Lighting(side_lit, 0.14, packed_chance=0.1, opaque_chance=0.8, shadow_chance=0.6, largest_median=16),
    Lighting(
        mirror,
        0.16,
        packed_chance=0.12,
        opaque_chance=0.85,
        shadow_chance=0.1,
        largest_median=55,
        dark_field_chance=0.75,
    ),
    Lighting(glowing, 0.03, packed_chance=0.5, opaque_chance=0.7, shadow_chance=0),
)
