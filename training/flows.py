"""How the gas is spread: as loose or packed spheres, on a wall, in chains, as a swarm, a foam, or slugs in channels."""

import math
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from . import bodies
from .canvas import CANVAS, coordinates, whole
from .dice import Dice
from .layout import MAX_BUBBLES, gaps, push_apart, scatter
from .outlines import CORNERS, Outlines, turns
from .surface import Surface, cover, press_together

NEIGHBOURS = 10
CHAIN_LENGTH = 24
CHANNELS, SLUGS_IN_CHANNEL = 5, 8


class Flow(NamedTuple):
    bubbles: Outlines
    surface: Surface
    # Whether all lie in one plane and stand still.
    is_flat: bool = False
    # The factor by which the channels' walls change the light.
    walls: Tensor | float = 1


def loose(dice: Dice, largest_median: float) -> Flow:
    bubbles = scatter(dice, False, largest_median)
    return Flow(bubbles, cover(dice, bubbles))


def on_wall(dice: Dice, largest_median: float) -> Flow:
    """Bubbles that grow on a heater or an electrode lie side by side, and are nearly round."""
    bubbles = scatter(dice, False, largest_median, overlap_chance=0)
    bubbles = replace(bubbles, stretch=0.4 * bubbles.stretch)
    return Flow(bubbles, cover(dice, bubbles), is_flat=True)


def chains(dice: Dice, largest_median: float) -> Flow:
    """Bubbles from one nozzle, or drops in one channel, follow each other in a row, as a caption's digits do."""
    number = torch.arange(MAX_BUBBLES, device=dice.device)
    place, row = number % CHAIN_LENGTH, number // CHAIN_LENGTH
    median = dice.spread(4, min(largest_median, 30))
    radius = median * (dice.spread(0.02, 0.35) * dice.normal(MAX_BUBBLES).clamp(-2, 1.2)).exp()
    pitch, length = median * dice.uniform(2.3, 6), dice.spread(2, CHAIN_LENGTH)
    jitter = (
        (pitch - 2 * median) * dice.uniform(0, 0.2) * torch.complex(dice.normal(MAX_BUBBLES), dice.normal(MAX_BUBBLES))
    )
    places = torch.complex(pitch * (place - length / 2), dice.uniform(-170, 100) + row * pitch * dice.spread(1, 4))
    places = (places + jitter) * (1j * dice.either(0.75, 0, dice.angle())).exp() + (1 + 1j) * CANVAS / 2
    exists = (place < length) & (row < dice.spread(0.5, 3))
    stretch = dice.chance(0.4) * dice.uniform(0, 0.4) + 0 * radius
    bubbles = Outlines(places.real, places.imag, radius, stretch, dice.angle() + 0 * radius, exists)
    return Flow(bubbles, cover(dice, bubbles), is_flat=True)


def packed(dice: Dice, largest_median: float) -> Flow:
    bubbles = scatter(dice, True, largest_median)
    return Flow(bubbles, press_together(cover(dice, bubbles)), is_flat=True)


