"""The live Bluetooth scan. It connects only to the device under the cursor, and only by key."""

from collections.abc import Callable

from rich.cells import cell_len
from textual import events

from tuiconsole.commands.table import BY_NAME
from tuiconsole.ui import theme
from tuiconsole.ui.cells import Row, clipped, fit, highlighted, ink, muted, window_around, wrap
from tuiconsole.ui.dialogue import Order
from tuiconsole.ui.editing import edited
from tuiconsole.ui.panes.pane import Pane
from tuiconsole.ui.scanning import Device, Scanning
from tuiconsole.ui.selection import Selection

_MOVES = {"up": -1, "k": -1, "down": 1, "j": 1}
_AGES = ((10, "now"), (60, "<1 min"), (600, "<10 min"))
_BARS_FROM_DBM = (-100, -80, -68, -55)
_AGEING_SECONDS = 2
_RESTING_ROWS = 4
_WIDEST_NAME = 28
# The cursor, the signal, last seen and the label, with the gaps between the columns.
_FIXED_WIDTH = 32


class BluetoothPane(Pane):
    def __init__(self, selection: Selection, submit: Callable[[Order], None]) -> None:
        super().__init__(selection)
        self.may_scan = False  # not until it is known whether there are simulated boards
        self.active = False  # it has the keys
        self.filter = ""
        self._typing = False
        self._submit = submit
        self._scanning = Scanning(self.fleet, self.run_worker)
        self._devices: list[Device] = []
        self._chosen = ""  # an address, so that a new row cannot slip under the cursor

    def on_mount(self) -> None:
        self.set_interval(_AGEING_SECONDS, self.sync)

    @property
    def hints(self) -> list[tuple[str, str]]:
        if self._typing:
            return [("enter", "keep the filter"), ("esc", "clear it")]
        adapter = [("a", "adapter")] if self.fleet.simulated else []
        keys = [("↑↓", "choose"), ("enter", "connect"), ("d", "disconnect"), ("/", "filter")]
        return [*keys, *adapter, ("esc", "back")]

    def activate(self, active: bool) -> None:
        self.active = active
        self.screen.set_class(active, "bluetooth")
        self.fleet.changed()

    def take(self, event: events.Key) -> bool:
        """Acts on a key, or returns False to leave it to the console."""
        key, device = event.key, self._device()
        if self._typing and key != "ctrl+c":
            self._edit_filter(event)
        elif key in _MOVES:
            self._move(_MOVES[key])
        elif key in ("enter", "c"):
            if device:
                self._submit(Order(BY_NAME["connect"], [device.address], []))
        elif key == "d":
            boards = [device.board] if device and device.board else []
            self._submit(Order(BY_NAME["disconnect"], [], boards))
        elif key == "slash":
            self._typing = True
        elif key == "a":
            self._scanning.adapter_too = not self._scanning.adapter_too
        elif key in ("escape", "b"):
            self.activate(False)
        else:
            return False
        self.sync()
        self.fleet.changed()
        return True

    def sync(self) -> None:
        visible = bool(self.region)
        self._scanning.run(visible and self.may_scan)
        if visible or self.active:
            self._devices = self._scanning.devices(self.filter)
            if self.active and self._devices and not self._device():
                self._chosen = self._devices[0].address
        super().sync()

    def draw(self, width: int, height: int) -> list[Row]:
        radios = self._scanning.radios if self.may_scan else []
        sources = ("adapter" if r is self.fleet.bluetooth else "simulated radio" for r in radios)
        title = " · ".join(filter(None, ("Bluetooth", " and ".join(sources))))
        count = f"{len(self._devices)} listed"
        self.caption(title, count if self.active else f"{count} · b to choose")
        problems = [radio.problem for radio in radios if radio.problem]
        rows = [[ink(line, theme.ORANGE)] for text in problems for line in wrap(text, width)]
        if self._typing or self.filter:
            cursor = ink(" ", on=theme.ACCENT if self._typing else None)
            rows.append([muted("filter "), ink(self.filter[-(width - 8) :], bold=True), cursor])
        if self._devices:
            room = self.column_height - len(rows) - 3
            if not self.has_column_alone:
                room = min(room, self.column_height // 3 if self.active else _RESTING_ROWS)
            rows += self._table(width, max(1, room))
        elif not problems:
            rows.append([muted("No device matches." if self.filter else "Listening…")])
        self.want_rows(self.column_height - 2 if self.has_column_alone else len(rows))
        return rows

    def _table(self, width: int, room: int) -> list[Row]:
        position = self._position() if self.active else 0
        shown = [self._devices[i] for i in window_around(position, len(self._devices), room)]
        address = max(cell_len(device.address) for device in shown)
        name = max(8, min(_WIDEST_NAME, width - address - _FIXED_WIDTH))
        rows = [[muted(f" {'name':{name}} {'address':{address}} {'signal':9} last seen")]]
        for device in shown:
            current = self.active and device.address == self._chosen
            colour = theme.TEXT if device.name else theme.MUTED
            row = [
                ink("▌" if current else " ", theme.ACCENT),
                ink(fit(device.name or "no name", name) + " ", colour, bold=device.ours),
                muted(fit(device.address, address) + " "),
                *_signal(device.rssi),
                ink(" connected", theme.BLUE) if device.board else ink(f" {_age(device.age):9}"),
                muted(" simulated" if device.simulated else ""),
            ]
            rows.append(highlighted(clipped(row, width), width) if current else clipped(row, width))
        return rows

    def _device(self) -> Device | None:
        return next((device for device in self._devices if device.address == self._chosen), None)

    def _position(self) -> int:
        return self._devices.index(device) if (device := self._device()) else 0

    def _move(self, step: int) -> None:
        if self._devices:
            self._chosen = self._devices[(self._position() + step) % len(self._devices)].address

    def _edit_filter(self, event: events.Key) -> None:
        self.filter = edited(self.filter, event)
        self._typing = event.key not in ("enter", "escape")


def _signal(rssi: int | None) -> Row:
    if rssi is None:
        return [ink(" " * 9)]
    bars = zip("▂▄▆█", _BARS_FROM_DBM, strict=True)
    lit = [ink(bar, theme.BLUE if rssi >= least else theme.LINE) for bar, least in bars]
    return [*lit, ink(f"{rssi:5}")]


def _age(seconds: float | None) -> str:
    return next((words for limit, words in _AGES if (seconds or 0) < limit), "long ago")
