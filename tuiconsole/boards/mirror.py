"""The console's copy of what a board last reported."""

import zlib
from collections import deque
from collections.abc import Callable

import numpy as np

from tuiconsole.boards.connection import REREADS, Connection
from tuiconsole.boards.state import State
from tuiconsole.boards.views import CurvePoint, Evaluation
from tuiconsole.errors import LinkError
from tuiconsole.profiles.models import Model
from tuiconsole.wire import messages as wire
from tuiconsole.wire.codec import decoding

_CURVE_POINTS = 2000
# The running training accuracy covers about this many windows.
_SMOOTHING = 48


def _recent_loss(before: wire.Status, now: wire.Status) -> float:
    """A board reports the mean over its whole take, which lags behind the learning."""
    added = now.job_windows - before.job_windows
    if added != now.tried - before.tried:
        return now.loss
    return max(0.0, (now.loss * now.job_windows - before.loss * before.job_windows) / added)


class Mirror:
    def __init__(self, connection: Connection, on_change: Callable[[], None]) -> None:
        self.status: wire.Status | None = None
        self.model: Model | None = None
        self.evaluation: Evaluation | None = None
        self.curve: deque[CurvePoint] = deque(maxlen=_CURVE_POINTS)
        self._connection, self._on_change = connection, on_change
        self._model_crc: int | None = None
        self._running = (0.0, 0.0)

    def distrust(self) -> None:
        """After a new connection, counters may have restarted."""
        self.status = None

    async def refresh(self, request: wire.Request[wire.Status] | None = None) -> wire.Status:
        status, reads = await self._connection.ask(request or wire.GetStatus()), 0
        while status.model != self._model_crc:
            if (reads := reads + 1) > REREADS:
                raise LinkError(f"{self._connection.name}: its model keeps changing.")
            self.model, self._model_crc = await self._read_model() if status.model else (None, 0)
            self._forget_history()
            status = await self._connection.ask(wire.GetStatus())
        before, self.status = self.status, status
        if status != before:
            if before:
                self._follow(before, status)
            self._on_change()
        return status

    async def evaluate(self, source: str, auc: float | None = None) -> Evaluation:
        """Reads the board's confusion matrix and the figures that it computes from it."""
        status = await self.refresh()
        score = await self._connection.ask(wire.GetScore())
        raw = await self._connection.get(wire.Part.CONFUSION)
        labels = self.model.labels if self.model and self.model.classifies else ()
        with decoding(f"The confusion matrix of {self._connection.name}"):
            counts = np.frombuffer(raw, "<u4").reshape(len(labels), len(labels))
        self.evaluation = Evaluation(
            labels,
            counts,
            score.windows,
            score.accuracy,
            score.precision,
            score.recall,
            score.f1,
            source,
            score.loss,
            auc,
        )
        self.curve.append(CurvePoint(status.samples, score.recall, "validate", score.loss))
        self._on_change()
        return self.evaluation

    async def _read_model(self) -> tuple[Model, int]:
        """With the CRC of what was read, which may no longer be what the status named."""
        state = State(await self._connection.get(wire.Part.DESCRIPTION))
        if wire.Description.decode(state.description).family is wire.Family.DFA:
            state = State.of_outline(await self._connection.get(wire.Part.OUTLINE))
        return state.model, zlib.crc32(state.description) | 1

    def _follow(self, before: wire.Status, now: wire.Status) -> None:
        if before.pooled and not now.pooled:
            self._forget_history()
        if (tried := now.tried - before.tried) > 0:
            kept = max(0.0, 1 - tried / _SMOOTHING)
            right, total = self._running
            right, total = right * kept + now.right - before.right, total * kept + tried
            self._running = (right, total)
            self.curve.append(
                CurvePoint(now.samples, right / total, "train", _recent_loss(before, now))
            )
        if now.bad_frames > before.bad_frames:
            note = f"the board dropped {now.bad_frames - before.bad_frames} corrupt frame(s)"
            self._connection.log.add(self._connection.name, "note", note)

    def _forget_history(self) -> None:
        self.evaluation, self._running = None, (0.0, 0.0)
        self.curve.clear()
        self._on_change()
