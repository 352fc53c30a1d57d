"""A board's link: opening it, greeting the firmware, and noticing when it is lost."""

import asyncio
import zlib
from collections.abc import Callable, Iterable
from typing import Any

from tuiconsole.boards.exchange import Exchange
from tuiconsole.boards.log import Log
from tuiconsole.boards.traffic import Traffic
from tuiconsole.errors import LinkError
from tuiconsole.links.link import Link
from tuiconsole.wire import messages as wire

# Room for the fields that go with the data of a Put, Feed or Carry.
_FIELDS = 8
REREADS = 50
# Past these, a board is talking nonsense.
_LEAST_PAYLOAD = 32
LARGEST_PART = 64_000_000
# A shorter transfer says more about the delay of a link than about its rate.
_BULK_FRAMES = 4
_GREETING_SECONDS = 3.0


class SilentError(LinkError):
    """The device does not answer our frames: it runs other firmware, or is still booting."""


class Connection:
    """Requests and chunked transfers to one board."""

    def __init__(self, link: Link, name: str, log: Log, on_change: Callable[[], None]) -> None:
        self.link, self.name, self.log = link, name, log
        self.welcome: wire.Welcome | None = None
        self.problem = ""  # why the link was lost
        self._on_change = on_change
        self._exchange: Exchange | None = None
        self._traffic = Traffic()
        self._greeted = False
        self.known_to_answer = False

    @property
    def is_open(self) -> bool:
        return self._greeted and not self.problem

    @property
    def chunk(self) -> int:
        """The most data that one request can carry."""
        return self.welcome.payload - _FIELDS if self.welcome else 0

    @property
    def bytes_moved(self) -> int:
        """Bytes written and read, over all of this board's connections."""
        return self._traffic.moved

    @property
    def bytes_per_second(self) -> float:
        """The useful rate of recent transfers or, before any, what such a link usually gives."""
        return self._traffic.bytes_per_second(
            self.link, self.welcome.home if self.welcome else None
        )

    async def open(self) -> wire.Welcome:
        await self.close()
        self._exchange = exchange = Exchange(
            self.link,
            self.name,
            self._traffic,
            lambda data: self.log.feed(self.name, data),
            lambda note: self.log.add(self.name, "note", note),
            self._on_lost,
        )
        try:
            await exchange.open()
            welcome = await self._greet(exchange)
            # By radio the window is 0: one frame at a time.
            if welcome.payload < _LEAST_PAYLOAD or 0 < welcome.window < welcome.payload:
                raise self.nonsense("frame size")
            if self.welcome and self.welcome.board != welcome.board:
                raise LinkError(f"Another board than {self.name} is now at {self.link.address}.")
            self.welcome = welcome
        except BaseException:
            await self.close()
            raise
        exchange.window.size = self.welcome.window
        self._greeted, self.problem = True, ""
        return self.welcome

    async def close(self) -> None:
        exchange, self._exchange, self._greeted = self._exchange, None, False
        if exchange:
            await exchange.close()

    def rename(self, name: str) -> None:
        self.name = name
        if self._exchange:
            self._exchange.name = name

    async def ask(self, request: wire.Request[wire.ReplyT]) -> wire.ReplyT:
        return await self._session().ask(request)

    async def ask_each(self, requests: Iterable[wire.Request[Any]]) -> list[Any]:
        """Keeps the link busy, and stops at the first refusal."""
        return await self._session().ask_each(requests)

    async def get(self, part: wire.Part, start: int = 0, stop: int | None = None) -> bytes:
        """A part, or a range of its bytes. If it changes while it is read, it is read again."""
        for _ in range(REREADS):
            began = asyncio.get_running_loop().time()
            first = await self.ask(wire.Get(part, start))
            end = first.total if stop is None else min(stop, first.total)
            if end > LARGEST_PART or len(first.data) < min(end - start, self.chunk // 2):
                raise self.nonsense(f"size of its {part.name.lower()}")
            offsets = range(start + len(first.data), end, len(first.data) or self.chunk)
            rest = await self.ask_each(wire.Get(part, at) for at in offsets)
            if all(chunk.stamp == first.stamp for chunk in rest):
                self._time_transfer(False, end - start, began)
                return b"".join(chunk.data for chunk in (first, *rest))[: max(0, end - start)]
        raise LinkError(f"{self.name}: its {part.name.lower()} keeps changing; stop it first.")

    async def stage(self, part: wire.Part, content: bytes, start: int = 0) -> None:
        """Sends `content` as the bytes of a part from offset `start` on."""
        began, chunk = asyncio.get_running_loop().time(), self.chunk
        offsets = range(0, len(content), chunk)
        await self.ask_each(wire.Put(part, start + at, content[at : at + chunk]) for at in offsets)
        self._time_transfer(True, len(content), began)

    async def put(self, part: wire.Part, content: bytes, outranks: bool = False) -> None:
        await self.stage(part, content)
        await self.ask(wire.Commit(part, len(content), zlib.crc32(content), outranks))

    def nonsense(self, what: str) -> LinkError:
        return LinkError(f"{self.name} reports an impossible {what}; flash its firmware again.")

    def _session(self) -> Exchange:
        if self._exchange is None or not self._greeted:
            raise LinkError(f"{self.name} is not connected.")
        return self._exchange

    async def _greet(self, exchange: Exchange) -> wire.Welcome:
        patience = None if self.known_to_answer or self.link.reliable else _GREETING_SECONDS
        try:
            return await asyncio.wait_for(exchange.ask(wire.Hello()), patience)
        except TimeoutError:
            raise SilentError(
                f"{self.link.address} does not answer as our firmware does."
            ) from None

    def _time_transfer(self, to_board: bool, size: int, began: float) -> None:
        if size >= _BULK_FRAMES * self.chunk:
            self._traffic.transferred(
                self.link, to_board, size, asyncio.get_running_loop().time() - began
            )

    def _on_lost(self, cause: str) -> None:
        self.problem = cause
        if self._greeted:
            self.log.finish_line(self.name)
            self.log.add(self.name, "error", f"link lost: {cause}")
        self._on_change()
