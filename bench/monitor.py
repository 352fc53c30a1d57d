"""The serial monitor beside its peers: a flood, eight busy ports, a steady line, and rest.

It needs Linux and Debian's picocom; tio is measured too where it is installed. The console is the
real program, on a pseudo-terminal of 120 by 40 cells, with its monitor open and its file written.
"""

import multiprocessing
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from on_a_pty import CONSOLE, Device, Terminal

PEERS = {
    "picocom": ("picocom", "--quiet", "--baud", "921600"),
    "miniterm": (sys.executable, "-m", "serial.tools.miniterm", "--quiet", "--raw"),
    "tio": ("tio", "--baudrate", "921600"),
}
LINE_BYTES = 80
FLOOD_BLOCK = 1 << 16
FLOOD_SECONDS, FLOOD_RUNS = 2.0, 3
BUSY_PORTS, BUSY_RATE, BUSY_SECONDS = 8, 1e6, 10.0
STEADY_RATE, STEADY_SECONDS = 92_160, 5.0
IDLE_SECONDS = 10.0
_PAGE_BYTES = 1 << 13

Feed = Callable[[], None]


def lines(first: int, count: int) -> bytes:
    """Numbered, and ended as Arduino's println ends them."""
    body = b"%09d ax:0.0123 ay:-0.9876 az:9.8100 gx:0.0020 gy:-0.0310 gz:0.0007 t:36.6\r\n"
    return b"".join(body % number for number in range(first, first + count))


@contextmanager
def console(devices: Sequence[Device], *options: str) -> Iterator[tuple[Terminal, Path]]:
    with tempfile.TemporaryDirectory() as home:
        log = Path(home) / "serial.log"
        ports = [word for device in devices for word in ("--port", device.port)]
        command = [*CONSOLE, *ports, "--log", str(log), *options]
        with Terminal(command, environment={"TUICONSOLE_HOME": home}) as terminal:
            terminal.until(
                lambda: log.exists() and log.read_bytes().count(b"plain terminal") == len(devices)
            )
            for device in devices:
                device.write(b"ready\r\n")
            terminal.drain(1)
            terminal.type("L")
            terminal.expect("filter")
            terminal.drain(0.5)
            yield terminal, log


@contextmanager
def monitor(name: str) -> Iterator[tuple[Terminal, Device]]:
    with Device() as device:
        if name == "console":
            with console([device]) as (terminal, _):
                yield terminal, device
        else:
            with Terminal([*PEERS[name], device.port]) as terminal:
                terminal.drain(1.5)
                device.write(b"ready\r\n")
                terminal.expect("ready")
                yield terminal, device


@contextmanager
def feeding(feed: Feed) -> Iterator[Callable[[], bool]]:
    """In a process of its own, so that it never waits for this one. Yields whether it goes on."""
    process = multiprocessing.get_context("fork").Process(target=feed)
    process.start()
    try:
        yield process.is_alive
    finally:
        process.kill()
        process.join()


def paced(devices: Sequence[Device], rate: float, seconds: float, tick: float) -> Feed:
    data, step = lines(0, round(rate * seconds / LINE_BYTES)), round(rate * tick)

    def feed() -> None:
        began = time.monotonic()
        for at in range(0, len(data), step):
            time.sleep(max(0, began + at / rate - time.monotonic()))
            for device in devices:
                device.write(data[at : at + step])

    return feed


def flood(name: str) -> float:
    """MB/s, until the last line is on the screen; the median of several runs."""
    with monitor(name) as (terminal, device):
        ends = (b"THE-END-%d" % run for run in range(FLOOD_RUNS))
        return statistics.median(_flood_once(terminal, device, end) for end in ends)


