"""A Bluetooth LE device as a link: writes out, notifications in."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING

from tuiconsole.errors import LinkError
from tuiconsole.links.bluetooth import Bluetooth
from tuiconsole.links.bluetooth_problems import attempt
from tuiconsole.links.gatt_channel import Channel, pick_channel

if TYPE_CHECKING:
    from bleak import BleakClient

_PENDING_ECHOES = 8


class GattLink:
    kind = "ble"
    reliable = False

    def __init__(self, bluetooth: Bluetooth, address: str, characteristic: str | None = None):
        self.address = address
        self.characteristic = characteristic
        self.ours = self.message_based = False
        self._bluetooth = bluetooth
        self._open: _OpenDevice | None = None

    async def open(self, on_data: Callable[[bytes], None], on_lost: Callable[[str], None]) -> None:
        await self.close()
        self._open = device = _OpenDevice(on_data, on_lost)
        channel = await device.connect(self._bluetooth, self.address, self.characteristic)
        self.ours, self.message_based = channel.ours, channel.message_based

    def write(self, data: bytes) -> None:
        if self._open:
            self._open.write(data)

    async def close(self) -> None:
        if device := self._open:
            self._open = None
            await device.close()


class _OpenDevice:
    """One connection, so that its late callbacks cannot reach the next."""

    def __init__(self, on_data: Callable[[bytes], None], on_lost: Callable[[str], None]) -> None:
        self._on_data, self._on_lost = on_data, on_lost
        self._queue: asyncio.Queue[bytes] = asyncio.Queue()
        self._echoes: deque[bytes] = deque(maxlen=_PENDING_ECHOES)
        self._ended = asyncio.Event()
        self._holder: asyncio.Task[None] | None = None
        self._subscribing = False

    async def connect(self, bluetooth: Bluetooth, address: str, chosen: str | None) -> Channel:
        async with AsyncExitStack() as stack:
            client = await stack.enter_async_context(bluetooth.connection(address, self._lose))
            self._subscribing = True
            async with attempt(f"subscribe to {address}"):
                channel = pick_channel(client.services, address, chosen)
                await client.start_notify(
                    channel.incoming, lambda _, data: self._receive(channel, bytes(data))
                )
            if self._ended.is_set():
                raise LinkError(f"Cannot connect to {address}: the link ended at once")
            self._holder = asyncio.create_task(self._hold(stack.pop_all(), client, channel))
        return channel

    def write(self, data: bytes) -> None:
        if self._holder and not self._ended.is_set():
            self._queue.put_nowait(data)

    async def close(self) -> None:
        self._ended.set()
        if self._holder:
            await asyncio.shield(self._holder)

    def _lose(self, reason: str) -> None:
        # While connecting, bleak reports the drops of attempts that it goes on to repeat.
        if self._subscribing and not self._ended.is_set():
            self._ended.set()
            if self._holder:
                self._on_lost(reason)

    async def _hold(self, stack: AsyncExitStack, client: "BleakClient", channel: Channel) -> None:
        async with stack:
            writer = asyncio.create_task(self._write_in_order(client, channel))
            try:
                await self._ended.wait()
            finally:
                self._ended.set()
                writer.cancel()
                with suppress(asyncio.CancelledError):
                    await writer

    async def _write_in_order(self, client: "BleakClient", channel: Channel) -> None:
        try:
            while True:
                for piece in self._pieces(channel, await self._queue.get()):
                    async with attempt("write"):
                        await client.write_gatt_char(
                            channel.outgoing, piece, response=channel.response
                        )
        except LinkError as error:
            self._lose(str(error))

    def _pieces(self, channel: Channel, data: bytes) -> Iterator[bytes]:
        if channel.message_based:
            data = data.removesuffix(b"\n").removesuffix(b"\r")
            # A notification holds no more than this, so a longer echo comes cut short.
            self._echoes.append(data[: channel.outgoing.max_write_without_response_size])
            if channel.response or not data:
                yield data  # whole, or the device would take each piece for a command
                return
        while data:
            size = channel.outgoing.max_write_without_response_size  # it can grow once connected
            yield data[:size]
            data = data[size:]

    def _receive(self, channel: Channel, data: bytes) -> None:
        if self._ended.is_set():
            return
        if data in self._echoes:
            self._echoes.remove(data)
        elif channel.message_based and not data.endswith((b"\n", b": ")):
            self._on_data(data + b"\n")
        else:
            self._on_data(data)
