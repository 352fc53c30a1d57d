"""All the boards of one console."""

import asyncio
from collections.abc import Callable, Iterator
from typing import Self

from tuiconsole.boards import keyring, keys, watching
from tuiconsole.boards.board import Board
from tuiconsole.boards.connection import SilentError
from tuiconsole.boards.control import Control
from tuiconsole.boards.log import Log
from tuiconsole.boards.plain import PlainBoard, name_of_port
from tuiconsole.boards.together import together
from tuiconsole.boards.workshop import Workshop
from tuiconsole.errors import InputError
from tuiconsole.links.bluetooth import Bluetooth
from tuiconsole.links.gatt_link import GattLink
from tuiconsole.links.link import Link
from tuiconsole.links.sealed_link import SealedLink
from tuiconsole.links.serial_link import SerialLink, find_ports, kept_open
from tuiconsole.profiles import boards as profiles
from tuiconsole.profiles.boards import Profile
from tuiconsole.profiles.models import load_model
from tuiconsole.sim.process import ID_PREFIX
from tuiconsole.sim.simulation import Simulation
from tuiconsole.wire.messages import Mode


def _serial_link(port: str, profile: Profile | None, baud: int | None = None) -> SerialLink:
    settings = profile.serial if profile else profiles.SerialSettings()
    return SerialLink(port, settings.baud if baud is None else baud, settings.dtr, settings.rts)


