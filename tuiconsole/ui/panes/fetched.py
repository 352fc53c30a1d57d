"""Something that a pane has to ask a board for."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

from tuiconsole.boards.board import Board
from tuiconsole.errors import TuiconsoleError
from tuiconsole.ui.panes.pane import Pane
from tuiconsole.wire.messages import Status

T = TypeVar("T")

# During rounds, a pause follows each answer: this long, plus a multiple of the time that it took.
_REST_SECONDS, _REST_FACTOR = 1.0, 10
_LOOK_SECONDS = 0.05


class Fetched(Generic[T]):
    """Asks again only when what the answer depends on has changed, and never twice at once."""

    def __init__(self, pane: Pane) -> None:
        self.current = False  # whether `get` last returned an answer that is up to date
        self._pane = pane
        self._value: T | None = None
        self._owner: Hashable = None
        self._asked: Hashable = None
        self._answered: Hashable = None
        self._wish: Hashable = None
        self._waiting = False

    def get(
        self,
        board: Board,
        fetch: Callable[[], Awaitable[T]],
        depends_on: Callable[[Status], Hashable],
        wish: Hashable = None,
    ) -> T | None:
        """The newest answer about this board and its model, while a newer one is on its way.

        `wish` is the part of the question that the operator chose: a new one does not wait.
        """
        if (status := board.seen.status) is None:
            return None
        owner = (board, status.model)
        question = (owner, depends_on(status), wish)
        self._wish = (owner, wish)
        self.current = question == self._answered
        # A model that is being replaced has no answer; it is asked again once it is whole.
        if not board.connected or status.incomplete:
            self._asked = None
        elif status.model and question != self._asked and not self._waiting:
            self._asked, self._waiting = question, True
            self._pane.run_worker(self._ask(owner, question, fetch))
        return self._value if owner == self._owner else None

    async def _ask(
        self, owner: Hashable, question: Hashable, fetch: Callable[[], Awaitable[T]]
    ) -> None:
        started, wish = time.monotonic(), self._wish
        try:
            self._value, self._owner, self._answered = await fetch(), owner, question
            self._pane.fleet.changed()
            await self._rest(_REST_SECONDS + _REST_FACTOR * (time.monotonic() - started), wish)
        except TuiconsoleError:
            pass  # A lost link shows in the boards pane; the last answer stays on screen.
        finally:
            self._waiting = False
            self._pane.fleet.changed()

    async def _rest(self, seconds: float, wish: Hashable) -> None:
        """Every round waits for its slowest board, which must not be the one on the screen."""
        control, until = self._pane.fleet.control, time.monotonic() + seconds
        while control.running and not control.resting and time.monotonic() < until:
            if wish != self._wish:
                return
            await asyncio.sleep(_LOOK_SECONDS)