def swarm(dice: Dice, largest_median: float) -> Flow:
    """The large bubbles of a swarm wobble or become caps, and the small ones between them stay round."""
    spheres = scatter(dice, False, min(largest_median, 60), least_median=5)
    count = spheres.exists.sum(1, keepdim=True)
    onset = spheres.radius.gather(1, count // 2).clamp(min=5) * dice.spread(0.3, 1.3)
    softness = torch.sigmoid(3.5 * (spheres.radius / onset).log()) * dice.either(0.75, 1, dice.uniform(0.2, 1))
    tilt = dice.angle() + dice.spread(0.08, 1.5) * dice.normal(MAX_BUBBLES)
    corners = bodies.deformed(dice, softness) * torch.polar(spheres.radius.clamp(max=105), tilt)[..., None]
    bubbles = Outlines.of_polygons(corners + torch.complex(spheres.x, spheres.y)[..., None], spheres.exists)
    return Flow(bubbles, cover(dice, bubbles, dice.either(0.4, dice.uniform(0.7, 1), dice.uniform(0, 0.7))))


def foam(dice: Dice, largest_median: float) -> Flow:
    """Each cell of a foam is a disc that is cut off at its neighbours' films. It gets drier in one direction."""
    median = dice.spread(7.5, min(largest_median, 60))
    radius = (median * (dice.spread(0.03, 0.5) * dice.normal(MAX_BUBBLES)).exp()).clamp(3.5, 100)
    areas = math.pi * radius**2
    side = (CANVAS + 2 * median).minimum((areas.sum(1, keepdim=True) / 0.9).sqrt())
    exists = areas.cumsum(1) <= 0.92 * side**2
    x, y = (side * dice.uniform(-0.5, 0.5, MAX_BUBBLES) for _ in range(2))
    for _ in range(12):
        x, y, _ = push_apart(x.clamp(-side / 2, side / 2), y.clamp(-side / 2, side / 2), radius, exists, 4, 0.5)
    height = (torch.complex(x, y) * (1j * dice.angle()).exp()).real / side
    exists &= height > dice.either(0.3, dice.uniform(-0.4, 0.2), -9)
    dryness = (dice.uniform(0, 1.4) + dice.uniform(0, 2) * height).clamp(0.05, 1)

    distances = gaps(x, y) + 1e4 * (torch.eye(MAX_BUBBLES, device=dice.device) + ~exists[:, None])
    nearest = (distances - radius[:, None]).topk(NEIGHBOURS, largest=False).indices
    turn, power = turns(CORNERS, dice.device), (6 + 50 * dryness**2)[..., None]
    crowding = (1 / (1.03 + 0.6 * dryness))[..., None] ** power + 0 * turn
    for other in nearest.unbind(2):
        way = torch.complex(x.gather(1, other) - x, y.gather(1, other) - y)
        gap = distances.gather(2, other[..., None])[..., 0]
        film = ((gap**2 + radius**2 - radius.gather(1, other) ** 2) / (2 * gap * radius)).clamp(min=0.35)
        crowding += ((turn - way.angle()[..., None]).cos().clamp(min=0) / film[..., None]) ** power
    reach = radius[..., None] * crowding ** (-1 / power) - (dice.chance(0.5) * dice.uniform(0, 0.9))[..., None]
    corners = torch.complex(x, y)[..., None] + torch.polar(reach.clamp(min=0.5), turn + 0 * reach)
    # A foam that flows is sheared.
    shear = torch.polar(dice.chance(0.6) * dice.uniform(0, 0.18), dice.angle())[..., None]
    bubbles = Outlines.of_polygons(corners + shear * corners.conj() + (1 + 1j) * CANVAS / 2, exists)
    return Flow(bubbles, cover(dice, bubbles, dice.uniform(0.5, 1)), is_flat=True)


def slugs(dice: Dice, largest_median: float) -> Flow:
    """Slugs follow each other along parallel channels, with small round bubbles between them."""
    count, shape = CHANNELS * SLUGS_IN_CHANNEL, (dice.scenes, CHANNELS, SLUGS_IN_CHANNEL)
    typical, has_walls = dice.spread(2.2, min(largest_median, 50)), dice.chance(0.5)
    half_width = typical * ((1 - has_walls) * 0.15 * dice.normal(count)).exp()
    aspect = (0.2 + dice.either(0.3, dice.spread(1, 1.8), dice.spread(1, 5))) * dice.either(
        0.5, (24 / typical).clamp(min=1) ** dice.uniform(0, 1), 1
    )
    length = 2 * half_width * (aspect * (dice.spread(0.02, 0.5) * dice.normal(count)).exp()).clamp(min=1)
    length = length.minimum(dice.either(0.85, 260, 600) * dice.uniform(0.7, 1.1, count))
    spacing = typical * dice.spread(0.4, 30) * dice.uniform(0.6, 1.4, count) + 1.5
    tails = (length + spacing).view(shape).cumsum(2) - (length + spacing).view(shape)
    tails = (tails - tails[..., 3:4] - length[:, :1, None] * dice.uniform(0, 1.2, CHANNELS)[..., None]).flatten(1)
    pitch = typical * dice.spread(3, 14) + dice.chance(0.4) * CANVAS
    first = dice.uniform(-70, 70)
    lanes = first + pitch * (torch.arange(CHANNELS, device=dice.device) - CHANNELS // 2)
    angle = dice.either(0.7, dice.chance(0.5) * 0.02 * dice.normal(), dice.angle())
    places = torch.complex(tails, lanes.repeat_interleave(SLUGS_IN_CHANNEL, 1))
    corners = (bodies.slug(dice, half_width, length) + places[..., None]) * (1j * angle[..., None]).exp()

    spheres = scatter(dice, False, 12)
    spheres = replace(spheres, radius=spheres.radius.minimum(typical).clamp(min=2))
    turned = (torch.complex(spheres.x, spheres.y) - (1 + 1j) * CANVAS / 2) * (-1j * angle).exp()
    off_axis = (turned.real[..., None] - (tails + length / 2)[:, None]).abs() - (length / 2)[:, None]
    off_lane = (turned.imag[..., None] - places.imag[:, None]).abs() - half_width[:, None]
    is_clear = (torch.maximum(off_axis, off_lane) > spheres.radius[..., None]).all(2)
    is_in_channel = (off_lane.amin(2) < -spheres.radius) | (has_walls == 0)
    has_sphere = spheres.exists & is_clear & is_in_channel & (dice.chance(dice.uniform(-0.5, 0.3), MAX_BUBBLES) > 0)
    round_ones = spheres.rim(CORNERS) + torch.complex(spheres.x, spheres.y)[..., None]
    bubbles = Outlines.of_polygons(
        torch.cat([corners + (1 + 1j) * CANVAS / 2, round_ones[:, :-count]], dim=1),
        torch.cat([dice.chance(0.9, count) > 0, has_sphere[:, :-count]], dim=1),
    )
    bubbles.exists &= ((bubbles.x - CANVAS / 2).abs() < CANVAS) & ((bubbles.y - CANVAS / 2).abs() < CANVAS)
    walls = _channel_walls(dice, angle, lanes, typical) ** whole(has_walls)
    return Flow(bubbles, cover(dice, bubbles, dice.uniform(0.85, 1)), is_flat=True, walls=walls)


def _channel_walls(dice: Dice, angle: Tensor, lanes: Tensor, half_width: Tensor) -> Tensor:
    """A tube shows as lines along its bore and its outside, and is a lens between them."""
    across = coordinates(angle)[1]
    off = torch.stack([(across - whole(lane.contiguous())).abs() for lane in lanes.T]).amin(0) / whole(half_width)
    bore, thickness = whole(dice.uniform(1, 1.2)), whole(dice.spread(0.5, 2.2) / half_width + dice.uniform(0, 0.08))
    outside = bore * whole(dice.uniform(1.1, 2.2))
    log_light = (-(((off - bore) / thickness) ** 2)).exp() * -whole(dice.spread(0.1, 2))
    log_light -= (-(((off - outside) / thickness) ** 2)).exp() * whole(dice.chance(0.6) * dice.spread(0.1, 2))
    log_light += torch.sigmoid((bore - off) / thickness) * (
        whole(0.15 * dice.normal()) - whole(dice.uniform(0, 0.3)) * off**2
    )
    return log_light.exp()
