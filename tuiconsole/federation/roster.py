"""The boards of a run: who answers in time, who is left out, and whether there is a quorum."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

from tuiconsole.boards import watching
from tuiconsole.boards.board import Board
from tuiconsole.boards.control import Row
from tuiconsole.boards.state import State
from tuiconsole.boards.together import together
from tuiconsole.errors import LinkError, TuiconsoleError
from tuiconsole.federation.plan import Plan, Watcher

T = TypeVar("T")

RETURN_SECONDS = 60.0
# Once there is a quorum, a board has this long plus a multiple of its longest round so far.
_GRACE_SECONDS = 10.0
_SLOWER = 4
_LOOK_SECONDS = 0.1


@dataclass(eq=False)
class Member:
    board: Board
    seat: int
    state: State  # the last one known to be good
    done: int  # the rounds that this state has learned
    row: Row
    adrift: bool = False  # the board may hold anything, and must be given its state again
    longest: float | None = None
    missed: list[int] = field(default_factory=list)


class Roster:
    def __init__(self, plan: Plan, watcher: Watcher) -> None:
        self.members: list[Member] = []
        self.seats = 0
        self._plan, self._watcher = plan, watcher
        self._boards: list[Board] = []
        self._minders: list[asyncio.Task[None]] = []

    @property
    def present(self) -> list[Member]:
        return [m for m in self.members if m.board.connected and not m.adrift]

    @property
    def quorum(self) -> int:
        return math.ceil(round(self._plan.quorum * self.seats, 6))

    def names(self) -> list[str]:
        return [board.name for board in self._boards]

    def seat(self, board: Board, seat: int, state: State, done: int) -> Member:
        member = Member(board, seat, state, done, Row(board.name))
        self.members.append(member)
        self.seats = max(self.seats, seat + 1)
        self._boards.append(board)
        self._watcher.control.rows.append(member.row)
        self._minders.append(asyncio.create_task(watching.bring_back(board, self._boards)))
        return member

    async def close(self) -> None:
        for task in self._minders:
            task.cancel()
        await asyncio.gather(*self._minders, return_exceptions=True)

    def show(self, member: Member, state: str) -> None:
        member.row.state = state
        self._watcher.control.on_change()

    def leave_out(self, member: Member, reason: str) -> None:
        reason = reason.removeprefix(f"{member.board.name}: ").removesuffix(".")
        if member.board.connected or not member.row.trouble:
            self._watcher.note(f"{member.board.name} is left out: {reason}.")
        member.adrift, member.row.trouble = True, reason
        self.show(member, "left out")

    async def attend(
        self, work: Callable[[Member], Awaitable[T]], timed: bool = False
    ) -> dict[Member, T]:
        """Has all boards work at once, and returns by seat what a quorum or more came up with.

        Short of a quorum it waits for lost boards. With one, `timed` work leaves slow ones out.
        """
        results: dict[Member, T] = {}
        refusals: dict[Member, TuiconsoleError] = {}
        give_up = math.inf
        while True:
            due = [m for m in self.members if m not in results and m not in refusals]
            for member in due:
                if not member.board.connected:
                    self.leave_out(member, member.board.connection.problem or "disconnected")
            await self._try([m for m in due if m.board.connected], work, timed, results, refusals)
            if len(results) >= self.quorum:
                return {member: results[member] for member in self.members if member in results}
            if refusals and len(self.members) - len(refusals) < self.quorum:
                raise next(iter(refusals.values()))
            if give_up == math.inf:
                give_up = time.monotonic() + RETURN_SECONDS
                self._watcher.note(f"Waiting for a quorum of {self.quorum} boards.")
            if time.monotonic() > give_up or len(self.members) < self.quorum:
                lost = ", ".join(m.board.name for m in self.members if m not in results)
                raise LinkError(
                    f"{len(results)} of {self.seats} boards answered, and the quorum is "
                    f"{self.quorum}{f'; missing: {lost}' if lost else ''}."
                )
            await asyncio.sleep(_LOOK_SECONDS)

    async def _try(
        self,
        members: list[Member],
        work: Callable[[Member], Awaitable[T]],
        timed: bool,
        results: dict[Member, T],
        refusals: dict[Member, TuiconsoleError],
    ) -> None:
        loop = asyncio.get_running_loop()
        started, clocks = loop.time(), dict[Member, asyncio.Timeout]()

        def start_clocks() -> None:
            for member, clock in clocks.items():
                if timed and (patience := self._patience(member)):
                    clock.reschedule(started + patience)

        async def attempt(member: Member) -> None:
            try:
                async with asyncio.timeout(None) as clocks[member]:
                    results[member] = await work(member)
            except TimeoutError:
                self.leave_out(member, f"it took over {self._patience(member):.3g} seconds")
            except TuiconsoleError as error:
                if member.board.connected:
                    refusals[member] = error
                self.leave_out(member, str(error))
            else:
                member.row.trouble = ""
                if timed:
                    member.longest = max(member.longest or 0, loop.time() - started)
            finally:
                del clocks[member]
            if member in results and len(results) == self.quorum:
                start_clocks()

        await together(map(attempt, members))

    def _patience(self, member: Member) -> float | None:
        if self._plan.timeout or member.longest is None:
            return self._plan.timeout
        return _GRACE_SECONDS + _SLOWER * member.longest
