"""Notices when the terminal goes away, with or without SIGHUP, and lets the process outlive it."""

import asyncio
import io
import os
import select
import signal
import sys
import threading
from contextlib import suppress
from typing import Any


class Terminal:
    """Make it inside the event loop."""

    def __init__(self) -> None:
        self.gone = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self._descriptors = [descriptor for descriptor in (0, 1, 2) if os.isatty(descriptor)]
        self.ignores_hang_up = False
        if sys.platform == "win32":  # where a process ends with its window
            return
        self.ignores_hang_up = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN  # as under nohup
        self._loop.add_signal_handler(signal.SIGHUP, self.gone.set)
        # Nobody reads standard error either when it is a pipe to an SSH client that has gone.
        for name, descriptor in (("stdout", 1), ("stderr", 2)):
            old = getattr(sys, name)
            if old is getattr(sys, f"__{name}__") and descriptor in (2, *self._descriptors):
                stream = io.BufferedWriter(_Output(descriptor, self))
                new = io.TextIOWrapper(
                    stream, old.encoding, old.errors, line_buffering=old.line_buffering
                )
                setattr(sys, name, new)
                setattr(sys, f"__{name}__", new)
        if self._descriptors:
            threading.Thread(target=self._watch, daemon=True).start()

    def let_go(self, *others: int) -> None:
        """From here on, what would go to the terminal goes nowhere."""
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (*self._descriptors, *others):
            os.dup2(nowhere, descriptor)
        os.close(nowhere)

    def lose(self, *descriptors: int) -> None:
        self.let_go(*descriptors)
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self.gone.set)

    def _watch(self) -> None:
        if sys.platform == "win32":
            return
        poller = select.poll()
        poller.register(self._descriptors[-1], 0)
        # macOS cannot poll a terminal, and answers POLLNVAL; there a failed write tells.
        if any(events & select.POLLHUP for _, events in poller.poll()):
            self.lose()


class _Output(io.FileIO):
    def __init__(self, descriptor: int, terminal: Terminal) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._terminal = terminal

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            self._terminal.lose(self.fileno())
            return len(data)
