"""Runs commands as tasks that show progress and can be cancelled."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.capture.session import Capture
from tuiconsole.commands import plain
from tuiconsole.commands.command import Call, Command, Outcome, Scope
from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.runs.orphans import announce


@dataclass(eq=False)
class Work:
    """A command under way."""

    command: Command
    boards: Sequence[Board]
    fraction: float | None = None
    stage: str = ""
    task: "asyncio.Task[object] | None" = field(default_factory=asyncio.current_task)


class Runner:
    def __init__(self, fleet: Fleet, interactive: bool = False) -> None:
        self.fleet, self.interactive = fleet, interactive
        self.running: list[Work] = []
        self._jobs: set[asyncio.Task[None]] = set()
        self.show_capture: Callable[[Capture], Awaitable[None]] | None = None

    async def run(
        self, command: Command, arguments: Sequence[str] = (), boards: Sequence[Board] | None = None
    ) -> Outcome:
        """With no `boards` it acts on all that are connected. Raises TuiconsoleError."""
        targets = list(self.fleet.reachable if boards is None else boards)
        if command.scope is Scope.NONE:
            targets = []
        elif not targets:
            raise InputError(f"`{command.name}` needs a connected board.")
        if not command.interrupts:
            self._require_free(targets)
        work = Work(command, targets)

        def progress(fraction: float, stage: str) -> None:
            work.fraction, work.stage = fraction, stage
            self.fleet.changed()

        call = Call(self.fleet, targets, complete(command, arguments), progress, self.interactive)
        call.named, call.require_free = boards or (), partial(self._require_free, apart_from=work)
        call.show_capture = self.show_capture
        self.running.append(work)
        self.fleet.changed()
        try:
            if plain.among(targets) and not command.any_firmware:
                return await plain.run_mixed(command, call)
            return await command.run(call)
        except OSError as error:
            raise TuiconsoleError(f"{error.filename or command.name}: {error.strerror}.") from error
        finally:
            self.running.remove(work)
            self.fleet.changed()

    def start(self, job: Coroutine[Any, Any, None]) -> None:
        """The job belongs to no screen, so that it can outlive one."""
        self._jobs.add(task := asyncio.create_task(job))
        task.add_done_callback(self._jobs.discard)

    async def stop(self) -> None:
        for task in self._jobs:
            task.cancel()
        await asyncio.gather(*self._jobs, return_exceptions=True)

    async def carry_on(self) -> None:
        """With no operator: returns once all that can end by itself has ended."""
        for work in self.running:
            is_paused = self.fleet.control.running and self.fleet.control.paused
            if work.task and (
                work.command.needs_operator or (is_paused and work.command.runs_rounds)
            ):
                work.task.cancel()

        def doing() -> str:
            return ", ".join(work.command.name for work in self.running)

        beside = [asyncio.create_task(job) for job in (self.fleet.watch(), announce(doing))]
        try:
            await asyncio.gather(*self._jobs, return_exceptions=True)
        finally:
            for task in beside:
                task.cancel()
            await asyncio.wait(beside)

    def cancel_all(self) -> None:
        for work in self.running:
            if work.task:
                work.task.cancel()

    def _require_free(self, boards: Sequence[Board], apart_from: Work | None = None) -> None:
        others = [work for work in self.running if work is not apart_from]
        for board in boards:
            doing = next((w.command.name for w in others if board in w.boards), "")
            if doing := doing or board.activity:
                raise TuiconsoleError(f"{board.name} is busy with `{doing}`; wait, or cancel it.")


def complete(command: Command, given: Sequence[str]) -> list[str]:
    """The arguments, with defaults for those left out."""
    if command.joins_words and given:
        return [" ".join(given)]
    rest = [argument.default for argument in command.arguments[len(given) :]]
    if len(given) > len(command.arguments) or None in rest:
        raise InputError(f"Usage: {command.usage}")
    return [*given, *(default or "" for default in rest)]
