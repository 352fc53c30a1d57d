"""What a link has carried, and how fast to expect the next transfer to be."""

from tuiconsole.links.link import Link
from tuiconsole.links.serial_link import SerialLink
from tuiconsole.wire.messages import Home

_BLE_RATE = 4e3
_RATES_WITHOUT_A_LINE = {Home.SIMULATED: 3e7, Home.EMULATED: 2e4}
_USEFUL_BYTES_PER_BAUD = 0.85 / 10
_MEMORY = 0.75  # how much of the earlier transfers still counts after one more


class Traffic:
    def __init__(self) -> None:
        self.moved = 0
        self._measured: dict[str, tuple[float, float]] = {}  # bytes and seconds, by kind of link

    def transferred(self, link: Link, size: int, seconds: float) -> None:
        earlier_size, earlier_seconds = self._measured.get(link.kind, (0, 0))
        self._measured[link.kind] = (
            _MEMORY * earlier_size + size,
            _MEMORY * earlier_seconds + seconds,
        )

    def bytes_per_second(self, link: Link, home: Home | None) -> float:
        size, seconds = self._measured.get(link.kind, (0, 0))
        if seconds:
            return size / seconds
        if not isinstance(link, SerialLink):
            return _BLE_RATE
        if home in _RATES_WITHOUT_A_LINE:
            return _RATES_WITHOUT_A_LINE[home]
        return link.baud * _USEFUL_BYTES_PER_BAUD
