"""The lines that boards print, and the console's own remarks, in order."""

import time
from collections import deque
from collections.abc import Callable
from typing import Literal, NamedTuple

Kind = Literal["board", "sent", "note", "error"]

KEPT_LINES = 10_000
_LONGEST_LINE = 4096
# Control characters could drive the operator's terminal.
_HARMLESS = dict.fromkeys([*range(32), *range(127, 160)], "\ufffd") | {9: " ", 13: ""}


class Line(NamedTuple):
    time: float
    source: str
    kind: Kind
    text: str


def harmless(text: str) -> str:
    return text.translate(_HARMLESS)


class Log:
    def __init__(self) -> None:
        self.lines: deque[Line] = deque(maxlen=KEPT_LINES)
        self.count = 0  # of all lines ever added
        self.listeners: list[Callable[[Line], None]] = []
        self.on_change: Callable[[], None] = lambda: None
        self._unfinished: dict[str, bytes] = {}

    def add(self, source: str, kind: Kind, text: str) -> None:
        line = Line(time.time(), source, kind, harmless(text))
        self.lines.append(line)
        self.count += 1
        for listener in self.listeners:
            listener(line)
        self.on_change()

    def feed(self, source: str, data: bytes) -> None:
        *lines, rest = (self._unfinished.pop(source, b"") + data).split(b"\n")
        if len(rest) > _LONGEST_LINE:
            lines.append(rest)
        elif rest:
            self._unfinished[source] = rest
        for line in lines:
            self.add(source, "board", line.decode(errors="replace"))
        self.on_change()

    def finish_line(self, source: str) -> None:
        if source in self._unfinished:
            self.feed(source, b"\n")

    def prompts(self) -> dict[str, str]:
        """What each board has printed since its last line end."""
        return {s: harmless(raw.decode(errors="replace")) for s, raw in self._unfinished.items()}
