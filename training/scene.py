"""Puts a batch of scenes together, and says which of their bubbles a person could be asked to find."""

import math
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from . import canvas, clutter, ground
from .camera import Camera
from .canvas import MARGIN, SIDE, blur, filtered, look_up, whole
from .dice import Dice
from .layout import Ellipses, gaps, scatter
from .looks import LIGHTINGS, Lighting
from .surface import Surface, cover, paint, press_together

# Slabs of depth, each with its own defocus.
LAYERS = 4
# Up to this blur, as a share of its radius, a bubble must be found. Beyond, its size is anyone's guess.
FOUND_BLUR = 0.85
FOUND_SALIENCE = 2.6
# What the pixels themselves blur.
PIXEL_BLUR = 0.4


class Scenes(NamedTuple):
    pictures: Tensor
    # In the pictures' pixels.
    bubbles: Ellipses
    # The others that exist are too faint, blurred or hidden to hold against the network either way.
    is_required: Tensor
    # The standard deviation of each one's blur, in pixels.
    blur: Tensor
    # From 0, for one that can just be made out, to 1.
    clarity: Tensor


def render(dice: Dice, lighting: Lighting | None = None) -> Scenes:
    """All scenes of a batch share their kind of light, so batches must be mixed afterwards."""
    lighting = lighting or dice.shared.choices(LIGHTINGS, [one.weight for one in LIGHTINGS])[0]
    is_packed = dice.shared.random() < lighting.packed_chance
    bubbles = scatter(dice, is_packed, lighting.largest_median)
    count = bubbles.exists.sum(1, keepdim=True)
    typical_radius = bubbles.radius.gather(1, count // 2 * (count > 0))

    # Some layers stay in focus, and where they lie in the stack is left to chance.
    has_depth = dice.chance(0.08 if is_packed else 0.5)
    defocus = has_depth * dice.chance(0.7, LAYERS) * typical_radius.clamp(3, 22) * dice.spread(0.06, 0.9, LAYERS)
    layer = dice.uniform(0, 1e-3 if is_packed else LAYERS - 1e-3, bubbles.x.shape[1]).long()
    smear = dice.chance(0 if is_packed else 0.15) * typical_radius * dice.uniform(0, 1.1)

    surface = press_together(cover(dice, bubbles)) if is_packed else cover(dice, bubbles)
    lamp, dirt = ground.lighting(dice), blur(clutter.dirt(dice), dice.chance(0.4) * dice.uniform(0, 0.8))
    bare = lamp * ground.texture(dice) * (1 + clutter.stray_light(dice, 0.05 + 0.6 * lighting.dark_field_chance))
    has_shadows = dice.shared.random() < lighting.shadow_chance
    behind = bare * _shadows(dice, bubbles, typical_radius) if has_shadows else bare
    light = _light_through(surface, lighting, surface.each_object(layer), defocus, smear, lamp, behind)

    camera = Camera(dice, typical_radius, light, lighting.dark_field_chance)
    with_bubbles, without = camera.expose(light * dirt), camera.expose(bare * dirt)
    picture, plate = clutter.caption(dice, with_bubbles)
    spread = torch.hypot(defocus.gather(1, layer), smear / 4)
    haze = torch.hypot(spread, camera.softness - 0.6) / bubbles.radius
    # Beside bold bubbles, nobody counts a faint smear.
    size = (bubbles.radius / 10).clamp(max=1.5)
    distraction = with_bubbles.std(dim=(1, 2))[:, None] * (
        0.004 + size * (0.04 * size + 0.35 * haze.clamp(max=0.6) ** 1.5)
    )
    stands_out = _salience(bubbles, (with_bubbles - without).abs() * (1 - plate), without, camera.noise + distraction)
    bubbles.exists &= stands_out > 1.2
    is_required = bubbles.exists & (haze < FOUND_BLUR) & (stands_out > FOUND_SALIENCE) & _is_in_sight(bubbles, haze)
    bubbles.x, bubbles.y = bubbles.x - MARGIN, bubbles.y - MARGIN
    seen_blur = (spread**2 + camera.softness**2 + PIXEL_BLUR**2).sqrt()
    clarity = ((stands_out / FOUND_SALIENCE).clamp(min=1).log() / math.log(6)).clamp(max=1)
    return Scenes(canvas.crop(camera.record(picture)), bubbles, is_required, seen_blur, clarity)


def _shadows(dice: Dice, bubbles: Ellipses, typical_radius: Tensor) -> Tensor:
    """The light that reaches the wall that the bubbles sit on. Each shadow has a lighter middle."""
    throw, angle = bubbles.radius * dice.uniform(0.3, 2), dice.angle()
    cast = cover(dice, replace(bubbles, x=bubbles.x + throw * angle.cos(), y=bubbles.y + throw * angle.sin()))
    middle = (-((cast.reach / 0.5) ** 2)).exp() * cast.each_scene(dice.uniform(0, 1.2))
    passed = 1 - cast.each_scene(dice.uniform(0.1, 0.65)) * (1 - middle)
    return blur(
        paint(cast, 0 * cast.scene, 1, passed, multiplies=True)[0], 0.4 + typical_radius * dice.uniform(0.05, 0.3)
    )


def _light_through(
    surface: Surface,
    lighting: Lighting,
    layer: Tensor,
    defocus: Tensor,
    smear: Tensor,
    lamp: Tensor,
    light: Tensor,
) -> Tensor:
    """Each layer in turn dims what lies behind it, and adds its own light."""
    dice, shade = surface.dice, lighting.shade(surface)
    opacity = surface.each_scene(dice.chance(lighting.opaque_chance) * dice.uniform(0.4, 1.3).clamp(max=1))
    passed = paint(surface, layer, LAYERS, shade.passed * (1 - opacity), multiplies=True)
    added = paint(surface, layer, LAYERS, shade.added + shade.passed * opacity)
    # Bubbles of one layer hide each other too, or their light would add up where they overlap.
    crowding = paint(surface, layer, LAYERS, torch.ones_like(opacity))
    added = added / crowding.clamp(min=1)

    moving, is_disc = canvas.motion(smear, dice.angle()), whole(dice.chance(0.5))
    for index, sigma in enumerate(defocus.T[..., None]):
        transfer = torch.lerp(canvas.gaussian(sigma), canvas.defocus(sigma), is_disc) * moving
        light = light * filtered(passed[index], transfer).clamp(min=0) + lamp * filtered(added[index], transfer).clamp(
            min=0
        )
    return light


def _ring_points(bubbles: Ellipses, reach: float) -> tuple[Tensor, Tensor]:
    turn = torch.arange(16, device=bubbles.x.device) * math.tau / 16
    return bubbles.point(reach * turn.cos(), reach * turn.sin())


def _salience(bubbles: Ellipses, change: Tensor, without: Tensor, noise: Tensor) -> Tensor:
    """What each bubble changes in the picture, over the noise and texture that it lies on."""
    rings = [look_up(change, *_ring_points(bubbles, reach)).square().mean(2).sqrt() for reach in (0.5, 0.8, 0.92, 0.98)]
    roughness = blur((without - blur(without, 4 + 0 * noise[:, :1])).abs(), 6 + 0 * noise[:, :1])
    rival = noise + 0.003 + 1.5 * look_up(roughness, bubbles.x[..., None], bubbles.y[..., None])[..., 0]
    return torch.stack(rings).amax(0) * bubbles.radius.clamp(max=16).sqrt() / rival


def _is_in_sight(bubbles: Ellipses, haze: Tensor) -> Tensor:
    """Enough of its rim lies within the picture, and it is not lost inside a larger bubble."""
    x, y = _ring_points(bubbles, 1)
    in_frame = ((x > MARGIN) & (x < MARGIN + SIDE) & (y > MARGIN) & (y < MARGIN + SIDE)).float().mean(2)
    own, other = bubbles.radius[:, :, None], bubbles.radius[:, None]
    is_buried = (
        (gaps(bubbles.x, bubbles.y) < other - 0.6 * own) & (other > own) & (bubbles.exists & (haze < 0.3))[:, None]
    ).any(2)
    return (in_frame > 0.35) & ~is_buried
