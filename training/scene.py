"""Puts a batch of scenes together."""

from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from . import canvas, clutter, dirt, ground, labels, rig, windows
from .camera import Camera
from .canvas import blur, filtered, whole
from .dice import Dice
from .flows import Flow, foam
from .labels import Kind, Sight
from .looks import FlowKind, Lighting
from .outlines import Outlines
from .shading import Shade
from .surface import Surface, cover, paint

# The cell is drawn as slabs of depth, each with its own defocus.
LAYERS = 5
FLAWLESS_CHANCE = 0.13


class Scenes(NamedTuple):
    pictures: Tensor
    # The labels as `[scene, object, field]`, with the fields that `labels` names.
    objects: Tensor


class Depth(NamedTuple):
    """The blurs are in pixels."""

    # The standard deviation of each layer's blur.
    defocus: Tensor
    smear: Tensor
    bubble_layer: Tensor
    solid_layer: Tensor

    def spread(self, layer: Tensor) -> Tensor:
        return torch.hypot(self.defocus.gather(1, layer), self.smear / 4)


def render(dice: Dice, lighting: Lighting, flow_kind: FlowKind) -> Scenes:
    """All scenes of a batch share their light and their kind of flow, so batches must be mixed afterwards."""
    flow = flow_kind(dice, lighting.largest_median)
    solids = dirt.solids(dice, 0.2 if lighting.is_in_front else 0.55)
    hidden, sheen = rig.parts(dice)
    # A particle that clings to a nozzle cannot be told from the nozzle's own tip, so none is drawn there.
    solids.exists &= canvas.look_up(hidden, *solids.points(1.3)).amax(2) < 0.1
    bubbles, count = flow.bubbles, flow.bubbles.exists.sum(1, keepdim=True)
    widths = bubbles.radius * (-bubbles.stretch / 4).exp() * bubbles.exists
    typical_radius = widths.sort(dim=1, descending=True).values.gather(1, count // 2).clamp(min=2)
    depth = _depth(dice, flow, typical_radius, solids.x.shape[1])

    # A good rig has an even lamp and a clean window, and its pictures must not come as a surprise.
    flaws = whole(dice.either(FLAWLESS_CHANCE, dice.spread(0.002, 0.1), 1))
    lamp = ground.lighting(dice) ** flaws
    window = windows.etched(dice, lighting.etched_chance) * windows.fogged(dice, lighting.fogged_chance)
    bare = lamp * (ground.texture(dice, lighting.is_in_front) * window) ** flaws * flow.walls
    bare = bare * (1 + clutter.ghosts(dice, 0.6 * lighting.dark_field_chance))
    bare = bare * (1 + clutter.stray_light(dice, 0.05 + 0.8 * lighting.dark_field_chance))
    bare = bare * (1 + ground.tool_marks(dice, 0.02 + 0.3 * lighting.dark_field_chance))
    has_shadows = dice.shared.random() < lighting.shadow_chance
    behind = bare * _shadows(dice, bubbles, typical_radius) if has_shadows else bare
    passed, added = _layers(flow.surface, lighting, depth.bubble_layer)
    if flow_kind is foam:
        passed = _with_far_borders(dice, passed, typical_radius)
    solid = cover(dice, solids)
    shade, layer = dirt.solid_shade(solid, lighting.is_in_front), solid.each_object(depth.solid_layer)
    passed = passed * paint(solid, layer, LAYERS, shade.passed, multiplies=True)
    added = added + paint(solid, layer, LAYERS, shade.added)
    light = _light_through(dice, Shade(passed, added), depth, lamp, behind)

    (fibres, pieces), marks = dirt.fibres(dice), clutter.marks(dice) ** flaws
    camera = Camera(dice, typical_radius, light, lighting.dark_field_chance)
    picture = camera.expose(torch.lerp(light * fibres, lamp * sheen, hidden) * marks)
    empty = camera.expose(torch.lerp(bare, lamp * sheen, hidden) * marks)
    captioned, plate = clutter.caption(dice, picture)
    sight = Sight(picture, empty, torch.maximum(plate, hidden), camera, lighting)
    covered = paint(solid, 0 * solid.scene, 1, torch.ones_like(solid.reach))[0].clamp(max=1)
    objects = [
        labels.table(bubbles, Kind.BUBBLE, depth.spread(depth.bubble_layer), sight, covered),
        labels.table(solids, Kind.SOLID, depth.spread(depth.solid_layer), sight),
        labels.table(pieces, Kind.FIBRE, 0 * pieces.x, sight),
    ]
    return Scenes(canvas.crop(camera.record(captioned)), torch.cat(objects, dim=1))


def _depth(dice: Dice, flow: Flow, typical_radius: Tensor, solids: int) -> Depth:
    size = typical_radius.clamp(3, 22)
    # Some layers stay in focus, and where they lie in the stack is left to chance.
    scattered = dice.chance(0.7, LAYERS) * size * dice.spread(0.06, 0.9, LAYERS)
    # In a deep cell the blur grows with the distance from the focal plane, and most bubbles are far from it.
    places = (torch.arange(LAYERS, device=dice.device) + dice.uniform(0, 1, LAYERS)) / LAYERS
    deep = (places - dice.uniform(0.1, 0.9)).abs() * size * dice.spread(0.2, 3)
    defocus = dice.chance(0.08 if flow.is_flat else 0.55) * dice.either(0.35, deep, scattered)
    layer = dice.uniform(0, 1e-3 if flow.is_flat else LAYERS - 1e-3, flow.bubbles.x.shape[1]).long()
    smear = dice.chance(0 if flow.is_flat else 0.15) * typical_radius * dice.uniform(0, 1.1)
    # Dirt that is far out of focus looks like any bubble, and would teach nothing.
    sharpest = defocus.argsort(dim=1)
    rank = dice.uniform(0, 1, solids) * ((defocus < 2.2).sum(1, keepdim=True) - 1e-3).clamp(min=0)
    return Depth(defocus, smear, layer, sharpest.gather(1, rank.long()))


def _shadows(dice: Dice, bubbles: Outlines, typical_radius: Tensor) -> Tensor:
    """Returns the light that reaches the wall that the bubbles sit on. Each shadow has a lighter middle."""
    throw, angle = bubbles.radius * dice.uniform(0.3, 2), dice.angle()
    cast = cover(dice, replace(bubbles, x=bubbles.x + throw * angle.cos(), y=bubbles.y + throw * angle.sin()))
    middle = (-((cast.reach / 0.5) ** 2)).exp() * cast.each_scene(dice.uniform(0, 1.2))
    passed = 1 - cast.each_scene(dice.uniform(0.1, 0.65)) * (1 - middle)
    return blur(
        paint(cast, 0 * cast.scene, 1, passed, multiplies=True)[0], 0.4 + typical_radius * dice.uniform(0.05, 0.3)
    )


def _layers(surface: Surface, lighting: Lighting, layer: Tensor) -> Shade:
    """Returns what each layer of bubbles lets through and adds, as `[layer, scene, y, x]`."""
    dice, shade, layer = surface.dice, lighting.shade(surface), surface.each_object(layer)
    opacity = surface.each_scene(dice.chance(lighting.opaque_chance) * dice.uniform(0.4, 1.3).clamp(max=1))
    passed = paint(surface, layer, LAYERS, shade.passed * (1 - opacity), multiplies=True)
    added = paint(surface, layer, LAYERS, shade.added + shade.passed * opacity)
    # Bubbles of one layer hide each other too, or their light would add up where they overlap.
    crowding = paint(surface, layer, LAYERS, torch.ones_like(opacity))
    return Shade(passed, added / crowding.clamp(min=1))


def _with_far_borders(dice: Dice, passed: Tensor, typical_radius: Tensor) -> Tensor:
    """A foam between two panes has borders on both, which a slanting view shows side by side."""
    apart, angle = dice.chance(0.5) * typical_radius * dice.uniform(0, 0.17), dice.angle()
    near, far = (filtered(passed[0], canvas.shift(side * apart, angle)) for side in (1, -1))
    return torch.cat([((near + far) / 2).clamp(min=0)[None], passed[1:]])


def _light_through(dice: Dice, layers: Shade, depth: Depth, lamp: Tensor, light: Tensor) -> Tensor:
    """Each layer in turn dims what lies behind it, and adds its own light."""
    moving, is_disc = canvas.motion(depth.smear, dice.angle()), whole(dice.chance(0.5))
    for passed, added, sigma in zip(layers.passed, layers.added, depth.defocus.T[..., None], strict=True):
        transfer = torch.lerp(canvas.gaussian(sigma), canvas.defocus(sigma), is_disc) * moving
        light = light * filtered(passed, transfer).clamp(min=0) + lamp * filtered(added, transfer).clamp(min=0)
    return light
