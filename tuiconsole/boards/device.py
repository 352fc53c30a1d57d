"""A board as a device: who it is, how it is reached, and what it is doing."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from tuiconsole.boards.connection import Connection
from tuiconsole.boards.exchange import RefusedError
from tuiconsole.boards.log import Log
from tuiconsole.boards.mirror import Mirror
from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.links.link import Link
from tuiconsole.profiles.models import Model
from tuiconsole.wire import messages as wire
from tuiconsole.wire.faults import Fault
from tuiconsole.wire.messages import Mode

_POLL_SECONDS = (0.002, 0.05)
_MODE_PATIENCE_MS = 30_000


class Device:
    """`seen` holds what the board last reported; `refresh` brings it up to date."""

    speaks_frames = True
    line_ending = "\n"

    def __init__(self, link: Link, name: str, log: Log, on_change: Callable[[], None]) -> None:
        self.connection = Connection(link, name, log, on_change)
        self.seen = Mirror(self.connection, on_change)
        self.links = {link.kind: link}  # every way to it; the connection uses one
        self.activity = ""  # what the console is doing with it
        self.watched = False  # whether something already brings its link back
        self._on_change = on_change

    def __repr__(self) -> str:
        return f"<Board {self.name}>"

    @property
    def name(self) -> str:
        return self.connection.name

    @property
    def connected(self) -> bool:
        return self.connection.is_open

    @property
    def number(self) -> int:
        return self.connection.welcome.board if self.connection.welcome else 0

    @property
    def boot(self) -> int:
        return self.connection.welcome.boot if self.connection.welcome else 0

    @property
    def problem(self) -> str:
        return self.connection.problem

    @property
    def bytes_moved(self) -> int:
        return self.connection.bytes_moved

    @property
    def samples(self) -> int:
        return self.seen.status.samples if self.seen.status else 0

    @property
    def id(self) -> str:
        return f"{self.number:016x}"

    @property
    def profile(self) -> str:
        return self.connection.welcome.profile if self.connection.welcome else ""

    @property
    def simulated(self) -> bool:
        welcome = self.connection.welcome
        return welcome is not None and welcome.home != wire.Home.PHYSICAL

    @property
    def emulated(self) -> bool:
        welcome = self.connection.welcome
        return welcome is not None and welcome.home is wire.Home.EMULATED

    @property
    def has_radio(self) -> bool:
        return self.connection.welcome is not None and self.connection.welcome.has_radio

    @property
    def sensor(self) -> str:
        return "simulated wearer" if self.simulated else "board's sensor"

    @property
    def model(self) -> Model:
        if self.seen.model is None:
            raise RefusedError(self.name, wire.Failure(Fault.NO_MODEL))
        return self.seen.model

    @property
    def trained(self) -> bool:
        return self.seen.status is not None and self.seen.status.pooled > 0

    async def connect(self) -> None:
        await self.connection.open()
        self.seen.distrust()
        if (await self.refresh()).incomplete:
            await self.stop()
            note = "a transfer was cut short, so it has its saved model again"
            self.connection.log.add(self.name, "note", note)

    async def disconnect(self) -> None:
        self.connection.problem = ""
        await self.connection.close()
        self._on_change()

    async def refresh(self) -> wire.Status:
        return await self.seen.refresh()

    async def until(self, done: Callable[[wire.Status], bool]) -> wire.Status:
        """Asks for the board's status, less and less often, until it satisfies `done`."""
        pause, longest = _POLL_SECONDS
        while not done(status := await self.refresh()):
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, longest)
        return status

    @asynccontextmanager
    async def doing(self, activity: str) -> AsyncIterator[None]:
        """Names the work for the boards pane, and stops the board if the work is cut short."""
        outer, self.activity = self.activity, activity
        self._on_change()
        try:
            yield
        except asyncio.CancelledError:
            with suppress(TuiconsoleError, TimeoutError):
                await asyncio.wait_for(self.stop(), 1)
            raise
        finally:
            self.activity = outer
            self._on_change()

    def send_text(self, text: str) -> None:
        """Sends a line, as if typed in a serial monitor."""
        if self.connection.link.reliable:
            raise InputError(f"{self.name} takes no text commands by radio; use the palette.")
        self.connection.log.finish_line(self.name)
        self.connection.log.add(self.name, "sent", text)
        self.connection.link.write((text + self.line_ending).encode(errors="replace"))

    async def use_link(self, kind: str) -> None:
        """Moves the connection to another of the board's links, or leaves it where it was."""
        before = self.connection.link
        if self.connected and before.kind == kind:
            return
        await self.disconnect()
        self.connection.link = self.links[kind]
        try:
            await self.connect()
        except BaseException:
            self.connection.link, self.connection.problem = before, "reconnecting"
            with suppress(TuiconsoleError):
                await self.connect()
            raise

    async def select_mode(self, mode: Mode) -> None:
        """The board undoes the mode unless the console reaches it over a link that it allows."""
        kind = self.connection.link.kind if mode is Mode.BOTH else mode.name.lower()
        if kind not in self.links:
            raise InputError(
                f"{self.name}: mode {kind} would cut the console's only link to it; "
                f"connect to it by {kind.upper()} first."
            )
        async with self.doing(f"mode {mode.name.lower()}"):
            await self.connection.ask(wire.SetMode(mode, _MODE_PATIENCE_MS))
            await self.use_link(kind)
            await self._command(wire.ConfirmMode())

    async def auto_share(self, batches: int = 0, seconds: int = 0) -> None:
        """Has the board find peers by radio and share, with no console. Zeros turn it off."""
        if not (0 <= batches <= 0xFFFF and 0 <= seconds <= 0xFFFF):
            raise InputError("Auto-share takes up to 65,535 batches or seconds.")
        if (batches or seconds) and not self.has_radio:
            raise RefusedError(self.name, wire.Failure(Fault.NO_RADIO))
        await self._command(wire.SetAutoShare(batches, seconds))

    async def stop(self) -> None:
        await self._command(wire.Stop())

    async def _command(self, request: wire.Request[wire.Done]) -> None:
        await self.connection.ask(request)
        await self.refresh()
