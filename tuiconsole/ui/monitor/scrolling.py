"""Where the log is being read. It moves by rows, since one line may be taller than the pane."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from tuiconsole.ui.cells import Row
from tuiconsole.ui.monitor.view import Entry, Pattern, View


class Place(NamedTuple):
    line: int
    row: int


class Scrolling:
    def __init__(self, view: View, rows_of: Callable[[Entry], list[Row]]) -> None:
        self.view, self._rows_of = view, rows_of
        self.height = 1
        self.bottom: Place | None = None  # None is the newest row
        self.cursor: Place | None = None
        self.mark: int | None = None  # the line at the other end of the selection

    def page(self) -> list[tuple[Place, Row]]:
        """From the top down. It keeps the cursor in sight."""
        page = self._page()
        if page and self.cursor and not page[0][0] <= self.cursor <= page[-1][0]:
            below = self.height - 1 if self.cursor < page[0][0] else 0
            self.bottom = self._step(self.cursor, below)
            return self._page()
        return page

    def _page(self) -> list[tuple[Place, Row]]:
        prompts = [row for entry in self.view.prompts() for row in self._placed(entry)]
        rows = list(islice(self._walk(self.bottom, -1), self.height))[::-1]
        if self.bottom and len(rows) < self.height:
            rows = list(islice(self._walk(Place(0, 0), 1), self.height))
        return (rows + prompts)[-self.height :]

    def selected(self) -> range:
        if self.cursor is None:
            return range(0)
        ends = (self.cursor.line, self.cursor.line if self.mark is None else self.mark)
        return range(min(ends), max(ends) + 1)

    def follow(self) -> None:
        self.bottom = self.cursor = self.mark = None
        self.view.follow()

    def scroll(self, rows: int) -> None:
        """Going past the newest row follows again."""
        if rows < 0:
            if self._step(None, -self.height) == self._step(None, 1 - self.height):
                return  # all of it is in sight
            self.view.pause()
        if not (page := self.page()) or (rows > 0 and page[-1][0] == self._step(None, 0)):
            self.follow()
            return
        self.bottom = self._step(page[-1][0], rows)
        if self.cursor:
            self.cursor = self._step(self.cursor, rows)

    def to_oldest(self) -> None:
        self.view.pause()
        self.bottom = Place(0, 0)
        if self.cursor:
            self.cursor = self._step(self.bottom, 0, 1)

    def move_cursor(self, rows: int) -> None:
        self.view.pause()
        if page := self.page():
            self.cursor = self._step(self.cursor, rows) if self.cursor else page[-1][0]

    def find(self, pattern: Pattern, step: int) -> bool:
        """Puts the cursor on the next match that way, going round at the end."""
        view = self.view
        end = 0 if step > 0 else view.count
        here = self.cursor.line + step if self.cursor else end
        for start in dict.fromkeys((here, end)):
            if found := next(view.entries(start, step, pattern), None):
                view.pause()
                self.cursor = Place(found.number, 0)
                self.bottom = self._step(self.cursor, self.height // 2)
                return True
        return False

    def _step(self, start: Place | None, rows: int, way: int = -1) -> Place | None:
        """The place so many rows on, or the last one that way."""
        passed = list(islice(self._walk(start, 1 if rows > 0 else way), abs(rows) + 1))
        return passed[-1][0] if passed else start

    def _walk(self, start: Place | None, step: int) -> Iterator[tuple[Place, Row]]:
        for entry in self.view.entries(start.line if start else self.view.count, step):
            rows = self._placed(entry)
            if start and entry.number == start.line:
                rows = rows[min(start.row, len(rows) - 1) :] if step > 0 else rows[: start.row + 1]
            yield from rows[::step]

    def _placed(self, entry: Entry) -> list[tuple[Place, Row]]:
        return [(Place(entry.number, y), row) for y, row in enumerate(self._rows_of(entry))]
