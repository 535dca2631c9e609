"""Says what a scene's objects are, and which of them a person could be asked to find."""

import math
from enum import IntEnum
from typing import NamedTuple

import torch
from torch import Tensor

from .camera import Camera
from .canvas import MARGIN, blur, look_up
from .layout import gaps
from .local_contrast import white_level
from .looks import Lighting
from .outlines import SPOKES, Outlines

# Up to this blur, as a share of its radius, a bubble must be found. Beyond, its size is anyone's guess.
FOUND_BLUR = 0.85
# Beyond this blur a solid has lost its corners, and may be taken for a bubble.
SOLID_BLUR = 0.5
FOUND_SALIENCE = 2.6
# What the pixels themselves blur.
PIXEL_BLUR = 0.4

# The fields of an object, in the picture's pixels. Its duty is 1 if it must be found, -1 if it may be, and 0 if not.
# Its clarity runs from 0, for one that can just be made out, to 1.
X, Y, RADIUS, STRETCH, ANGLE, BLUR, CLARITY, DUTY, KIND, FIRST_SPOKE = range(10)
FIELDS = FIRST_SPOKE + SPOKES


class Kind(IntEnum):
    BUBBLE = 0
    SOLID = 1
    FIBRE = 2
    UNKNOWN = 3


class Sight:
    """What the objects change in the picture, and the noise and texture that they lie on."""

    def __init__(self, picture: Tensor, empty: Tensor, hidden: Tensor, camera: Camera, lighting: Lighting) -> None:
        self.change, self.hidden, self.softness = (picture - empty).abs() * (1 - hidden), hidden, camera.softness
        self.noise = camera.noise + 0.003
        white = white_level(picture)
        self.scale = 0.13 * white[:, 0]
        # In back light even the smallest bubble is bold, and a faint speck is dust.
        self.floor = 0.06 if lighting.is_in_front else 0.13
        # On a dark ground, reflections of all strengths abound, and only the bolder ones are taken for bubbles.
        self.reflections = (
            (lighting.dark_field_chance > 0) * 0.5 * (0.55 * white - empty).clamp(0 * white, 0.24 * white)
        )
        self.roughness = blur((empty - blur(empty, 4 + 0 * self.noise)).abs(), 6 + 0 * self.noise)


class _Look(NamedTuple):
    # The blur as a share of the radius.
    haze: Tensor
    # The contrast over all that competes with it, and the same summed over the object.
    boldness: Tensor
    salience: Tensor


def table(outlines: Outlines, kind: Kind, spread: Tensor, sight: Sight, dirt: Tensor | None = None) -> Tensor:
    """Returns `[scene, object, field]`. `spread` is the blur of defocus and motion, and `dirt` what solids cover."""
    haze, boldness, salience = _look(outlines, kind, spread, sight)
    hidden = sight.hidden if dirt is None else torch.maximum(sight.hidden, dirt)
    is_in_sight = look_up(hidden, *outlines.points(1)).mean(2) < 0.55
    is_required = (haze < FOUND_BLUR) & (salience > FOUND_SALIENCE) & is_in_sight
    kinds = torch.full_like(haze, kind)
    if kind == Kind.BUBBLE:
        is_required &= ~_is_buried(outlines, haze)
    elif kind == Kind.SOLID:
        is_clear = (spread / outlines.radius < SOLID_BLUR) | (spread < 1)
        kinds = torch.where(is_clear, kinds, Kind.UNKNOWN)
        is_required &= is_clear & (outlines.radius > 1.8)
    duty = (outlines.exists & (salience > 1.2)) * torch.where(is_required, 1, -1)
    seen_blur = (spread**2 + sight.softness**2 + PIXEL_BLUR**2).sqrt()
    clarity = (boldness.clamp(min=1).log() / math.log(6)).clamp(max=1)
    place = [outlines.x - MARGIN, outlines.y - MARGIN, outlines.radius.clamp(min=0.5), outlines.stretch, outlines.angle]
    fields = torch.stack([*place, seen_blur, clarity, duty, kinds], dim=2)
    return torch.cat([fields, outlines.log_spokes()], dim=2).nan_to_num(0, 0, 0)


def _look(outlines: Outlines, kind: Kind, spread: Tensor, sight: Sight) -> _Look:
    radius = outlines.radius * (-outlines.stretch / 4).exp()
    haze = torch.hypot(spread, sight.softness - 0.6) / radius
    # Nobody counts a faint smear, however smooth the ground.
    size = (radius / 10).clamp(max=2.2)
    faintest = sight.scale * (sight.floor + size * (0.04 * size + 0.35 * haze.clamp(max=0.6) ** 1.5))
    rings = [look_up(sight.change, *outlines.points(reach)).square().mean(2).sqrt() for reach in (0.5, 0.8, 0.92, 0.98)]
    centre = outlines.x[..., None], outlines.y[..., None]
    roughness, reflections = (look_up(field, *centre)[..., 0] for field in (sight.roughness, sight.reflections))
    # A bold texture has rings of its own, so a bubble must stand out all the more.
    clutter = reflections * size.clamp(min=0.9) * (1 + 4 * haze.clamp(max=0.5)) + roughness * (1.5 + 15 * roughness)
    extent = 3 if kind == Kind.FIBRE else outlines.radius.clamp(max=16).sqrt()
    boldness = torch.stack(rings).amax(0) / (sight.noise + faintest + clutter)
    return _Look(haze, boldness, boldness * extent)


def _is_buried(bubbles: Outlines, haze: Tensor) -> Tensor:
    """Whether each bubble is lost inside a larger one."""
    own, other = bubbles.radius[:, :, None], (bubbles.radius * (-bubbles.stretch / 4).exp())[:, None]
    is_inside = (gaps(bubbles.x, bubbles.y) < other - 0.6 * own) & (other > own)
    return (is_inside & (bubbles.exists & (haze < 0.3))[:, None]).any(2)
