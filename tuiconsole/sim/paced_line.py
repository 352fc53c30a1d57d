"""A simulated board behind a line with a real one's limits, in time that load cannot stretch."""

import asyncio
import os
import selectors
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from tuiconsole import system
from tuiconsole.errors import LinkError
from tuiconsole.profiles.boards import Profile
from tuiconsole.sim.process import UNNAMED, SimulatedBoard
from tuiconsole.wire.frames import Frame, Splitter

_REAL_PATIENCE_SECONDS = 10


@dataclass(frozen=True)
class Limits:
    baud: int = 921_600
    buffer: int = 256  # the board's, for what it receives
    payload: int = 240  # NODE_PAYLOAD_BYTES of the Arduino port
    latency: float = 0.002  # each way
    work: float = 0.0005  # the seconds that the board spends on a request
    send_fifo: int = 128  # the board is busy until the rest of its reply fits here

    @property
    def bytes_per_second(self) -> float:
        return self.baud / 10  # 8N1


class PacedLine:
    """A link for frames. Each is answered as it is written, and the reply held until it is due."""

    kind = "usb"
    reliable = False

    def __init__(self, board: SimulatedBoard, limits: Limits) -> None:
        self.address, self.limits = board.port, limits
        self.dropped = 0  # bytes that found the board's buffer full
        self._down, self._up = Splitter(), Splitter()
        self._down_free_at = self._up_free_at = self._board_free_at = 0.0
        self._buffered: deque[float] = deque()  # when the board will take each byte
        self._on_data: Callable[[bytes], None] | None = None

    async def open(self, on_data: Callable[[bytes], None], on_lost: Callable[[str], None]) -> None:
        self._loop, self._on_data = asyncio.get_running_loop(), on_data
        self._port = system.open_pty(self.address)

    async def close(self) -> None:
        if self._on_data:
            self._on_data = None
            os.close(self._port)

    def write(self, data: bytes) -> None:
        arrival = max(self._loop.time() + self.limits.latency, self._down_free_at)
        for byte in data:
            arrival += 1 / self.limits.bytes_per_second
            while self._buffered and self._buffered[0] <= arrival:
                self._buffered.popleft()
            if len(self._buffered) == self.limits.buffer:
                self.dropped += 1
                continue
            self._board_free_at = max(self._board_free_at, arrival)
            self._buffered.append(self._board_free_at)
            for item in self._down.feed(bytes([byte])):
                if isinstance(item, Frame):
                    self._send_up(self._answer(item).encode())
        self._down_free_at = arrival

    def _answer(self, request: Frame) -> Frame:
        os.write(self._port, request.encode())
        with selectors.DefaultSelector() as selector:
            selector.register(self._port, selectors.EVENT_READ)
            while selector.select(_REAL_PATIENCE_SECONDS):
                for item in self._up.feed(os.read(self._port, 4096)):
                    if isinstance(item, Frame):
                        return item
        raise LinkError(f"The board at {self.address} does not answer.")

    def _send_up(self, reply: bytes) -> None:
        limits, ready_at = self.limits, self._board_free_at + self.limits.work
        self._up_free_at = max(self._up_free_at, ready_at) + len(reply) / limits.bytes_per_second
        fits_at = self._up_free_at - limits.send_fifo / limits.bytes_per_second
        self._board_free_at = max(ready_at, fits_at)
        self._loop.call_at(self._up_free_at + limits.latency, self._deliver, reply)

    def _deliver(self, reply: bytes) -> None:
        if self._on_data:
            self._on_data(reply)


@contextmanager
def paced_board(profile: Profile, limits: Limits) -> Iterator[PacedLine]:
    """Starts a board that announces these limits. Use its line on a `LeapingLoop`."""
    options: dict[str, object] = {"window": limits.buffer, "payload": limits.payload}
    with closing(SimulatedBoard(1, profile, UNNAMED, options=options, radio=False)) as board:
        yield PacedLine(board, limits)


class _LeapingSelector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        events = super().select(None if timeout is None else 0)
        if timeout and not events:
            self.now += timeout
        return events


class LeapingLoop(asyncio.SelectorEventLoop):
    """Its clock stands still while it works, and leaps to the next timer instead of waiting."""

    def __init__(self) -> None:
        self._clock = _LeapingSelector()
        super().__init__(self._clock)

    def time(self) -> float:
        return self._clock.now
