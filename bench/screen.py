"""What the screen costs: bytes and key lag over SSH, a heatmap's frame, and start-up."""

import argparse
import itertools
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from on_a_pty import CONSOLE, Terminal

HERE = Path(__file__).parent
MEGABIT = 125_000
# The terminal offers truecolor, so that any thrift is the console's own.
LOCAL = {"COLORTERM": "truecolor", "LANG": "C.UTF-8", "LC_ALL": ""}
OVER_SSH = LOCAL | {"SSH_CONNECTION": "127.0.0.1 50000 127.0.0.1 22"}
KEYS, FRAMES, STARTS = 40, 60, 9

Finding = tuple[str, float, float | None]  # what, its figure, and the most that it may be


def demo() -> Iterator[Finding]:
    for name, keys in (("demo", ""), ("demo, weights on the whole screen", "W")):
        with Terminal([*CONSOLE, "demo"], environment=OVER_SSH, answers=True) as terminal:
            terminal.expect("federate")
            terminal.type(keys)
            rates = [terminal.cost(2)[1] / 1000 for _ in range(8)]
        yield f"{name}: kB/s", statistics.fmean(rates), 30
        yield f"{name}: kB/s in the busiest 2 s", max(rates), None


def keys() -> Iterator[Finding]:
    for name, environment, answers, most in (
        ("SSH", OVER_SSH, True, 100),
        ("SSH, a terminal that answers no query", OVER_SSH, False, 100),
        ("not frugal", LOCAL, True, None),
    ):
        command = [*CONSOLE, "demo"]
        with Terminal(command, (120, 40), environment, MEGABIT, answers) as terminal:
            terminal.expect("federate")
            terminal.key_to_screen("/", "history")
            lags = []
            # Letters that nothing else on the screen or in an escape sequence has.
            for letter, pause in zip("αβγδεζηθ" * KEYS, _pauses(), strict=False):
                terminal.type("\x7f")
                terminal.drain(pause)
                lags.append(1000 * terminal.key_to_screen(letter, letter))
        yield f"key at 1 Mbit/s, {name}: median ms", statistics.median(lags), most
        yield f"key at 1 Mbit/s, {name}: 95th percentile ms", float(np.percentile(lags, 95)), most


def _pauses() -> list[float]:
    return [float(pause) for pause in np.random.default_rng(0).uniform(0.1, 0.4, KEYS)]


def heatmap() -> Iterator[Finding]:
    for kind, frames in (("256", FRAMES), ("truecolor", FRAMES), ("static", FRAMES // 6)):
        command = [sys.executable, str(HERE / "drifting_heatmap.py"), kind]
        with Terminal(command, (100, 30), LOCAL, answers=True) as terminal:
            terminal.expect("\x1b[?1049h")
            for _ in range(3):
                _frame(terminal, quiet=0.5)
            cpu, received = terminal.cpu_seconds(), terminal.received
            for _ in range(frames):
                _frame(terminal, quiet=0.06)
            cpu, received = terminal.cpu_seconds() - cpu, terminal.received - received
        ours = kind != "static"
        yield f"heatmap, {kind}: CPU ms a frame", 1000 * cpu / frames, 8 if ours else None
        yield f"heatmap, {kind}: kB a frame", received / 1000 / frames, 10 if ours else None


def _frame(terminal: Terminal, quiet: float) -> None:
    terminal.type("x")
    terminal.expect("▀")
    while terminal.cost(quiet)[1]:
        pass


def start() -> Iterator[Finding]:
    programs = {
        "minimal app": ([sys.executable, str(HERE / "minimal_app.py")], "Drawn 1"),
        "console": (list(CONSOLE), "Curves are drawn here"),
        "demo": ([*CONSOLE, "demo"], "Curves are drawn here"),
        "ports": (list(CONSOLE), "No board is connected"),
    }
    taken: dict[str, list[tuple[float, float]]] = {name: [] for name in programs}
    with tempfile.TemporaryDirectory() as cache:
        # Every program gets compiled modules, as after an install; the first round compiles them.
        environment = OVER_SSH | {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        for _, (name, (command, text)) in itertools.product(range(STARTS + 1), programs.items()):
            began = time.monotonic()
            with Terminal(command, environment=environment, answers=True) as terminal:
                terminal.expect(text)
                taken[name].append((time.monotonic() - began, terminal.cpu_seconds()))
    least = np.median(taken["minimal app"][1:], axis=0)
    yield "first frame, minimal app: ms", 1000 * least[0], None
    for name in ("console", "demo"):
        clock, cpu = np.median(taken[name][1:], axis=0) / least
        yield f"first frame, {name}: times the minimal app's", clock, 1.5
        yield f"first frame, {name}: times its CPU", cpu, None
    yield "console, until it lists the ports: ms", 1000 * np.median(taken["ports"][1:], 0)[0], None


def main() -> None:
    parts = {part.__name__: part for part in (demo, keys, heatmap, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    missed = False
    with tempfile.TemporaryDirectory() as home:
        os.environ["TUICONSOLE_HOME"] = home
        for name in ("NO_COLOR", "SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"):
            os.environ.pop(name, None)
        for part in parser.parse_args().only:
            for what, figure, most in parts[part]():
                verdict = "" if most is None else f"{'met' if figure <= most else 'MISSED'}: {most}"
                missed |= most is not None and figure > most
                print(
                    f"{what:76}{figure:8.2f}  {verdict:12}load {os.getloadavg()[0]:.1f}", flush=True
                )
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
