"""Moves bytes between the event loop and a port that pyserial has opened."""

import asyncio
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import serial

_GONE = "the port has gone"
_BLOCK = 1 << 16
# A terminal yields 4 kB a read. The bound lets other ports have their turn.
_READS_A_TURN = 32


class OpenPort(ABC):
    """A failed write is a lost frame, which is retried; reading reports a lost port."""

    def __init__(
        self, port: serial.Serial, on_data: Callable[[bytes], None], on_lost: Callable[[str], None]
    ) -> None:
        self._port, self._on_data, self._on_lost = port, on_data, on_lost
        self._loop = asyncio.get_running_loop()
        self._start()

    @abstractmethod
    def write(self, data: bytes) -> None: ...

    async def close(self) -> None:
        self._stop()
        with suppress(OSError):
            await asyncio.to_thread(self._release)

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _stop(self) -> None:
        """No callback runs after this."""

    def _release(self) -> None:
        self._port.close()


class WatchedPort(OpenPort):
    """The loop watches the descriptor. pyserial's own calls fail on those from 1024 on."""

    def write(self, data: bytes) -> None:
        blocked = bool(self._unsent)
        self._unsent += data
        if not blocked:
            self._send()
            if self._unsent:
                self._loop.add_writer(self._descriptor, self._on_writable)

    def _start(self) -> None:
        self._descriptor, self._unsent = self._port.fileno(), bytearray()
        self._loop.add_reader(self._descriptor, self._on_readable)

    def _stop(self) -> None:
        self._loop.remove_reader(self._descriptor)
        self._loop.remove_writer(self._descriptor)

    def _send(self) -> None:
        try:
            del self._unsent[: os.write(self._descriptor, self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent.clear()

    def _on_writable(self) -> None:
        self._send()
        if not self._unsent:
            self._loop.remove_writer(self._descriptor)

    def _on_readable(self) -> None:
        blocks: list[bytes] = []
        try:
            while len(blocks) < _READS_A_TURN and (block := os.read(self._descriptor, _BLOCK)):
                blocks.append(block)
        except OSError as error:
            if isinstance(error, BlockingIOError) and not blocks:
                return
        if blocks:
            self._on_data(b"".join(blocks))
        else:  # ready, yet with nothing to give
            self._stop()
            self._on_lost(_GONE)


class ThreadedPort(OpenPort):
    """One thread reads and one writes, for ports whose bytes only pyserial can reach."""

    def write(self, data: bytes) -> None:
        self._writer.submit(self._port.write, data)

    def _start(self) -> None:
        self._stopped = False
        self._writer = ThreadPoolExecutor(1)
        self._reader = threading.Thread(target=self._read_until_stopped, daemon=True)
        self._reader.start()

    def _stop(self) -> None:
        self._stopped = True

    def _release(self) -> None:
        self._writer.shutdown(cancel_futures=True)
        self._reader.join()
        super()._release()

    def _read_until_stopped(self) -> None:
        try:
            while not self._stopped:
                if data := self._port.read(max(1, self._port.in_waiting)):
                    self._post(self._on_data, data)
        except (OSError, ValueError):
            self._post(self._on_lost, _GONE)

    def _post(self, callback: Callable[..., None], value: bytes | str) -> None:
        def deliver() -> None:
            if not self._stopped:
                callback(value)

        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(deliver)
