"""What the console's builds and uploads have in common: their output, and whose turn it is."""

import asyncio
from collections import deque
from collections.abc import Callable

_KEPT_LINES = 200  # the log file has them all


class Workshop:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self.title = ""  # empty when there is nothing to show
        self.totals = ""
        self.lines: deque[str] = deque(maxlen=_KEPT_LINES)
        self.listeners: list[Callable[[str], None]] = []
        # Uploaders find a bootloader by watching ports come and go, so they must be left alone.
        self.uploading = asyncio.Lock()
        self._on_change = on_change

    def show(self, title: str, totals: str = "") -> None:
        if not title:
            self.lines.clear()
        self.title, self.totals = title, totals
        self._on_change()

    def add(self, line: str) -> None:
        self.lines.append(line)
        for listener in self.listeners:
            listener(line)
        self._on_change()
