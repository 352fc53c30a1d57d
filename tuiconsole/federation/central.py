"""Rounds in which the console sends the model, collects the updates and merges them."""

from dataclasses import replace

import numpy as np

from tuiconsole.boards.board import Board
from tuiconsole.boards.exchange import RefusedError
from tuiconsole.boards.state import State
from tuiconsole.boards.streams import Progress
from tuiconsole.boards.views import Weights
from tuiconsole.errors import TuiconsoleError
from tuiconsole.federation import merge
from tuiconsole.federation.board_team import BoardTeam, Seated
from tuiconsole.federation.merge import Update
from tuiconsole.federation.seating import read_momentum, read_outline
from tuiconsole.federation.team import Stages
from tuiconsole.wire import messages as wire
from tuiconsole.wire.faults import Fault
from tuiconsole.wire.messages import Part


class Central(BoardTeam):
    """A member's state is an outline; the weights are the run's."""

    def seat(self, board: Board) -> Seated:
        member = super().seat(board)
        member.tag = self.shared.tag
        return member

    async def play(self, index: int, progress: Stages) -> list[Seated]:
        updates = await self.collect(index, progress)
        mean = merge.merge(self.course.plan.rule, updates.values(), self.weights)
        self.shared.advance(mean, self.course.look_ahead(index, self.roster.seats))
        for member, update in updates.items():
            span = self._span(member, index)
            member.row.distance = (
                merge.distance(update.values, mean[span]) if update.samples else None
            )
        if self.roster.seats == 1:
            self.roster.members[0].tag = self.shared.tag
        return list(updates)

    async def collect(self, index: int, progress: Stages) -> dict[Seated, Update]:
        async def turn(member: Seated, progress: Progress) -> Update:
            await self.ready(member)
            member.tag = 0
            samples, status = await self.teach(member, index, progress)
            if status.round != self.shared.tag:
                raise TuiconsoleError("its update is of another round")
            span, size = self._span(member, index), self.weights.itemsize
            if not samples:
                return Update(member.seat, span.start, self.weights[span], 0)
            self.roster.show(member, "uploading")
            raw = await member.peer.connection.get(
                Part.WEIGHTS, span.start * size, span.stop * size
            )
            values = np.frombuffer(raw, self.weights.dtype, len(raw) // size)
            update = Update(member.seat, span.start, values, samples)
            if flaw := merge.flaw(update, span, self.weights):
                raise TuiconsoleError(flaw)
            member.state = await read_outline(member.peer)
            return update

        self.allow_for_links()
        return await self.take_turns(turn, progress)

    async def ready(self, member: Seated) -> None:
        if member.adrift:
            await self.put_back(member, self.whole(member.state))
            member.tag = self.shared.tag
        if self._holds(member):
            try:
                await member.peer.connection.ask(
                    wire.Adopt(self.shared.tag, False, self.shared.crc)
                )
                return
            except RefusedError as error:
                if error.fault is not Fault.BAD_TRANSFER:
                    raise
        self.roster.show(member, "receiving")
        await send_weights(member.peer, self.shared.raw, self.shared.crc, self.shared.tag)
        member.tag = self.shared.tag

    async def state_of(self, member: Seated) -> tuple[State, bytes]:
        # New weights clear the momentum, so only a board that will get none needs its own.
        return member.state, await read_momentum(member.peer) if self._holds(member) else b""

    def whole(self, state: State) -> State:
        return replace(super().whole(state), numbers=self.shared.raw)

    async def replace_weights(self, weights: Weights) -> None:
        self.shared.replace(weights)

    async def undo(self) -> bool:
        return self.shared.undo()

    async def leave_saved(self, member: Seated) -> None:
        if self.roster.seats == 1 and self._holds(member):
            await member.peer.persist()
        else:
            await self.put_back(member, self._pooled(member))
            member.tag = self.shared.tag
        self.roster.show(member, "saved")

    async def finish(self) -> dict[Board, bytes]:
        self._saved, before = await self.roster.attend(self.leave_saved), self.shared.before
        if before is None:
            return {}
        states = {member.peer: self._pooled(member) for member in self._saved}
        # A later generation, or the next share would bring the undone weights back.
        return {
            board: replace(s, numbers=before.tobytes(), generation=s.generation + 1).encode()
            for board, s in states.items()
        }

    def _pooled(self, member: Seated) -> State:
        return self.whole(member.state).with_origins_of(m.state for m in self.roster.members)

    def bytes_a_round(self) -> float:
        uploaded = 1 if self.course.plan.layers == "all" else 1 / len(self.course.model.layers)
        return self.weights.nbytes * (uploaded + (self.roster.seats > 1))

    def _holds(self, member: Seated) -> bool:
        return not member.adrift and member.tag == self.shared.tag

    def _span(self, member: Seated, index: int) -> slice:
        layer = self.course.layer(member.seat, index)
        return slice(0, len(self.weights)) if layer is None else self.course.model.spans[layer]


async def send_weights(board: Board, raw: bytes, crc: int, tag: int = 0) -> None:
    """Unlike a state, these do not pass through the board's flash."""
    async with board.doing("receive weights"):
        await board.connection.stage(Part.WEIGHTS, raw)
        await board.connection.ask(wire.Adopt(tag, True, crc))
