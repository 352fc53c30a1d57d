"""Carries out what the operator asks for, and turns every ending into a message."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager

from tuiconsole.commands.runner import Runner
from tuiconsole.errors import TuiconsoleError
from tuiconsole.ui.dialogue import Dialogue, Order, Question
from tuiconsole.ui.panes.bars import StatusBar


class Dispatcher:
    def __init__(
        self, runner: Runner, status: StatusBar, start: Callable[[Awaitable[None]], object]
    ) -> None:
        self._runner, self._status, self._start = runner, status, start

    def advance(self, dialogue: Dialogue, answer: str | None = None) -> Question | None:
        """The dialogue's next question. After its last, the command starts."""
        with self.reporting_errors():
            try:
                return next(dialogue) if answer is None else dialogue.send(answer)
            except StopIteration as end:
                if end.value:
                    self.submit(end.value)
        return None

    def submit(self, *orders: Order, quietly: bool = False) -> None:
        """Runs them in turn, until one fails or is cancelled."""
        self._runner.start(self._run(orders, quietly))

    def later(self, work: Awaitable[str]) -> None:
        """Runs work that is no command."""

        async def reported() -> None:
            with self.reporting_errors():
                self.report(await work)

        self._start(reported())

    def report(self, message: str, failed: bool = False) -> None:
        self._status.show(message, failed)
        self._runner.fleet.log.add("console", "error" if failed else "note", message)

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except TuiconsoleError as error:
            self.report(str(error), failed=True)
        except Exception as error:  # A defect in one command must not end every board's session.
            self.report(f"Unexpected {type(error).__name__}: {error}", failed=True)

    async def _run(self, orders: Sequence[Order], quietly: bool) -> None:
        self._status.show("")
        if not (quietly or self._runner.running):
            self._runner.fleet.workshop.show("")
        with self.reporting_errors():
            for order in orders:
                try:
                    outcome = await self._runner.run(*order)
                except asyncio.CancelledError:
                    self.report(f"Cancelled {order.command.name}")
                    raise
                if not quietly:
                    self.report(outcome.message)
