"""A serial port, or any URL that pyserial opens."""

import asyncio
import errno
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Literal

import serial
from serial.tools import list_ports

from tuiconsole import system
from tuiconsole.errors import InputError, LinkError
from tuiconsole.links.link import Link
from tuiconsole.links.open_port import OpenPort, ThreadedPort, ThreadedSocket, WatchedPort
from tuiconsole.links.port_holders import bar_others, holders

_READ_SECONDS = 0.1
_BAUDS = range(50, 12_000_001)
_ABSENT = {
    errno.ENOENT: "there is no such port; is the board plugged in?",
    errno.ECONNREFUSED: "nothing listens there",
}
_TAKEN = (errno.EBUSY, errno.EAGAIN)
_NO_LINES = (errno.EINVAL, errno.ENOTTY)  # as on a pseudo-terminal
# For a COM port, pyserial keeps only the words. Access is denied when another program has it.
_BY_WORDS = {"FileNotFoundError(": errno.ENOENT, "PermissionError(": errno.EBUSY}


class AbsentPortError(LinkError):
    """The port is not there, though it may yet come."""


@dataclass(frozen=True)
class FoundPort:
    device: str
    usb_id: str
    description: str
    serial_number: str | None = None


def find_ports() -> list[FoundPort]:
    """The USB serial ports of this machine. None is opened."""
    ports = (port for port in sorted(list_ports.comports()) if port.vid is not None)
    return [
        FoundPort(p.device, f"{p.vid:04x}:{p.pid:04x}", p.description, p.serial_number)
        for p in ports
    ]


class SerialLink:
    kind = "usb"
    reliable = False

    def __init__(self, address: str, baud: int = 115_200, dtr: bool = True, rts: bool = True):
        self.address, self.baud = address, _checked(baud)
        self.lines = {"dtr": dtr, "rts": rts}
        self._open: OpenPort | None = None
        self._keeping = False
        self._parked: OpenPort | None = None  # closed in name only
        self._missed: list[bytes] = []  # by the next user of the parked port
        self._parked_lost = False

    @property
    def device(self) -> str:
        """The port as `find_ports` names it, even if the address is a link to it."""
        if "://" in self.address:
            return self.address
        return self.address.upper() if system.WINDOWS else os.path.realpath(self.address)

    @property
    def _is_posix_device(self) -> bool:
        return "://" not in self.address and not system.WINDOWS

    def moved_to(self, address: str) -> "SerialLink":
        return SerialLink(address, self.baud, **self.lines)

    async def open(self, on_data: Callable[[bytes], None], on_lost: Callable[[str], None]) -> None:
        if self._parked and not self._parked_lost:
            self._open, self._parked = self._parked, None
            self._open.on_data, self._open.on_lost = on_data, on_lost
            if self._missed:
                on_data(b"".join(self._missed))
            return
        await self._close_parked()
        served: type[OpenPort] = WatchedPort if self._is_posix_device else ThreadedPort
        if self.address.startswith("socket://"):
            served = ThreadedSocket if system.WINDOWS else WatchedPort
        self._open = served(await asyncio.to_thread(self._open_port), on_data, on_lost)

    def write(self, data: bytes) -> None:
        if self._open:
            self._open.write(data)

    async def close(self) -> None:
        if not (port := self._open):
            return
        self._open = None
        if self._keeping:
            self._parked, self._missed, self._parked_lost = port, [], False
            port.on_data, port.on_lost = self._missed.append, self._lose_parked
            port.unhurried = False
        else:
            await port.close()

    def relax(self) -> None:
        """Lets slow text wait some milliseconds to be read, until the link is closed."""
        if self._open:
            self._open.unhurried = True

    async def set_baud(self, baud: int) -> None:
        await self._adjust("baudrate", _checked(baud), f"{baud} baud")
        self.baud = baud

    async def set_line(self, line: Literal["dtr", "rts"], asserted: bool) -> None:
        if self.address.startswith("socket://"):
            raise LinkError(f"{self.address} has no {line.upper()} line; rfc2217:// has.")
        await self._adjust(line, asserted, line.upper())
        self.lines[line] = asserted

    async def _adjust(self, setting: str, value: int, wanted: str) -> None:
        if not self._open:
            raise LinkError(f"{self.address} is not open.")
        try:
            await asyncio.to_thread(setattr, self._open.port, setting, value)
        except (OSError, ValueError) as error:
            cause = "it has no such line" if _number_of(error) in _NO_LINES else error
            raise LinkError(f"Cannot set {wanted} on {self.address}: {cause}.") from error

    def _lose_parked(self, cause: str) -> None:
        self._parked_lost = True

    async def _close_parked(self) -> None:
        if port := self._parked:
            self._parked = None
            await port.close()

    def _open_port(self) -> serial.Serial:
        try:
            port = serial.serial_for_url(self.address, self.baud, do_not_open=True)
            port.exclusive = True
            port.timeout = _READ_SECONDS
            self._open_and_set_lines(port)
        except (OSError, ValueError) as error:
            raise self._explained(error) from error
        return port

    def _open_and_set_lines(self, port: serial.Serial) -> None:
        if not self._is_posix_device:
            port.dtr, port.rts = self.lines["dtr"], self.lines["rts"]
            # Opening would end by throwing away what a server says first.
            port.reset_input_buffer = lambda: None  # type: ignore[method-assign]
            port.open()
            return
        # The kernel asserts both lines. RTS alone resets an ESP32, so it must be released first,
        # and pyserial would start with DTR.
        port.open()
        try:
            bar_others(port.fileno())
            port.rts = self.lines["rts"]
            port.dtr = self.lines["dtr"]
        except OSError as error:
            if error.errno not in _NO_LINES:
                port.close()
                raise

    def _explained(self, error: Exception) -> LinkError:
        number, cause = _number_of(error), str(error)
        if number in _ABSENT:
            return AbsentPortError(f"Cannot open {self.address}: {_ABSENT[number]}")
        if number == errno.EACCES:
            cause = "permission denied; add yourself to the port's group (often dialout)"
        elif number in _TAKEN:
            who = "; ".join(holders(self.device))
            cause = "another program has it open" + (f" ({who})" if who else "")
        return LinkError(f"Cannot open {self.address}: {cause}")


@asynccontextmanager
async def kept_open(link: Link) -> AsyncIterator[None]:
    """Inside, a port that is closed and opened again loses no byte and resets no board."""
    if not isinstance(link, SerialLink):
        yield
        return
    link._keeping = True
    try:
        yield
    finally:
        link._keeping = False
        await link._close_parked()


def _checked(baud: int) -> int:
    if baud not in _BAUDS:
        raise InputError(f"The baud rate must be {_BAUDS[0]} to {_BAUDS[-1]}, not {baud}.")
    return baud


def _number_of(error: BaseException) -> int:
    """pyserial keeps the number of a socket's error only in the exception that it replaced."""
    worded = next((number for words, number in _BY_WORDS.items() if words in str(error)), 0)
    return getattr(error, "errno", 0) or getattr(error.__context__, "errno", 0) or worded
