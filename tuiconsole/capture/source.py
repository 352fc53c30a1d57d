"""Where takes come from, and the first such source: a board's own sensor."""

import asyncio
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from tuiconsole.boards.board import Board
from tuiconsole.boards.exchange import RefusedError
from tuiconsole.wire import messages as wire
from tuiconsole.wire.faults import Fault

Rows = NDArray[np.float32]  # samples x channels, in g, deg/s and uT

POLL_SECONDS = 0.05
# The board has restarted, or other work has ended its listening.
_NOT_LISTENING = (Fault.CANCELLED, Fault.BAD_TRANSFER)


class Piece(NamedTuple):
    rows: Rows
    after_gap: bool = False  # it does not continue the piece before it
    prediction: str = ""


class Source(Protocol):
    board: Board

    @property
    def channels(self) -> tuple[str, ...]: ...

    @property
    def rate_hz(self) -> float: ...

    @property
    def description(self) -> str: ...

    async def open(self) -> None:
        """Returns once the channels and the rate are known."""

    def cue(self, label: str) -> None:
        """What the wearer is about to do."""

    async def read(self) -> Piece:
        """Waits a moment, and returns what has been measured since the last call."""

    async def close(self) -> None: ...


class BoardSensor:
    """Measures the channels of the board's model, at its rate."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self._label = ""
        self._next: int | None = None  # None until the board listens
        self._behind = False

    @property
    def channels(self) -> tuple[str, ...]:
        return self.board.model.channels

    @property
    def rate_hz(self) -> float:
        return self.board.model.rate_hz

    @property
    def description(self) -> str:
        return self.board.sensor

    async def open(self) -> None:
        labels = self.board.model.labels
        index = labels.index(self._label) if self._label in labels else 0
        await self.board.connection.ask(wire.Listen(index))
        self._next = 0

    def cue(self, label: str) -> None:
        # Starting anew would leave a real sensor without predictions for a window.
        if self.board.simulated:
            self._label, self._next = label, None

    async def read(self) -> Piece:
        await asyncio.sleep(0 if self._behind else POLL_SECONDS)
        self._behind = False
        if self._next is not None:
            try:
                return await self._read_from(self._next)
            except RefusedError as error:
                self._next = None
                if error.fault not in _NOT_LISTENING:
                    raise
        await self.open()
        return Piece(np.empty((0, len(self.channels)), np.float32), after_gap=True)

    async def close(self) -> None:
        if self.board.connected:
            await self.board.stop()

    async def _read_from(self, start: int) -> Piece:
        connection = self.board.connection
        reply = await connection.ask(wire.GetSamples(start))
        rows = np.frombuffer(reply.data, "<f4").reshape(-1, len(self.channels))
        self._next = reply.first + len(rows)
        self._behind = 2 * len(reply.data) > connection.chunk
        prediction = self.board.model.labels[reply.prediction] if reply.predicted else ""
        return Piece(rows, reply.first != start, prediction)
