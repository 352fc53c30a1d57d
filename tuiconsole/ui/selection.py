"""Which board the panes show, and which boards the keys act on."""

from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.ui import theme


class Selection:
    def __init__(self, fleet: Fleet) -> None:
        self.fleet = fleet
        self._chosen: Board | None = None
        self._marked: set[Board] = set()

    @property
    def board(self) -> Board | None:
        return self._chosen if self._chosen in self.fleet.boards else next(iter(self.fleet), None)

    @property
    def position(self) -> int:
        return self.fleet.boards.index(self.board) if self.board else 0

    @property
    def marked(self) -> list[Board]:
        return [board for board in self.fleet if board in self._marked]

    @property
    def targets(self) -> list[Board]:
        """The marked boards, or else the selected one; of those, the ones that are connected."""
        boards = self.marked or ([self.board] if self.board else [])
        return [board for board in boards if board.connected]

    def move(self, step: int) -> None:
        if boards := self.fleet.boards:
            self._chosen = boards[(self.position + step) % len(boards)]
            self.fleet.changed()

    def toggle_mark(self) -> None:
        if self.board:
            self._marked ^= {self.board}
            self.fleet.changed()

    def toggle_all(self) -> None:
        self._marked = set() if self.marked == self.fleet.boards else set(self.fleet)
        self.fleet.changed()

    def colour_of(self, name: str) -> str:
        for index, board in enumerate(self.fleet):
            if board.name == name:
                return theme.BOARD_COLOURS[index % len(theme.BOARD_COLOURS)]
        return theme.MUTED
