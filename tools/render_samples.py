"""Draws the welcome screen's examples into assets/samples. Needs NumPy, SciPy and Pillow."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter

Plane = NDArray[np.float64]
# Takes the offsets from a bubble's centre, in radii, and gives the light there; the oil's is 1.
Look = Callable[[Plane, Plane], Plane]

WIDTH, HEIGHT = 1440, 960
OVERSAMPLING = 3


def backlit(x: Plane, y: Plane) -> Plane:
    """Refraction turns light away from the camera everywhere but near the middle."""
    distance = np.hypot(x, y)
    return np.asarray(0.1 + 0.92 / (1 + np.exp((distance - 0.5) / 0.075)) + 0.1 * distance**8)


def ring_lit(x: Plane, y: Plane) -> Plane:
    """A bright rim, with the lamp's reflection inside it."""
    rim = np.hypot(x, y) ** 7 * (1 - 0.3 * y)
    lamp = np.exp(-(((np.hypot(x + 0.05, y + 0.08) - 0.36) / 0.06) ** 2))
    return np.asarray(0.8 + 2.6 * rim + 1.1 * lamp)


@dataclass(frozen=True)
class Scene:
    name: str
    oil: tuple[float, float, float]
    look: Look
    bubbles: int
    median_radius: float
    geometric_sd: float
    most_blur: float


SCENES = (
    Scene("hydraulic-oil", (232, 182, 84), backlit, 190, 15, 1.6, 4.0),
    Scene("gear-oil", (66, 42, 20), ring_lit, 130, 19, 1.5, 1.6),
    Scene("fine-aeration", (198, 204, 200), backlit, 1500, 5.5, 1.35, 1.5),
)


def place(scene: Scene, random: np.random.Generator) -> Plane:
    """Rows of x, y and radius. Bubbles may overlap a little, as those at different depths do."""
    radii = scene.median_radius * scene.geometric_sd ** random.normal(size=scene.bubbles).clip(-2, 3.2)
    placed = np.empty((0, 3))
    for radius in np.sort(radii)[::-1]:
        while True:
            x, y = random.uniform((0, 0), (WIDTH, HEIGHT))
            if np.all(np.hypot(placed[:, 0] - x, placed[:, 1] - y) > placed[:, 2] + 0.5 * radius):
                break
        placed = np.vstack([placed, (x, y, radius)])
    return placed


def add_bubble(light: Plane, look: Look, x: float, y: float, radius: float, blur: float) -> None:
    reach = radius + 4 * blur + 2
    left, right = max(int(x - reach), 0), min(int(x + reach), WIDTH)
    top, bottom = max(int(y - reach), 0), min(int(y + reach), HEIGHT)
    rows, columns = np.mgrid[top * OVERSAMPLING : bottom * OVERSAMPLING, left * OVERSAMPLING : right * OVERSAMPLING]
    across, down = ((columns + 0.5) / OVERSAMPLING - x) / radius, ((rows + 0.5) / OVERSAMPLING - y) / radius
    fine = np.where(np.hypot(across, down) < 1, look(across.clip(-1, 1), down.clip(-1, 1)), 1)
    patch = fine.reshape(bottom - top, OVERSAMPLING, right - left, OVERSAMPLING).mean((1, 3))
    light[top:bottom, left:right] *= gaussian_filter(patch, blur, mode="nearest")


def render(scene: Scene, random: np.random.Generator) -> Image.Image:
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    light = 1.04 - 0.75 * ((columns / WIDTH - 0.46) ** 2 + 0.6 * (rows / HEIGHT - 0.44) ** 2)
    for x, y, radius in place(scene, random):
        add_bubble(light, scene.look, x, y, radius, blur=0.6 + (scene.most_blur - 0.6) * random.random() ** 4)
    pixels = light[..., None] * scene.oil + random.normal(0, 1.8, (HEIGHT, WIDTH, 1))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def main() -> None:
    folder = Path(__file__).parent.parent / "assets" / "samples"
    for seed, scene in enumerate(SCENES):
        render(scene, np.random.default_rng(seed)).save(folder / f"{scene.name}.jpg", quality=86)


if __name__ == "__main__":
    main()
