"""The console's radio: one scan that every caller shares, and connections made in turn."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tuiconsole.errors import LinkError
from tuiconsole.links.bluetooth_problems import attempt
from tuiconsole.wire.gatt import board_in

if TYPE_CHECKING:  # bleak is slow to import
    from bleak import BleakClient
    from bleak.backends.device import BLEDevice
    from bleak.backends.scanner import AdvertisementData

MAX_SIGHTINGS = 256
_FRESH_SECONDS = 5.0
_CONNECT_SECONDS = 20.0
_LONGEST_PAUSE_SECONDS = 60.0
_FIRST_RETRY_SECONDS = 0.25
_LAST_RETRY_SECONDS = 8.0


@dataclass(frozen=True)
class Sighting:
    address: str
    name: str
    rssi: int
    seen_at: float
    board: int | None
    simulated: bool
    device: "BLEDevice"


def ordered(
    sightings: Iterable[Sighting] | Mapping[str, Sighting], filter: str = ""
) -> list[Sighting]:
    """Our boards, then named devices, then the rest. Not by signal, so that rows stay put."""
    every = sightings.values() if isinstance(sightings, Mapping) else sightings
    text = filter.casefold()
    matching = (s for s in every if text in s.name.casefold() or text in s.address.casefold())
    return sorted(matching, key=lambda s: (s.board is None, not s.name, s.name.lower(), s.address))


class Bluetooth:
    def __init__(self, backends: Callable[[], tuple[type, type]] | None = None) -> None:
        """`backends` gives bleak the scanner and client classes of a simulated radio."""
        self.sightings: dict[str, Sighting] = {}
        self.problem = ""
        self.on_change: Callable[[], None] = lambda: None
        self._backends = backends
        self._scanner: asyncio.Task[None] | None = None
        self._turn = asyncio.Lock()
        self._interrupt = asyncio.Event()
        self._news = asyncio.Event()
        self._listening = False
        self._listeners = self._pauses = self._failures = 0
        self._doubted_at = 0.0

    async def scan(self) -> None:
        """Keeps `sightings` and `problem` up to date until it is cancelled."""
        async with self._scanning():
            await asyncio.Event().wait()

    async def scan_for(self, seconds: float) -> list[Sighting]:
        began = time.monotonic()
        await self._listen(seconds, lambda: None)
        return ordered(s for s in self.sightings.values() if s.seen_at >= began)

    async def find(self, address: str, seconds: float = 10) -> Sighting:
        since = max(time.monotonic() - _FRESH_SECONDS, self._doubted_at)

        def fresh() -> Sighting | None:
            recent = (s for s in self.sightings.values() if s.seen_at >= since)
            return next((s for s in recent if s.address.upper() == address.upper()), None)

        if sighting := fresh() or await self._listen(seconds, fresh):
            return sighting
        raise LinkError(
            f"{address} was not seen in {seconds:g} s; is it on, in range, "
            "and not connected to something else?"
        )

    @asynccontextmanager
    async def connection(
        self, address: str, on_lost: Callable[[str], None]
    ) -> AsyncIterator["BleakClient"]:
        from bleak import BleakClient

        def lost(reason: str) -> None:
            self._doubt_sightings()
            on_lost(reason)

        device = (await self.find(address)).device
        async with self._watch(lost, adapters=False):
            client = BleakClient(
                device,
                lambda _: on_lost("the Bluetooth link dropped"),
                backend=self._backends()[1] if self._backends else None,
            )
            try:
                async with self._paused(), attempt(f"connect to {address}", _CONNECT_SECONDS):
                    await client.connect()
            except LinkError:  # bleak has tidied up already
                self._doubt_sightings()
                raise
            try:
                yield client
            finally:
                with suppress(LinkError):
                    async with attempt("disconnect"):
                        await client.disconnect()

    def _doubt_sightings(self) -> None:
        """The system may have forgotten these devices, so `find` must see them again."""
        self._doubted_at = time.monotonic()

    def _watch(
        self, on_trouble: Callable[[str], None], adapters: bool
    ) -> AbstractAsyncContextManager[None]:
        if self._backends or sys.platform != "linux":
            return nullcontext()
        from tuiconsole.links.bluez_watch import watch_bluez

        return watch_bluez(on_trouble, adapters)

    async def _listen(self, seconds: float, look: Callable[[], Sighting | None]) -> Sighting | None:
        """Time for which connects pause the scan does not count."""
        failures, give_up = self._failures, time.monotonic() + seconds + _LONGEST_PAUSE_SECONDS
        async with self._scanning():
            while not (found := look()) and seconds > 0 and (now := time.monotonic()) < give_up:
                listening = self._listening
                await _wait(self._news, seconds if listening else give_up - now)
                if self._failures != failures and self.problem:
                    raise LinkError(self.problem)
                if listening:
                    seconds -= time.monotonic() - now
        return found

    @asynccontextmanager
    async def _scanning(self) -> AsyncIterator[None]:
        self._listeners += 1
        if not self._scanner or self._scanner.done():
            self._scanner = asyncio.create_task(self._scan_while_wanted())
        elif self.problem:
            self._interrupt.set()  # try again now: the user may just have mended it
        try:
            yield
        finally:
            self._listeners -= 1
            # Asked to stop, not cancelled: a start cut short leaves BlueZ discovering.
            if not self._listeners:
                self._interrupt.set()
                if self._listening or not self._pauses:
                    async with self._paused():
                        pass

    @asynccontextmanager
    async def _paused(self) -> AsyncIterator[None]:
        """BlueZ fails overlapping scans and connects with InProgress."""
        self._pauses += 1
        self._interrupt.set()
        try:
            async with self._turn:
                yield
        finally:
            self._pauses -= 1

    async def _scan_while_wanted(self) -> None:
        delay = _FIRST_RETRY_SECONDS
        while self._listeners:
            try:
                async with self._turn:
                    self._interrupt.clear()
                    if self._listeners and not self._pauses:
                        await self._scan_until_interrupted()
                        delay = _FIRST_RETRY_SECONDS
            except LinkError as error:
                self.problem = str(error)
                self._failures += 1
                self._doubt_sightings()
                self._changed()
                await _wait(self._interrupt, delay)
                delay = min(2 * delay, _LAST_RETRY_SECONDS)

    async def _scan_until_interrupted(self) -> None:
        from bleak import BleakScanner

        # Trouble only restarts the scan: the new start fails with the cause, if it lasts.
        async with self._watch(lambda _: self._interrupt.set(), adapters=True):
            async with attempt("scan"):
                backend = self._backends()[0] if self._backends else None
                scanner = BleakScanner(self._sighted, backend=backend)
                await scanner.start()
            try:
                self._listening, self.problem = True, ""
                self._changed()
                await self._interrupt.wait()
            finally:
                self._listening = False
                self._wake_listeners()
                with suppress(LinkError):
                    async with attempt("stop scanning"):
                        await scanner.stop()

    def _sighted(self, device: "BLEDevice", advert: "AdvertisementData") -> None:
        name = advert.local_name or device.name or ""
        # Taken out so that the first is the longest unseen.
        before = self.sightings.pop(device.address, None)
        self.sightings[device.address] = Sighting(
            device.address,
            "".join(filter(str.isprintable, name)),  # a stranger's text, bound for a terminal
            advert.rssi,
            time.monotonic(),
            board_in(advert.manufacturer_data),
            self._backends is not None,
            device,
        )
        if len(self.sightings) > MAX_SIGHTINGS:
            del self.sightings[next(iter(self.sightings))]
        now = self.sightings[device.address]
        # A redraw for every advert would keep an idle console busy; panes poll signal and age.
        if before and (before.name, before.board) == (now.name, now.board):
            self._wake_listeners()
        else:
            self._changed()

    def _changed(self) -> None:
        self._wake_listeners()
        self.on_change()

    def _wake_listeners(self) -> None:
        self._news.set()
        self._news = asyncio.Event()


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
