"""Runs rounds and shares on simulated boards under faults. Linux only; see docs/reliability.md."""

import argparse
import asyncio
import gc
import itertools
import json
import os
import random
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from soak_faults import LOSS, BadCable, disturb

from tuiconsole.api import Board, Fleet, Plan, TuiconsoleError, Watcher, load_model, resume, train
from tuiconsole.boards.together import together
from tuiconsole.runs.record import run_folders

HANG_SECONDS = 300
MOST_GROWTH_MB = {"console_mb": 10, "board_mb": 1}


class Trial(NamedTuple):
    name: str
    plan: Plan
    exact: bool  # whether faults must leave the weights as they are without any


def trials(folder: Path, boards: int, rounds: int) -> list[Trial]:
    """The data is made up: it only has to tell one board's learning from another's."""
    noise, images, takes = np.random.default_rng(0), folder / "images.npz", folder / "takes"
    count = boards * rounds * 10
    np.savez(images, x=noise.integers(0, 256, (count, 6, 6), np.uint8), y=np.arange(count) % 3)
    posture = {"neurons": 3, "window": 8, "batch": 2, "origins": boards}
    ridge, descent = (load_model(name).changed(posture) for name in ("posture", "posture-sgd"))
    for wearer, label in itertools.product(range(boards), ridge.labels):
        rows = noise.normal((0, 0, 1, 0, 0, 0), (0.1, 0.1, 0.1, 30, 30, 30), (16 * rounds, 6))
        table = np.column_stack([np.arange(len(rows)) * 20, rows])
        (takes / f"w{wearer}").mkdir(parents=True, exist_ok=True)
        header = ",".join(["timestamp", *ridge.channels])
        path = takes / f"w{wearer}" / f"{label}.1.csv"
        np.savetxt(path, table, "%.4f", ",", header=header, comments="")
    tifed = load_model("tifed-small").changed({"batch": 5, "buffer": 10, "buffer_epochs": 2})
    network = load_model("mlp")
    return [
        Trial("ledger", Plan(ridge, takes, rounds=rounds, quorum=1), True),
        Trial("TIFeD", Plan(tifed, images, rounds=rounds, quorum=1), True),
        Trial("network", Plan(network, images, rounds=rounds, quorum=1), True),
        Trial("ledger by radio", Plan(ridge, takes, rounds=rounds, share="ble", quorum=1), True),
        Trial("network, half a quorum", Plan(network, images, rounds=rounds), False),
        Trial("averages by radio", Plan(descent, takes, rounds=rounds, share="ble"), False),
    ]


async def blank(board: Board) -> None:
    """Until it is back on its cable, and has learned nothing."""
    while True:
        with suppress(TuiconsoleError):
            await board.use_link("usb")
            await board.stop()
            return await board.install(load_model("posture-sgd").changed({"neurons": 2}))
        await asyncio.sleep(0.1)


async def finish(fleet: Fleet, plan: Plan, stops: Counter[str]) -> dict[str, Any]:
    """As an operator would: a run that stops is resumed, or begun again if it had not begun."""
    earlier = set(run_folders())
    while True:
        watcher = Watcher(note=lambda text: print(f"  {text}", file=sys.stderr))
        begun = set(run_folders()) - earlier
        try:
            if begun:
                return await resume(fleet, begun.pop(), watcher)
            await together(blank(board) for board in fleet)
            return await train(fleet.boards, plan, watcher)
        except TuiconsoleError as error:
            stops["stops_in_rounds" if set(run_folders()) - earlier else "stops_at_start"] += 1
            places = traceback.extract_tb(error.__traceback__)
            where = " > ".join(place.name for place in places if "federation" in place.filename)
            print(f"  stopped in {where}: {error}", file=sys.stderr)
            await asyncio.sleep(0.5)


def hashes(result: dict[str, Any]) -> set[str | None]:
    """None stands for a board that the run names as lacking its model."""
    return {board["weights_sha256"] for board in result["boards"]}


def footprint(fleet: Fleet) -> dict[str, float]:
    def megabytes(process: object) -> float:
        pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
        return round(pages * os.sysconf("SC_PAGESIZE") / 1e6, 1)

    gc.collect()
    boards = [board.process.pid for board in fleet.simulated]
    return {
        "console_mb": megabytes("self"),
        "board_mb": max(map(megabytes, boards)),
        "descriptors": sum(len(list(Path(f"/proc/{p}/fd").iterdir())) for p in ("self", *boards)),
    }


async def soak(asked: argparse.Namespace, folder: Path) -> dict[str, Any]:
    cycle, counts = trials(folder, asked.boards, asked.rounds), Counter[str]()
    async with Fleet() as fleet:
        await fleet.add_simulated(asked.boards)
        right = {t.name: hashes(await finish(fleet, t.plan, counts)) for t in cycle if t.exact}
    async with Fleet() as fleet:
        await fleet.add_simulated(asked.boards, loss=LOSS)
        dice = random.Random(asked.seed)
        cables = [BadCable(board.links["usb"], dice, counts) for board in fleet]
        for board, cable in zip(fleet, cables, strict=True):
            await board.disconnect()
            board.links["usb"] = board.connection.link = cable
        victims = list(zip(fleet.simulated, cables, strict=True))
        began, footprints = time.monotonic(), list[dict[str, float]]()
        while not footprints or time.monotonic() - began < 60 * asked.minutes:
            for trial in cycle:
                faults = asyncio.create_task(disturb(victims, dice, counts))
                async with asyncio.timeout(HANG_SECONDS):
                    found = hashes(await finish(fleet, trial.plan, counts))
                faults.cancel()
                with suppress(asyncio.CancelledError):
                    await faults
                if len(found - {None}) != 1 or found != right.get(trial.name, found):
                    raise AssertionError(f"Wrong weights from {trial.name}: {found}")
                counts.update(runs=1, exact_runs=int(trial.exact), rounds=asked.rounds)
                counts.update(ended_without_a_board=int(None in found))
                print(f"{time.monotonic() - began:.0f} s: {trial.name}", file=sys.stderr)
            await together(blank(board) for board in fleet)
            footprints.append(footprint(fleet))
            print(footprints[-1], file=sys.stderr)
    first, last = footprints[0], footprints[-1]
    if any(last[name] - first[name] > MOST_GROWTH_MB.get(name, 0) for name in first):
        raise AssertionError(f"It has grown from {first} to {last}")
    return {"seconds": round(time.monotonic() - began), **counts, "first": first, "last": last}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--boards", type=int, default=16)
    parser.add_argument("--minutes", type=float, default=20, help="it ends with a whole cycle")
    parser.add_argument("--rounds", type=int, default=4, help="of each run")
    parser.add_argument("--seed", type=int, default=1)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TUICONSOLE_HOME"] = folder
        print(json.dumps(asyncio.run(soak(asked, Path(folder)))))


if __name__ == "__main__":
    main()
