"""Rendered scenes that wait on the device. The oldest give way as new ones are drawn."""

from typing import NamedTuple

import torch
from torch import Tensor

from . import labels
from .canvas import SIDE, whole
from .dice import Dice
from .dirt import FIBRES, MAX_SOLIDS, PIECES
from .layout import MAX_BUBBLES
from .local_contrast import normalised, white_level
from .looks import FlowKind, Lighting
from .scene import render

CROP = 320
# The network sees both edges of a shrunk copy or a small picture at once, so each step also has such crops.
SMALL_CROP = 96
# The engines pad a frame with up to this many zeros on each side.
MAX_PADDING = 15


class Draw(NamedTuple):
    """The random numbers of one training step, each with a row for each scene."""

    rows: Tensor
    # The crop's left and top.
    corner: Tensor
    # The pixels of padding at the crop's sides, and above and below it.
    padding: Tensor
    black: Tensor
    # The frame's white level over the crop's.
    white: Tensor


class Pool:
    def __init__(self, dice: Dice, batches: list[tuple[Lighting, FlowKind]]) -> None:
        self._dice, self._batches, self._next = dice, dice.shared.sample(batches, len(batches)), 0
        self._stream = torch.cuda.Stream(priority=-1) if dice.device.type == "cuda" else None  # type: ignore[no-untyped-call]
        size, objects = len(batches) * dice.scenes, MAX_BUBBLES + MAX_SOLIDS + FIBRES * PIECES
        self.pictures = torch.empty(size, SIDE, SIDE, dtype=torch.uint8, device=dice.device)
        self.objects = torch.empty(size, objects, labels.FIELDS, device=dice.device)
        for _ in batches:
            self.renew()

    def renew(self) -> None:
        """Draws a batch again in the same light and flow, so that the pool's mixture never drifts."""
        # Rendering waits for the host at every turn, so it has a stream of its own, beside the queued training steps.
        with torch.cuda.stream(self._stream):
            scenes = render(self._dice, *self._batches[self._next])
        self._wait()
        rows = slice(self._next * self._dice.scenes, (self._next + 1) * self._dice.scenes)
        self.pictures[rows], self.objects[rows] = scenes
        self._wait()
        self._next = (self._next + 1) % len(self._batches)

    def _wait(self) -> None:
        if self._stream:
            torch.cuda.synchronize()

    def draw(self, dice: Dice, twins: int) -> Draw:
        """Chooses `dice.scenes` crops. The last `twins` of them show the first ones' scenes."""
        rows = dice.uniform(0, len(self.pictures) - 0.5)[:, 0].long()
        padding = dice.chance(0.3, 2) * dice.uniform(0, MAX_PADDING + 1, 2)
        black = dice.chance(0.12) * (dice.spread(0.1, 30))
        # The engines normalise a whole frame, of which any part may be darker or lighter than the rest.
        white = dice.either(0.25, dice.spread(0.5, 4), dice.spread(0.8, 1.35))
        for values in (rows, black):
            values[-twins:] = values[:twins]
        white[-twins:] = white[:twins] * dice.spread(0.85, 1.18)[:twins]
        return Draw(rows, dice.uniform(0, SIDE - CROP + 0.999, 2).long(), padding.long(), black, white)


def crops(pictures: Tensor, objects: Tensor, draw: Draw, side: int = CROP) -> tuple[Tensor, Tensor]:
    """Returns the network's input, and the labels in its pixels."""
    steps = torch.arange(side, device=pictures.device)
    columns, rows = (draw.corner[:, axis, None] + steps for axis in range(2))
    cropped = pictures[whole(draw.rows), rows[:, :, None], columns[:, None]] / 255 + whole(draw.black)
    white = white_level(cropped)
    # On a dark ground the white level is all that tells a bubble from a faint reflection, so it strays less.
    is_dark = cropped.mean(dim=(1, 2), keepdim=True) < 0.45 * white
    inputs = normalised((cropped / (white * whole(draw.white) ** torch.where(is_dark, 0.4, 1)))[:, None])
    margins = torch.minimum(steps, side - 1 - steps)
    is_inside = (margins >= draw.padding[:, :1])[:, None] & (margins >= draw.padding[:, 1:])[:, :, None]

    own = objects[draw.rows]
    place = own[..., : labels.RADIUS] - draw.corner[:, None]
    is_hidden = (torch.minimum(place, side - place) < draw.padding[:, None]).any(2)
    duty = torch.where(is_hidden, -own[..., labels.DUTY].abs(), own[..., labels.DUTY])
    fields = [place, own[..., labels.RADIUS : labels.DUTY], duty[..., None], own[..., labels.DUTY + 1 :]]
    return inputs * is_inside[:, None], torch.cat(fields, dim=2)
