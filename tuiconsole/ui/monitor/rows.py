"""How one line of the log is drawn: its time, its source, and its text or its bytes."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from tuiconsole.boards.device_text import raw_lines
from tuiconsole.boards.history import Kind
from tuiconsole.ui import theme
from tuiconsole.ui.cells import Row, fit, ink, muted, wrap
from tuiconsole.ui.monitor.view import Entry
from tuiconsole.ui.terminal.glyphs import JOINER

CLOCKS = (8, 12, 0)  # how much of 12:34:56.789 is shown

_COLOURS: dict[Kind, str] = {
    "board": theme.TEXT,
    "sent": theme.ORANGE,
    "note": theme.ACCENT,
    "error": theme.RED,
}
_PRINTABLE = bytes(byte if 32 <= byte < 127 else ord(".") for byte in range(256))
_raw_lines = lru_cache(maxsize=4)(raw_lines)


def raw_bytes(entry: Entry) -> bytes:
    return _raw_lines(entry.block.data)[entry.number - entry.block.first]


class Look(NamedTuple):
    width: int
    clock: int
    source_width: int
    colour_of: Callable[[str], str]
    hex: bool
    marked: Sequence[str]  # words to light up

    def rows(self, entry: Entry) -> list[Row]:
        block, margin = entry.block, []
        if self.clock:
            margin.append(muted(_clock(block.time)[: self.clock] + " "))
        if self.source_width:
            # Ports and URLs differ at their ends.
            name = fit(block.source[::-1], self.source_width, right=True)[::-1]
            margin.append(ink(name + " ", self.colour_of(block.source)))
        indent = sum(width + 1 for width in (self.clock, self.source_width) if width)
        if self.hex and block.kind == "board":
            first, *rest = _dump(raw_bytes(entry), self.width - indent)
        else:
            text = f"› {entry.text}" if block.kind == "sent" else entry.text
            parts = wrap(text.replace(JOINER, ""), self.width - indent)
            first, *rest = (self._lit(part, _COLOURS[block.kind]) for part in parts)
        return [margin + first, *([ink(" " * indent), *row] for row in rest)]

    def _lit(self, text: str, colour: str) -> Row:
        if not self.marked:
            return [ink(text, colour)]
        parts = re.split(f"({'|'.join(map(re.escape, self.marked))})", text, flags=re.IGNORECASE)
        return [
            ink(part, theme.BACKGROUND, theme.ORANGE, bold=True) if index % 2 else ink(part, colour)
            for index, part in enumerate(parts)
        ]


@lru_cache(maxsize=128)
def _clock(time: float) -> str:
    return datetime.fromtimestamp(time).time().isoformat("milliseconds")


def _dump(data: bytes, width: int) -> list[Row]:
    across = max(4, (width - 1) // 16 * 4)  # a byte takes four cells
    chunks = (data[at : at + across] for at in range(0, len(data), across))
    return [
        [ink(chunk.hex(" ").ljust(3 * across + 1)), muted(chunk.translate(_PRINTABLE).decode())]
        for chunk in chunks
    ]
