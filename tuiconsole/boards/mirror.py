"""The console's copy of what a board last reported."""

from collections import deque
from collections.abc import Callable

import numpy as np

from tuiconsole.boards.connection import Connection
from tuiconsole.boards.state import State
from tuiconsole.boards.views import CurvePoint, Evaluation
from tuiconsole.profiles.models import Model
from tuiconsole.wire import messages as wire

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
        status = await self._connection.ask(request or wire.GetStatus())
        if status.model != self._model_crc:
            self.model = await self._read_model() if status.model else None
            self._model_crc = status.model
            self._forget_history()
            return await self.refresh()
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
        counts = np.frombuffer(await self._connection.get(wire.Part.CONFUSION), "<u4")
        labels = self.model.labels if self.model and self.model.classifies else ()
        self.evaluation = Evaluation(
            labels,
            counts.reshape(len(labels), len(labels)),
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

    async def _read_model(self) -> Model:
        raw = await self._connection.get(wire.Part.DESCRIPTION)
        if wire.Description.decode(raw).family is not wire.Family.DFA:
            return Model.decode(raw)
        return State.of_outline(await self._connection.get(wire.Part.OUTLINE)).model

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
