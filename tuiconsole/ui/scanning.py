"""Which radios are being scanned, and the devices that they have found."""

import asyncio
import importlib
import time
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple

from textual.worker import Worker

from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.links.bluetooth import Bluetooth, Sighting, ordered

# A signal wavers by a few dB all the time, and each change costs the terminal a row.
_STEADY_DB = 8


class Device(NamedTuple):
    address: str
    name: str
    ours: bool
    simulated: bool
    rssi: int | None  # None, like `age`, for a connected device that was not heard
    age: float | None
    board: Board | None  # the board that is connected through this address


class Scanning:
    def __init__(
        self, fleet: Fleet, start: Callable[[Coroutine[Any, Any, None]], Worker[None]]
    ) -> None:
        self.adapter_too = False
        self._fleet, self._start = fleet, start
        self._scans: dict[Bluetooth, Worker[None]] = {}
        self._signals: dict[str, int] = {}

    @property
    def radios(self) -> list[Bluetooth]:
        """Beside simulated boards, the machine's adapter is left alone until it is asked for."""
        fleet = self._fleet
        if not fleet.simulated:
            return [fleet.bluetooth]
        return [fleet.simulated_bluetooth, *([fleet.bluetooth] if self.adapter_too else [])]

    def run(self, wanted: bool) -> None:
        radios = self.radios if wanted else []
        for radio in self._scans.keys() - radios:
            self._scans.pop(radio).cancel()
        for radio in radios - self._scans.keys():
            self._scans[radio] = self._start(_scan(radio))

    def devices(self, text: str) -> list[Device]:
        """Those that match `text`. A connected device stops advertising, but stays listed."""
        linked = {
            board.connection.link.address.upper(): board
            for board in self._fleet.reachable
            if board.connection.link.kind == "ble"
        }
        heard = [sighting for radio in self.radios for sighting in radio.sightings.values()]
        self._signals = {sighting.address: self._steady(sighting) for sighting in heard}
        addresses = {sighting.address.upper() for sighting in heard}
        unheard = [
            Device(address, board.name, board.speaks_frames, board.simulated, None, None, board)
            for address, board in linked.items()
            if address not in addresses and text.casefold() in f"{board.name} {address}".casefold()
        ]
        return unheard + [
            Device(
                s.address,
                self._name(s),
                s.board is not None,
                s.simulated,
                self._signals[s.address],
                time.monotonic() - s.seen_at,
                linked.get(s.address.upper()),
            )
            for s in ordered(heard, text)
        ]

    def _name(self, sighting: Sighting) -> str:
        """With the name in the boards pane, where that differs from the advertised one."""
        known = next((b.name for b in self._fleet if b.number == sighting.board), sighting.name)
        return sighting.name if known == sighting.name else f"{sighting.name} ({known})"

    def _steady(self, sighting: Sighting) -> int:
        shown = self._signals.get(sighting.address, sighting.rssi)
        return shown if abs(shown - sighting.rssi) < _STEADY_DB else sighting.rssi


async def _scan(radio: Bluetooth) -> None:
    # In a thread, or the screen would stand still while bleak loads.
    await asyncio.to_thread(importlib.import_module, "bleak")
    await radio.scan()
