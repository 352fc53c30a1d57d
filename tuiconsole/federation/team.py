"""What all ways of merging have in common: boards that learn a round, and can be put back."""

import statistics
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from tuiconsole.boards.board import Board
from tuiconsole.boards.state import State
from tuiconsole.boards.streams import Data, Progress
from tuiconsole.boards.views import Evaluation, Weights
from tuiconsole.errors import LinkError
from tuiconsole.federation.course import Course
from tuiconsole.federation.roster import Member, Roster
from tuiconsole.federation.shared import Shared
from tuiconsole.runs.checkpoint import Checkpoint
from tuiconsole.wire import messages as wire
from tuiconsole.wire.messages import Part

T = TypeVar("T")


class Team(ABC):
    def __init__(self, course: Course, roster: Roster, start: Checkpoint) -> None:
        self.course, self.roster = course, roster
        self.shared = Shared(start.weights, start.others.get("mean"))
        self.tried = self.right = 0  # predictions of the newest round, made before learning

    @property
    def weights(self) -> Weights:
        """The run's model, flat."""
        return self.shared.weights

    @abstractmethod
    async def play(self, index: int, progress: Callable[[float, str], None]) -> list[Member]:
        """One round. Returns those who took part."""

    @abstractmethod
    async def ready(self, member: Member) -> None:
        """Sees to it that the board holds the run's model."""

    @abstractmethod
    async def state_of(self, member: Member) -> tuple[State, bytes]:
        """Between rounds: the state and momentum from which a board would go on as it will."""

    @abstractmethod
    async def replace_weights(self, weights: Weights) -> None: ...

    @abstractmethod
    async def undo(self) -> bool:
        """False if there is no merge to take back."""

    @abstractmethod
    async def finish(self) -> dict[Board, bytes]:
        """Leaves the model saved on the boards. Returns their states before the last merge."""

    @abstractmethod
    def bytes_a_round(self) -> float:
        """Of weights, on each board's link."""

    def kept(self, member: Member) -> State:
        """The whole state from which a board goes on, without asking it."""
        return member.state

    async def checkpoint(self, done: int) -> Checkpoint:
        found = await self.roster.attend(self.state_of)
        states = {
            m.board.id: found[m][0] if m in found else self.kept(m) for m in self.roster.members
        }
        momentum = {m.board.id: kept for m, (_, kept) in found.items() if kept}
        behind = {m.board.id: m.done for m in self.roster.members if m not in found}
        return Checkpoint(
            done, self.weights, states, momentum, {"behind": behind}, {"mean": self.shared.mean}
        )

    async def score(self, data: Data | None, progress: Progress, each: bool) -> Evaluation:
        """By the board with the fastest link or, with `each`, the mean of their own scores."""

        async def scored(member: Member) -> Evaluation:
            await self.ready(member)
            self.roster.show(member, "scoring")
            evaluation = await member.board.validate(data, progress)
            self.roster.show(member, "waiting")
            return evaluation

        if each:
            return _mean(list((await self.roster.attend(scored)).values()))
        while True:
            await self.roster.attend(self._revive)
            able = [m for m in self.roster.present if m.board.trained] or self.roster.present
            member = max(able, key=lambda m: round(np.log10(m.board.connection.bytes_per_second)))
            try:
                return await scored(member)
            except LinkError as error:
                self.roster.leave_out(member, str(error))

    async def learn(
        self,
        turn: Callable[[Member, Progress], Awaitable[T]],
        progress: Callable[[float, str], None],
    ) -> dict[Member, T]:
        """Gives every board its turn, and keeps the books."""
        done = dict.fromkeys(self.roster.members, 0.0)
        self.tried = self.right = 0
        total = 0.0

        async def timed(member: Member) -> T:
            def report(fraction: float) -> None:
                nonlocal total
                total, done[member] = total + fraction - done[member], fraction
                progress(0.9 * total / len(done), "training")

            started = time.monotonic()
            result = await turn(member, report)
            member.row.seconds = time.monotonic() - started
            self.roster.show(member, "waiting")
            return result

        return await self.roster.attend(timed, timed=True)

    async def teach(
        self, member: Member, index: int, progress: Progress
    ) -> tuple[int, wire.Status]:
        board, row = member.board, member.row
        row.layer, before = self.course.layer(member.seat, index), board.seen.status
        self.roster.show(member, "training")
        samples = await self.course.teach(board, member.seat, index, progress)
        status = await board.seen.refresh(wire.Conclude())
        if before:
            self.tried += max(0, status.tried - before.tried)
            self.right += max(0, status.right - before.right)
        row.loss = status.loss if samples and not self.course.model.has_ledger else None
        return samples, status

    async def _revive(self, member: Member) -> None:
        if member.adrift:
            await self.ready(member)

    async def put_back(self, member: Member, state: State) -> None:
        self.roster.show(member, "catching up")
        await member.board.load(replace(state, description=self.course.model.encode()).encode())
        self.course.forget_buffer(member.seat)
        member.adrift = False


async def read_outline(board: Board) -> State:
    return State.of_outline(await board.connection.get(Part.OUTLINE))


async def read_state(board: Board) -> State:
    private = (await read_outline(board)).private
    return State.decode(await board.connection.get(Part.STATE), len(private))


async def read_momentum(board: Board) -> bytes:
    return await board.connection.get(Part.MOMENTUM) if board.trained else b""


def _mean(scores: list[Evaluation]) -> Evaluation:
    means: dict[str, Any] = {
        name: statistics.fmean(getattr(score, name) for score in scores)
        for name in ("accuracy", "precision", "recall", "f1", "loss", "auc")
        if getattr(scores[0], name) is not None
    }
    confusion = np.sum([score.confusion for score in scores], axis=0)
    windows = sum(score.windows for score in scores)
    return replace(scores[0], confusion=confusion, windows=windows, **means)
