"""The hub's end: a SuperLink, and a run on it whose ServerApp is this process."""

import asyncio
import ssl
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import httpx
from flwr.app import DEFAULT_TTL, Message, Metadata
from flwr.app.message import make_message
from flwr.cli.build import build_fab_from_files
from flwr.proto.control_pb2 import RegisterNodeRequest, StartRunRequest
from flwr.proto.fab_pb2 import Fab
from flwr.proto.message_pb2 import ObjectTree
from flwr.proto.runtime_pb2 import GetNodesRequest
from flwr.supercore.constant import TaskType
from flwr.supercore.control import ControlHttpClient

from tuiconsole.errors import InputError, LinkError
from tuiconsole.federation.carriage import Parcel, Switchboard
from tuiconsole.federation.flower import LOOPBACK, credentials, letters
from tuiconsole.federation.flower.gate import Gate, Visit
from tuiconsole.federation.flower.program import Program, running
from tuiconsole.federation.flower.sockets import listening, trusting
from tuiconsole.federation.flower.task import Task, acquire, call, connect, named, working

CHECK_SECONDS = 0.5
GONE = "The site is gone."

# A run needs a bundle, though both ends bring their own code.
EMPTY_APP = b"""
[project]
name = "tuiconsole"
version = "1.0.0"
[tool.flwr.app]
publisher = "tuiconsole"
components = { serverapp = "unused:app", clientapp = "unused:app" }
"""


class Exchange:
    """The Switchboard of one run."""

    address: str

    def __init__(
        self, link: Program, task: Task, web: httpx.AsyncClient, control: ControlHttpClient | None
    ) -> None:
        """With `control`, only sites that have credentials are let in."""
        self.gate = Gate(web, self._admit, self._collect)
        self._link = link
        self._task = task
        self._control = control
        self._registered: set[bytes] = set()
        self._replies: dict[str, asyncio.Future[ObjectTree]] = {}
        self._turn = asyncio.Lock()
        self._collected = 0.0

    async def nodes(self) -> set[int]:
        try:
            found = await call(self._task.client.GetNodes, GetNodesRequest())
        except LinkError as error:
            raise error if self._link.process.returncode is None else self._link.failure() from None
        online = {node.node_id for node in found.nodes}
        return {v.number for v in self.gate.visits.values() if v.present and v.node_id in online}

    async def ask(self, node: int, kind: str, parcel: Parcel) -> Parcel:
        visit = next((v for v in self.gate.visits.values() if v.number == node), None)
        if visit is None or not visit.present:
            raise LinkError(GONE)

        async def still_there() -> bool:
            return node in await self.nodes()

        message = make_message(self._envelope(visit), letters.pack(kind, parcel))
        reply: asyncio.Future[ObjectTree] = asyncio.get_running_loop().create_future()
        try:
            # A SuperNode would wait for the rest of a message that was cut short.
            await asyncio.shield(self._post(visit, message, reply))
            while not (await asyncio.wait([reply], timeout=CHECK_SECONDS))[0]:
                if not visit.present or time.monotonic() - self._collected > CHECK_SECONDS:
                    await self._collect()
                if not (visit.present or reply.done()):
                    raise LinkError(GONE)
        finally:
            reply.cancel()
        return letters.open_reply(await self._task.read(reply.result(), still_there))

    def _envelope(self, visit: Visit) -> Metadata:
        return Metadata(
            run_id=self._task.run_id,
            message_id="",
            src_node_id=self._task.node.node_id,
            dst_node_id=visit.node_id,
            reply_to_message_id="",
            group_id="",
            created_at=time.time(),
            ttl=DEFAULT_TTL,
            message_type=letters.OWN_TYPE,
            src_task_id=self._task.id,
        )

    async def _post(
        self, visit: Visit, message: Message, reply: asyncio.Future[ObjectTree]
    ) -> None:
        async with visit.posting:
            message_id = named(message)
            if not await self._task.push(message):
                raise LinkError(GONE)
            self._replies[message_id] = reply
            visit.mail.set()

    async def _collect(self) -> None:
        """Hands each reply to its asker, or drops it if the asker has given up."""
        self._collected = time.monotonic()
        # Flower hands a reply over only once, so one asker's cancellation must not lose it.
        await asyncio.shield(self._sort_arrivals())

    async def _sort_arrivals(self) -> None:
        async with self._turn:
            for asked, tree in (await self._task.arrivals(list(self._replies))).items():
                if (reply := self._replies.pop(asked, None)) and not reply.cancelled():
                    reply.set_result(tree)
                else:
                    await self._task.discard(tree)

    async def _admit(self, key: bytes) -> bool:
        if self._control is None:
            return True
        if not credentials.admitted(key):
            return False
        if key not in self._registered:
            async with self._turn:
                if key not in self._registered:
                    await call(self._control.RegisterNode, RegisterNodeRequest(public_key=key))
                    self._registered.add(key)
        return True


@asynccontextmanager
async def switchboard(port: int, listen: str | None = None) -> AsyncIterator[Switchboard]:
    """Listens on loopback, or at `listen` with TLS and node authentication."""
    if not 0 <= port <= 65535:
        raise InputError(f"A port is a number up to 65535, not {port}.")
    host = LOOPBACK if listen is None else listen.strip("[]")
    if not host:
        raise InputError("The address to listen at is empty.")
    options, files, authority, tls = ["--insecure"], {}, None, None
    if listen is not None:
        authority, identity = credentials.authority(), credentials.identity()
        options = ["--enable-supernode-auth"]
        files = dict.fromkeys(["ssl-certfile", "ssl-keyfile"], identity.read_text())
        files["ssl-ca-certfile"] = authority
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(identity)

    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        link = await enter(running("flower-superlink", options, files))
        await link.listening()
        control = stack.enter_context(connect(ControlHttpClient, link.address, authority))
        bundle, _ = build_fab_from_files({"pyproject.toml": EMPTY_APP})
        await call(control.StartRun, StartRunRequest(fab=Fab(content=bundle)))
        token = await acquire(link, TaskType.SERVER_APP, authority)
        task = await enter(working(link, token, authority))
        web = httpx.AsyncClient(
            base_url=f"{'https' if tls else 'http'}://{link.address}",
            verify=trusting(authority),
            timeout=None,
            # The SuperLink closes a connection that has been idle for 5 s.
            limits=httpx.Limits(keepalive_expiry=2),
        )
        exchange = Exchange(link, task, await enter(web), control if tls else None)
        try:
            port = await enter(listening(exchange.gate.talk, host, port, tls))
        except (OSError, UnicodeError) as error:
            raise InputError(f"The hub cannot listen at {host}, port {port}: {error}.") from error
        exchange.address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        yield exchange
