"""Processor time of every feature through each interface, on a small input and on ten times it.

A figure is a fresh process's, from start to exit, with its simulated boards. It needs Linux.
"""

import argparse
import asyncio
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

from features import Feature, Step, features
from made_up import Inputs
from on_a_pty import CONSOLE, Terminal, cpu_seconds_of

from tuiconsole.api import Fleet

TIMES = 10
PATIENCE_SECONDS = 600


def by_api(feature: Feature, inputs: Inputs) -> float:
    """Returns the seconds of the call alone."""
    call = (
        f"{inputs.folder.parent}\n{inputs.times}\n{inputs.scale}\n{feature.name}\n{feature.grows}"
    )
    return float(_output([sys.executable, __file__, "--call"], call))


def by_command_line(feature: Feature, inputs: Inputs) -> None:
    lines = (" ".join([s.command, *(f'"{a}"' for a in s.arguments)]) for s in feature.steps)
    words = map(str, feature.words or ["run", "-"])
    _output([*CONSOLE, *words, *_sim(feature)], "\n".join(lines))


def by_console(feature: Feature, inputs: Inputs) -> None:
    with Terminal([*CONSOLE, "--log", "log", *_sim(feature)], answers=True) as terminal:
        terminal.expect("Boards")
        if feature.boards:
            terminal.expect("radio")  # the scan begins once every board is open
        for step in feature.steps:
            _ask(terminal, step, feature.boards)
        if feature.keys and feature.keys[0]:
            terminal.key_to_screen(*feature.keys)
            terminal.key_to_screen("\x1b", "Boards")
        terminal.type("q")
        terminal.until(lambda: terminal.process.poll() is not None)


def _ask(terminal: Terminal, step: Step, boards: int) -> None:
    known = Path("log").stat().st_size
    answers = [step.command, *step.arguments, *[""] * step.defaults]
    if boards > 1 and step.command != "share weights":
        answers.append("all")
    terminal.key_to_screen(":", "Commands")
    terminal.type("".join(f"{answer}\r" for answer in answers))

    def ended() -> bool:
        news = Path("log").read_bytes()[known:].decode().splitlines()
        if failures := [line for line in news if " console! " in line]:
            sys.exit(failures[0])
        return any(" console* " in line and step.done in line for line in news)

    terminal.until(ended, PATIENCE_SECONDS)


def _sim(feature: Feature) -> list[str]:
    return ["--sim", str(feature.boards)] if feature.boards else []


def _output(command: list[str], given: str) -> str:
    done = subprocess.run(command, input=given, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command}: {done.stderr}")
    return done.stdout


async def call(folder: str, times: str, scale: str, *key: str) -> None:
    inputs = Inputs(Path(folder), int(times), int(scale))
    feature = next(f for f in features(inputs) if (f.name, f.grows) == key)

    def used() -> float:
        lists = Path("/proc/self/task").glob("*/children")
        boards = [int(pid) for children in lists for pid in children.read_text().split()]
        return time.process_time() + sum(map(cpu_seconds_of, boards))

    async with Fleet() as fleet:
        await fleet.add_simulated(feature.boards)
        if feature.prepare:
            await feature.prepare(fleet)
        before = used()
        await feature.use(fleet)
        print(used() - before)


def measure(
    interface: Callable[[Feature, Inputs], float | None], feature: Feature, inputs: Inputs
) -> tuple[float, float]:
    """The seconds of the whole process, and of the call alone where it says them."""
    with tempfile.TemporaryDirectory(dir=inputs.folder) as place, chdir(place):
        os.environ["TUICONSOLE_HOME"] = str(home := Path(place, "home"))
        if feature.needs_runs:
            shutil.copytree(inputs.home, home)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        alone = interface(feature, inputs)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, alone or 0


def row(sizes: list[tuple[Feature, Inputs]]) -> str:
    feature = sizes[0][0]
    whole, alone = zip(*(measure(by_api, *size) for size in sizes), strict=True)
    cells = [feature.name, feature.grows, ", ".join(f"{seconds:.2f}" for seconds in whole)]
    for interface in (by_command_line, by_console):
        has_it = interface is by_command_line or feature.steps or feature.keys
        seconds = [measure(interface, *size)[0] for size in sizes if has_it]
        cells.append(", ".join(f"{a / b:.1f}" for a, b in zip(seconds, whole, strict=False)))
    cells.append(f"{alone[1] / (TIMES * alone[0]):.1f}" if feature.grows else "")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="TEXT", help="features with it in their name")
    parser.add_argument("--scale", type=int, default=1, help="enlarges recordings and images")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # Every program gets compiled modules, as after an install.
        os.environ |= {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        both = [Inputs(Path(folder), times, options.scale) for times in (1, TIMES)]
        for inputs in both:
            inputs.make()
        for interface in (by_api, by_command_line, by_console):
            measure(interface, next(features(both[0])), both[0])
        print("| feature | ten times the | API, s | command line / API | console / API | growth |")
        print("|---|---|---|---|---|---|")
        for pair in zip(*map(features, both), strict=True):
            if options.only in pair[0].name:
                sizes = list(zip(pair, both, strict=True))
                print(row(sizes if pair[0].grows else sizes[:1]), flush=True)
    print(f"\nLoad average: {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    if sys.argv[1:] == ["--call"]:
        asyncio.run(call(*sys.stdin.read().split("\n")))
    else:
        main()
