"""Time and bytes of a round among 2, 4 and 8 sites on loopback: `python bench/sites.py DATA`.

DATA holds 28x28 images. Each site has one simulated board, and each board 320 of them.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from running import COMMAND, train

from tuiconsole.api import read_examples
from tuiconsole.wording import size

MODELS = ("tifed-small", "tifed")
ROUNDS = 6


def a_round(result: dict[str, str]) -> tuple[float, float]:
    lines = (Path(result["run"]) / "metrics.jsonl").read_text().splitlines()
    rounds = [json.loads(line) for line in lines]
    return statistics.median(r["seconds"] for r in rounds), statistics.median(
        r["bytes"] for r in rounds
    )


def federate(model: str, data: Path, sites: int) -> dict[str, str]:
    options = ["--port", 0, "--sites", sites, "--model", model, "--rounds", ROUNDS, "--json"]
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    hub = subprocess.Popen(
        [*COMMAND, "hub", *map(str, options)], stdout=pipe, stderr=pipe, text=True
    )
    assert hub.stderr
    address = next(line for line in hub.stderr if "hub is at" in line).split()[-1].rstrip(".")
    joining = [*COMMAND, "site", "--hub", address, "--sim", "1", "--data", str(data)]
    started = [subprocess.Popen(joining, stdout=nowhere, stderr=nowhere) for _ in range(sites)]
    printed, errors = hub.communicate()
    if hub.returncode or any(site.wait() for site in started):
        sys.exit(errors)
    result: dict[str, str] = json.loads(printed)
    return result


def main(source: Path, scratch: Path) -> None:
    examples, _ = read_examples(source)
    print("| model | sites | s | bytes | as one console |\n" + "|---" * 5 + "|")
    for model in MODELS:
        for sites in (2, 4, 8):
            data, count = scratch / "part.npz", 320 * sites
            np.savez(data, x=examples.x[:count], y=np.asarray(examples.y)[:count])
            result = federate(model, data, sites)
            alone = train("--sim", sites, "--model", model, "--data", data, "--rounds", ROUNDS)
            same = alone["boards"][0]["weights_sha256"] in json.dumps(result["boards"])
            seconds, moved = a_round(result)
            cells = f"{seconds:.2f} | {size(moved)} | {'yes' if same else 'NO'}"
            print(f"| `{model}` | {sites} | {cells} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["TUICONSOLE_HOME"] = home
        main(Path(sys.argv[1]), Path(home))
