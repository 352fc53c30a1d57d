"""Reproduces docs/performance.md: runs every bench in turn, and prints its tables.

A bench whose data or peer is missing is skipped. The exit status is 1 if one that ran failed.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

DATA = {
    "postures": "MotionSense in three classes: a folder with train and test",
    "activities": "the same in six classes",
    "mnist": "a folder of IDX files",
    "fashion-mnist": "a folder of IDX files",
    "credit-card": "the card payments, as a table or .npz",
}
EMULATOR = ("qemu-system-arm", "arm-none-eabi-g++")


class Bench(NamedTuple):
    """Among the `arguments`, a key of DATA stands for its path. `options` are passed if given."""

    arguments: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()

    def lacks(self, paths: Mapping[str, Path]) -> list[str]:
        data = [word for word in self.arguments if word in DATA]
        if paths.keys().isdisjoint(self.options):
            data += self.options
        return [
            *(f"--{name}" for name in data if name not in paths),
            *(f"the program {name}" for name in self.programs if not shutil.which(name)),
            *(f"the package {name}" for name in self.modules if not find_spec(name)),
        ]

    def words(self, paths: Mapping[str, Path]) -> list[str]:
        given = [f"--{name}={paths[name]}" for name in self.options if name in paths]
        return [*(str(paths.get(word, word)) for word in self.arguments), *given]


# In the order of the page. Each is the script of its name.
BENCHES = {
    "posture": Bench(("postures", "activities")),
    "interfaces": Bench(programs=("setsid",)),
    "radio": Bench(),
    "line_rate": Bench(),
    "monitor": Bench(programs=("setsid", "picocom")),
    "screen": Bench(programs=("setsid",)),
    "on_the_board": Bench(programs=EMULATOR),
    "instructions": Bench(programs=EMULATOR),
    "networks": Bench(options=("mnist", "credit-card", "postures")),
    "against_pytorch": Bench(("credit-card", "mnist"), modules=("torch", "matplotlib")),
    "tifed": Bench(("fashion-mnist", "mnist", "3"), programs=EMULATOR),
    "sites": Bench(("mnist",), modules=("flwr",)),
    "reading": Bench(("postures",)),
}


def run(name: str, paths: Mapping[str, Path]) -> str:
    bench = BENCHES[name]
    if lacking := bench.lacks(paths):
        return f"skipped, for lack of {', '.join(lacking)}"
    print(f"\n## {name}\n", flush=True)
    started, script = time.monotonic(), Path(__file__).with_name(f"{name}.py")
    status = subprocess.call([sys.executable, script, *bench.words(paths)])
    took = f"{time.monotonic() - started:.0f} s, at a load of {os.getloadavg()[0]:.1f}"
    return f"failed with status {status} after {took}" if status else f"done in {took}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", action="extend", choices=BENCHES)
    for name, meaning in DATA.items():
        parser.add_argument(f"--{name}", dest=name, type=Path, metavar="PATH", help=meaning)
    options = vars(parser.parse_args())
    paths = {name: options[name] for name in DATA if options[name]}
    for name, path in paths.items():
        if not path.exists():
            parser.error(f"--{name}: {path} does not exist")
    endings = {name: run(name, paths) for name in options["only"] or BENCHES}
    print("", *(f"{name}: {ending}" for name, ending in endings.items()), sep="\n")
    sys.exit(any(ending.startswith("failed") for ending in endings.values()))


if __name__ == "__main__":
    main()
