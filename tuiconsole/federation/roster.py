"""The boards of a run: who answers in time, who is left out, and whether there is a quorum."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from tuiconsole.boards.control import Row
from tuiconsole.boards.state import State
from tuiconsole.boards.together import together
from tuiconsole.errors import LinkError, TuiconsoleError
from tuiconsole.federation.plan import Plan, Watcher


class Peer(Protocol):
    """A board or, at a hub, a site. `boot` changes when it restarts."""

    @property
    def name(self) -> str: ...
    @property
    def id(self) -> str: ...
    @property
    def connected(self) -> bool: ...
    @property
    def problem(self) -> str: ...
    @property
    def boot(self) -> int: ...
    @property
    def bytes_moved(self) -> int: ...
    @property
    def samples(self) -> int: ...


P = TypeVar("P", bound=Peer)
T = TypeVar("T")

RETURN_SECONDS = 60.0
# Once there is a quorum, a board has this long plus a multiple of its longest round so far.
_GRACE_SECONDS = 10.0
_SLOWER = 4
_LOOK_SECONDS = 0.1


@dataclass(eq=False)
class Member(Generic[P]):
    peer: P
    seat: int
    state: State  # the last one known to be good
    done: int  # the rounds that this state has learned
    row: Row
    boot: int
    moved: int  # the peer's bytes when the last round ended
    adrift: bool = False  # it may hold anything, and must be given its state again
    tag: int = 0  # of the merged weights that it is thought to hold
    longest: float | None = None
    allowance: float = 0.0  # further seconds, for work that is not like a round
    missed: list[int] = field(default_factory=list)


class Roster(Generic[P]):
    def __init__(self, plan: Plan, watcher: Watcher, seats: int) -> None:
        self.members: list[Member[P]] = []
        self.seats = seats
        self._plan, self._watcher = plan, watcher
        watcher.control.rows.clear()

    @property
    def present(self) -> list[Member[P]]:
        """A restart loses what was not saved, even if the link is back before anyone notices."""
        return [
            m for m in self.members if m.peer.connected and not m.adrift and m.boot == m.peer.boot
        ]

    @property
    def quorum(self) -> int:
        return max(1, math.ceil(round(self._plan.quorum * self.seats, 6)))

    def names(self) -> list[str]:
        return [member.peer.name for member in self.members]

    def seat(self, peer: P, seat: int, state: State, done: int) -> Member[P]:
        member = Member(peer, seat, state, done, Row(peer.name), peer.boot, peer.bytes_moved)
        self.members.append(member)
        self.seats = max(self.seats, seat + 1)
        self._watcher.control.rows.append(member.row)
        return member

    def show(self, member: Member[P], state: str) -> None:
        member.row.state = state
        self._watcher.control.on_change()

    def leave_out(self, member: Member[P], reason: str) -> None:
        reason = reason.removeprefix(f"{member.peer.name}: ").removesuffix(".")
        if member.peer.connected or not member.row.trouble:
            self._watcher.note(f"{member.peer.name} is left out: {reason}.")
        member.adrift, member.row.trouble = True, reason
        self.show(member, "left out")

    async def attend(
        self, work: Callable[[Member[P]], Awaitable[T]], timed: bool = False
    ) -> dict[Member[P], T]:
        """Has all boards work at once, and returns by seat what a quorum or more came up with.

        Short of a quorum it waits for lost boards. With one, `timed` work leaves slow ones out.
        """
        results: dict[Member[P], T] = {}
        refusals: dict[Member[P], TuiconsoleError] = {}
        give_up = math.inf
        while True:
            due = [m for m in self.members if m not in results and m not in refusals]
            for member in due:
                if not member.peer.connected:
                    self.leave_out(member, member.peer.problem or "disconnected")
                elif member.boot != member.peer.boot:
                    self._watcher.note(f"{member.peer.name} has restarted, and catches up.")
                    member.boot, member.adrift = member.peer.boot, True
            await self._try([m for m in due if m.peer.connected], work, timed, results, refusals)
            if len(results) >= self.quorum:
                return {member: results[member] for member in self.members if member in results}
            if refusals and len(self.members) - len(refusals) < self.quorum:
                raise next(iter(refusals.values()))
            if give_up == math.inf:
                give_up = time.monotonic() + RETURN_SECONDS
                self._watcher.note(f"Waiting for a quorum of {self.quorum}.")
            if time.monotonic() > give_up or len(self.members) < self.quorum:
                lost = ", ".join(m.peer.name for m in self.members if m not in results)
                raise LinkError(
                    f"{len(results)} of {self.seats} answered, and the quorum is "
                    f"{self.quorum}{f'; missing: {lost}' if lost else ''}."
                )
            await asyncio.sleep(_LOOK_SECONDS)

    async def _try(
        self,
        members: list[Member[P]],
        work: Callable[[Member[P]], Awaitable[T]],
        timed: bool,
        results: dict[Member[P], T],
        refusals: dict[Member[P], TuiconsoleError],
    ) -> None:
        loop = asyncio.get_running_loop()
        started, clocks = loop.time(), dict[Member[P], asyncio.Timeout]()

        def start_clocks() -> None:
            for member, clock in clocks.items():
                if timed and (patience := self._patience(member)):
                    clock.reschedule(started + patience)

        async def attempt(member: Member[P]) -> None:
            try:
                async with asyncio.timeout(None) as clocks[member]:
                    results[member] = await work(member)
            except TimeoutError:
                self.leave_out(member, f"it took over {self._patience(member):.3g} seconds")
            except TuiconsoleError as error:
                if member.peer.connected:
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

    def _patience(self, member: Member[P]) -> float | None:
        usual = None if member.longest is None else _GRACE_SECONDS + _SLOWER * member.longest
        patience = self._plan.timeout or usual
        return patience and patience + member.allowance