def _flood_once(terminal: Terminal, device: Device, end: bytes) -> float:
    block, sent = lines(0, FLOOD_BLOCK // LINE_BYTES), multiprocessing.RawValue("q")
    began = time.monotonic()

    def feed() -> None:
        while time.monotonic() - began < FLOOD_SECONDS:
            device.write(block)
            sent.value += len(block)
        device.write(end + b"\r\n")

    with feeding(feed):
        # Searching more than the newest output would hold the peers up.
        terminal.until(lambda: end in terminal.output[-_PAGE_BYTES:])
    return float(sent.value) / (time.monotonic() - began) / 1e6


def steady(name: str) -> float:
    """The share of a core at 921,600 baud, which USB delivers a millisecond at a time."""
    with (
        monitor(name) as (terminal, device),
        feeding(paced([device], STEADY_RATE, STEADY_SECONDS + 2, 0.001)),
    ):
        terminal.drain(1)
        return terminal.cost(STEADY_SECONDS)[0]


def busy() -> tuple[int, float, list[float]]:
    """The lines missing from the file, the MB/s that each port reached, and the keys' delays."""
    count, delays, chance = round(BUSY_RATE * BUSY_SECONDS / LINE_BYTES), [], random.Random(0)
    with ExitStack() as stack:
        devices = [stack.enter_context(Device()) for _ in range(BUSY_PORTS)]
        terminal, log = stack.enter_context(console(devices))
        terminal.type("i")
        terminal.expect("history")
        feed, began = paced(devices, BUSY_RATE, BUSY_SECONDS, 0.004), time.monotonic()
        with feeding(feed) as goes_on:
            while goes_on():
                # Nothing else on the screen has this letter.
                delays.append(terminal.key_to_screen("Ж", "Ж"))
                terminal.type("\x7f")
                terminal.drain(chance.uniform(0.04, 0.08))
        rate = BUSY_RATE * BUSY_SECONDS / (time.monotonic() - began) / 1e6
        terminal.drain(1)
        terminal.type("\x03")
        terminal.until(lambda: terminal.process.poll() is not None)
        return BUSY_PORTS * count - _lines_in_order(log, count), rate, delays


def _lines_in_order(log: Path, count: int) -> int:
    expected, found = lines(0, count).splitlines(), Counter[bytes]()
    for file in [*sorted(log.parent.glob(f"{log.name}.*")), log]:
        for line in file.read_bytes().splitlines():
            _, source, text = line.split(b" ", 2)
            found[source] += found[source] < count and text == expected[found[source]]
    return found.total()


def idle() -> tuple[float, float]:
    """With two plain terminals and two boards that run our firmware, and every pane in sight."""
    with Device() as one, Device() as other, console([one, other], "--sim", "2") as (terminal, _):
        terminal.type("L")
        terminal.expect("Weights")
        terminal.drain(5)
        return terminal.cost(IDLE_SECONDS)


def main(parts: Sequence[str]) -> None:
    if not shutil.which("picocom"):
        raise SystemExit("The comparison needs picocom: apt install picocom.")
    peers, missed = [name for name, command in PEERS.items() if shutil.which(command[0])], []

    def row(what: str, figure: str, aim: str = "", met: bool = True) -> None:
        print(f"| {what} | {figure} | {aim} | {os.getloadavg()[0]:.1f} |", flush=True)
        missed.extend([] if met else [what])

    print("| | measured | aim | load |\n|---|---|---|---|")
    if "flood" in parts:
        row("flood, console", f"{(ours := flood('console')):.1f} MB/s")
        for name in peers:
            theirs, aim = flood(name), {"picocom": 2, "miniterm": 0.5}.get(name, 0)
            figure = f"{theirs:.1f} MB/s; the console is {ours / theirs:.2f}×"
            row(f"flood, {name}", figure, f"≥ {aim}×" if aim else "", ours >= aim * theirs)
    if "busy" in parts:
        lost, rate, delays = busy()
        late = statistics.quantiles(delays, n=20)[-1]
        row("8 ports, rate of each", f"{rate:.2f} MB/s", "1", rate > 0.97)
        row("8 ports, lines lost", str(lost), "0", not lost)
        figure = f"median {statistics.median(delays) * 1e3:.0f} ms, p95 {late * 1e3:.0f} ms"
        row("8 ports, key to screen", f"{figure} of {len(delays)}", "p95 < 50 ms", late < 0.05)
    if "steady" in parts:
        row("921,600 baud, console", f"{(cpu := steady('console')):.1%}", "≤ 15%", cpu <= 0.15)
        for name in peers:
            row(f"921,600 baud, {name}", f"{steady(name):.1%}")
    if "idle" in parts:
        cpu, output = idle()
        row("idle, CPU", f"{cpu:.2%}", "< 1%", cpu < 0.01)
        row("idle, output", f"{output:.0f} B/s", "0", not output)
    if missed:
        raise SystemExit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    main(sys.argv[1:] or ("flood", "busy", "steady", "idle"))
