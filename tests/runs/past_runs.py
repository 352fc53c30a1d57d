"""Small runs to list, load and export."""

import json
import shutil
from pathlib import Path

import numpy as np

from tuiconsole.api import Fleet
from tuiconsole.federation.plan import Plan
from tuiconsole.federation.training import train

# Each would be a formula, markup or code somewhere.
AWKWARD = ('=1+1";@x,-2', "<script>alert(1)</script>&", "*/ \\ ??/ é1 \\")


async def run_of(model, boards=2, **plan):
    async with Fleet() as fleet:
        return Path((await train(await fleet.add_simulated(boards), Plan(model, **plan)))["run"])


def result_of(folder):
    return json.loads((folder / "result.json").read_text())


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def cut_short(folder):
    (folder / "result.json").unlink()
    (folder / "weights.npz").unlink()


def to_earliest_form(folder):
    """Before there were checkpoints."""
    shutil.rmtree(folder / "checkpoints")
    settings = json.loads((folder / "settings.json").read_text())
    kept = ("format", "tuiconsole", "model", "rounds", "share", "split", "units", "data")
    boards = [{key: b[key] for key in ("id", "profile", "simulated")} for b in settings["boards"]]
    settings = {key: settings[key] for key in kept if key in settings} | {"boards": boards}
    (folder / "settings.json").write_text(json.dumps(settings))
    lines = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
    kept = ("round", "rounds", "samples", "loss", "score", "balanced_accuracy")
    lines = (json.dumps({key: line[key] for key in kept if key in line}) + "\n" for line in lines)
    (folder / "metrics.jsonl").write_text("".join(lines))


def write_measurements(path, seed=0):
    """Floats, in three channels of unlike scales."""
    random, y = np.random.default_rng(seed), np.arange(180) % 3
    x = random.normal(size=(180, 5, 5, 3))
    x[np.arange(180), y] += 2
    np.savez(path, x=(x * (0.01, 3, 200) + (5, -40, 0)).astype(np.float32), y=y)
    return path
