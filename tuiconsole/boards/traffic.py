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
        # Bytes and seconds, by kind of link and by direction.
        self._measured: dict[tuple[str, bool], tuple[float, float]] = {}

    def transferred(self, link: Link, to_board: bool, size: int, seconds: float) -> None:
        if not seconds:  # Windows' clock moves in steps of 16 ms
            return
        earlier_size, earlier_seconds = self._measured.get((link.kind, to_board), (0, 0))
        self._measured[link.kind, to_board] = (
            _MEMORY * earlier_size + size,
            _MEMORY * earlier_seconds + seconds,
        )

    def bytes_per_second(self, link: Link, home: Home | None) -> float:
        """For as many bytes down as up. One way may be ten times as fast as the other."""
        usual = (_usual_rate(link, home), 1.0)
        ways = (self._measured.get((link.kind, to_board), usual) for to_board in (True, False))
        return 2 / sum(seconds / size for size, seconds in ways)


def _usual_rate(link: Link, home: Home | None) -> float:
    if not isinstance(link, SerialLink):
        return _BLE_RATE
    if home in _RATES_WITHOUT_A_LINE:
        return _RATES_WITHOUT_A_LINE[home]
    return link.baud * _USEFUL_BYTES_PER_BAUD
