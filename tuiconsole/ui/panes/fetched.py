"""Something that a pane has to ask a board for."""

from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

from tuiconsole.boards.board import Board
from tuiconsole.errors import TuiconsoleError
from tuiconsole.ui.panes.pane import Pane

T = TypeVar("T")


class Fetched(Generic[T]):
    """Asks again only when the weights have changed, and never twice at once."""

    def __init__(self, pane: Pane) -> None:
        self.answers = 0
        self._pane = pane
        self._value: T | None = None
        self._owner: Hashable = None
        self._asked: Hashable = None
        self._waiting = False

    def get(
        self, board: Board, fetch: Callable[[], Awaitable[T]], variant: Hashable = None
    ) -> T | None:
        """The newest answer about this board and its model, while a newer one is on its way."""
        if (status := board.seen.status) is None:
            return None
        owner = (board, status.model)
        question = (owner, status.revision, status.pooled, variant)
        if not board.connected:
            self._asked = None
        elif status.model and question != self._asked and not self._waiting:
            self._asked, self._waiting = question, True
            self._pane.run_worker(self._ask(owner, fetch))
        return self._value if owner == self._owner else None

    async def _ask(self, owner: Hashable, fetch: Callable[[], Awaitable[T]]) -> None:
        try:
            self._value, self._owner = await fetch(), owner
        except TuiconsoleError:
            pass  # A lost link shows in the boards pane; the last answer stays on screen.
        finally:
            self._waiting = False
            self.answers += 1
            self._pane.fleet.changed()
