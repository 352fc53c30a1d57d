"""Something that a pane has to ask a board for."""

from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

from tuiconsole.boards.board import Board
from tuiconsole.errors import TuiconsoleError
from tuiconsole.ui.panes.pane import Pane
from tuiconsole.wire.messages import Status

T = TypeVar("T")


class Fetched(Generic[T]):
    """Asks again only when what the answer depends on has changed, and never twice at once."""

    def __init__(self, pane: Pane) -> None:
        self.current = False  # whether `get` last returned an answer that is up to date
        self._pane = pane
        self._value: T | None = None
        self._owner: Hashable = None
        self._asked: Hashable = None
        self._answered: Hashable = None
        self._waiting = False

    def get(
        self,
        board: Board,
        fetch: Callable[[], Awaitable[T]],
        depends_on: Callable[[Status], Hashable],
    ) -> T | None:
        """The newest answer about this board and its model, while a newer one is on its way."""
        if (status := board.seen.status) is None:
            return None
        owner = (board, status.model)
        question = (owner, depends_on(status))
        self.current = question == self._answered
        if not board.connected:
            self._asked = None
        elif status.model and question != self._asked and not self._waiting:
            self._asked, self._waiting = question, True
            self._pane.run_worker(self._ask(owner, question, fetch))
        return self._value if owner == self._owner else None

    async def _ask(
        self, owner: Hashable, question: Hashable, fetch: Callable[[], Awaitable[T]]
    ) -> None:
        try:
            self._value, self._owner, self._answered = await fetch(), owner, question
        except TuiconsoleError:
            pass  # A lost link shows in the boards pane; the last answer stays on screen.
        finally:
            self._waiting = False
            self._pane.fleet.changed()
