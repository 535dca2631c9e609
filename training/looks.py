"""The kinds of light, and what goes with each."""

from collections.abc import Callable
from typing import NamedTuple

from .reflected import front_lit, glittering, glowing, highlit, mirror, side_lit
from .shading import Shade
from .surface import Surface
from .transmitted import back_lit, droplet, patterned, silhouette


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
    Lighting(back_lit, 0.19, packed_chance=0.2, opaque_chance=0.25, shadow_chance=0.02),
    Lighting(silhouette, 0.11, packed_chance=0, opaque_chance=0.1, shadow_chance=0, largest_median=25),
    Lighting(droplet, 0.16, packed_chance=0.55, opaque_chance=0.3, shadow_chance=0.02),
    Lighting(patterned, 0.06, packed_chance=0.3, opaque_chance=0.5, shadow_chance=0.05, largest_median=50),
    Lighting(front_lit, 0.11, packed_chance=0.2, opaque_chance=0.5, shadow_chance=0.25, dark_field_chance=0.3),
    Lighting(side_lit, 0.09, packed_chance=0.1, opaque_chance=0.8, shadow_chance=0.6, largest_median=20),
    Lighting(highlit, 0.09, packed_chance=0, opaque_chance=0.6, shadow_chance=0.4, largest_median=8),
    Lighting(mirror, 0.09, 0.12, opaque_chance=0.85, shadow_chance=0.1, largest_median=55, dark_field_chance=0.75),
    Lighting(glittering, 0.08, 0.05, opaque_chance=1, shadow_chance=0, largest_median=40, dark_field_chance=0.95),
    Lighting(glowing, 0.02, packed_chance=0.5, opaque_chance=0.7, shadow_chance=0),
)
