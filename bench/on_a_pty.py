"""Runs a terminal program, usually the console, on a pseudo-terminal, and watches what it costs."""

import fcntl
import os
import select
import signal
import struct
import subprocess
import sys
import termios
import time
import tty
from collections.abc import Callable, Mapping, Sequence
from typing import Self

CONSOLE = (sys.executable, "-m", "tuiconsole")
PATIENCE_SECONDS = 60.0
_KEPT_BYTES = 1 << 20
_BLOCK = 1 << 16
_PACED_BLOCK = 1 << 10


def cpu_seconds_of(pid: int) -> float:
    """Of all the program's threads, without its children."""
    # This is what clock_getcpuclockid computes on Linux; /proc counts only whole ticks.
    return time.clock_gettime(~pid << 3 | 2)


class Terminal:
    """Nothing is read between calls, so time must be passed in `drain`, `until` or `expect`."""

    def __init__(
        self,
        command: Sequence[str],
        size: tuple[int, int] = (120, 40),
        environment: Mapping[str, str] | None = None,
        bytes_per_second: float | None = None,
        answers: bool = False,
    ) -> None:
        """If it `answers`, it says where its cursor is when asked, as real terminals do."""
        self._answers, self._tail = answers, b""
        self.received = 0  # bytes, in all
        self.output = bytearray()  # the newest of them, since the last `type`
        self._rate = bytes_per_second
        self._master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env={**os.environ, "TERM": "xterm-256color", **(environment or {})},
        )
        os.close(slave)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.close(self._master)

    def cpu_seconds(self) -> float:
        return cpu_seconds_of(self.process.pid)

    def type(self, keys: str) -> None:
        self.output.clear()
        os.write(self._master, keys.encode())

    def drain(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() >= end, seconds + PATIENCE_SECONDS)

    def expect(self, text: str, seconds: float = PATIENCE_SECONDS) -> None:
        """The text must be drawn in one style, or escape sequences would interrupt it."""
        wanted = text.encode()
        self.until(lambda: wanted in self.output, seconds)

    def key_to_screen(self, keys: str, text: str) -> float:
        began = time.monotonic()
        self.type(keys)
        self.expect(text)
        return time.monotonic() - began

    def cost(self, seconds: float) -> tuple[float, float]:
        """The share of a core that is used, and the bytes sent a second, over this long."""
        began, cpu, received = time.monotonic(), self.cpu_seconds(), self.received
        self.drain(seconds)
        took = time.monotonic() - began
        return (self.cpu_seconds() - cpu) / took, (self.received - received) / took

    def until(self, condition: Callable[[], object], seconds: float = PATIENCE_SECONDS) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"Still waiting, after: {bytes(self.output[-2000:])!r}")
            if select.select([self._master], [], [], 0.01)[0]:
                self._read()

    def _read(self) -> None:
        try:
            data = os.read(self._master, _PACED_BLOCK if self._rate else _BLOCK)
        except OSError:  # the program has ended
            time.sleep(0.01)
            return
        self.received += len(data)
        self.output += data
        del self.output[:-_KEPT_BYTES]
        if self._rate:
            time.sleep(len(data) / self._rate)
        if self._answers:
            os.write(self._master, b"\x1b[2;1R" * (self._tail + data).count(b"\x1b[6n"))
            self._tail = (self._tail + data)[-3:]


class Device:
    """The board's end of a serial port."""

    def __init__(self) -> None:
        self.master, self._slave = os.openpty()
        tty.setraw(self._slave)
        self.port = os.ttyname(self._slave)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.master)
        os.close(self._slave)

    def write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(self.master, rest) :]
