"""Measures what teaching gains: `python tools/simulate_teaching.py BINARY FOLDER...`.

Each folder holds pictures with NAME.csv (x, y, r) beside them. A simulated user corrects up to 20 mistakes, chosen
at random, in the first pictures. The rest are then validated with and without the lesson. The size limits are those
of the labels, less the smallest hundredth and any below the `least_radius` in a folder's SOURCE.json.
"""

import argparse
import csv
import json
import math
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

CORRECTIONS = 20
SEEDS = range(10)
Circle = tuple[float, float, float]
Json = dict[str, Any]


def truths(picture: Path) -> list[Circle]:
    with picture.with_suffix(".csv").open() as file:
        return [(float(row["x"]), float(row["y"]), float(row["r"])) for row in csv.DictReader(file)]


def are_one(a: Circle, b: Circle) -> bool:
    """About what an overlap of a half comes to."""
    return math.dist(a[:2], b[:2]) + abs(a[2] - b[2]) < max(0.45 * max(a[2], b[2]), 2)


def correction(kind: str, line: str) -> Json:
    outline = dict(zip(("x", "y", "xx", "yy", "xy"), map(float, line.split()), strict=False))
    return {"kind": kind, "replaces": outline, "bubble": line}


def candidates(sample: Json) -> list[str]:
    return list(sample["frames"]["detected"]["0"]["bubbles"])


def mistakes(sample: Json, known: list[Circle], radii: tuple[float, float]) -> tuple[list[Json], list[Circle]]:
    """The corrections of the detector's candidates, and the bubbles that it never proposed."""
    width, height = sample["found"]["frame_size"]

    def counts(circle: Circle) -> bool:
        x, y, radius = circle
        return radii[0] <= radius <= radii[1] and radius < min(x, y, width - x, height - y)

    corrections = []
    unseen = set(known)
    for line in candidates(sample):
        x, y, xx, yy, xy, score = map(float, line.split()[:6])
        circle = (x, y, math.sqrt(xx * yy - xy**2))
        truth = next((one for one in known if one in unseen and are_one(circle, one)), None)
        unseen -= {truth}
        if counts(circle) and (score >= 0.5) != (truth is not None):
            corrections.append(correction("restored" if truth else "deleted", line))
    return corrections, sorted(filter(counts, unseen))


def simulate(binary: Path, folder: Path, work: Path) -> tuple[float, list[float | None]]:
    """F1 with no lesson, and with each seed's. `None` is a lesson that was declined."""

    def run(*words: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run([binary, *map(str, words)], capture_output=True, text=True, check=False)

    pictures = sorted(path.resolve() for path in folder.iterdir() if path.suffix not in (".csv", ".json"))
    known = [truths(picture) for picture in pictures]
    about = folder / "SOURCE.json"
    least = json.loads(about.read_text())["least_radius"] if about.exists() else 0
    sizes = sorted(radius for circles in known for *_, radius in circles if radius >= least)
    radii = (sizes[len(sizes) // 100], 1.2 * sizes[-1])
    path, recipe = work / "study.bubblestudy", work / "recipe.toml"
    run("detect", "--min-diameter", 2 * radii[0], "--max-diameter", 2 * radii[1], "--save-study", path, *pictures)
    study = json.loads(path.read_text())

    def additions(picture: Path, circles: list[Circle]) -> list[Json]:
        listed, fitted = work / "circles.csv", work / "added.bubblestudy"
        listed.write_text("".join(f"{x},{y},{radius}\n" for x, y, radius in circles))
        run("detect", "--circles", listed, "--save-study", fitted, picture)
        lines = candidates(json.loads(fitted.read_text())["samples"][0]) if circles else []
        return [correction("added", line) for line in lines]

    # As many first pictures as it takes to hold the corrections, but no more than half.
    chances: list[tuple[int, Json]] = []
    first = 0
    while len(chances) < CORRECTIONS and first < len(pictures) // 2:
        corrections, unseen = mistakes(study["samples"][first], known[first], radii)
        chances += [(first, one) for one in corrections + additions(pictures[first], unseen)]
        first += 1
    rest = work / "rest.bubblestudy"
    rest.write_text(json.dumps(study | {"samples": study["samples"][first:]}))

    def f1(*options: object) -> float:
        return float(json.loads(run("validate", "--json", *options, rest).stdout)["summary"]["f1"])

    taught: list[float | None] = []
    for seed in SEEDS:
        chosen = random.Random(seed).sample(chances, min(CORRECTIONS, len(chances)))
        for index, sample in enumerate(study["samples"]):
            own = [one for owner, one in chosen if owner == index]
            sample["corrections"] = {"0": own} if own else {}
        path.write_text(json.dumps(study))
        taught.append(None if run("teach", path, "--save-recipe", recipe).returncode else f1("--recipe", recipe))
    return f1(), taught


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    args = parser.parse_args()
    means = []
    for folder in args.folders:
        with tempfile.TemporaryDirectory() as work:
            plain, taught = simulate(args.binary, folder, Path(work))
        gains = [0 if one is None else one - plain for one in taught]
        means.append(mean(gains))
        print(
            f"{folder.name:24} F1 {plain:.3f}, gain {mean(gains):+.3f} (least {min(gains):+.3f}),",
            f"declined {taught.count(None)} of {len(taught)}",
        )
    print(f"Mean gain {mean(means):+.3f}")


if __name__ == "__main__":
    main()
