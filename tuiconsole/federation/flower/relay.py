"""A site's way to its hub: a port on loopback whose bytes go to the hub and back, unread.

TLS runs through it from end to end. The SuperNode therefore always checks the hub's certificate
against the loopback address, whichever name the site knows the hub by.
"""

import asyncio
import ssl
import time
from contextlib import closing, suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from tuiconsole.errors import InputError, LinkError
from tuiconsole.federation.flower import LOOPBACK
from tuiconsole.federation.flower.sockets import CHUNK, first, trusting

RETRY_SECONDS = 0.3
# Less than the 30 s for which a SuperNode waits. It would itself retry only every 20 s.
REACH_SECONDS = 20


def _on_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


class Relay:
    def __init__(self, hub: str, authority: str | None) -> None:
        try:
            parts = urlsplit(f"//{hub}")
            if not (parts.hostname and parts.port and parts.netloc == hub):
                raise ValueError
            parts.hostname.encode("idna")
        except ValueError:
            raise InputError(f"A hub's address is HOST:PORT, not {hub!r}.") from None
        if authority is None and not _on_loopback(parts.hostname):
            raise InputError(
                f"{hub} is not on loopback, so the site needs credentials. "
                "Make them on the hub's machine with `tuiconsole credentials`."
            )
        self.hub = hub
        self.authority = authority
        self.traffic = asyncio.Event()
        self._target = parts.hostname, parts.port
        self._heard = time.monotonic()
        self._trouble = "it is silent"

    async def _reach(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        async with asyncio.timeout(REACH_SECONDS):
            while True:
                try:
                    return await asyncio.open_connection(*self._target, limit=CHUNK)
                except OSError as error:
                    self._trouble = str(error)
                await asyncio.sleep(RETRY_SECONDS)

    async def greet(self) -> None:
        """Waits for the hub, and checks that both ends agree about TLS."""
        while True:
            try:
                _, writer = await self._reach()
                with closing(writer):
                    await writer.start_tls(trusting(self.authority), server_hostname=LOOPBACK)
                return
            except ssl.SSLCertVerificationError as error:
                cause = (
                    "is not the hub that made these" if self.authority else "refuses sites without"
                )
                raise LinkError(f"The hub at {self.hub} {cause} credentials.") from error
            except ssl.SSLError as error:
                if self.authority is None:
                    return
                raise LinkError(
                    f"The hub at {self.hub} does not use TLS, so it takes no credentials."
                ) from error
            except OSError:
                await asyncio.sleep(RETRY_SECONDS)

    async def talk(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        from_hub, to_hub = await self._reach()

        async def pour(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
            while piece := await source.read(CHUNK):
                sink.write(piece)
                await sink.drain()
                if source is from_hub:
                    self._heard, self._trouble = time.monotonic(), "it is silent"
                    self.traffic.set()

        with closing(to_hub):
            await first(pour(reader, to_hub), pour(from_hub, writer))

    async def give_up_after(self, seconds: float) -> None:
        while (left := self._heard + seconds - time.monotonic()) > 0:
            await asyncio.sleep(left)
        raise LinkError(f"No hub has answered at {self.hub} for {seconds:g} s: {self._trouble}.")
