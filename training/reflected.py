"""How a bubble looks with the light in front of it or beside it."""

import math

import torch
from torch import Tensor

from .canvas import mottle
from .shading import Shade, edge_line, faded, glints, inside, ring, towards, turned
from .surface import Surface


def front_lit(surface: Surface) -> Shade:
    """Reflection grows towards the rim, and is total beyond the critical angle. Lamps show as glints or a ring."""
    dice, reach = surface.dice, surface.reach.clamp(max=1)
    fresnel = reach ** surface.each_scene(dice.spread(2, 12))
    total = inside(reach - surface.each_scene(dice.uniform(0.62, 0.88)), surface.each_scene(dice.spread(0.015, 0.1)))
    rim = torch.lerp(
        torch.lerp(fresnel, total, surface.each_scene(dice.chance(0.4))),
        edge_line(surface),
        surface.each_scene(dice.chance(0.35)),
    )
    rim = rim * (1 + surface.each_scene(dice.uniform(0, 1)) * towards(surface, dice.angle()))
    lamps = (surface.bearing * surface.each_scene(dice.uniform(5, 20).round())).cos() * surface.each_scene(
        dice.chance(0.4)
    )
    ring_lamp = ring(surface, 0.15, 0.75) * (1 + lamps) * surface.each_scene(dice.chance(0.35) * dice.spread(0.3, 5))
    power = surface.varied(dice.either(0.8, dice.spread(0.3, 5), -dice.uniform(0.2, 0.45)), 0.06)
    added = rim * power.clamp(min=0) + ring_lamp + glints(surface, 0.7, 8)
    passed = surface.each_scene(dice.uniform(0.55, 1.25)) * (1 + rim * power.clamp(max=0))
    return faded(surface, Shade(passed, added), 0.3, 0.35)


