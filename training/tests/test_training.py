"""A smoke test of the whole package, on the CPU."""

import json
from pathlib import Path

import pytest
import torch
from safetensors import safe_open
from torch.nn import functional

from training import targets
from training.canvas import SIDE
from training.dice import Dice
from training.even import CONTRAST_FLOOR, evened
from training.layout import Ellipses
from training.looks import LIGHTINGS
from training.loss import losses
from training.network import Network, Shape
from training.pool import Pool
from training.scene import Scenes, render
from training.surface import cover, paint
from training.train import Budget, train

CPU = torch.device("cpu")
SMALL = Shape(4, (16, 16, 16, 16), (0, 1, 0, 0))


def one_bubble(x, y, radius, stretch, angle):
    return Ellipses(*(torch.tensor([[value]]) for value in (x, y, radius, stretch, angle, 0.0, True)))


def encoded(*bubble):
    return targets.encode(Scenes(torch.empty(0), one_bubble(*bubble), torch.tensor([[True]]), *torch.ones(2, 1, 1)))


def test_a_bubble_is_drawn_where_its_label_says():
    surface = cover(Dice(1, CPU, 0), one_bubble(100.3, 150.8, 12.0, 0.5, 1.0))
    drawn = paint(surface, 0 * surface.scene, 1, torch.ones_like(surface.reach))[0, 0]
    centres = torch.arange(len(drawn)) + 0.5
    found = [
        drawn.sum(0) @ centres / drawn.sum(),
        drawn.sum(1) @ centres / drawn.sum(),
        (drawn.sum() / torch.pi).sqrt(),
    ]
    assert [float(value) for value in found] == pytest.approx([100.3, 150.8, 12.0], abs=0.02)


@pytest.mark.parametrize("lighting", LIGHTINGS, ids=lambda lighting: lighting.shade.__name__)
def test_every_kind_of_light_gives_bubbles_to_find(lighting):
    scenes = render(Dice(3, CPU, 1), lighting)
    assert scenes.pictures.shape == (3, SIDE, SIDE)
    assert scenes.pictures.float().std(dim=(1, 2)).min() > 0
    assert scenes.is_required.any()


def test_mirrored_targets_are_those_of_the_mirrored_bubble():
    # Flipping along x and then transposing turns the picture by a quarter.
    turned = encoded(70.9, SIDE - 101.3, 15.0, 0.4, 0.3 + torch.pi / 2)
    for head, wanted in zip(encoded(101.3, 70.9, 15.0, 0.4, 0.3), turned, strict=True):
        assert torch.allclose(targets.mirrored(head, across=True, down=False, transposed=True), wanted, atol=1e-4)
    assert (turned[1][:, targets.WEIGHT] > 0).any()


def test_training_lowers_the_loss_and_the_export_computes_the_same(tmp_path):
    torch.manual_seed(0)
    network, inputs, wanted = Network(SMALL), *Pool(Dice(2, CPU, 3), 1).draw(Dice(4, CPU, 4))
    inputs = evened(inputs)
    # The outline's loss, because the calibration shifts the score.
    before = losses(network(inputs), wanted)[1]
    train([network], Budget(steps=60, batch=2, rendered_at_once=2, pool_batches=1, steps_between_renewals=99), CPU, 3)
    assert losses(network.train()(inputs), wanted)[1] < 0.9 * before

    network.eval().export(tmp_path / "weights")
    with safe_open(tmp_path / "weights", "pt") as file:
        plan = json.loads(file.metadata()["plan"])

        def convolve(name, source, stride=1):
            weight = file.get_tensor(f"{name}.weight")
            return functional.conv2d(source, weight, file.get_tensor(f"{name}.bias"), stride, weight.shape[2] // 2)

        results = [functional.pixel_unshuffle(inputs, plan["patch"])]
        for index, layer in enumerate(plan["layers"]):
            result = convolve(f"layer{index}", results[layer["input"]], 1 + (layer["resample"] == "halve")).relu()
            result = functional.interpolate(result, scale_factor=1 + (layer["resample"] == "double"))
            results.append(result if layer["skip"] is None else result + results[layer["skip"]])
        for index, (result, output) in enumerate(zip(plan["heads"], network(inputs), strict=True)):
            assert torch.allclose(convolve(f"head{index}", results[result]), output, atol=1e-3)


def test_the_light_is_evened_out_as_the_engines_do_it():
    lines = (Path(__file__).parents[2] / "tests/fixtures/kernels/even.csv").read_text().splitlines()
    grey, wanted = torch.tensor([[float(cell) for cell in line.split(",")[:2]] for line in lines]).T
    picture = grey.expand(1, 1, 16, -1) / 65535
    whole = (picture - picture.mean()) / (picture.std(correction=0) + CONTRAST_FLOOR)
    assert torch.allclose(evened(whole)[0, 0, 5], wanted, atol=1e-3)
