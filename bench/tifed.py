"""Accuracy, time and bytes of TIFeD: `python bench/tifed.py FASHION_MNIST MNIST [SEEDS]`."""

import asyncio
import os
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from running import train

from tuiconsole import api
from tuiconsole.boards.drill import Drill
from tuiconsole.wording import size

NOTEBOOK_SECONDS = 150
SKEWED = "--split classes:2"
CASES = [
    ("tifed", ""),
    ("tifed", "--layers single"),
    ("tifed", SKEWED),
    ("tifed", f"--layers single {SKEWED}"),
    ("tifed-small", ""),
    ("tifed-paper", ""),
    ("tifed-paper", "--layers single"),
]


def spread(results: list[dict[str, Any]]) -> str:
    scores = [100 * result["accuracy"] for result in results]
    if len(scores) < 2:
        return f"{scores[0]:.1f}" if scores else ""
    return f"{statistics.mean(scores):.1f} ± {statistics.stdev(scores):.1f} ({scores[0]:.1f})"


def accuracy(fashion: Path, mnist: Path, seeds: int) -> None:
    print("| model | options | Fashion-MNIST | MNIST | rounds | bytes | a round | s | speed-up |")
    print("|---" * 9 + "|")
    for model, options in CASES:
        # The published schedule takes four times as long, and its arithmetic is checked elsewhere.
        tried = range(1, 2 if model == "tifed-paper" else seeds + 1)
        common = ["--sim", 8, "--model", model, *options.split()]
        runs = [train(*common, "--data", fashion, "--seed", seed) for seed in tried]
        digits = [
            train(*common, "--data", mnist, "--seed", s) for s in tried if SKEWED not in options
        ]
        rounds, moved = runs[0]["rounds"], runs[0]["bytes"]
        seconds = statistics.median(run["seconds"] for run in runs)
        cells = [f"`{model}`", options and f"`{options}`", spread(runs), spread(digits), rounds]
        cells += [
            size(moved),
            size(moved / rounds),
            f"{seconds:.1f}",
            f"{NOTEBOOK_SECONDS / seconds:.1f}",
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


async def a_round(data: Path, boards: int) -> tuple[float, float]:
    rounds: list[dict[str, Any]] = []
    async with api.Fleet() as fleet:
        plan = api.Plan(api.load_model("tifed-head"), data)
        await api.train(
            await fleet.add_simulated(boards), plan, api.Watcher(round_ended=rounds.append)
        )
    seconds, moved = (statistics.median(r[key] for r in rounds) for key in ("seconds", "bytes"))
    return seconds, moved


def scaling(fashion: Path, scratch: Path) -> None:
    print("\n| boards | ms a round | for each board | bytes for each board |\n|---|---|---|---|")
    examples, _ = api.read_examples(fashion)
    for boards in (4, 16, 64, 128):
        count, data = 100 * boards, scratch / "part.npz"
        np.savez(data, x=examples.x[:count], y=np.asarray(examples.y)[:count])
        seconds, moved = asyncio.run(a_round(data, boards))
        each = f"{1000 * seconds / boards:.2f} | {moved / boards:,.0f}"
        print(f"| {boards} | {1000 * seconds:.0f} | {each} |")


async def modes(fashion: Path) -> None:
    """On one buffer of real images, in its last epoch."""
    print(
        "\n| model | layers trained | instructions a sample | arena | upload |\n" + "|---" * 5 + "|"
    )
    examples, _ = api.read_examples(fashion)
    async with api.Fleet() as fleet:
        (board,) = await fleet.add_simulated(1, emulated=True)
        for model in map(api.load_model, ("tifed", "tifed-paper")):
            assert model.dfa
            await board.install(model)
            drill = Drill(model, api.Labelled(examples.x, examples.y), np.arange(model.dfa.buffer))
            whole = slice(0, model.spans[-1].stop)
            for name, layer in (("all", None), ("hidden", 0), ("last", 1)):
                work = drill.requests(range(drill.points), layer, board.connection.chunk, None)
                await board.stream(api.Job.TRAIN, work)
                status, span = await board.refresh(), whole if layer is None else model.spans[layer]
                figures = (status.sample_ns, status.arena_used, 2 * (span.stop - span.start))
                print(f"| `{model.name}` | {name} |", " | ".join(f"{n:,.0f}" for n in figures), "|")


if __name__ == "__main__":
    accuracy(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 5)
    with tempfile.TemporaryDirectory() as home:
        os.environ["TUICONSOLE_HOME"] = home
        scaling(Path(sys.argv[1]), Path(home))
        asyncio.run(modes(Path(sys.argv[1])))
