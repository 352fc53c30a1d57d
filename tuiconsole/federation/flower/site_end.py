"""A site's end: a SuperNode whose ClientApp is this process, so that boards stay open."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from flwr.common.constant import Status
from flwr.proto.control_pb2 import ListRunsRequest
from flwr.supercore.constant import TaskType
from flwr.supercore.control import ControlHttpClient

from tuiconsole.errors import LinkError
from tuiconsole.federation.carriage import Handler
from tuiconsole.federation.flower import LOOPBACK, letters
from tuiconsole.federation.flower.credentials import read_credentials
from tuiconsole.federation.flower.gate import NOT_ADMITTED
from tuiconsole.federation.flower.program import Program, running
from tuiconsole.federation.flower.relay import Relay
from tuiconsole.federation.flower.sockets import first, listening
from tuiconsole.federation.flower.task import POLL_SECONDS, acquire, call, connect, named, working

PATIENCE_SECONDS = 300
# Flower counts a killed site as online for up to 60 s, and until then refuses its key.
REJOIN_SECONDS = 75
CHECK_SECONDS = 1


class Site:
    def __init__(
        self, relay: Relay, key: str | None, handler: Handler, finished: asyncio.Event
    ) -> None:
        self._relay = relay
        self._key = key
        self._handler = handler
        self._finished = finished
        self._answering = asyncio.Lock()
        self._stock_run: int | None = None

    async def attend(self, address: str) -> None:
        """Starts one SuperNode after another, since none outlives a restart of its hub."""
        options, files = [f"--superlink={address}"], {}
        if self._key and self._relay.authority:
            files["auth-supernode-private-key"] = self._key
            files["root-certificates"] = self._relay.authority
        else:
            options.append("--insecure")
        welcome = time.monotonic()
        while True:
            await self._relay.greet()
            async with running("flower-supernode", options, files) as node:
                with suppress(LinkError):
                    await node.listening()
                    await self._work(node)
                output = node.output()
                if "SuperNode ID" in output:
                    welcome = time.monotonic()
                elif "Failed to activate" not in output:
                    raise self._refusal(node)
                elif time.monotonic() - welcome > REJOIN_SECONDS:
                    raise self._refused("another site is using the same credentials")

    def _refused(self, cause: str) -> LinkError:
        return LinkError(f"The hub at {self._relay.hub} refuses this site: {cause}.")

    def _refusal(self, node: Program) -> LinkError:
        if f"error '{NOT_ADMITTED.value}" in node.output():
            return self._refused("its credentials have been revoked")
        if "terminated gracefully" in node.output():
            return self._refused("its signature fails, as when the two machines' clocks differ")
        return node.failure()

    async def _work(self, node: Program) -> None:
        while node.process.returncode is None:
            self._relay.traffic.clear()
            if token := await acquire(node, TaskType.CLIENT_APP):
                async with self._answering:
                    await self._answer(node, token)
                continue
            await asyncio.sleep(POLL_SECONDS)
            # A task appears only after the hub has sent something.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._relay.traffic.wait(), CHECK_SECONDS)

    async def _answer(self, node: Program, token: str) -> None:
        async with working(node, token) as task:
            while not (arrivals := await task.arrivals()):
                await asyncio.sleep(POLL_SECONDS)
            message = await task.read(arrivals.popitem()[1])
            if message.metadata.message_type != letters.OWN_TYPE:
                self._stock_run = task.run_id
            reply = await letters.answer(message, self._handler)
            reply_id = named(reply)
            await task.push(reply)
            # The SuperNode forgets a reply once it has sent it.
            while (await task.look_up(reply_id)).object_found:
                await asyncio.sleep(2 * POLL_SECONDS)
            await task.complete()

    async def until_finished(self) -> None:
        await self._finished.wait()
        await self._answering.acquire()

    async def until_stock_run_ends(self, address: str) -> None:
        """Flower tells a SuperNode nothing when a run ends, so this asks as `flwr list` does."""
        with connect(ControlHttpClient, address, self._relay.authority) as control:
            while True:
                await asyncio.sleep(CHECK_SECONDS)
                if self._stock_run is not None:
                    with suppress(LinkError):
                        runs = await call(control.ListRuns, ListRunsRequest(run_id=self._stock_run))
                        if runs.run_dict[self._stock_run].status.status == Status.FINISHED:
                            return


async def serve(
    hub: str,
    handler: Handler,
    credentials: Path | None,
    finished: asyncio.Event,
    patience: float = PATIENCE_SECONDS,
) -> None:
    """Answers the hub, one parcel at a time, until `finished` is set or a stock run ends.

    Raises LinkError when the hub refuses the site, or has been away for `patience` seconds.
    """
    own = read_credentials(credentials) if credentials else None
    relay = Relay(hub, own.authority if own else None)
    site = Site(relay, own.key if own else None, handler, finished)
    async with listening(relay.talk, LOOPBACK, 0) as port:
        address = f"{LOOPBACK}:{port}"
        await first(
            site.attend(address),
            site.until_finished(),
            site.until_stock_run_ends(address),
            relay.give_up_after(patience),
        )
