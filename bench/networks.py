"""Accuracy and time of the networks, each on the data that is given for it."""

import argparse
from pathlib import Path

from running import train

# The model, its boards, their profile, and the option that names its data.
CASES = (
    ("cnn", 1, "portenta", "mnist"),
    ("cnn-nano", 1, "nano33", "mnist"),
    ("cnn-nano", 4, "portenta", "mnist"),
    ("cnn-small", 1, "esp32", "mnist"),
    ("mlp", 1, "esp32", "mnist"),
    ("autoencoder", 1, "portenta", "credit-card"),
    ("posture-cnn", 8, "portenta", "postures"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for source in dict.fromkeys(source for *_, source in CASES):
        parser.add_argument(f"--{source}", dest=source, type=Path, metavar="PATH")
    paths = vars(parser.parse_args())
    print("| model | boards | profile | data | score | seconds |\n" + "|---" * 6 + "|")
    for model, boards, profile, source in CASES:
        cells = f"skipped: it needs --{source} | "
        if path := paths[source]:
            data = [path / "train", "--test", path / "test"] if source == "postures" else [path]
            result = train(
                "--sim",
                boards,
                "--profile",
                profile,
                "--model",
                model,
                "--seed",
                1,
                "--data",
                *data,
            )
            measure = {"mnist": "accuracy", "postures": "balanced_accuracy"}.get(source, "auc")
            cells = f"{measure.replace('_', ' ')} {result[measure]:.3f} | {result['seconds']:.0f}"
        print(f"| `{model}` | {boards} | {profile} | {source} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
