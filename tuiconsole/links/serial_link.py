"""A serial port, or any URL that pyserial opens."""

import asyncio
import errno
import os
import select
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import serial
from serial.tools import list_ports

from tuiconsole.errors import LinkError

_READ_SECONDS = 0.1
_BLOCK = 1 << 16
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
        self._open: _OpenPort | None = None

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
        self._open = _OpenPort(await asyncio.to_thread(self._open_port), on_data, on_lost)

    def write(self, data: bytes) -> None:
        if self._open:
            self._open.write(data)

    async def close(self) -> None:
        if port := self._open:
            self._open, port.closing = None, True
            await asyncio.to_thread(port.close)

    def _open_port(self) -> serial.Serial:
        try:
            port = serial.serial_for_url(self.address, self.baud, do_not_open=True)
            port.exclusive = True
            selectable = self._is_posix_device or self.address.startswith("socket://")
            port.timeout = 0 if selectable else _READ_SECONDS
            if selectable:
                port.write_timeout = 2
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


class _OpenPort:
    """One thread reads and one writes, because pyserial blocks."""

    def __init__(
        self, port: serial.Serial, on_data: Callable[[bytes], None], on_lost: Callable[[str], None]
    ) -> None:
        self.closing = False
        self._port, self._on_data, self._on_lost = port, on_data, on_lost
        self._loop = asyncio.get_running_loop()
        self._writer = ThreadPoolExecutor(1)
        self._reader = threading.Thread(target=self._read_until_closed, daemon=True)
        self._reader.start()

    def write(self, data: bytes) -> None:
        # A failed write is a lost frame, which is retried; the reader reports a lost port.
        self._writer.submit(self._port.write, data)

    def close(self) -> None:
        self._writer.shutdown(cancel_futures=True)
        self._reader.join()
        with suppress(OSError):
            self._port.close()

    def _read_until_closed(self) -> None:
        try:
            while not self.closing:
                if data := self._read_block():
                    self._post(self._on_data, data)
        except (OSError, ValueError):
            self._post(self._on_lost, "the port has gone")

    def _read_block(self) -> bytes:
        if self._port.timeout:
            return self._port.read(max(1, self._port.in_waiting))
        # On socket://, in_waiting is only ever 0 or 1.
        ready, _, _ = select.select([self._port], [], [], _READ_SECONDS)
        return self._port.read(_BLOCK) if ready else b""

    def _post(self, callback: Callable[..., None], value: bytes | str) -> None:
        def deliver() -> None:
            if not self.closing:
                callback(value)

        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(deliver)
