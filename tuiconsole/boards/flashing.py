"""Puts built firmware on a board, and gives the board back what it had."""

import asyncio
import time
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from tuiconsole.boards import belongings
from tuiconsole.boards.belongings import Belongings
from tuiconsole.boards.board import Board
from tuiconsole.boards.flash_targets import Target
from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.port_search import PortSearch, move
from tuiconsole.build.failures import BuildError
from tuiconsole.build.platformio import OnProgress, upload
from tuiconsole.build.version import firmware_version
from tuiconsole.errors import LinkError, TuiconsoleError
from tuiconsole.links.serial_link import SerialLink
from tuiconsole.profiles.models import load_model

RETURN_SECONDS = 45.0
_LOOK_SECONDS = 0.25


@dataclass(frozen=True)
class Flashed:
    board: Board
    kept: Belongings | None
    notes: list[str]
    log: Path


async def flash(
    fleet: Fleet, target: Target, progress: OnProgress, beside: Path | None = None
) -> Flashed:
    """Build first, so that a board is disturbed only for firmware that exists."""
    board = target.board
    async with fleet.workshop.uploading, board.doing("flashing") if board else nullcontext():
        target = target.as_it_is_now()
        cycle = _Cycle(fleet, target)
        if cycle.known:
            progress(0, "keeping a backup")
            cycle.kept = await belongings.keep(cycle.known)
        try:
            if board:
                await board.disconnect()
            built = await upload(target.profile, target.port, fleet.workshop.add, progress, beside)
        except BuildError:
            await cycle.reconnect_unflashed()
            raise
        else:
            return await cycle.finish(built.log, progress)
        finally:
            if board and not board.connected:
                board.connection.problem = "reconnecting"


class _Cycle:
    def __init__(self, fleet: Fleet, target: Target) -> None:
        self._fleet, self._target = fleet, target
        self.known = target.board if target.board and target.board.speaks_frames else None
        self.kept: Belongings | None = None
        self._before = self._snapshot()
        line = target.profile.serial
        link = SerialLink(target.port, line.baud, line.dtr, line.rts)
        self._search = PortSearch(link, fleet.boards, target.profile.usb_ids)

    async def reconnect_unflashed(self) -> None:
        with suppress(TuiconsoleError):
            if board := self._target.board:
                await board.connect()
                owed = self.kept and self.kept.backup and not board.trained
                if self.known and not owed and self._snapshot() == self._before:
                    belongings.settle(board)

    async def finish(self, log: Path, progress: OnProgress) -> Flashed:
        try:
            progress(1, "waiting for the board")
            link = await self._await_return()
            progress(1, "restoring")
            board, notes = await self._welcome_back(link)
        except TuiconsoleError as error:
            cause = str(error).rstrip(".")
            if self.kept and self.kept.backup:
                cause += f"; what it had learned is in {self.kept.backup}, for `restore`"
            raise BuildError(f"finish flashing {self._target.port}", cause, log) from error
        return Flashed(board, self.kept, notes, log)

    async def _await_return(self) -> SerialLink:
        deadline = time.monotonic() + RETURN_SECONDS
        while not (found := await self._search.look(self.known.number if self.known else None)):
            if time.monotonic() > deadline:
                raise LinkError(
                    f"the board did not come back in {RETURN_SECONDS:g} s, so reset it "
                    "and flash again"
                )
            await asyncio.sleep(_LOOK_SECONDS)
        return found[0]

    async def _welcome_back(self, link: SerialLink) -> tuple[Board, list[str]]:
        fleet, profile = self._fleet, self._target.profile
        if board := self.known:
            await move(board, link)
            notes = await self._check_and_restore(board)
        else:
            if self._target.board in fleet.boards:
                fleet.boards.remove(self._target.board)
            # Not yet one of the fleet, which would give it a default model first.
            visitor = Board(link, link.address, fleet.log, fleet.changed)
            try:
                await visitor.connect()
                self.kept = belongings.owed_to(visitor)
                notes = await self._check_and_restore(visitor)
            finally:
                await visitor.disconnect()
            board = await fleet.add_link(link, profile)
        if board.seen.model is None:
            await board.select_model(load_model(profile.model))
        return board, notes

    async def _check_and_restore(self, board: Board) -> list[str]:
        welcome = board.connection.welcome
        runs = f"{welcome.firmware} for {welcome.profile}" if welcome else "nothing"
        if runs != (wanted := f"{firmware_version()} for {self._target.profile.name}"):
            raise TuiconsoleError(f"the board runs firmware {runs}, not {wanted}")
        if self.kept:
            return await belongings.restore(board, self.kept)
        belongings.settle(board)
        return []

    def _snapshot(self) -> object:
        """Enough to tell that a failed upload has erased nothing."""
        if self.known and (status := self.known.seen.status):
            return status.model, status.pooled, status.mode, self.known.connection.welcome
        return None
