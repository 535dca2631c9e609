"""Rendered scenes that wait on the device. The oldest give way as new ones are drawn."""

import torch
from torch import Tensor

from . import targets
from .canvas import SIDE, whole
from .dice import Dice
from .even import CONTRAST_FLOOR
from .scene import render


class Pool:
    def __init__(self, dice: Dice, batches: int) -> None:
        self._dice, self._next = dice, 0
        self._stream = torch.cuda.Stream(priority=-1) if dice.device.type == "cuda" else None  # type: ignore[no-untyped-call]
        size = batches * dice.scenes
        self._pictures = torch.empty(size, SIDE, SIDE, dtype=torch.uint8, device=dice.device)
        self._targets = [
            torch.empty(size, targets.FIELDS, SIDE // stride, SIDE // stride, dtype=torch.half, device=dice.device)
            for stride in targets.STRIDES
        ]
        for _ in range(batches):
            self.renew()

    def renew(self) -> None:
        # Rendering waits for the host at every turn, so it has a stream of its own, beside the queued training steps.
        with torch.cuda.stream(self._stream):
            scenes = render(self._dice)
            encoded = targets.encode(scenes)
        self._wait()
        rows = slice(self._next, self._next + self._dice.scenes)
        self._pictures[rows] = scenes.pictures
        for stored, new in zip(self._targets, encoded, strict=True):
            stored[rows] = new
        self._wait()
        self._next = rows.stop % len(self._pictures)

    def _wait(self) -> None:
        if self._stream:
            torch.cuda.synchronize()

    def draw(self, dice: Dice) -> tuple[Tensor, list[Tensor]]:
        """The input of `evened` and each head's targets, for `dice.scenes` scenes, turned and mirrored."""
        rows = dice.uniform(0, len(self._pictures) - 0.5)[:, 0].long()
        across, down, transposed = (dice.shared.random() < 0.5 for _ in range(3))
        pictures = self._pictures[rows].flip([-1] * across + [-2] * down) / 255
        pictures = pictures.transpose(-1, -2) if transposed else pictures
        # The engines normalise a whole frame, of which any part may be fainter, bolder or brighter than the rest.
        deviation, mean = torch.std_mean(pictures, dim=(1, 2), keepdim=True)
        gain = dice.either(0.3, dice.spread(0.13, 2.5), dice.spread(0.6, 1.5))
        inputs = (pictures - mean) / (deviation + CONTRAST_FLOOR) * whole(gain) + whole(0.6 * dice.normal())
        return inputs[:, None], [targets.mirrored(head[rows], across, down, transposed) for head in self._targets]
