"""The points that a batch's objects cover, as one flat list, so that the work goes by their area."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from .canvas import CANVAS
from .dice import Dice
from .layout import Ellipses

# Points for each pixel, along one side.
OVERSAMPLING = 2
FINE = CANVAS * OVERSAMPLING


@dataclass
class Surface:
    """Each field has a value for each point."""

    dice: Dice
    objects: int
    scene: Tensor
    # Among all objects of all scenes.
    owner: Tensor
    # Within the oversampled canvas.
    place: Tensor
    radius: Tensor
    # 0 at the centre and 1 on the outline.
    reach: Tensor
    # From +x towards +y, as the camera sees it.
    bearing: Tensor

    @property
    def depth(self) -> Tensor:
        """Pixels inside the outline."""
        return (1 - self.reach) * self.radius

    def each_scene(self, draw: Tensor) -> Tensor:
        return draw.view(-1)[self.scene]

    def each_object(self, draw: Tensor) -> Tensor:
        return draw.expand(-1, self.objects).reshape(-1)[self.owner]

    def varied(self, draw: Tensor, deviation: float | Tensor) -> Tensor:
        """A scene's value, off by a normal error for each object."""
        return self.each_object(draw + deviation * self.dice.normal(self.objects))

    def under(self, pictures: Tensor) -> Tensor:
        """The values of pictures that are fixed to the canvas."""
        fine = functional.interpolate(pictures[:, None], scale_factor=OVERSAMPLING, mode="bilinear")
        return fine.view(-1)[self.scene * FINE**2 + self.place]

    def keep(self, mask: Tensor) -> "Surface":
        kept = mask.nonzero()[:, 0]
        fields = (self.scene, self.owner, self.place, self.radius, self.reach, self.bearing)
        return Surface(self.dice, self.objects, *(field[kept] for field in fields))


def cover(dice: Dice, ellipses: Ellipses) -> Surface:
    """Every point within half a pixel of each outline."""
    objects = ellipses.x.shape[1]
    extent = ellipses.radius * (ellipses.stretch / 2).exp() * (1 + 2 * ellipses.wobble) + 1
    (left, right), (top, bottom) = (
        [((centre + sign * extent) * OVERSAMPLING).round().clamp(0, FINE).long().view(-1) for sign in (-1, 1)]
        for centre in (ellipses.x, ellipses.y)
    )
    counts = (right - left) * (bottom - top) * ellipses.exists.view(-1)
    owner = torch.repeat_interleave(counts)
    index = torch.arange(len(owner), device=dice.device) - (counts.cumsum(0) - counts)[owner]
    width = (right - left)[owner]
    column, row = left[owner] + index % width, top[owner] + index // width

    def own(values: Tensor) -> Tensor:
        return values.reshape(-1)[owner]

    dx, dy = (column + 0.5) / OVERSAMPLING - own(ellipses.x), (row + 0.5) / OVERSAMPLING - own(ellipses.y)
    cos, sin, squash = own(ellipses.angle.cos()), own(ellipses.angle.sin()), own((ellipses.stretch / 2).exp())
    along, across = (dx * cos + dy * sin) / squash, (dy * cos - dx * sin) * squash
    radius, bearing = own(ellipses.radius), torch.atan2(across, along) + own(ellipses.angle)
    waves = (3 * bearing + own(dice.angle(objects))).cos() + 0.5 * (4 * bearing + own(dice.angle(objects))).cos()
    reach = torch.hypot(along, across) / (radius * (1 + own(ellipses.wobble) * waves))
    surface = Surface(dice, objects, owner // objects, owner, row * FINE + column, radius, reach, bearing)
    return surface.keep(surface.depth > -0.5 / OVERSAMPLING)


def press_together(surface: Surface) -> Surface:
    """Where bubbles overlap, the deeper one keeps the point, and its rim moves to the wall between them."""
    point, depth = surface.scene * FINE**2 + surface.place, surface.depth
    nothing = torch.full((surface.dice.scenes * FINE**2,), -1.0, device=depth.device)
    is_deepest = depth >= nothing.scatter_reduce(0, point, depth, "amax")[point]
    second = nothing.scatter_reduce(0, point, torch.where(is_deepest, -1, depth), "amax")[point]
    pressed = surface.keep(is_deepest)
    # The wall may have broken, which leaves one outline with a waist.
    wall = second.clamp(min=0) * surface.each_scene(surface.dice.chance(0.85))
    pressed.reach = (1 - (depth - wall)[is_deepest] / pressed.radius).clamp(min=0)
    return pressed


def paint(surface: Surface, layer: Tensor, layers: int, values: Tensor, *, multiplies: bool = False) -> Tensor:
    """Sums or multiplies `values` into `[layer, scene, y, x]`, fading them out across the outline."""
    share = (0.5 + OVERSAMPLING * surface.depth).clamp(0, 1)
    terms = (1 + (values - 1) * share).clamp(min=1e-4).log() if multiplies else values * share
    scenes = surface.dice.scenes
    sums = torch.zeros(layers * scenes * FINE**2, device=terms.device)
    sums.index_add_(0, (layer * scenes + surface.scene) * FINE**2 + surface.place, terms)
    fine = sums.exp_() if multiplies else sums
    return functional.avg_pool2d(fine.view(layers, scenes, FINE, FINE), OVERSAMPLING)
