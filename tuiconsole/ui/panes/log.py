"""The serial log. Only the lines on screen are formatted, so a flood costs no more than a drip."""

import asyncio
import time
from collections.abc import Hashable
from itertools import islice

from rich.cells import cell_len

from tuiconsole.boards.plain import name_of_port
from tuiconsole.commands.serial_line import ENDINGS, serial_link_of
from tuiconsole.ui import theme
from tuiconsole.ui.cells import Row, highlighted, ink, muted
from tuiconsole.ui.monitor.chart import chart
from tuiconsole.ui.monitor.rows import CLOCKS, Look
from tuiconsole.ui.monitor.scrolling import Scrolling
from tuiconsole.ui.monitor.view import Pattern, View
from tuiconsole.ui.panes.pane import Pane
from tuiconsole.ui.selection import Selection

PLOT_LINES = (50, 100, 200, 500, 1000, 2000)

_WIDTH_FOR_CLOCK = 64
_WIDEST_SOURCE = 14
_WHEEL_ROWS = 3
_FRAME_SECONDS = 0.1
# Text that replaces half the page between two frames cannot be read at any rate.
_BLUR_SECONDS = 0.2


class LogPane(Pane):
    def __init__(self, selection: Selection) -> None:
        super().__init__(selection)
        self.view = View(self.fleet.log)
        self.scrolling = Scrolling(self.view, lambda entry: self._look.rows(entry))
        self.alone = self.hex = self.plot = False
        self.clock: int | None = None  # until the operator chooses, the width decides
        self.plot_lines = 200
        self.search = Pattern()
        self.asking = self.typed = ""  # a search or a filter that is being typed
        self._look = self.look()
        self._more_text = asyncio.Event()

    def on_mount(self) -> None:
        self.fleet.log.on_text = self._more_text.set
        self.run_worker(self._keep_up())

    def look(self) -> Look:
        width = self.size.width
        names = ("console", *(board.name for board in self.fleet))
        source_width = 0 if self.alone else min(_WIDEST_SOURCE, max(map(cell_len, names)))
        clock = CLOCKS[0] * (width >= _WIDTH_FOR_CLOCK) if self.clock is None else self.clock
        marked = () if self.search.excludes else tuple(self.search.words)
        return Look(width, clock, source_width, self.selection.colour_of, self.hex, marked)

    def inputs(self) -> Hashable:
        log, view, at = self.fleet.log, self.view, self.scrolling
        text = log.count, tuple(log.unfinished()), view.floor, view.filter, tuple(self.fleet)
        place = view.paused, at.bottom, at.cursor, at.mark, self.asking, self.typed
        return text, place, self.look(), self.plot, self.plot_lines, self._title()

    def draw(self, width: int, height: int) -> list[Row]:
        self.caption(self._title())
        self._look = self.look()
        above = self._chart(width, height - max(2, height // 4)) if self.plot else []
        below = [self._question(width)] if self.asking else []
        self.view.sources = self._selected_sources() if self.alone else None
        self.scrolling.height = room = max(1, height - len(above) - len(below))
        selected = self.scrolling.selected()
        page = [
            self._pointed(row, place == self.scrolling.cursor) if place.line in selected else row
            for place, row in self.scrolling.page()
        ]
        return above + page + [[]] * (room - len(page)) + below

    def scroll_lines(self, rows: int) -> None:
        self.scrolling.scroll(rows)
        self.sync()

    def scroll_pages(self, pages: int) -> None:
        self.scroll_lines(pages * max(1, self.scrolling.height - 1))

    def scroll_to_end(self, direction: int) -> None:
        if direction > 0:
            self.scrolling.follow()
        else:
            self.scrolling.to_oldest()
        self.sync()

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-_WHEEL_ROWS)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(_WHEEL_ROWS)

    async def _keep_up(self) -> None:
        """A board's text redraws this pane alone."""
        log, drawn = self.fleet.log, 0
        while True:
            await self._more_text.wait()
            self._more_text.clear()
            began, blurred = time.thread_time(), log.count - drawn > self.size.height // 2
            drawn = log.count
            self.sync()
            pause = _BLUR_SECONDS if blurred else _FRAME_SECONDS
            await asyncio.sleep(max(pause, 4 * (time.thread_time() - began)))

    def _title(self) -> str:
        view, board = self.view, self.selection.board
        parts = ["Serial log"]
        if view.paused:
            parts.append(f"paused, {view.newer:,} newer, End follows")
        if view.filter:
            parts.append(f"filter {view.filter.typed}")
        if self.hex:
            parts.append("hex")
        if board and (self.alone or self.plot):
            parts.append(f"only {board.name}" if self.alone else f"plot of {board.name}")
        if board and not board.simulated and (link := serial_link_of(board)):
            ending = next(name for name, text in ENDINGS.items() if text == board.line_ending)
            lines = (line.upper() for line, asserted in link.lines.items() if asserted)
            parts.append(" ".join([str(link.baud), ending, *lines]))
        return " · ".join(parts)

    def _selected_sources(self) -> frozenset[str]:
        """Until a board has answered, what it prints goes by the name of its port."""
        board = self.selection.board
        return frozenset((board.name, *map(name_of_port, board.links.values())) if board else ())

    def _chart(self, width: int, height: int) -> list[Row]:
        view = self.view
        view.sources = self._selected_sources()
        end = self.scrolling.bottom.line if self.scrolling.bottom else view.count
        entries = islice(view.entries(end, -1), self.plot_lines)
        return chart([e.text for e in entries if e.block.kind == "board"][::-1], width, height)

    def _question(self, width: int) -> Row:
        typed = ink(self.typed[-max(1, width - 8) :], bold=True)
        return [muted(f"{self.asking} "), typed, ink(" ", on=theme.ACCENT)]

    def _pointed(self, row: Row, at_cursor: bool) -> Row:
        bold = [ink(part.text, theme.ACCENT, bold=True) for part in row[:1]] if at_cursor else []
        return highlighted(bold + row[len(bold) :], self._look.width)
