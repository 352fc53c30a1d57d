"""Processor time and peak memory of reading recordings, beside plain NumPy and json.

The argument is a folder of CSV recordings, such as MotionSense. They are written again in each
format, and read in a fresh process.
"""

import json
import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from tuiconsole.api import read_recordings

CHANNELS = ("accX", "accY", "accZ", "gyrX", "gyrY", "gyrZ")
UNITS = ("g",) * 3 + ("deg/s",) * 3
# One table of ten times MotionSense would pass the limit on a file.
CASES = (("csv", 1), ("csv", 10), ("json", 1), ("json", 10), ("table", 1), ("table", 3))


def write(source: Path, folder: Path, form: str, times: int) -> int:
    """The number of rows written. Copies are hard links, so that they take no space."""
    files, rows = sorted(source.rglob("*.csv")), 0
    for number, file in enumerate(files):
        header, *lines = file.read_text().splitlines()
        label = file.name.partition(".")[0]
        rows += len(lines) * times
        if form == "table":
            with (folder / "all.csv").open("a") as table:
                table.write("" if number else f"{header},label\n")
                table.write("".join(f"{line},{label}\n" for line in lines) * times)
            continue
        first = folder / f"{label}.{number}.{form}"
        first.write_text(file.read_text() if form == "csv" else as_json(lines))
        for copy in range(1, times):
            os.link(first, first.with_stem(f"{first.stem}-{copy}"))
    return rows


def as_json(lines: list[str]) -> str:
    sensors = [{"name": name, "units": unit} for name, unit in zip(CHANNELS, UNITS, strict=True)]
    table = np.loadtxt(lines, delimiter=",")
    step = table[1, 0] - table[0, 0]
    payload = {"interval_ms": step, "sensors": sensors, "values": table[:, 1:].tolist()}
    return json.dumps({"payload": payload}, separators=(",", ":"))


def ours(folder: Path, form: str) -> object:
    return read_recordings(folder)


def plain(folder: Path, form: str) -> object:
    """Parses and keeps the values, with no checks, units or rate."""
    files = sorted(folder.iterdir())
    if form == "json":
        return [np.array(json.loads(f.read_text())["payload"]["values"], "f4") for f in files]
    fields = "f8," + "f4," * len(CHANNELS) + ("O" if form == "table" else "")
    return [np.loadtxt(file, fields.rstrip(","), delimiter=",", skiprows=1) for file in files]


def measure(reader: str, folder: Path, form: str) -> tuple[float, float]:
    """Seconds, and the megabytes by which the peak rose."""
    unit = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    before, began = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    {"ours": ours, "plain": plain}[reader](folder, form)
    seconds = time.process_time() - began
    return seconds, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / unit


def main(source: Path) -> None:
    print("| format | rows | MB | seconds | peak MB | time / plain | memory / plain |")
    print("|---|---|---|---|---|---|---|")
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as fresh:
        for form, times in CASES:
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                rows = fresh.submit(write, source, folder, form, times).result()
                size = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
                (seconds, peak), (plain_seconds, plain_peak) = (
                    fresh.submit(measure, reader, folder, form).result()
                    for reader in ("ours", "plain")
                )
            print(
                f"| {form}, {times}× | {rows:,} | {size:.0f} | {seconds:.1f} | {peak:.0f} "
                f"| {seconds / plain_seconds:.1f} | {peak / plain_peak:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit("Usage: reading.py FOLDER")
    main(Path(sys.argv[1]))
