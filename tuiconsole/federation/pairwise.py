"""Rounds in which the boards merge among themselves, or not at all. A ledger always does so."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from tuiconsole.boards.board import Board
from tuiconsole.boards.state import State
from tuiconsole.boards.streams import Progress
from tuiconsole.boards.views import Weights
from tuiconsole.errors import LinkError, TuiconsoleError
from tuiconsole.federation import merge
from tuiconsole.federation.board_team import BoardTeam, Seated
from tuiconsole.federation.central import send_weights
from tuiconsole.federation.seating import read_momentum
from tuiconsole.federation.share import share_all
from tuiconsole.federation.state_reader import StateReader
from tuiconsole.federation.team import Stages

_MOST_LAPSES = 3


class Pairwise(BoardTeam):
    """A member's state is from before the last share, and holds all that it has passed on."""

    _merged: Sequence[Seated] = ()

    @cached_property
    def _reader(self) -> StateReader:
        return StateReader()

    async def play(self, index: int, progress: Stages) -> list[Seated]:
        async def turn(member: Seated, progress: Progress) -> Weights:
            await self.ready(member)
            # Nothing here is tied to a round, so data that was missed can still be learned.
            for missed in range(member.done if self.course.data else index, index + 1):
                await self.teach(member, missed, progress)
            state, weights = await self._reader.read(member.peer), await member.peer.weights()
            member.state, member.done = state, index + 1
            return weights.ravel()

        self.allow_for_links()
        own = await self.take_turns(turn, progress)
        self.shared.replace(next(iter(own.values())))
        self._merged = []
        if self.course.plan.share != "off" and len(own) > 1:
            self._merged = await self.agree(lambda done: progress(0.9 + 0.1 * done, "sharing"))
            for member in set(self._merged) & set(own):
                member.row.distance = merge.distance(own[member], self.weights)
        return [member for member in own if not member.adrift]

    async def agree(self, progress: Progress) -> list[Seated]:
        """Shares among those who are there, and again without any who go missing meanwhile."""
        lapses = 0
        while True:
            members = self.roster.present
            if len(members) < self.roster.quorum:
                members = list(await self.roster.attend(self.ready))
            for member in members:
                self.roster.show(member, "sharing")
            boards = [member.peer for member in members]
            try:
                if len(boards) > 1:
                    await share_all(boards, progress, self.course.plan.share == "ble")
                self.shared.replace((await boards[0].weights()).ravel())
                if set(members) <= set(self.roster.present):
                    return members
            except TuiconsoleError as error:
                # A board that was lost may be back already, by its other link.
                if set(members) <= set(self.roster.present):
                    lapses += 1
                    if lapses > _MOST_LAPSES or not isinstance(error, LinkError):
                        raise
                for member in members:
                    if not member.peer.connected:
                        self.roster.leave_out(member, member.peer.problem or "disconnected")
            finally:
                for member in self.roster.present:
                    self.roster.show(member, "waiting")

    async def ready(self, member: Seated) -> None:
        if member in self._saved:
            member.adrift = False
        elif member.adrift:
            await self.put_back(member, self.whole(member.state))

    async def state_of(self, member: Seated) -> tuple[State, bytes]:
        if member.adrift:
            return member.state, b""
        return await self._reader.read(member.peer), await read_momentum(member.peer)

    async def replace_weights(self, weights: Weights) -> None:
        self.shared.replace(weights)
        self._merged, raw = [], self.shared.raw

        async def send(member: Seated) -> None:
            member.state = replace(member.state, numbers=raw)
            await self.ready(member)
            await send_weights(member.peer, raw, self.shared.crc)

        await self.roster.attend(send)

    async def undo(self) -> bool:
        merged, self._merged = self._merged, []
        for member in merged:
            member.adrift = True
        await self.roster.attend(self.ready)
        return bool(merged)

    async def leave_saved(self, member: Seated) -> None:
        await self.ready(member)
        await member.peer.persist()
        self.roster.show(member, "saved")

    async def finish(self) -> dict[Board, bytes]:
        async def save(member: Seated) -> str:
            await self.leave_saved(member)
            return await member.peer.weights_sha256()

        # A board that is put back, however late, has yet to hear of the last share.
        saved = await self.roster.attend(save)
        while len(set(saved.values())) > 1 and self.course.plan.share != "off":
            await self.agree(lambda _: None)
            saved = await self.roster.attend(save)
        self._saved = saved
        return {member.peer: self.whole(member.state).encode() for member in self._merged}

    def bytes_a_round(self) -> float:
        # A ledger has about as many sums from each origin as its readout has inputs, squared.
        model, seats = self.course.model, self.roster.seats
        shares = 0 if self.course.plan.share == "off" else 2 * (seats - 1).bit_length()
        if not model.has_ledger:
            return self.weights.nbytes * (2 + shares)
        width = len(self.weights) // len(model.labels)
        return (2 * width * width + self.weights.nbytes) * seats * (3 if shares else 1 / seats)