class Fleet:
    """Use it as `async with Fleet() as fleet`: leaving closes links and simulated boards."""

    def __init__(self, simulated_ids: int = ID_PREFIX) -> None:
        self.simulated_ids = simulated_ids
        self.boards: list[Board] = []
        self._simulation = Simulation()
        self.simulated, self.air = self._simulation.processes, self._simulation.air
        self.listeners: list[Callable[[], None]] = []  # called when anything shown has changed
        self.log = Log()
        self.log.on_change = self.changed
        self.workshop = Workshop(self.changed)
        self.control = Control(self.changed)  # of the newest rounds
        self.layers = "all"  # the training mode that rounds use
        self.before_merge: dict[Board, bytes] = {}  # the states that `undo` brings back
        self.bluetooth = Bluetooth()
        self.simulated_bluetooth = Bluetooth(self._simulation.backends)
        self.bluetooth.on_change = self.simulated_bluetooth.on_change = self.changed

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await asyncio.gather(*(board.disconnect() for board in self.boards))
        finally:
            await self._simulation.close()

    def __iter__(self) -> Iterator[Board]:
        return iter(self.boards)

    def __getitem__(self, name: str) -> Board:
        for board in self.boards:
            if name in (board.name, board.id, board.connection.link.address):
                return board
        known = ", ".join(board.name for board in self.boards) or "none"
        raise InputError(f"There is no board '{name}'; the boards are: {known}.")

    @property
    def reachable(self) -> list[Board]:
        """Every board with an open link, whatever firmware it runs."""
        return [board for board in self.boards if board.connected]

    @property
    def connected(self) -> list[Board]:
        """The reachable boards that run our firmware, and so take any request."""
        return [board for board in self.reachable if board.speaks_frames]

    def name_of(self, number: int) -> str:
        return next((b.name for b in self.boards if b.number == number), f"{number:016x}")

    def changed(self) -> None:
        for listener in self.listeners:
            listener()

    async def add_port(
        self, port: str, profile: Profile | None = None, baud: int | None = None
    ) -> Board:
        """Connects to a serial device or a pyserial URL."""
        if profile is None:
            device = SerialLink(port).device
            found = next((p for p in find_ports() if p.device == device), None)
            profile = profiles.profile_of_usb_id(found.usb_id) if found else None
        return await self.add_link(_serial_link(port, profile, baud), profile)

    async def add_simulated(
        self,
        count: int,
        profile: Profile | None = None,
        *,
        pace: float = 0,
        loss: float = 0,
        emulated: bool = False,
        ids: int | None = None,
    ) -> list[Board]:
        """Starts simulated or emulated boards, whose wearers move `pace` times faster than life."""
        usual = profiles.EMULATED_BY_DEFAULT if emulated else profiles.SIMULATED_BY_DEFAULT
        profile = profile or profiles.load_profile(usual)
        ids, boards = ids or self.simulated_ids, []
        for process in await self._simulation.start(count, profile, pace, loss, emulated, ids):
            name = f"{'emu' if emulated else 'sim'}{self.simulated.index(process) + 1}"
            board = self._new_board(SerialLink(process.port), name)
            board.connection.known_to_answer = True
            if process.radio:
                board.links["ble"] = self._sealed_link(self.air.address_of(process.id))
            boards.append(board)
        return await together(self._admit(board, profile, rename=False) for board in boards)

    async def add_address(
        self, address: str, profile: Profile | None = None, characteristic: str | None = None
    ) -> Board:
        """Connects by Bluetooth. A board that is known already moves to this link."""
        link = self._sealed_link(address)
        sighting = await self.bluetooth_of(address).find(address)
        if sighting.board is None:
            gatt = GattLink(self.bluetooth_of(address), sighting.address, characteristic)
            plain = await self._admit_plain(gatt, profile)
            if not gatt.ours:
                return plain
            await self._drop(plain)  # ours after all: the scan missed its id
        if profile and profile.text:
            raise InputError(f"{address} runs our firmware, which takes no text by radio.")
        if known := next((b for b in self if b.number == sighting.board), None):
            known.links.setdefault("ble", link)
            await known.use_link("ble")
            return known
        return await self.add_link(link, profile)

    async def add_link(self, link: Link, profile: Profile | None = None) -> Board:
        """A device that does not answer our frames becomes a plain terminal."""
        if profile and profile.text:
            return await self._admit_plain(link, profile)
        async with kept_open(link):
            try:
                return await self._probe(link, profile)
            except SilentError:
                board = await self._admit_plain(link, profile)
                board.end_probe()
                return board

    async def reconnect(self, board: Board) -> Board:
        """A plain terminal is probed again, and gives way to a full board if it answers."""
        link = board.connection.link
        if not (isinstance(board, PlainBoard) and board.may_be_ours):
            if not board.connected:
                await watching.by_any_link(board, board.connect)
            return board
        async with kept_open(link):
            await board.disconnect()
            try:
                full = await self._probe(link, board.chosen)
            except SilentError:
                board.connection.problem = "reconnecting"
                await board.connect()
                board.end_probe()
                return board
            except BaseException:
                board.connection.problem = "reconnecting"
                raise
        self.boards.remove(board)
        return full

    async def give_profile(self, board: PlainBoard, profile: Profile) -> None:
        before = board.chosen.serial if board.chosen else profiles.SerialSettings()
        board.chosen, link = profile, board.connection.link
        if isinstance(link, SerialLink) and profile.serial != before:
            await board.disconnect()
            board.links["usb"] = board.connection.link = _serial_link(link.address, profile)
            await board.connect()
            # The greeting may have arrived garbled, and its line end with it.
            board.connection.link.write(b"\n")
        self.changed()

    async def _probe(self, link: Link, profile: Profile | None) -> Board:
        return await self._admit(self._new_board(link, name_of_port(link)), profile, rename=True)

    async def _admit_plain(self, link: Link, profile: Profile | None) -> PlainBoard:
        if any(board.connection.link.address == link.address for board in self):
            raise InputError(
                f"{link.address} is already one of the boards; `connect` to it by name."
            )
        board = PlainBoard(link, profile, self.log, self.changed)
        await board.connect()
        self.boards.append(board)
        self.changed()
        return board

    def _new_board(self, link: Link, name: str) -> Board:
        return Board(link, name, self.log, self.changed)

    async def _admit(self, board: Board, profile: Profile | None, rename: bool) -> Board:
        self.boards.append(board)
        try:
            await board.connect()
            if twin := next((b for b in self if b is not board and b.id == board.id), None):
                return await self._join(twin, board)
            if rename:
                board.connection.rename(self._new_name(board))
            await keys.on_first_contact(board)
            if board.seen.model is None:
                await board.select_model(load_model(self._default_model(board, profile)))
        except BaseException:
            await self._drop(board)
            raise
        return board

    async def _join(self, known: Board, newcomer: Board) -> Board:
        """One board seen over two links is one board. It uses the faster."""
        link = newcomer.connection.link
        await self._drop(newcomer)
        if known.connected and known.connection.link.kind == link.kind:
            raise InputError(f"{link.address} has the same id as {known.name}.")
        known.links[link.kind] = link
        status = known.seen.status
        if not known.connected or (link.kind == "usb" and status and status.mode != Mode.BLE):
            await known.use_link(link.kind)
            await keys.on_first_contact(known)
        return known

    async def _drop(self, board: Board) -> None:
        if board in self.boards:
            self.boards.remove(board)
        await board.disconnect()

    def bluetooth_of(self, address: str) -> Bluetooth:
        simulated = (self.air.address_of(process.id) for process in self.simulated)
        return self.simulated_bluetooth if address.upper() in simulated else self.bluetooth

    def _sealed_link(self, address: str) -> SealedLink:
        return SealedLink(GattLink(self.bluetooth_of(address), address), keyring.all_keys)

    async def watch(self) -> None:
        """Keeps every board's mirror fresh and brings lost links back, until cancelled."""
        await watching.watch(self.boards, self.workshop.uploading, self.reconnect)

    def _new_name(self, board: Board) -> str:
        kind = "sim" if board.simulated else board.profile
        short = f"{kind}-{board.id[-4:]}"
        return f"{kind}-{board.id}" if any(other.name == short for other in self) else short

    @staticmethod
    def _default_model(board: Board, profile: Profile | None) -> str:
        if profile is None and board.profile in profiles.profile_names():
            profile = profiles.load_profile(board.profile)
        return profile.model if profile else profiles.DEFAULT_MODEL
