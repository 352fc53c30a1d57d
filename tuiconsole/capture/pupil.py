"""The board that learns from takes, and can be made to give them back."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tuiconsole.boards.board import Board
from tuiconsole.capture.source import Rows
from tuiconsole.data.resample import resample
from tuiconsole.errors import InputError
from tuiconsole.wire import messages as wire


class Before(NamedTuple):
    """What a board held before a take."""

    state: bytes
    momentum: bytes
    status: wire.Status


class Pupil:
    def __init__(self, board: Board) -> None:
        if board.model.input or not board.model.classifies:
            raise InputError(
                f"{board.name}: model {board.model.name} does not classify sensor windows; "
                "`select model posture` does."
            )
        self.board = board

    def lacking_in(self, channels: Sequence[str]) -> list[str]:
        return [name for name in self.board.model.channels if name not in channels]

    async def refit(self, labels: Sequence[str], channels: Sequence[str]) -> Path | None:
        """Other labels or channels make a new model. Returns the backup of the old one."""
        changes = {"labels": labels} | ({"channels": channels} if self.lacking_in(channels) else {})
        return await self.board.select_model(self.board.model.changed(changes))

    async def remember(self) -> Before:
        status = await self._conclude()
        get = self.board.connection.get
        return Before(await get(wire.Part.STATE), await get(wire.Part.MOMENTUM), status)

    async def learn(self, label: str, rows: Rows, before: Before) -> tuple[int, int]:
        """The windows that it predicted rightly before it learned them, and all of them."""
        await self.board.feed(wire.Job.TRAIN, [(label, rows)])
        after = await self._conclude()
        return after.right - before.status.right, after.tried - before.status.tried

    async def go_back(self, before: Before) -> None:
        shared_since = (await self.board.refresh()).shares != before.status.shares
        # Averaged weights that outrank replace a peer's, so they do only if it may hold the take.
        await self.board.load(before.state, outranks=shared_since or self.board.model.has_ledger)
        await self.board.connection.stage(wire.Part.MOMENTUM, before.momentum)

    async def predict(self, rows: Rows, channels: Sequence[str], rate_hz: float) -> str:
        """From the end of another device's signal. Empty while it cannot."""
        model = self.board.model
        needed = round((model.window + 1) * rate_hz / model.rate_hz) + 2
        if not self.board.trained or self.lacking_in(channels) or len(rows) < needed:
            return ""
        chosen = rows[-needed:, [channels.index(name) for name in model.channels]]
        return await self.board.predict(resample(chosen, rate_hz, model.rate_hz)[-model.window :])

    async def _conclude(self) -> wire.Status:
        return await self.board.seen.refresh(wire.Conclude())
