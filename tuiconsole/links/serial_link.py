"""A serial port, or any URL that pyserial opens."""

import asyncio
import errno
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass

import serial
from serial.tools import list_ports

from tuiconsole.errors import LinkError
from tuiconsole.links.open_port import OpenPort, ThreadedPort, WatchedPort

_READ_SECONDS = 0.1
_CAUSES = {
    errno.ENOENT: "there is no such port; is the board plugged in?",
    errno.EACCES: "permission denied; add yourself to the port's group (often dialout)",
    errno.EBUSY: "another program has it open",
    errno.EAGAIN: "another program has it open",
}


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
        self.address = address
        self.baud, self._dtr, self._rts = baud, dtr, rts
        self._open: OpenPort | None = None

    @property
    def device(self) -> str:
        """The port as `find_ports` names it, even if the address is a link to it."""
        return os.path.realpath(self.address) if self._is_posix_device else self.address

    @property
    def _is_posix_device(self) -> bool:
        return "://" not in self.address and sys.platform != "win32"

    def moved_to(self, address: str) -> "SerialLink":
        return SerialLink(address, self.baud, self._dtr, self._rts)

    async def open(self, on_data: Callable[[bytes], None], on_lost: Callable[[str], None]) -> None:
        plain = self._is_posix_device or self.address.startswith("socket://")
        served = WatchedPort if plain and sys.platform != "win32" else ThreadedPort
        self._open = served(await asyncio.to_thread(self._open_port), on_data, on_lost)

    def write(self, data: bytes) -> None:
        if self._open:
            self._open.write(data)

    async def close(self) -> None:
        if port := self._open:
            self._open = None
            await port.close()

    def _open_port(self) -> serial.Serial:
        try:
            port = serial.serial_for_url(self.address, self.baud, do_not_open=True)
            port.exclusive = True
            port.timeout = _READ_SECONDS
            self._open_and_set_lines(port)
        except (OSError, ValueError) as error:
            cause = _CAUSES.get(getattr(error, "errno", 0), error)
            raise LinkError(f"Cannot open {self.address}: {cause}") from error
        return port

    def _open_and_set_lines(self, port: serial.Serial) -> None:
        if not self._is_posix_device:
            port.dtr, port.rts = self._dtr, self._rts
            port.open()
            return
        # The kernel asserts both lines. RTS alone resets an ESP32, so it must be released first,
        # and pyserial would start with DTR.
        port.open()
        try:
            port.rts = self._rts
            port.dtr = self._dtr
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTTY):  # a pseudo-terminal has no lines
                port.close()
                raise
