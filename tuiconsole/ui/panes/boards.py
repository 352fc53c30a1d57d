"""The table of boards."""

from collections.abc import Sequence

from rich.segment import Segment

from tuiconsole.boards.board import Board
from tuiconsole.commands.command import Choice
from tuiconsole.ui import theme
from tuiconsole.ui.cells import Row, clipped, fit, highlighted, ink, muted, width_of, window_around
from tuiconsole.ui.panes import board_state
from tuiconsole.ui.panes.fetched import Fetched
from tuiconsole.ui.panes.pane import Pane
from tuiconsole.ui.selection import Selection
from tuiconsole.wire.messages import Holding

_HEADINGS = ("", "board", "link", "profile", "model", "own/pooled", "holds", "state")
_WIDEST_NAME = 16
_NARROWEST_STATE = 30
_MOST_ORIGINS = 12
_ROOMY = 100
_MODES = {"all": "full network", "single": "single layer", "fixed": "fixed layer"}


class BoardsPane(Pane):
    def __init__(self, selection: Selection) -> None:
        super().__init__(selection)
        self.found: Sequence[Choice] = ()  # what could be connected, listed while nothing is
        self._holdings: dict[Board, Fetched[list[Holding]]] = {}

    def draw(self, width: int, height: int) -> list[Row]:
        count, marked = len(self.fleet.boards), len(self.selection.marked)
        title = f"Boards · {count}" + (f" · {marked} marked" if marked else "")
        if any(board.seen.model and board.seen.model.dfa for board in self.fleet):
            title += f" · training mode: {_MODES[self.fleet.layers]}"
        self.caption(title, self._about_selected())
        room = max(3, 0 if self.screen.has_class("rounds") else self.screen.size.height // 5)
        room = max(room, height - 1) if self.enlarged else room
        rows = self._table(width, room) if count else self._invitation()[: room + 1]
        self.want_rows(len(rows))
        return rows

    def _table(self, width: int, room: int) -> list[Row]:
        shown = window_around(self.selection.position, len(self.fleet.boards), room)
        table = [[[muted(heading)] for heading in _HEADINGS]]
        table += [self._cells(self.fleet.boards[index]) for index in shown]
        gap = 3 if width >= _ROOMY else 1
        widths = [max(map(width_of, column)) + gap for column in zip(*table, strict=True)][:-1]
        widths[0] = width_of(table[1][0]) + 1
        if width - sum(widths) < _NARROWEST_STATE:
            widths[_HEADINGS.index("profile")] = 0
        rows = [clipped(_aligned(cells[:-1], widths) + cells[-1], width) for cells in table]
        selected = 1 + shown.index(self.selection.position)
        rows[selected] = highlighted(rows[selected], width)
        return rows

    def _cells(self, board: Board) -> list[Row]:
        status, model = board.seen.status, board.seen.model
        cursor = "▌" if board is self.selection.board else " "
        mark = "✓ " if board in self.selection.marked else "  "
        return [
            [ink(cursor, theme.ACCENT), ink(mark, theme.ORANGE), *board_state.led(board)],
            [ink(_short(board.name), self.selection.colour_of(board.name), bold=True)],
            board_state.link(board),
            [ink(_short(board.profile))],
            [ink(_short(model.name)) if model else muted("none" if board.speaks_frames else "")],
            [ink(f"{status.samples:,}"), muted("/"), ink(f"{status.pooled:,}")] if status else [],
            self._origins(board),
            board_state.state(board, self.fleet),
        ]

    def _invitation(self) -> list[Row]:
        if not self.found:
            return [[muted("Connecting…")]]
        key = ink("c", theme.ACCENT, bold=True)
        return [
            [ink("No board is connected. Press "), key, ink(" to connect to one of these:")],
            *([ink(f"  {port.value}  ", theme.ACCENT), muted(port.help)] for port in self.found),
        ]

    def _held(self, board: Board) -> dict[int, int]:
        """Windows by origin. Its own come from its status, so training costs no requests here."""
        fetched = self._holdings.setdefault(board, Fetched(self))
        holdings = fetched.get(board, board.holdings, lambda s: (s.pooled - s.samples, s.shares))
        held = {holding.origin: holding.samples for holding in holdings or ()}
        held[board.number] = board.seen.status.samples if board.seen.status else 0
        return {origin: held[origin] for origin in sorted(held) if held[origin]}

    def _origins(self, board: Board) -> Row:
        """A row of the matrix of who holds whose data: a cell for each board, in its colour."""
        if board.seen.status is None:
            return []
        held = self._held(board)
        columns = [origin for origin in self.fleet if origin.speaks_frames][:_MOST_ORIGINS]
        row = [
            ink("■", self.selection.colour_of(origin.name)) if origin.number in held else muted("·")
            for origin in columns
        ]
        others = len(held.keys() - {origin.number for origin in columns})
        return [*row, muted(f"+{others}" if others else "")]

    def _about_selected(self) -> str:
        if (board := self.selection.board) is None:
            return ""
        if failure := board_state.share_failure(board, self.fleet):
            return failure
        held = self._held(board)
        parts = " · ".join(f"{self.fleet.name_of(origin)} {n:,}" for origin, n in held.items())
        return f"{board.name} holds data from {parts}" if held else ""


def _aligned(cells: Sequence[Row], widths: Sequence[int]) -> Row:
    columns = zip(cells, widths, strict=True)
    return [part for cell, width in columns for part in Segment.adjust_line_length(cell, width)]


def _short(name: str) -> str:
    return fit(name, _WIDEST_NAME).rstrip()
