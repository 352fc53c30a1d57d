"""One session with a board: requests in, replies out, over an open link."""

import asyncio
import random
from collections import deque
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, cast

from tuiconsole.boards.traffic import Traffic
from tuiconsole.errors import LinkError, TuiconsoleError
from tuiconsole.links.link import Link
from tuiconsole.wire import messages as wire
from tuiconsole.wire.codec import MalformedError
from tuiconsole.wire.faults import Fault
from tuiconsole.wire.frames import Corrupt, Frame, Splitter
from tuiconsole.wire.window import Window

PATIENCE_SECONDS = 10.0
# Requests cannot be taken back, so a stream that is cancelled still ends this many later.
_AHEAD = wire.MAX_IN_FLIGHT // 2
_CORRUPT = "dropped a corrupt frame (bad checksum); it will be sent again"


class RefusedError(TuiconsoleError):
    """The board refused a request, and changed nothing."""

    def __init__(self, who: str, failure: wire.Failure, detail: str = "") -> None:
        super().__init__(f"{who}: {failure.fault.explain(failure.a, failure.b)}{detail}.")
        self.fault = failure.fault
        if self.fault in (Fault.MODEL_TOO_LARGE, Fault.BAD_SAMPLE, Fault.UNKNOWN_LABEL):
            self.exit_status = 2


class Exchange:
    def __init__(
        self,
        link: Link,
        name: str,
        traffic: Traffic,
        on_text: Callable[[bytes], None],
        on_note: Callable[[str], None],
        on_lost: Callable[[str], None],
    ) -> None:
        self.link, self.name, self._traffic = link, name, traffic
        self._on_text, self._on_note, self._on_lost = on_text, on_note, on_lost
        self._loop = asyncio.get_running_loop()
        self._splitter = Splitter()
        # Replies left over from an earlier session are then unlikely to match.
        self.window: Window[asyncio.Future[Frame]] = Window(
            random.getrandbits(16), not link.reliable
        )
        self._timer: asyncio.TimerHandle | None = None
        self._heard_at = 0.0
        self._ended: str | None = None

    async def open(self) -> None:
        await self.link.open(self._on_data, self._lose)

    async def close(self) -> None:
        self._end("disconnected")
        await self.link.close()

    async def ask(self, request: wire.Request[wire.ReplyT]) -> wire.ReplyT:
        return (await self.ask_each([request]))[0]

    async def ask_each(self, requests: Iterable[wire.Request[wire.ReplyT]]) -> list[wire.ReplyT]:
        """Keeps the link busy, and stops at the first refusal."""
        asked: deque[tuple[wire.Request[wire.ReplyT], asyncio.Future[Frame]]] = deque()
        replies: list[wire.ReplyT] = []
        remaining = iter(requests)
        try:
            while True:
                for request in islice(remaining, _AHEAD - len(asked)):
                    asked.append((request, self._submit(request)))
                if not asked:
                    return replies
                request, answer = asked[0]
                # Answers that came together are replaced by requests that leave together.
                if not answer.done():
                    self._pump()
                replies.append(self._reply_to(request, await answer))
                asked.popleft()
        finally:
            for _, answer in asked:
                if not answer.cancel() and not answer.cancelled():
                    answer.exception()  # or asyncio would log it
            self._pump()

    def _submit(self, request: wire.Request[Any]) -> asyncio.Future[Frame]:
        if self._ended:
            raise LinkError(f"{self.name}: {self._ended}.")
        if self.window.deadline() is None:
            self._heard_at = self._loop.time()
        answer: asyncio.Future[Frame] = self._loop.create_future()
        self.window.submit(request.code, request.encode(), answer)
        return answer

    def _reply_to(self, request: wire.Request[wire.ReplyT], frame: Frame) -> wire.ReplyT:
        try:
            if frame.code == wire.FAILURE_CODE:
                raise RefusedError(self.name, wire.Failure.decode(frame.payload))
            return cast(wire.ReplyT, wire.reply_type(type(request)).decode(frame.payload))
        except MalformedError as error:
            raise LinkError(f"{self.name} sent a {error}.") from error

    def _on_data(self, data: bytes) -> None:
        self._traffic.moved += len(data)
        for item in self._splitter.feed(data):
            if isinstance(item, bytes):
                self._on_text(item)
            elif isinstance(item, Corrupt):
                self._on_note(_CORRUPT)
            elif answer := self.window.receive(item, self._loop.time()):
                self._heard_at = self._loop.time()
                self._settle(answer, item)
        self._pump()

    def _settle(self, answer: asyncio.Future[Frame], frame: Frame) -> None:
        restarted = frame.code == wire.FAILURE_CODE and frame.payload[:1] == bytes(
            [Fault.NO_SESSION]
        )
        if restarted:
            self._lose(Fault.NO_SESSION.text)
        if answer.done():
            return
        if restarted:
            answer.set_exception(LinkError(f"{self.name}: {Fault.NO_SESSION.text}."))
        else:
            answer.set_result(frame)

    def _pump(self) -> None:
        now = self._loop.time()
        if data := b"".join(self.window.outgoing(now)):
            self._traffic.moved += len(data)
            self.link.write(data)
        deadline = self.window.deadline()
        if deadline is not None and (self._timer is None or deadline < self._timer.when()):
            if self._timer:
                self._timer.cancel()
            self._timer = self._loop.call_at(deadline, self._on_timer)

    def _on_timer(self) -> None:
        self._timer = None
        waiting = self.window.deadline() is not None
        if waiting and self._loop.time() - self._heard_at > PATIENCE_SECONDS:
            self._lose(f"no answer for {PATIENCE_SECONDS:.0f} seconds")
        self._pump()

    def _lose(self, cause: str) -> None:
        if not self._ended:
            self._end(cause)
            self._on_lost(cause)

    def _end(self, cause: str) -> None:
        self._ended = self._ended or cause
        if self._timer:
            self._timer.cancel()
        for answer in self.window.abandon():
            if not answer.done():
                answer.set_exception(LinkError(f"{self.name}: {cause}."))
