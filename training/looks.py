"""The kinds of light, and what goes with each."""

from collections.abc import Callable
from typing import NamedTuple

from .dice import Dice
from .flows import Flow, chains, foam, loose, on_wall, packed, slugs, swarm
from .reflected import front_lit, glittering, glowing, highlit, mirror, side_lit
from .shading import Shade
from .surface import Surface
from .transmitted import back_lit, droplet, film, patterned, silhouette

FlowKind = Callable[[Dice, float], Flow]


class Lighting(NamedTuple):
    shade: Callable[[Surface], Shade]
    # How many of the pool's batches show each kind of flow in this light.
    flows: dict[FlowKind, int]
    opaque_chance: float
    shadow_chance: float = 0
    largest_median: float = 75
    dark_field_chance: float = 0
    etched_chance: float = 0.04
    fogged_chance: float = 0
    is_in_front: bool = False


LIGHTINGS = (
    Lighting(
        back_lit,
        {loose: 17, chains: 5, packed: 3, swarm: 10, slugs: 12, foam: 2},
        0.25,
        0.02,
        etched_chance=0.1,
        fogged_chance=0.27,
    ),
    Lighting(silhouette, {loose: 6, swarm: 3}, 0.1, largest_median=25, fogged_chance=0.12),
    Lighting(droplet, {loose: 6, chains: 1, packed: 7, swarm: 2, slugs: 2, foam: 1}, 0.3, 0.02, etched_chance=0.01),
    Lighting(film, {foam: 3}, 0, etched_chance=0),
    Lighting(patterned, {loose: 3, packed: 1, swarm: 1, slugs: 2}, 0.5, 0.05, largest_median=50),
    Lighting(
        front_lit,
        {loose: 6, chains: 1, on_wall: 3, packed: 2, swarm: 1, foam: 1},
        0.5,
        0.25,
        dark_field_chance=0.3,
        is_in_front=True,
    ),
    Lighting(side_lit, {loose: 4, on_wall: 11, packed: 1, swarm: 1}, 0.8, 0.6, largest_median=20, is_in_front=True),
    Lighting(highlit, {loose: 2, on_wall: 8}, 0.6, 0.4, largest_median=8, is_in_front=True),
    Lighting(
        mirror,
        {loose: 4, on_wall: 5, packed: 1},
        0.85,
        0.1,
        largest_median=55,
        dark_field_chance=0.75,
        is_in_front=True,
    ),
    Lighting(glittering, {loose: 2, on_wall: 6}, 1, largest_median=40, dark_field_chance=0.95, is_in_front=True),
    Lighting(glowing, {loose: 1, packed: 1}, 0.7, is_in_front=True),
)


def batches() -> list[tuple[Lighting, FlowKind]]:
    """Returns the light and the flow of each batch in the pool."""
    return [(lighting, flow) for lighting in LIGHTINGS for flow, count in lighting.flows.items() for _ in range(count)]