def side_lit(surface: Surface) -> Shade:
    """Oblique light gives relief: a bright crescent on one side, and a dark one opposite."""
    dice, reach = surface.dice, surface.reach.clamp(max=1)
    facing = towards(surface, dice.angle() + math.pi * dice.chance(dice.chance(0.3) / 2, surface.objects), jitter=0.2)
    # The crescents may fade before the outline, where the surface turns away from the light.
    fading = 1 - surface.each_scene(dice.chance(0.55) * dice.uniform(0.4, 0.95)) * inside(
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
    line = edge_line(surface) * surface.each_scene(dice.chance(0.45) * (0.35 * dice.normal() - 0.15))
    passed = (surface.varied(0.13 * dice.normal(), 0.06) + relief + both_ends + line).exp()
    # Over a dark wall, the side that mirrors a wide lamp is far brighter than the ground.
    cap = inside(
        reach * facing - surface.varied(dice.uniform(-0.1, 0.65), 0.1), surface.each_scene(dice.spread(0.08, 0.35))
    )
    cap = cap * fading * surface.varied(dice.spread(0.3, 4).log(), 0.35).exp() * surface.each_scene(dice.chance(0.55))
    return faded(surface, Shade(passed, cap + glints(surface, 0.35, 2)), 0.4, 0.3)


def highlit(surface: Surface) -> Shade:
    """Of a small bubble under one lamp, little shows but a highlight, and a shade or a second highlight opposite."""
    dice = surface.dice
    along, across = turned(surface, dice.angle() + math.pi * dice.chance(dice.chance(0.4) / 2, surface.objects), 0.15)

    def patch(side: int) -> Tensor:
        bend = surface.each_scene(dice.uniform(0, 0.8)) * across**2
        width = surface.varied(dice.uniform(0.11, 0.28), 0.02).clamp(min=0.08)
        length = width * surface.each_scene(dice.uniform(1, 2.2))
        off = side * along + bend - surface.varied(dice.uniform(0.25, 0.65), 0.08)
        return (-0.5 * ((off / width) ** 2 + (across / length) ** 2)).exp()

    power = dice.spread(0.4, 4)
    opposite = surface.varied(dice.either(0.75, -dice.uniform(0, 0.7), power * dice.uniform(0.2, 0.8)), 0.12)
    line = edge_line(surface) * surface.each_scene(dice.chance(0.4) * (0.15 * dice.normal() - 0.08))
    passed = (surface.varied(0.06 * dice.normal(), 0.04) + line).exp() * (1 + opposite.clamp(min=-0.9) * patch(-1))
    sheen = (1 - along**2 - across**2) * surface.each_scene(dice.chance(0.5) * dice.uniform(0.1, 0.6))
    return faded(surface, Shade(passed, surface.varied(power.log(), 0.3).exp() * (patch(1) + sheen)), 0.3, 0.4)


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
    patches = inside(room - surface.each_scene(dice.uniform(-0.2, 1.3)), surface.each_scene(dice.spread(0.08, 0.6)))
    rim = (
        edge_line(surface, 0.03, 0.25)
        * (surface.each_scene(dice.uniform(0, 0.9)) * sparkle + 0.5 * towards(surface, dice.angle())).exp()
    )
    power = dice.spread(0.8, 30)
    added = patches * surface.each_scene(dice.chance(0.75) * power) + rim * surface.each_scene(
        0.3 + power * dice.spread(0.03, 0.5)
    )
    added = added + ring(surface, 0.4, 0.85) * surface.each_scene(dice.chance(0.5) * power * dice.spread(0.02, 0.4))
    # Grazing rays show what lies behind the bubble, which is dark.
    added *= 1 - surface.each_scene(dice.chance(0.35) * dice.uniform(0.7, 1)) * inside(
        reach - surface.each_scene(dice.uniform(0.84, 0.96)), 0.02
    )
    # A wide lamp leaves a ragged blaze on one side, and a sheen over the rest.
    facing = reach * towards(surface, dice.angle(), jitter=0.35)
    blaze = inside(
        facing + 0.1 * room - surface.varied(dice.uniform(0.1, 0.7), 0.12), surface.each_scene(dice.spread(0.03, 0.2))
    )
    sheen = (facing * surface.each_scene(dice.uniform(0, 1.2)) + 0.25 * room).exp() * (0.3 + reach**2)
    added += blaze * surface.each_scene(dice.chance(0.45) * power * dice.uniform(1, 3))
    added += sheen * surface.each_scene(dice.chance(0.6) * power * dice.spread(0.03, 0.3))
    # A lamp of many diodes shows as a ring of dashes, whose ends make the outline ragged.
    phase = surface.bearing * surface.each_scene(dice.uniform(8, 30).round()) + 1.5 * sparkle
    fringe = surface.each_scene(dice.chance(0.45) * dice.uniform(0.05, 0.22))
    dashes = inside(phase.sin() + 0.5 * room, 0.2)
    added += (
        (fringe > 0) * (ring(surface, 0.3, 0.6) + ring(surface, 0.72, 0.95) * 3 * dashes) * surface.each_scene(power)
    )
    added *= torch.lerp(torch.ones_like(dashes), dashes, (fringe > 0) * inside(reach + fringe - 1, 0.02))
    added += glints(surface, 0.6, 25) + _lamp_images(surface) * surface.each_scene(power)
    return faded(surface, Shade(surface.each_scene(dice.uniform(0.4, 1.3)), added), 0, 1)


def _lamp_images(surface: Surface) -> Tensor:
    """Lamps behind a bubble, and lit neighbours, show as beads along its rim, which are no bubbles themselves."""
    dice, objects, reach = surface.dice, surface.objects, surface.reach
    light, share, usual_size = torch.zeros_like(reach), dice.chance(0.6) * dice.uniform(0.2, 1), dice.spread(0.04, 0.15)
    for _ in range(10):
        distance = surface.each_object(1 - 0.6 * dice.uniform(0, 1, objects) ** 3)
        square = reach**2 + distance**2 - 2 * reach * distance * towards(surface, dice.angle(), jitter=0.6)
        size = surface.each_object(usual_size * dice.spread(0.6, 1.6, objects))
        power = surface.each_object(dice.chance(share, objects) * dice.spread(0.5, 12, objects))
        light += power * (-0.5 * (square.clamp(min=0) / size**2) ** 1.5).exp()
    return light


def glittering(surface: Surface) -> Shade:
    """A trembling bubble breaks the lamps' images into streaks, which differ from one bubble to the next."""
    dice, reach, objects = surface.dice, surface.reach.clamp(max=1), surface.objects
    along, across = turned(surface, dice.angle(), dice.spread(0.2, 1.5))
    # A sphere squeezes what it mirrors towards its rim.
    squeeze = 1 + surface.each_scene(dice.uniform(0, 0.9)) * reach**3
    fineness = surface.each_scene(dice.spread(3, 8)) * (surface.radius / 15) ** 0.4 * squeeze
    grain, elongation = dice.angle(objects), dice.spread(1, 3)

    def ripples() -> Tensor:
        total = torch.zeros_like(reach)
        for _ in range(5):
            wave = torch.complex(dice.normal(objects), dice.normal(objects) / elongation) * (1j * grain).exp()
            phase = along * surface.each_object(wave.real) + across * surface.each_object(wave.imag)
            total += (fineness * phase + surface.each_object(dice.angle(objects))).sin()
        return total / math.sqrt(2.5)

    lean = surface.each_scene(dice.uniform(0, 2.3)) * along + surface.each_scene(dice.uniform(0, 2)) * (reach**2 - 0.5)
    streaks = inside(
        ripples() + lean - surface.varied(dice.uniform(0.2, 1.4), 0.3), surface.each_scene(dice.spread(0.08, 0.5))
    )
    body = (0.5 * ripples() + 0.5 * lean).exp() * (
        1 + edge_line(surface, 0.04, 0.25) * surface.each_scene(dice.spread(0.1, 3))
    )
    added = surface.varied(dice.spread(4, 70).log(), 0.35).exp() * (
        streaks + body * surface.each_scene(dice.spread(0.02, 0.25))
    )
    # Grazing rays show what lies behind the bubble, which is dark.
    added *= 1 - surface.each_scene(dice.chance(0.6)) * inside(reach - surface.each_scene(dice.uniform(0.86, 1)), 0.04)
    return Shade(surface.each_scene(dice.uniform(0.5, 1.3)), added + 20 * _lamp_images(surface))


def glowing(surface: Surface) -> Shade:
    """Fluorescent drops, or cloudy ones that scatter the light."""
    dice = surface.dice
    thickness = (1 - surface.reach.clamp(max=0.999) ** 2) ** surface.each_scene(dice.spread(0.02, 0.4))
    added = thickness * surface.varied(dice.spread(2, 14).log(), dice.uniform(0, 0.4)).exp()
    return Shade(torch.ones_like(added), added + glints(surface, 0.15, 4))
