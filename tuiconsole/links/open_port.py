"""Moves bytes between the event loop and a port that pyserial has opened."""

import asyncio
import math
import os
import select
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import serial

_GONE = "the port has gone"
_BLOCK = 1 << 16
# A terminal yields 4 kB a read. The bound lets other ports, and the keys, have their turn.
_BYTES_A_TURN = 1 << 17
# Waking for each USB packet costs more than its text. Up to this rate, a rest fills half of the
# smallest buffer that a port has.
_REST_SECONDS = 0.015
_RESTFUL_BYTES_A_SECOND = 140_000
_RATE_SECONDS = 0.1


class OpenPort(ABC):
    """A failed write is a lost frame, which is retried; reading reports a lost port."""

    def __init__(
        self, port: serial.Serial, on_data: Callable[[bytes], None], on_lost: Callable[[str], None]
    ) -> None:
        self.port, self.on_data, self.on_lost = port, on_data, on_lost
        self.unhurried = False  # nobody waits for an answer, so bytes may gather between reads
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
        self.port.close()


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
        self._descriptor, self._unsent = self.port.fileno(), bytearray()
        self._rest: asyncio.TimerHandle | None = None
        self._recent_bytes, self._read_at = 0.0, 0.0
        self._listen()

    def _listen(self) -> None:
        self._loop.add_reader(self._descriptor, self._on_readable)

    def _stop(self) -> None:
        if self._rest:
            self._rest.cancel()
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
        size = 0
        try:
            while size < _BYTES_A_TURN and (block := os.read(self._descriptor, _BLOCK)):
                blocks.append(block)
                size += len(block)
        except OSError as error:
            if isinstance(error, BlockingIOError) and not blocks:
                return
        if blocks:
            if self.unhurried:
                self._rest_if_slow(size)
            self.on_data(b"".join(blocks))
        else:  # ready, yet with nothing to give
            self._stop()
            self.on_lost(_GONE)

    def _rest_if_slow(self, size: int) -> None:
        before, self._read_at = self._read_at, self._loop.time()
        fading = math.exp((before - self._read_at) / _RATE_SECONDS)
        self._recent_bytes = self._recent_bytes * fading + size
        if self._recent_bytes < _RESTFUL_BYTES_A_SECOND * _RATE_SECONDS:
            self._loop.remove_reader(self._descriptor)
            self._rest = self._loop.call_later(_REST_SECONDS, self._listen)


class ThreadedPort(OpenPort):
    """One thread reads and one writes, for ports whose bytes only pyserial can reach."""

    def write(self, data: bytes) -> None:
        self._writer.submit(self.port.write, data)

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
                if data := self._read():
                    self._post(data)
        except (OSError, ValueError):
            self._post(None)

    def _read(self) -> bytes:
        return self.port.read(max(1, self.port.in_waiting))

    def _post(self, data: bytes | None) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._deliver, data)

    def _deliver(self, data: bytes | None) -> None:
        if self._stopped:
            return
        if data is None:
            self.on_lost(_GONE)
        else:
            self.on_data(data)


class ThreadedSocket(ThreadedPort):
    """pyserial says that one byte waits on a socket, however many do."""

    def _start(self) -> None:
        self._patience, self.port.timeout = self.port.timeout, 0
        super()._start()

    def _read(self) -> bytes:
        select.select([self.port], [], [], self._patience)
        return self.port.read(_BLOCK)
