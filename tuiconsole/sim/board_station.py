"""A board's process on the simulated radio: its news goes in a tick, its commands in the answer."""

import asyncio
import socket
from collections.abc import Callable

from tuiconsole.sim.medium import Medium, Station
from tuiconsole.sim.tether import ANSWER, TICK, Record, record, take_records, tell


def address_of(board_id: int) -> str:
    """Its first two bits mark it as a random static address, which no maker owns."""
    return (b"\xd2" + board_id.to_bytes(8, "big")[3:]).hex(":").upper()


class BoardStation(Station):
    """It lasts from one power-on to the next power-off."""

    def __init__(
        self,
        medium: Medium,
        board_id: int,
        tether: socket.socket,
        want_tick: Callable[["BoardStation"], None],
    ) -> None:
        super().__init__(address_of(board_id))
        self._medium, self._tether, self._want_tick = medium, tether, want_tick
        self._loop = asyncio.get_running_loop()
        self._received = bytearray()
        self._adverts = bytearray()
        self._link_news = bytearray()
        self._said: list[tuple[Record, bytes]] = []
        self._answered: asyncio.Future[None] | None = None  # while a tick is out
        self._stalled = False
        self._plugged = True
        self._loop.add_reader(tether, self._read)
        want_tick(self)

    def on_advert(self, address: str, advert: bytes) -> None:
        self._adverts += record(Record.HEARD, advert)
        self._want_tick(self)

    def on_link(self) -> None:
        self._report(Record.LINKED)

    def on_unlink(self) -> None:
        self._report(Record.UNLINKED)

    def on_packet(self, packet: bytes) -> None:
        self._report(Record.PACKET, packet)

    def on_event(self) -> None:
        self._want_tick(self)

    @property
    def ready(self) -> bool:
        return self._plugged and not self._stalled

    def tick(self) -> asyncio.Future[None]:
        """Call `obey` when the future is done, or when patience has run out."""
        tick = record(Record.TICK, TICK.pack(self._medium.now_ms % 2**32, self.unsent))
        tell(self._tether, bytes(self._adverts + self._link_news + tick))
        self._adverts.clear()
        self._link_news.clear()
        self._answered = self._loop.create_future()
        return self._answered

    def obey(self) -> None:
        if self._answered:
            self._stalled = True
            self._fall_silent()
            return
        said, self._said = self._said, []
        for kind, payload in said:
            if kind is Record.PACKET:
                self.send(payload)
            else:
                self._obey_answer(*ANSWER.unpack(payload))

    def unplug(self) -> None:
        if self._plugged:
            self._plugged = False
            self._loop.remove_reader(self._tether)
            self._said.clear()
            self._end_tick()
            self._fall_silent()

    def _obey_answer(
        self, advert: bytes, dial: int, advertising: bool, scanning: bool, hang_up: bool
    ) -> None:
        self._medium.advertise(self, advert if advertising else None)
        self._medium.scan(self, scanning)
        if hang_up:
            self._medium.hang_up(self)
            self._link_news.clear()
        if dial:
            self._medium.dial(self, address_of(dial))

    def _report(self, kind: Record, payload: bytes = b"") -> None:
        self._link_news += record(kind, payload)
        self._want_tick(self)

    def _fall_silent(self) -> None:
        self._medium.advertise(self, None)
        self._medium.scan(self, False)
        self._medium.cut_off(self)

    def _read(self) -> None:
        try:
            data = self._tether.recv(4096)
        except OSError:
            data = b""
        if not data:
            self.unplug()
            return
        self._received += data
        for kind, payload in take_records(self._received):
            if kind is Record.WAKE:
                self._want_tick(self)
                continue
            self._said.append((kind, payload))
            if kind is Record.ANSWER:
                self._end_tick()
        if self._stalled and not self._answered:
            self._stalled = False
            self.obey()
            self._want_tick(self)

    def _end_tick(self) -> None:
        if self._answered:
            self._answered.set_result(None)
            self._answered = None
