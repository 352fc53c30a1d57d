"""Rounds in which the console sends the model, collects the updates and merges them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tuiconsole.boards.board import Board
from tuiconsole.boards.exchange import RefusedError
from tuiconsole.boards.state import State
from tuiconsole.boards.streams import Progress
from tuiconsole.boards.views import Weights
from tuiconsole.errors import TuiconsoleError
from tuiconsole.federation import merge
from tuiconsole.federation.course import Course
from tuiconsole.federation.merge import Update
from tuiconsole.federation.roster import Member, Roster
from tuiconsole.federation.team import Team, read_momentum, read_outline
from tuiconsole.runs.checkpoint import Checkpoint
from tuiconsole.wire import messages as wire
from tuiconsole.wire.faults import Fault
from tuiconsole.wire.messages import Part


class Central(Team):
    def __init__(self, course: Course, roster: Roster, start: Checkpoint) -> None:
        super().__init__(course, roster, start)
        # The tag of the weights that each board is thought to have.
        self._held = dict.fromkeys(roster.members, self.shared.tag)

    async def play(self, index: int, progress: Callable[[float, str], None]) -> list[Member]:
        updates = await self.collect(index, progress)
        mean = merge.merge(self.course.plan.rule, updates.values(), self.weights)
        self.shared.advance(mean, self.course.look_ahead(index, self.roster.seats))
        for member, update in updates.items():
            span = self._span(member, index)
            member.row.distance = (
                merge.distance(update.values, mean[span]) if update.samples else None
            )
        if self.roster.seats == 1:
            self._held = dict.fromkeys(updates, self.shared.tag)
        return list(updates)

    async def collect(
        self, index: int, progress: Callable[[float, str], None]
    ) -> dict[Member, Update]:
        async def turn(member: Member, progress: Progress) -> Update:
            await self.ready(member)
            self._held.pop(member)
            samples, status = await self.teach(member, index, progress)
            if status.round != self.shared.tag:
                raise TuiconsoleError("its update is of another round")
            span, size = self._span(member, index), self.weights.itemsize
            if not samples:
                return Update(member.seat, span.start, self.weights[span], 0)
            self.roster.show(member, "uploading")
            raw = await member.board.connection.get(
                Part.WEIGHTS, span.start * size, span.stop * size
            )
            values = np.frombuffer(raw, self.weights.dtype, len(raw) // size)
            update = Update(member.seat, span.start, values, samples)
            if flaw := merge.flaw(update, span, self.weights):
                raise TuiconsoleError(flaw)
            return update

        return await self.learn(turn, progress)

    async def ready(self, member: Member) -> None:
        if member.adrift:
            await self.put_back(member, self.kept(member))
            self._held[member] = self.shared.tag
        if self._holds(member):
            try:
                await member.board.connection.ask(
                    wire.Adopt(self.shared.tag, False, self.shared.crc)
                )
                return
            except RefusedError as error:
                if error.fault is not Fault.BAD_TRANSFER:
                    raise
        self.roster.show(member, "receiving")
        await send_weights(member.board, self.shared.raw, self.shared.crc, self.shared.tag)
        self._held[member] = self.shared.tag

    async def state_of(self, member: Member) -> tuple[State, bytes]:
        if not member.adrift:
            member.state = await read_outline(member.board)
        # New weights clear the momentum, so only a board that will get none needs its own.
        keeps = self._holds(member)
        momentum = await read_momentum(member.board) if keeps else b""
        return self.kept(member), momentum

    def kept(self, member: Member) -> State:
        return replace(member.state, numbers=self.shared.raw)

    async def replace_weights(self, weights: Weights) -> None:
        self.shared.replace(weights)

    async def undo(self) -> bool:
        return self.shared.undo()

    async def finish(self) -> dict[Board, bytes]:
        members = self.roster.members
        pooled = members[0].state.with_origins_of(member.state for member in members)
        pooled = replace(pooled, description=self.course.model.encode())

        def state(member: Member, weights: Weights) -> State:
            return replace(pooled, numbers=weights.tobytes(), private=member.state.private)

        async def leave(member: Member) -> None:
            if len(members) == 1 and self._holds(member):
                await member.board.persist()
            else:
                await self.put_back(member, state(member, self.weights))
                self._held[member] = self.shared.tag
            self.roster.show(member, "saved")

        saved = await self.roster.attend(leave)
        if self.shared.before is None:
            return {}
        # A later generation, or the next share would bring the undone weights back.
        pooled = replace(pooled, generation=pooled.generation + 1)
        return {member.board: state(member, self.shared.before).encode() for member in saved}

    def bytes_a_round(self) -> float:
        uploaded = 1 if self.course.plan.layers == "all" else 1 / len(self.course.model.layers)
        return self.weights.nbytes * (uploaded + (self.roster.seats > 1))

    def _holds(self, member: Member) -> bool:
        return not member.adrift and self._held.get(member) == self.shared.tag

    def _span(self, member: Member, index: int) -> slice:
        layer = self.course.layer(member.seat, index)
        return slice(0, len(self.weights)) if layer is None else self.course.model.spans[layer]


async def send_weights(board: Board, raw: bytes, crc: int, tag: int = 0) -> None:
    """Unlike a state, these do not pass through the board's flash."""
    async with board.doing("receive weights"):
        await board.connection.stage(Part.WEIGHTS, raw)
        await board.connection.ask(wire.Adopt(tag, True, crc))
