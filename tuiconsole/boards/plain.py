"""A device that runs other firmware: a terminal, to which no frame is sent."""

import asyncio
import zlib
from collections.abc import Callable
from contextlib import suppress

from tuiconsole.boards.board import Board
from tuiconsole.boards.connection import Connection
from tuiconsole.boards.log import Log
from tuiconsole.errors import TuiconsoleError
from tuiconsole.links.link import Link
from tuiconsole.profiles.boards import Profile, Text
from tuiconsole.profiles.models import Model
from tuiconsole.wire import messages as wire

_KEPT_BYTES = 1 << 16
_QUIET_SECONDS = 0.3
_LONGEST_REPLY_SECONDS = 2.0


class OtherFirmwareError(TuiconsoleError):
    """Something was asked that only our firmware can do."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} does not answer as our firmware does, so it is only a text terminal; "
            "use `send`, or `select profile`, in the console or with `tuiconsole run`."
        )


class Terminal(Connection):
    """Text in and out, with no greeting."""

    def __init__(self, link: Link, name: str, log: Log, on_change: Callable[[], None]) -> None:
        super().__init__(link, name, log, on_change)
        self.heard = b""  # since a conversation last took it
        self._news = asyncio.Event()

    async def listen(self) -> None:
        await self.close()
        try:
            await self.link.open(self._on_text, self._on_lost)
        except BaseException:
            await self.close()
            raise
        self._greeted, self.problem = True, ""
        self._on_change()

    async def close(self) -> None:
        self._greeted = False
        self._news.set()
        self.log.finish_line(self.name)
        await self.link.close()

    async def ask(self, request: wire.Request[wire.ReplyT]) -> wire.ReplyT:
        raise OtherFirmwareError(self.name)

    async def news(self) -> None:
        """Returns when more has been heard, or the link has ended."""
        self._news.clear()
        await self._news.wait()

    def _on_text(self, data: bytes) -> None:
        self.heard = (self.heard + data)[-_KEPT_BYTES:]
        self.log.feed(self.name, data)
        self._news.set()

    def _on_lost(self, cause: str) -> None:
        super()._on_lost(cause)
        self._news.set()


class PlainBoard(Board):
    speaks_frames = False
    connection: Terminal

    def __init__(
        self, link: Link, profile: Profile | None, log: Log, on_change: Callable[[], None]
    ) -> None:
        super().__init__(link, link.address.removeprefix("/dev/"), log, on_change)
        self.connection = Terminal(link, self.name, log, on_change)
        self.chosen = profile

    @property
    def number(self) -> int:
        """It reports no id, so its address stands in."""
        return zlib.crc32(self.connection.link.address.encode())

    @property
    def profile(self) -> str:
        return self.chosen.name if self.chosen and self.chosen.text else ""

    @property
    def text(self) -> Text:
        return (self.chosen and self.chosen.text) or Text()

    @property
    def model(self) -> Model:
        raise OtherFirmwareError(self.name)

    async def connect(self) -> None:
        await self.connection.listen()

    async def refresh(self) -> wire.Status:
        raise OtherFirmwareError(self.name)

    async def stop(self) -> None:
        """No line is known to stop other firmware."""

    def end_probe(self) -> None:
        """Ends the line that our greeting began, which would spoil the first command."""
        self.connection.log.finish_line(self.connection.link.address)
        self.connection.link.write(b"\n")
        note = "does not answer our frames, so it is a plain terminal; `connect` tries again"
        self.connection.log.add(self.name, "note", note)

    async def settle(self) -> None:
        """Nothing marks the end of a reply, so this waits for a pause in the output."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_REPLY_SECONDS):
                while self.connected:
                    await asyncio.wait_for(self.connection.news(), _QUIET_SECONDS)
