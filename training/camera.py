"""From light to stored pixels: lens, exposure, sharpening, noise and JPEG."""

import math

import torch
from torch import Tensor

from .canvas import CANVAS, blur, crop, mottle, whole
from .dice import Dice


class Camera:
    def __init__(self, dice: Dice, typical_radius: Tensor, light: Tensor, dark_field_chance: float) -> None:
        self._dice = dice
        # Large bubbles usually mean a strong lens, which is never sharp to the pixel.
        self.softness = dice.spread(0.3, 1.1) * (1 + typical_radius * dice.uniform(0, 0.17) ** 2 * 2)
        self._glow = dice.chance(0.25) * dice.uniform(0, 0.25)
        self._sharpening = dice.chance(0.3) * dice.uniform(0, 1.6), self.softness * dice.uniform(1.2, 3.5)
        # A glint far beyond white blooms over the outline, which is what the label marks, so most are held back.
        self._brightest = dice.either(0.5 * dark_field_chance, dice.spread(2.2, 12), 2.2)
        self._gamma = dice.spread(0.5, 1.3)
        self.noise = dice.either(0.4, dice.spread(0.001, 0.008), dice.spread(0.002, 0.04))
        # A high-speed camera at its greatest gain is far noisier.
        self.noise = dice.either(0.07, dice.uniform(0.04, 0.12), self.noise)

        tones = crop(light)[:, ::5, ::5].flatten(1).sort(dim=1).values
        exposed_for = tones.gather(1, (dice.uniform(0.9, 1) * (tones.shape[1] - 1)).long())
        for_highlights = dice.either(0.2, dice.uniform(0.15, 0.5), dice.uniform(0.5, 1.08)) / exposed_for
        ground = tones[:, tones.shape[1] // 3, None]
        for_dark_ground = dice.spread(0.03, 0.3) ** (1 / self._gamma) / ground
        # Mostly the lamp is turned up until the brightest glints are near white, or the ground begins to show.
        for_glints = torch.minimum(dice.spread(0.5, 2.5) / tones[:, -8, None], 0.25 ** (1 / self._gamma) / ground)
        for_dark_ground = dice.either(0.7, torch.maximum(for_dark_ground, for_glints), for_dark_ground)
        self._gain = dice.either(dark_field_chance, for_dark_ground, for_highlights)
        self.noise = self.noise * (self._gain / for_highlights).clamp(0.3, 1)

    def expose(self, light: Tensor) -> Tensor:
        """From 0 to 1, with no noise."""
        light = blur(torch.minimum(light, whole(self._brightest / self._gain)), self.softness)
        light = torch.lerp(light, blur(light, 4 * self.softness + 2), whole(self._glow))
        picture = (light * whole(self._gain)).clamp(1e-5, 1) ** whole(self._gamma)
        amount, width = self._sharpening
        return (picture + whole(amount) * (picture - blur(picture, width))).clamp(0, 1)

    def record(self, picture: Tensor) -> Tensor:
        """Eight bits."""
        dice = self._dice
        shot = torch.lerp(torch.ones_like(picture), (2 * picture).sqrt(), whole(dice.uniform(0, 0.9)))
        grain = mottle(dice, dice.either(0.5, 0.1, dice.uniform(0.3, 1.0)))
        noisy = (picture + grain * shot * whole(self.noise)).clamp(0, 1)
        # In a picture that was cropped or turned, JPEG's blocks lie anywhere against the network's cells.
        down, across = (dice.shared.randrange(8) for _ in range(2))
        compressed = _jpeg(noisy.roll((down, across), (1, 2)), dice.spread(0.008, 0.07)).roll((-down, -across), (1, 2))
        stored = torch.lerp(noisy, compressed, whole(dice.chance(0.4)))
        return (255 * stored.clamp(0, 1)).round().to(torch.uint8)


def _jpeg(pictures: Tensor, coarseness: Tensor) -> Tensor:
    index = torch.arange(8, device=pictures.device)
    basis = (math.pi / 8 * index[:, None] * (index + 0.5)).cos() * torch.where(index == 0, 8**-0.5, 0.5)[:, None]
    blocks = pictures.view(-1, CANVAS // 8, 8, CANVAS // 8, 8)
    steps = coarseness.view(-1, 1, 1, 1, 1) * (1 + 0.35 * (index[:, None, None] + index))
    spectrum = torch.einsum("ai,syixj,bj->syaxb", basis, blocks, basis)
    return torch.einsum("ai,syaxb,bj->syixj", basis, (spectrum / steps).round() * steps, basis).reshape(pictures.shape)
