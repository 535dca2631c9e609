"""A smoke test of the whole package, on the CPU."""

import json
from pathlib import Path

import pytest
import torch
from safetensors import safe_open
from torch.nn import functional

from training import flows, labels, symmetry, targets
from training.canvas import SIDE
from training.dice import Dice
from training.export import export, load
from training.local_contrast import normalised, white_level
from training.looks import LIGHTINGS
from training.loss import WEIGHTS, losses
from training.network import Network, Shape
from training.outlines import CORNERS, Outlines, turns
from training.pool import Pool, crops
from training.scene import render
from training.surface import cover, paint
from training.train import Budget, train

CPU = torch.device("cpu")
SMALL = Shape((32, 32, 32, 32), (0, 1, 0, 0))


def ellipse(x, y, radius, stretch, angle):
    return Outlines(*(torch.tensor([[value]]) for value in (x, y, radius, stretch, angle, True)))


def polygon(corners):
    return Outlines.of_polygons(corners[None, None], torch.tensor([[True]]))


def pear():
    turn = turns(CORNERS, CPU)
    unit = torch.polar(1 + 0.15 * (3 * turn + 1).cos(), turn)
    return 12 * torch.complex(1.5 * unit.real + 0.3 * unit.imag, unit.imag) + 101.3 + 70.9j


@pytest.mark.parametrize("outline", [ellipse(100.3, 150.8, 12.0, 0.5, 1.0), polygon(pear())], ids=["ellipse", "pear"])
def test_a_bubble_is_drawn_where_its_label_says(outline):
    surface = cover(Dice(1, CPU, 0), outline)
    drawn = paint(surface, 0 * surface.scene, 1, torch.ones_like(surface.reach))[0, 0]
    centres, area = torch.arange(len(drawn)) + 0.5, drawn.sum()
    found = [drawn.sum(0) @ centres / area, drawn.sum(1) @ centres / area, (area / torch.pi).sqrt()]
    wanted = [outline.x, outline.y, outline.radius]
    assert [float(value) for value in found] == pytest.approx([float(value) for value in wanted], abs=0.02)


def test_the_polygon_of_an_ellipse_has_its_moments_and_no_contour():
    outline = polygon(ellipse(0.0, 0.0, 20.0, 1.5, 0.4).rim(CORNERS)[0, 0] + 50 + 60j)
    moments = [outline.x, outline.y, outline.radius, outline.stretch, outline.angle]
    assert [float(value) for value in moments] == pytest.approx([50, 60, 20, 1.5, 0.4], abs=0.02)
    assert outline.log_spokes().abs().max() < 0.002


@pytest.mark.parametrize(
    ("lighting", "flow"),
    [(lighting, next(iter(lighting.flows))) for lighting in LIGHTINGS]
    + [(LIGHTINGS[0], flow) for flow in (flows.on_wall, flows.chains, flows.packed, flows.swarm, flows.slugs)],
    ids=lambda value: getattr(value, "shade", value).__name__,
)
def test_every_kind_of_light_and_flow_gives_bubbles_to_find(lighting, flow):
    scenes = render(Dice(2, CPU, 1), lighting, flow)
    assert scenes.pictures.shape == (2, SIDE, SIDE)
    assert scenes.pictures.float().std(dim=(1, 2)).min() > 0
    assert ((scenes.objects[..., labels.DUTY] > 0) & (scenes.objects[..., labels.KIND] == 0)).any()


def moved_outputs(outputs, index):
    places, signs = (table[index] for table in symmetry.of_outputs())
    return torch.zeros_like(outputs).index_copy(1, places, outputs * signs.view(-1, *[1] * (outputs.dim() - 2)))


@pytest.mark.parametrize("index", range(8))
def test_the_targets_of_a_turned_bubble_are_the_turned_targets(index):
    def wanted(corners):
        outline = polygon(corners)
        fields = [outline.x, outline.y, outline.radius, outline.stretch, outline.angle]
        owner = torch.cat([*fields, torch.tensor([[1.0, 1, 1, 0]]), outline.log_spokes()[0]], dim=1)
        return targets.wanted(owner, *torch.tensor([0.0, 0, 8]))

    move = symmetry.MOVES[index]
    turned = torch.tensor([move.of_point(complex(corner)) for corner in pear()])
    is_mirrored = (move.x_sign * move.y_sign < 0) != move.transposes
    turned = turned.flip(0) if is_mirrored else turned
    assert torch.allclose(wanted(turned), moved_outputs(wanted(pear()), index), atol=1e-3)


def test_training_lowers_the_loss_keeps_the_symmetry_and_exports_the_same(tmp_path):
    torch.manual_seed(0)
    batches = [(LIGHTINGS[0], flows.loose)]
    network, pool = Network(SMALL), Pool(Dice(2, CPU, 3), batches)
    inputs, objects = crops(pool.pictures, pool.objects, pool.draw(Dice(4, CPU, 4), 1))
    weights = torch.tensor(list(WEIGHTS.values()))
    before = losses(network(inputs), objects, 1) @ weights
    train(network, Budget(steps=40, batch=3, twins=1, rendered_at_once=2, pool=batches), CPU, 3)
    for index, move in enumerate(symmetry.MOVES):
        for plain, turned in zip(network(inputs[:1]), network(move.of_pictures(inputs[:1])), strict=True):
            assert torch.allclose(moved_outputs(move.of_pictures(plain), index), turned, atol=1e-4)

    export(network, 0.25, tmp_path / "weights")
    for own, loaded in zip(network(inputs), load(tmp_path / "weights").eval()(inputs), strict=True):
        assert torch.allclose(own, loaded, atol=1e-4)
    assert losses(network.train()(inputs), objects, 1) @ weights < 0.9 * before
    with safe_open(tmp_path / "weights", "pt") as file:
        plan = json.loads(file.metadata()["plan"])

        def convolve(name, source, stride=1):
            weight, bias = file.get_tensor(f"{name}.weight"), file.get_tensor(f"{name}.bias")
            return functional.conv2d(source, weight, bias, stride, (weight.shape[2] - 1) // 2)

        results = [functional.pixel_unshuffle(file.get_tensor("reference.input")[None, None], plan["patch"])]
        for index, layer in enumerate(plan["layers"]):
            result = convolve(f"layer{index}", results[layer["input"]], 1 + (layer["resample"] == "halve")).relu()
            result = functional.interpolate(result, scale_factor=1 + (layer["resample"] == "double"))
            results.append(result if layer["skip"] is None else result + results[layer["skip"]])
        for index, result in enumerate(plan["heads"]):
            outputs = convolve(f"head{index}", results[result])[0].permute(1, 2, 0)
            assert torch.allclose(outputs, file.get_tensor(f"reference.head{index}"), atol=1e-3)


def test_local_contrast_is_normalised_as_the_engines_do_it():
    lines = (Path(__file__).parents[2] / "tests/fixtures/kernels/local-contrast.csv").read_text().splitlines()
    grey, wanted = torch.tensor([[float(cell) for cell in line.split(",")[:2]] for line in lines]).T
    picture = grey.expand(1, 32, -1) / 65535
    assert torch.allclose(normalised((picture / white_level(picture))[None])[0, 0, 5], wanted, atol=1e-3)
