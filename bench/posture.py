"""Accuracy and time of `tuiconsole train` on recordings: `python bench/posture.py THREE SIX`.

Each argument is a folder that holds `train` and `test`: of three postures, and of six activities.
"""

import statistics
import sys
from pathlib import Path

from running import train

SEEDS = range(1, 6)


def measure(model: str, folder: Path, seed: int) -> tuple[float, float]:
    data = ["--data", folder / "train", "--test", folder / "test"]
    result = train("--sim", 8, "--profile", "nano33", "--model", model, "--seed", seed, *data)
    return result["balanced_accuracy"], result["seconds"]


def main(three: Path, six: Path) -> None:
    print("| model | classes | seed 1 | mean | worst | seconds |\n|---|---|---|---|---|---|")
    cases = [("posture", 3), ("posture-sgd", 3), ("posture-large", 6), ("posture-sgd", 6)]
    for model, classes in cases:
        runs = [measure(model, three if classes == 3 else six, seed) for seed in SEEDS]
        scores, times = zip(*runs, strict=True)
        figures = f"{scores[0]:.3f} | {statistics.mean(scores):.3f} | {min(scores):.3f}"
        print(f"| `{model}` | {classes} | {figures} | {statistics.median(times):.1f} |", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
