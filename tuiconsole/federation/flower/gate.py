"""The port that sites connect to. It passes only Flower's Fleet API on to the SuperLink.

The SuperLink serves its Control API beside the Fleet API and asks nobody who they are there, so
its own port stays on loopback.
"""

import asyncio
import re
import time
from base64 import b64decode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from itertools import count

import h11
import httpx
from flwr.proto.fleet_pb2 import ActivateNodeResponse
from flwr.supercore.constant import FLEET_HTTP_PUBLIC_KEY_HEADER

from tuiconsole.errors import LinkError
from tuiconsole.federation.flower.sockets import CHUNK, first

FLEET_ROUTE = re.compile(rb"/v1/fleet/([a-z-]+)")
LARGEST_BODY = 1 << 27
# A SuperNode gives up on a request after 30 s, and sends a heartbeat at least every 23 s.
HOLD_SECONDS = 25
SILENCE_SECONDS = 90
RECONNECT_SECONDS = 3
# Flower's client hides the cause of a 401 or a 403.
NOT_ADMITTED = HTTPStatus.GONE


@dataclass(eq=False)
class Visit:
    """One stay of a SuperNode. Flower gives a key the same node ID each time; `number` is new."""

    number: int
    node_id: int
    left: bool = False
    connections: set[h11.Connection] = field(default_factory=set)
    hung_up: float = 0
    posting: asyncio.Lock = field(default_factory=asyncio.Lock)
    mail: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def present(self) -> bool:
        """A killed site's connections close a minute before Flower misses its heartbeat."""
        lately = time.monotonic() - self.hung_up < RECONNECT_SECONDS
        return not self.left and (bool(self.connections) or lately)


class Gate:
    def __init__(
        self,
        superlink: httpx.AsyncClient,
        admit: Callable[[bytes], Awaitable[bool]],
        replied: Callable[[], Awaitable[None]],
    ) -> None:
        self.visits: dict[bytes, Visit] = {}
        self._superlink = superlink
        self._admit = admit
        self._replied = replied
        self._numbers = count(1)

    async def talk(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        http = h11.Connection(h11.SERVER)
        try:
            while isinstance(request := await _next_event(http, reader), h11.Request):
                response = await self._respond(http, reader, request)
                writer.write(_encode(http, response))
                await writer.drain()
                if (http.our_state, http.their_state) != (h11.DONE, h11.DONE):
                    return
                http.start_next_cycle()
        except (h11.RemoteProtocolError, ValueError):
            writer.write(_encode(http, httpx.Response(HTTPStatus.BAD_REQUEST)))
        except (httpx.HTTPError, LinkError):
            writer.write(_encode(http, httpx.Response(HTTPStatus.BAD_GATEWAY)))
        finally:
            for visit in self.visits.values():
                if http in visit.connections:
                    visit.connections.remove(http)
                    visit.hung_up = time.monotonic()

    async def _respond(
        self, http: h11.Connection, reader: asyncio.StreamReader, request: h11.Request
    ) -> httpx.Response:
        route = FLEET_ROUTE.fullmatch(request.target)
        if route is None or request.method != b"POST":
            return httpx.Response(HTTPStatus.NOT_FOUND)
        headers = httpx.Headers(list(request.headers))
        # The SuperLink checks that the sender owns this key.
        key = b64decode(headers.get(FLEET_HTTP_PUBLIC_KEY_HEADER, ""))
        if not await self._admit(key):
            return httpx.Response(NOT_ADMITTED)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > LARGEST_BODY:
            return httpx.Response(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        body = bytearray()
        while isinstance(piece := await _next_event(http, reader), h11.Data):
            body += piece.data

        async def forward() -> httpx.Response:
            path = request.target.decode()
            return await self._superlink.post(path, headers=headers, content=bytes(body))

        if route[1] == b"pull-messages" and key in self.visits:
            response = await _hold(self.visits[key], http, reader, forward)
        else:
            response = await forward()
        if response.is_success:
            await self._note(route[1], key, http, response)
        return response

    async def _note(
        self, route: bytes, key: bytes, http: h11.Connection, response: httpx.Response
    ) -> None:
        if route in (b"activate-node", b"deactivate-node") and key in self.visits:
            self.visits.pop(key).left = True
        if route == b"activate-node":
            node_id = ActivateNodeResponse.FromString(response.content).node_id
            self.visits[key] = Visit(next(self._numbers), node_id)
        if key in self.visits:
            self.visits[key].connections.add(http)
        if route == b"push-messages":
            # Flower would drop the reply if its sender left before the hub had looked.
            await self._replied()


async def _hold(
    visit: Visit,
    http: h11.Connection,
    reader: asyncio.StreamReader,
    pull: Callable[[], Awaitable[httpx.Response]],
) -> httpx.Response:
    """Keeps back the answer "no messages", after which a SuperNode would sleep for 3 s."""
    async with visit.posting:
        visit.mail.clear()
        response = await pull()
    if response.content or not response.is_success:
        return response
    visit.connections.add(http)
    with suppress(TimeoutError):
        async with asyncio.timeout(HOLD_SECONDS):
            if await first(reader.read(1), visit.mail.wait()) is not True:
                raise ConnectionResetError
    async with visit.posting:
        return await pull()


async def _next_event(http: h11.Connection, reader: asyncio.StreamReader) -> object:
    while (event := http.next_event()) is h11.NEED_DATA:
        async with asyncio.timeout(SILENCE_SECONDS):
            http.receive_data(await reader.read(CHUNK))
    return event


def _encode(http: h11.Connection, response: httpx.Response) -> bytes:
    headers = [
        ("content-type", response.headers.get("content-type", "text/plain")),
        ("content-length", str(len(response.content))),
    ]
    if http.their_state is not h11.DONE:
        headers.append(("connection", "close"))
    head = h11.Response(status_code=response.status_code, headers=headers)
    # Leaving out an empty body also suits the answer to a HEAD request.
    body = [h11.Data(response.content)] if response.content else []
    return b"".join(http.send(event) or b"" for event in (head, *body, h11.EndOfMessage()))
