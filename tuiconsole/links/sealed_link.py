"""Frames over Bluetooth: the byte stream of a serial port, sealed and sent as packets."""

import asyncio
import secrets
from collections.abc import Callable

from tuiconsole.errors import LinkError
from tuiconsole.links.link import Link
from tuiconsole.wire.frames import Frame, Splitter, unpack
from tuiconsole.wire.messages import Hello
from tuiconsole.wire.tunnel import RefusedKeyError, Tunnel

_PROOF_SECONDS = 15
_LOG_MARK = 0


class KeyRefusedError(LinkError):
    """The board has no fleet key, or not ours."""


class SealedLink:
    kind = "ble"
    reliable = True

    def __init__(self, packets: Link, keys: Callable[[], list[bytes]]) -> None:
        self.address = packets.address
        self._packets, self._keys = packets, keys
        self._tunnel: Tunnel | None = None
        self._timer: asyncio.TimerHandle | None = None

    async def open(self, on_data: Callable[[bytes], None], on_lost: Callable[[str], None]) -> None:
        cause = "has another fleet's key; import that key, or plug the board in and `give key`"
        for key in self._keys():
            try:
                return await self._open_with(key, on_data, on_lost)
            except RefusedKeyError as refusal:
                if refusal.no_key:
                    cause = "has no fleet key yet; connect it to this console by USB once"
                    break
        raise KeyRefusedError(f"{self.address} {cause}.")

    def write(self, data: bytes) -> None:
        if self._tunnel:
            for frame in Splitter().feed(data):
                if isinstance(frame, Frame):
                    self._tunnel.send(frame.pack())
            self._pump()

    async def close(self) -> None:
        self._tunnel = None
        if self._timer:
            self._timer.cancel()
        await self._packets.close()

    async def _open_with(
        self, key: bytes, on_data: Callable[[bytes], None], on_lost: Callable[[str], None]
    ) -> None:
        loop = asyncio.get_running_loop()
        tunnel = Tunnel(key, secrets.token_bytes(16))
        proven: asyncio.Future[Exception | None] = loop.create_future()

        def fail(cause: str, error: Exception | None = None) -> None:
            if not proven.done():
                proven.set_result(error or LinkError(f"{self.address}: {cause}."))
            elif proven.result() is None:
                on_lost(cause)

        def on_packet(packet: bytes) -> None:
            try:
                messages = tunnel.receive(packet, loop.time())
            except RefusedKeyError as refusal:
                return fail("a message failed its seal", refusal)
            for message in messages:
                if not proven.done():
                    proven.set_result(None)
                elif message[:1] == bytes([_LOG_MARK]):
                    on_data(message[1:])
                elif isinstance(frame := unpack(message), Frame):
                    on_data(frame.encode())
            return self._pump()

        try:
            await self._packets.open(on_packet, fail)
            self._tunnel = tunnel
            # Only a sealed answer shows that both ends have the same key.
            self.write(Frame(Hello.code, 0, b"").encode())
            await asyncio.wait([proven], timeout=_PROOF_SECONDS)
            if not proven.done():
                raise LinkError(f"{self.address} connected, but does not answer.")
            if error := proven.result():
                raise error
        except BaseException:
            await self.close()
            raise

    def _pump(self) -> None:
        if self._timer:
            self._timer.cancel()
        if tunnel := self._tunnel:
            loop = asyncio.get_running_loop()
            for packet in tunnel.outgoing(loop.time()):
                self._packets.write(packet)
            if (deadline := tunnel.deadline()) is not None:
                self._timer = loop.call_at(deadline, self._pump)
