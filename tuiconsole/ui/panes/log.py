"""The serial log. Only the lines on screen are formatted, so a flood costs no more than a drip."""

import time
from collections.abc import Hashable

from rich.cells import cell_len

from tuiconsole.boards.log import Kind, Line
from tuiconsole.ui import theme
from tuiconsole.ui.cells import Row, fit, ink, muted, wrap
from tuiconsole.ui.panes.pane import Pane
from tuiconsole.ui.selection import Selection

_COLOURS: dict[Kind, str] = {
    "board": theme.TEXT,
    "sent": theme.ORANGE,
    "note": theme.ACCENT,
    "error": theme.RED,
}
_WIDTH_FOR_CLOCK = 64
_WIDEST_SOURCE = 14
_WHEEL_LINES = 3


class LogPane(Pane):
    def __init__(self, selection: Selection) -> None:
        super().__init__(selection)
        self._held_at: int | None = None  # how many lines had been logged at the bottom row
        self._lines_shown = 1

    def inputs(self) -> Hashable:
        log = self.fleet.log
        return log.count, tuple(log.prompts().items()), self._held_at, len(self.fleet.boards)

    def draw(self, width: int, height: int) -> list[Row]:
        log, newer = self.fleet.log, self._newer()
        self.caption(f"Serial log · {newer:,} newer, End follows" if newer else "Serial log")
        names = ("console", *(board.name for board in self.fleet))
        source_width = min(_WIDEST_SOURCE, max(map(cell_len, names)))
        rows: list[Row] = []
        if not newer:
            for source, text in log.prompts().items():
                rows += self._rows_of(Line(0, source, "board", text), source_width, width)
        self._lines_shown = 0
        for index in reversed(range(len(log.lines) - newer)):
            if len(rows) >= height:
                break
            rows[:0] = self._rows_of(log.lines[index], source_width, width)
            self._lines_shown += 1
        return rows[-height:]

    def scroll_lines(self, lines: int) -> None:
        log = self.fleet.log
        newer = min(self._newer() - lines, len(log.lines) - self._lines_shown)
        self._held_at = log.count - newer if newer > 0 else None
        self.sync()

    def scroll_pages(self, pages: int) -> None:
        self.scroll_lines(pages * max(1, self._lines_shown - 1))

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-_WHEEL_LINES)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(_WHEEL_LINES)

    def _newer(self) -> int:
        log = self.fleet.log
        return 0 if self._held_at is None else min(log.count - self._held_at, len(log.lines) - 1)

    def _rows_of(self, line: Line, source_width: int, width: int) -> list[Row]:
        clock = ""
        if width >= _WIDTH_FOR_CLOCK:
            clock = time.strftime("%H:%M:%S ", time.localtime(line.time)) if line.time else " " * 9
        source = ink(fit(line.source, source_width) + " ", self.selection.colour_of(line.source))
        indent = len(clock) + source_width + 1
        text = f"› {line.text}" if line.kind == "sent" else line.text
        first, *rest = (ink(part, _COLOURS[line.kind]) for part in wrap(text, width - indent))
        return [[muted(clock), source, first], *([ink(" " * indent), part] for part in rest)]
