"""What boards print, and the console's own remarks, in order."""

import time
from collections.abc import Callable

from tuiconsole.boards.device_text import harmless, whole_lines
from tuiconsole.boards.history import Block, History, Kind, Line

__all__ = ["Kind", "Line", "Log", "harmless"]


class Log:
    """Nothing here works line by line, unless there are `listeners`."""

    def __init__(self) -> None:
        self.lines = History()
        self.count = 0  # of all lines ever added
        self.listeners: list[Callable[[Line], None]] = []
        self.block_listeners: list[Callable[[Block], None]] = []
        self.on_change: Callable[[], None] = lambda: None  # after a remark
        self.on_text: Callable[[], None] = lambda: None  # after a board's bytes
        self._unfinished: dict[str, tuple[float, bytes]] = {}

    def add(self, source: str, kind: Kind, text: str) -> None:
        """Adds one line."""
        data = text.encode(errors="backslashreplace")
        self._keep(Block(time.time(), source, kind, data, self.count, self.count + 1))
        self.on_change()

    def feed(self, source: str, data: bytes) -> None:
        """Takes a board's output in any pieces."""
        now = time.time()
        data = self._unfinished.pop(source, (now, b""))[1] + data
        count, size = whole_lines(data)
        if rest := data[size:]:
            self._unfinished[source] = (now, rest)
        if count:
            self._keep(Block(now, source, "board", data[:size], self.count, self.count + count))
        self.on_text()

    def finish_line(self, source: str) -> None:
        if source in self._unfinished:
            arrived, data = self._unfinished.pop(source)
            self._keep(Block(arrived, source, "board", data, self.count, self.count + 1))
            self.on_text()

    def unfinished(self) -> list[Block]:
        """What each board has printed since its last line end."""
        rests = enumerate(sorted(self._unfinished.items()), self.count)
        return [Block(at, source, "board", data, n, n + 1) for n, (source, (at, data)) in rests]

    def prompts(self) -> dict[str, str]:
        return {block.source: block.texts()[0] for block in self.unfinished()}

    def _keep(self, block: Block) -> None:
        self.lines.append(block)
        self.count = block.end
        for take in self.block_listeners:
            take(block)
        for line in block.lines() if self.listeners else ():
            for listener in self.listeners:
                listener(line)
