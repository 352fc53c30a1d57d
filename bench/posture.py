"""Accuracy and time of `tuiconsole train` on recordings: `python bench/posture.py THREE SIX`.

Each argument is a folder that holds `train` and `test`: of three postures, and of six activities.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SEEDS = range(1, 6)


def train(model: str, folder: Path, seed: int) -> tuple[float, float]:
    command = [sys.executable, "-m", "tuiconsole", "train", "--sim", "8", "--profile", "nano33"]
    command += ["--model", model, "--seed", str(seed), "--json"]
    command += ["--data", str(folder / "train"), "--test", str(folder / "test")]
    started = time.monotonic()
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    if len({board["weights_sha256"] for board in result["boards"]}) != 1:
        sys.exit(f"The boards disagree: {model}, seed {seed}.")
    return result["balanced_accuracy"], time.monotonic() - started


def main(three: Path, six: Path) -> None:
    print("| model | classes | seed 1 | mean | worst | seconds |\n|---|---|---|---|---|---|")
    cases = [("posture", 3), ("posture-sgd", 3), ("posture-large", 6), ("posture-sgd", 6)]
    for model, classes in cases:
        runs = [train(model, three if classes == 3 else six, seed) for seed in SEEDS]
        scores, times = zip(*runs, strict=True)
        figures = f"{scores[0]:.3f} | {statistics.mean(scores):.3f} | {min(scores):.3f}"
        print(f"| `{model}` | {classes} | {figures} | {statistics.median(times):.1f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["TUICONSOLE_HOME"] = home
        main(*map(Path, sys.argv[1:3]))
