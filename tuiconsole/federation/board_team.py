"""What all ways of merging have in common: boards that learn a round, and can be put back."""

import asyncio
import math
from abc import abstractmethod
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

from tuiconsole.boards import watching
from tuiconsole.boards.board import Board
from tuiconsole.boards.state import State
from tuiconsole.boards.streams import Data, Progress
from tuiconsole.boards.together import together
from tuiconsole.boards.views import Evaluation, mean_of, shaped
from tuiconsole.errors import InputError, LinkError, TuiconsoleError
from tuiconsole.federation import seating, settings
from tuiconsole.federation.course import Course
from tuiconsole.federation.plan import Watcher
from tuiconsole.federation.roster import Member
from tuiconsole.federation.team import Ending, Stages, Team
from tuiconsole.runs.checkpoint import Checkpoint
from tuiconsole.wire import messages as wire

Seated = Member[Board]

_TIDY_SECONDS = 10
_MACHINE_BYTES_PER_SECOND = 100e6


class BoardTeam(Team[Board]):
    """Within `async with`, it reconnects boards that are lost."""

    def __init__(
        self, course: Course, watcher: Watcher, start: Checkpoint, ids: Sequence[str]
    ) -> None:
        super().__init__(course, watcher, start, len(ids))
        behind = start.notes.get("behind", {})
        # Seat, state and rounds done of those who are not here yet.
        self._away = {
            id: (seat, start.states[id], behind.get(id, start.round)) for seat, id in enumerate(ids)
        }
        self._boards: list[Board] = []
        self._saved: Collection[Seated] = ()  # whose flash holds the run's last model
        self._minders: list[asyncio.Task[None]] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._minders:
            task.cancel()
        await asyncio.gather(*self._minders, return_exceptions=True)

    @abstractmethod
    async def ready(self, member: Seated) -> None:
        """Sees to it that the board holds the run's model."""

    @abstractmethod
    async def state_of(self, member: Seated) -> tuple[State, bytes]:
        """Between rounds: the state and momentum from which a board would go on as it will."""

    @abstractmethod
    async def leave_saved(self, member: Seated) -> None: ...

    @abstractmethod
    async def finish(self) -> dict[Board, bytes]:
        """Leaves the model saved on the boards. Returns their states before the last merge."""

    @abstractmethod
    def bytes_a_round(self) -> float:
        """Of weights, on each board's link."""

    def whole(self, state: State) -> State:
        """The state from which a board goes on, given the last that is known of it."""
        return replace(state, description=self.course.model.encode())

    def seat(self, board: Board) -> Seated:
        """For one of the run's boards, which holds its state of the checkpoint."""
        self._boards.append(board)
        self._minders.append(asyncio.create_task(watching.bring_back(board, self._boards)))
        return self.roster.seat(board, *self._away.pop(board.id))

    async def admit(self, peer: Board, done: int) -> dict[str, Any] | None:
        course, seat = self.course, self.roster.seats
        if peer in self._boards:
            raise InputError("it takes part already")
        if peer.id in self._away:
            await peer.back_up()
            self.seat(peer).adrift = True
            return None
        model = course.model.changed({"origins": max(course.model.origins, seat + 1)})
        await together(member.peer.fitting_layout(model) for member in self.roster.present)
        await seating.give_model([peer], model, self.watcher.note)
        state = await seating.read_state(peer)
        course.add_seat()
        if model != course.model:
            course.model = model
            for member in self.roster.present:
                member.state, member.adrift = (await self.state_of(member))[0], True
        self._away[peer.id] = (seat, state, done)
        self.seat(peer)
        return settings.place_of(peer)

    def estimate(self) -> tuple[float, float]:
        weights = self.bytes_a_round()
        loads = {m.peer: weights + self.course.bytes_a_round(m.seat) for m in self.roster.members}
        seconds = [load / board.connection.bytes_per_second for board, load in loads.items()]
        # Real links work side by side, but simulated boards share one machine.
        shared = sum(load for board, load in loads.items() if board.simulated)
        return sum(loads.values()), max(shared / _MACHINE_BYTES_PER_SECOND, *seconds)

    def allow_for_links(self) -> None:
        """A round may move far more than any before it, and so may catching up."""
        for member in self.roster.members:
            if member.adrift or member.longest is None:
                member.longest = None
                continue
            most = max(2 * self.weights.nbytes, self.bytes_a_round())
            most += self.course.bytes_a_round(member.seat)
            member.longest = max(member.longest, most / member.peer.connection.bytes_per_second)

    async def rest(self) -> None:
        async def show(member: Seated) -> None:
            await self.ready(member)
            self.roster.show(member, "waiting")

        await self.roster.attend(show)

    async def checkpoint(self, done: int) -> Checkpoint:
        found = await self.roster.attend(self.state_of)
        absent = {id: (state, rounds) for id, (_, state, rounds) in self._away.items()}
        absent |= {m.peer.id: (m.state, m.done) for m in self.roster.members if m not in found}
        states = {m.peer.id: self.whole(state) for m, (state, _) in found.items()}
        states |= {id: self.whole(state) for id, (state, _) in absent.items()}
        momentum = {m.peer.id: kept for m, (_, kept) in found.items() if kept}
        behind = {id: rounds for id, (_, rounds) in absent.items()}
        behind |= {m.peer.id: m.done for m in found if m.done < done}
        notes, others = {"behind": behind}, {"mean": self.shared.mean}
        return Checkpoint(done, self.weights, states, momentum, notes, others)

    async def score(self, data: Data | None, progress: Progress) -> Evaluation:
        """By the board with the fastest link or, where boards differ, the mean of their scores."""

        async def scored(member: Seated) -> Evaluation:
            await self.ready(member)
            self.roster.show(member, "scoring")
            evaluation = await member.peer.validate(data, progress)
            self.roster.show(member, "waiting")
            return evaluation

        if data is None or self.course.plan.share == "off":
            return mean_of(list((await self.roster.attend(scored)).values()))
        while True:
            await self.roster.attend(self._revive)
            present = [m for m in self.roster.present if m in self._saved] or self.roster.present
            able = [m for m in present if m.peer.trained] or present
            member = max(able, key=lambda m: round(math.log10(m.peer.connection.bytes_per_second)))
            try:
                return await scored(member)
            except LinkError as error:
                self.roster.leave_out(member, str(error))

    async def end(self, progress: Stages) -> Ending:
        course, evaluation = self.course, None
        self.watcher.control.before_merge = await self.finish()
        # Streaming the test set is the dearest step on a real link, so it is done once.
        if course.test:
            evaluation = await self.score(course.test.whole(), lambda at: progress(at, "testing"))
        found = await self.roster.attend(self._last_word)
        boards = [
            (found.get(m) or seating.last_seen(m.peer)) | {"missed_rounds": m.missed}
            for m in self.roster.members
        ]
        merged, alone = shaped(self.shared.raw, course.model), course.plan.share == "off"
        weights = {m.peer.id: await m.peer.weights() if alone else merged for m in found}
        return Ending(evaluation, {"boards": boards}, weights)

    async def abandon(self) -> None:
        async def tidy(member: Seated) -> None:
            with suppress(TuiconsoleError, TimeoutError):
                if member.peer.connected:
                    return await asyncio.wait_for(self.leave_saved(member), _TIDY_SECONDS)
            self.watcher.note(f"{member.peer.name} does not hold the run's model; the run does.")
            return None

        await together(map(tidy, self.roster.members))

    async def teach(
        self, member: Seated, index: int, progress: Progress
    ) -> tuple[int, wire.Status]:
        board, row = member.peer, member.row
        row.layer, before = self.course.layer(member.seat, index), board.seen.status
        self.roster.show(member, "training")
        samples = await self.course.teach(board, member.seat, index, progress)
        status = await board.seen.refresh(wire.Conclude())
        if before:
            self.tried += max(0, status.tried - before.tried)
            self.right += max(0, status.right - before.right)
        row.loss = status.loss if samples and not self.course.model.has_ledger else None
        return samples, status

    async def put_back(self, member: Seated, state: State) -> None:
        self.roster.show(member, "catching up")
        if member.adrift:
            await member.peer.stop()  # it may still be waiting for the peer of a share
        await member.peer.load(state.encode())
        self.course.forget_buffer(member.seat)
        member.adrift = False

    async def _last_word(self, member: Seated) -> dict[str, object]:
        if member not in self._saved:
            if not (self.course.plan.merges_centrally or self.course.plan.share == "off"):
                raise TuiconsoleError("it missed the last share, and needs one to catch up")
            await self.leave_saved(member)
        return await seating.summary(member.peer)

    async def _revive(self, member: Seated) -> None:
        if member.adrift:
            await self.ready(member)
