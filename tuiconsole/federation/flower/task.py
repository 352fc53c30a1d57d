"""A ServerApp's or a ClientApp's task, done in this process over Flower's Runtime API.

Flower's own runners would install and run the code in the hub's bundle. They and its HttpGrid
also answer a lost token by interrupting the whole process.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

import httpx
from flwr.app import Message
from flwr.app.message import remove_content_from_message
from flwr.common.constant import SubStatus
from flwr.common.serde import message_to_proto
from flwr.proto import message_pb2 as objects
from flwr.proto import runtime_pb2 as runtime
from flwr.proto.node_pb2 import Node
from flwr.supercore.inflatable.inflatable_object import (
    get_all_nested_objects,
    get_object_tree,
    iterate_object_tree,
    no_object_id_recompute,
)
from flwr.supercore.inflatable.inflatable_utils import inflate_object_from_contents
from flwr.supercore.interceptors import RuntimeTokenHttpInterceptor, SuperExecAuthHttpInterceptor
from flwr.supercore.protobuf.client import ProtobufClient, ProtobufClientInterceptor
from flwr.supercore.retry import RetryInvoker, constant
from flwr.supercore.runtime import RuntimeHttpClient

from tuiconsole.errors import LinkError
from tuiconsole.federation.flower.program import Program

POLL_SECONDS = 0.04
HEARTBEAT_SECONDS = 10

Client = TypeVar("Client", bound=ProtobufClient)
Request = TypeVar("Request")
Response = TypeVar("Response")


def connect(
    api: type[Client], address: str, authority: str | None, *signers: ProtobufClientInterceptor
) -> Client:
    # A server may close an idle connection just as it is used again.
    twice = RetryInvoker(lambda: constant(0), httpx.TransportError, max_tries=2, max_time=None)
    trusted = authority.encode() if authority else None
    return api.from_server_address(address, not trusted, trusted, signers, retry_invoker=twice)


async def call(method: Callable[[Request], Response], request: Request) -> Response:
    try:
        return await asyncio.to_thread(method, request)
    except httpx.HTTPError as error:
        cause = error.response.text if isinstance(error, httpx.HTTPStatusError) else error
        raise LinkError(f"Flower failed at {method.__name__}: {cause}") from error


async def acquire(program: Program, task_type: str, authority: str | None = None) -> str:
    """The token of a waiting task, which is empty when there is none."""
    signer = SuperExecAuthHttpInterceptor(
        master_secret=program.secret, protected_methods=["/flwr.proto.Runtime/AcquireTask"]
    )
    with connect(RuntimeHttpClient, program.address, authority, signer) as client:
        request = runtime.AcquireTaskRequest(supported_task_types=[task_type])
        return (await call(client.AcquireTask, request)).token


def named(message: Message) -> str:
    """Gives a finished message the ID that Flower expects, which is its content's hash."""
    message.metadata.__dict__["_message_id"] = message.object_id
    return message.metadata.message_id


class Task:
    def __init__(self, client: RuntimeHttpClient, given: runtime.PullTaskInputResponse) -> None:
        self.client = client
        self.id = given.task_id
        self.run_id = given.run.run_id
        self.node = Node(node_id=given.context.node_id)

    async def push(self, message: Message) -> bool:
        """Whether Flower took the message, which must be `named`."""
        with no_object_id_recompute():
            tree, parts = get_object_tree(message), get_all_nested_objects(message)
        head = message_to_proto(remove_content_from_message(message))
        request = runtime.PushAppMessagesRequest(messages_list=[head], message_object_trees=[tree])
        taken = await call(self.client.PushMessages, request)
        for part in taken.objects_to_push:
            upload = objects.PushObjectRequest(
                node=self.node,
                run_id=self.run_id,
                session_id=taken.session_id,
                object_id=part,
                object_content=parts[part].deflate(),
            )
            await call(self.client.PushObject, upload)
        return all(taken.message_ids)

    async def arrivals(self, replying_to: Iterable[str] = ()) -> dict[str, objects.ObjectTree]:
        """The messages that have begun to arrive, by the ID of what they reply to."""
        request = runtime.PullAppMessagesRequest(message_ids=replying_to)
        found = await call(self.client.PullMessages, request)
        heads = (head.metadata.reply_to_message_id for head in found.messages_list)
        return dict(zip(heads, found.message_object_trees, strict=True))

    async def look_up(self, part: str) -> objects.PullObjectResponse:
        request = objects.PullObjectRequest(node=self.node, run_id=self.run_id, object_id=part)
        return await call(self.client.PullObject, request)

    async def read(
        self, tree: objects.ObjectTree, coming: Callable[[], Awaitable[bool]] | None = None
    ) -> Message:
        """Waits for each part of a message, for as long as the rest is still `coming`."""
        contents, hopeful = {}, True
        for part in iterate_object_tree(tree):
            while not (found := await self.look_up(part.object_id)).object_available:
                if not (found.object_found and hopeful):
                    raise LinkError("A message broke off half way.")
                await asyncio.sleep(POLL_SECONDS)
                hopeful = coming is None or await coming()
            contents[part.object_id] = found.object_content
        await self.discard(tree)
        try:
            message = inflate_object_from_contents(tree.object_id, contents)
        except (KeyError, ValueError, TypeError) as error:
            raise LinkError(f"A message cannot be read: {error}") from error
        if not isinstance(message, Message):
            raise LinkError("What Flower delivered is not a message.")
        message.metadata.__dict__["_message_id"] = tree.object_id
        return message

    async def discard(self, tree: objects.ObjectTree) -> None:
        request = objects.ConfirmMessageReceivedRequest(
            node=self.node, run_id=self.run_id, message_object_id=tree.object_id
        )
        await call(self.client.ConfirmMessageReceived, request)

    async def beat(self) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            # The task's next call reports a lasting failure.
            with suppress(LinkError):
                await call(self.client.SendTaskHeartbeat, runtime.SendTaskHeartbeatRequest())

    async def complete(self) -> None:
        request = runtime.PushTaskOutputRequest(sub_status=SubStatus.COMPLETED)
        await call(self.client.PushTaskOutput, request)


@asynccontextmanager
async def working(
    program: Program, token: str, authority: str | None = None
) -> AsyncIterator[Task]:
    signer = RuntimeTokenHttpInterceptor(token)
    with connect(RuntimeHttpClient, program.address, authority, signer) as client:
        task = Task(client, await call(client.PullTaskInput, runtime.PullTaskInputRequest()))
        heartbeat = asyncio.create_task(task.beat())
        try:
            yield task
        finally:
            heartbeat.cancel()
