"""A device that runs other firmware: a terminal, to which no frame is sent."""

import asyncio
import os
import re
import zlib
from collections.abc import Callable
from contextlib import suppress

from tuiconsole.boards.board import Board
from tuiconsole.boards.connection import Connection
from tuiconsole.boards.log import Log
from tuiconsole.errors import TuiconsoleError
from tuiconsole.links.link import Link
from tuiconsole.links.serial_link import SerialLink
from tuiconsole.profiles.boards import Profile, Text
from tuiconsole.profiles.models import Model
from tuiconsole.wire import messages as wire
from tuiconsole.wire.frames import OPENING, Frame, Splitter

_KEPT_BYTES = 1 << 16
_QUIET_SECONDS = 0.3
_LONGEST_REPLY_SECONDS = 2.0
_BANNER = re.compile(rb"tuiconsole \S+ [0-9a-f]{16}\b")  # the first line that our firmware prints
_WELCOME_TAIL = 2048  # a welcome is the last thing that a board says
_OVERLAP = 256  # more than a banner or a welcome, either of which two reads may share


def name_of_port(link: Link) -> str:
    return link.address.removeprefix("/dev/")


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
        self.sounded_ours = False  # it has printed our banner, or answered a greeting late
        self._news = asyncio.Event()

    async def listen(self) -> None:
        await self.close()
        try:
            await self.link.open(self._on_text, self._on_lost)
        except BaseException:
            await self.close()
            raise
        if isinstance(self.link, SerialLink):
            self.link.relax()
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
        recent = self.heard[-_OVERLAP:] + data
        banner = _BANNER.search(recent)
        if (banner and banner.end() > len(recent) - len(data)) or _has_welcome(
            recent[-_WELCOME_TAIL:]
        ):
            self.sounded_ours = True
        self.heard = (self.heard + data)[-_KEPT_BYTES:]
        self.log.feed(self.name, data)
        self._news.set()

    def _on_lost(self, cause: str) -> None:
        super()._on_lost(cause)
        self._news.set()


def _has_welcome(data: bytes) -> bool:
    items = Splitter().feed(data) if OPENING in data else ()
    return any(isinstance(i, Frame) and i.code == wire.Hello.code | wire.REPLY_FLAG for i in items)


class PlainBoard(Board):
    speaks_frames = False
    connection: Terminal

    def __init__(
        self, link: Link, profile: Profile | None, log: Log, on_change: Callable[[], None]
    ) -> None:
        super().__init__(link, name_of_port(link), log, on_change)
        self.connection = Terminal(link, self.name, log, on_change)
        self.chosen = profile

    @property
    def number(self) -> int:
        """It reports no id, so its address stands in."""
        return zlib.crc32(os.fsencode(self.connection.link.address))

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

    @property
    def may_be_ours(self) -> bool:
        """Whether it may be greeted."""
        return not self.profile and self.connection.link.kind == "usb"

    @property
    def mute(self) -> bool:
        """Whether nothing has passed either way, as with a board that is still booting."""
        log = self.connection.log
        blocks = log.lines.backwards(log.count, {self.name})
        return self.name not in log.prompts() and all(b.kind in ("note", "error") for b in blocks)

    def knock(self) -> None:
        """Greets it, and remains a terminal."""
        self.connection.link.write(
            Frame(wire.Hello.code, 0, wire.Hello().encode()).encode() + b"\n"
        )

    def send_bytes(self, data: bytes) -> None:
        self.connection.log.finish_line(self.name)
        self.connection.log.add(self.name, "sent", f"hex {data.hex(' ')}")
        self.connection.link.write(data)

    def end_probe(self) -> None:
        """Ends the line that our greeting began, which would spoil the first command."""
        self.connection.link.write(b"\n")
        note = "does not answer our frames, so it is a plain terminal; `connect` tries again"
        self.connection.log.add(self.name, "note", note)

    async def settle(self) -> None:
        """Nothing marks the end of a reply, so this waits for a pause in the output."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_REPLY_SECONDS):
                while self.connected:
                    await asyncio.wait_for(self.connection.news(), _QUIET_SECONDS)
