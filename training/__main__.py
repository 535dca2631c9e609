"""`python -m training assets/detector.safetensors` makes the shipped weights."""

import argparse
from pathlib import Path

import torch

from .network import Network, Shape
from .train import Budget, train

SHIPPED = "4:32,48,64,96:1,1,2,2"


def shape(text: str) -> Shape:
    patch, channels, depths = (tuple(map(int, part.split(","))) for part in text.split(":"))
    return Shape(patch[0], channels, depths)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description="Trains the detector on rendered scenes.")
    parser.add_argument("weights", type=Path, nargs="+", help="the safetensors file to write, for each shape")
    parser.add_argument(
        "--shapes", type=shape, nargs="+", default=[shape(SHIPPED)], help="PATCH:CHANNELS:RESIDUAL_LAYERS"
    )
    parser.add_argument("--steps", type=int, default=96_000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if len(args.weights) != len(args.shapes):
        parser.error("give one file for each shape")
    if not torch.cuda.is_available():
        parser.error("training needs a CUDA GPU")

    torch.manual_seed(args.seed)
    networks = [Network(one) for one in args.shapes]
    train(networks, Budget(args.steps), torch.device("cuda"), args.seed)
    for network, path in zip(networks, args.weights, strict=True):
        network.export(path)


main()
