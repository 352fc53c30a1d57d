"""The screen as it should be and as it was last sent, and the way from one to the other."""

from collections.abc import Iterable, Iterator
from itertools import compress, count, groupby
from operator import attrgetter, ne

from rich.segment import Segment

from tuiconsole.ui.terminal.filter import Cell, cells_of
from tuiconsole.ui.terminal.look import Look
from tuiconsole.ui.terminal.pens import Pen

_EMPTY = Cell(" ", Pen())
_GLYPH = attrgetter("glyph")
_UNKNOWN = Cell("", Pen("unknown"))


class Grid:
    """However many frames are put here, only the difference to the newest is ever sent."""

    def __init__(self, look: Look, width: int, height: int) -> None:
        self.size = (width, height)
        self.waiting: set[int] = set()  # rows that may differ
        self._look = look
        self._wanted = [[_EMPTY] * width for _ in range(height)]
        self._sent = [[_UNKNOWN] * width for _ in range(height)]
        self._unread: set[int] = set()  # of the waiting rows, those whose text may differ
        self._pen: Pen | None = None
        self._last_pictured = -1

    def put(self, x: int, y: int, segments: Iterable[Segment]) -> None:
        if y < len(self._wanted):
            cells = []
            for segment in segments:
                cells += cells_of(segment, self._look)
            del cells[max(0, self.size[0] - x) :]
            self._wanted[y][x : x + len(cells)] = cells
            self.waiting.add(y)
            self._unread.add(y)

    def forget(self) -> None:
        """Everything will be sent again."""
        self._sent = [[_UNKNOWN] * len(row) for row in self._sent]
        self.waiting, self._unread = set(range(len(self._sent))), set(range(len(self._sent)))

    def changes(self, room: int) -> str:
        """All the text that differs; then rows of pictures, in turn, until `room` is used up."""
        self._pen, texts = None, []
        differing = {y: self._differing(y) for y in self._unread}
        self._unread = set()
        for y, columns in differing.items():
            if worded := {x for x in columns if not self._wanted[y][x].pictured}:
                texts.append((y, list(self._whole_words(y, worded))))
            if len(worded) == len(columns):
                self.waiting.discard(y)
        # What a key changes is small, and should not wait for a log that scrolls.
        parts = [self._send(y, columns) for y, columns in sorted(texts, key=lambda t: len(t[1]))]
        used = 0
        for y in sorted(self.waiting, key=lambda y: (y <= self._last_pictured, y)):
            if used >= room:
                break
            parts.append(self._send(y, self._differing(y)))
            used, self._last_pictured = used + len(parts[-1]), y
            self.waiting.discard(y)
        return "".join(parts)

    def page(self) -> str:
        """The whole screen, as lines that `cat` can show."""
        return "".join(
            "".join(
                pen.after(None) + "".join(cell.glyph for cell in run)
                for pen, run in groupby(row, lambda cell: cell.pen)
            )
            + "\x1b[0m\n"
            for row in self._wanted
        )

    def _differing(self, y: int) -> list[int]:
        return list(compress(count(), map(ne, self._wanted[y], self._sent[y])))

    def _whole_words(self, y: int, columns: set[int]) -> Iterator[int]:
        """Text in one style goes in one piece: hopping over its equal letters would cost more."""
        row = self._wanted[y]
        for (_, pictured), group in groupby(range(len(row)), lambda x: row[x][1:]):
            if not (pictured or columns.isdisjoint(run := list(group))):
                needed = [x for x in run if x in columns or row[x].glyph != " "]
                yield from range(needed[0], needed[-1] + 1)

    def _send(self, y: int, columns: list[int]) -> str:
        """Terminals give a letter with marks a width of their own. So a row that has or had one
        is drawn whole, from the right: each run has its own place, and can spill into the padding.
        """
        wanted = self._wanted[y]
        if not columns or max(map(len, map(_GLYPH, wanted + self._sent[y]))) <= 1:
            return self._send_cells(y, columns)
        kinds = [
            (cell.pen, cell.glyph == wanted[x - 1].glyph == " ") for x, cell in enumerate(wanted)
        ]
        runs = [list(run) for _, run in groupby(range(len(wanted)), kinds.__getitem__)]
        return "".join(self._send_cells(y, run) for run in reversed(runs))

    def _send_cells(self, y: int, columns: list[int]) -> str:
        wanted, sent, pen, parts = self._wanted[y], self._sent[y], self._pen, []
        at = None  # the cursor's column, while it is certain
        for x in columns:
            cell = sent[x] = wanted[x]
            if not cell.glyph:
                at = None  # terminals disagree about which characters are wide
                continue
            if x != at:
                parts.append(f"\x1b[{y + 1};{x + 1}H" if at is None else f"\x1b[{x - at}C")
            if cell.pen != pen:
                parts.append(cell.pen.after(pen))
                pen = cell.pen
            parts.append(cell.glyph)
            at = x + 1
        self._pen = pen
        return "".join(parts)
