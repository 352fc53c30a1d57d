"""All the boards of one console."""

import asyncio
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

from tuiconsole.boards.board import Board
from tuiconsole.boards.log import Log
from tuiconsole.boards.together import together
from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.links.link import Link
from tuiconsole.links.serial_link import SerialLink, find_ports
from tuiconsole.profiles import boards as profiles
from tuiconsole.profiles.boards import Profile
from tuiconsole.profiles.models import load_model
from tuiconsole.sim.process import ID_PREFIX, SimulatedBoard
from tuiconsole.wire.messages import Job

MAX_SIMULATED = 128
_IDLE_POLL_SECONDS = 0.5
_BUSY_POLL_SECONDS = 0.08
_LONGEST_BACK_OFF = 5.0


class Fleet:
    """Use it as `async with Fleet() as fleet`: leaving closes links and simulated boards."""

    def __init__(self, simulated_ids: int = ID_PREFIX) -> None:
        self._simulated_ids = simulated_ids
        self.boards: list[Board] = []
        self.simulated: list[SimulatedBoard] = []
        self.listeners: list[Callable[[], None]] = []  # called when anything shown has changed
        self.log = Log()
        self.log.on_change = self.changed
        self._storage = tempfile.TemporaryDirectory(prefix="tuiconsole-")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await asyncio.gather(*(board.disconnect() for board in self.boards))
        finally:
            for process in self.simulated:
                process.close()
            self._storage.cleanup()

    def __iter__(self) -> Iterator[Board]:
        return iter(self.boards)

    def __getitem__(self, name: str) -> Board:
        for board in self.boards:
            if name in (board.name, board.id, board.connection.link.address):
                return board
        known = ", ".join(board.name for board in self.boards) or "none"
        raise InputError(f"There is no board '{name}'; the boards are: {known}.")

    @property
    def connected(self) -> list[Board]:
        return [board for board in self.boards if board.connected]

    def name_of(self, number: int) -> str:
        return next((b.name for b in self.boards if b.number == number), f"{number:016x}")

    def changed(self) -> None:
        for listener in self.listeners:
            listener()

    async def add_port(self, port: str, profile: Profile | None = None) -> Board:
        """Connects to a serial device or a pyserial URL."""
        if profile is None:
            found = next((p for p in find_ports() if p.device == port), None)
            profile = profiles.profile_of_usb_id(found.usb_id) if found else None
        settings = profile.serial if profile else profiles.SerialSettings()
        link = SerialLink(port, settings.baud, settings.dtr, settings.rts)
        return await self.add_link(link, profile=profile)

    async def add_simulated(
        self, count: int, profile: Profile | None = None, *, pace: float = 0, loss: float = 0
    ) -> list[Board]:
        """Starts simulated boards, whose wearers move `pace` times faster than life."""
        first = len(self.simulated) + 1
        if not 0 <= count <= MAX_SIMULATED + 1 - first:
            raise InputError(f"The number of simulated boards must be 1 to {MAX_SIMULATED}.")
        if not 0 <= loss <= 0.5:
            raise InputError("The simulated loss must be 0 to 0.5.")
        profile = profile or profiles.load_profile(profiles.SIMULATED_BY_DEFAULT)
        adding = []
        for number in range(first, first + count):
            storage = Path(self._storage.name) / f"{number}.flash"
            process = SimulatedBoard(self._simulated_ids + number, profile, storage, pace, loss)
            self.simulated.append(process)
            adding.append((SerialLink(process.port), f"sim{number}"))
        return await together(self.add_link(link, name, profile) for link, name in adding)

    async def add_link(self, link: Link, name: str = "", profile: Profile | None = None) -> Board:
        board = Board(link, name or link.address, self.log, self.changed)
        self.boards.append(board)
        try:
            await board.connect()
            if twin := next((b for b in self if b is not board and b.id == board.id), None):
                raise InputError(f"{link.address} has the same id as {twin.name}.")
            board.connection.rename(name or self._new_name(board))
            if board.seen.model is None:
                await board.select_model(load_model(self._default_model(board, profile)))
        except BaseException:
            self.boards.remove(board)
            await board.disconnect()
            raise
        return board

    async def watch(self) -> None:
        """Keeps every board's mirror fresh and brings lost links back, until cancelled."""
        watched: set[Board] = set()
        async with asyncio.TaskGroup() as group:
            while True:
                for board in set(self.connected) - watched:
                    watched.add(board)
                    group.create_task(self._watch(board))
                await asyncio.sleep(_IDLE_POLL_SECONDS)

    async def _watch(self, board: Board) -> None:
        back_off = _BUSY_POLL_SECONDS
        while board in self.boards:
            with suppress(TuiconsoleError):
                if board.connection.problem:
                    back_off = min(2 * back_off, _LONGEST_BACK_OFF)
                    await asyncio.sleep(back_off)
                    if board.connection.problem:
                        await board.connect()
                        self.log.add(board.name, "note", "reconnected")
                elif board.connected:
                    back_off = _BUSY_POLL_SECONDS
                    await board.refresh()
            status = board.seen.status
            busy = board.activity or board.connection.problem or (status and status.job != Job.NONE)
            await asyncio.sleep(_BUSY_POLL_SECONDS if busy else _IDLE_POLL_SECONDS)

    def _new_name(self, board: Board) -> str:
        kind = "sim" if board.simulated else board.profile
        short = f"{kind}-{board.id[-4:]}"
        return f"{kind}-{board.id}" if any(other.name == short for other in self) else short

    @staticmethod
    def _default_model(board: Board, profile: Profile | None) -> str:
        if profile is None and board.profile in profiles.profile_names():
            profile = profiles.load_profile(board.profile)
        return profile.model if profile else profiles.DEFAULT_MODEL
