"""TIFeD's schedule: examples go to a board a buffer at a time, and are learned there in epochs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiconsole.boards import streams
from tuiconsole.boards.streams import Labelled, Progress
from tuiconsole.errors import InputError
from tuiconsole.profiles.models import Model
from tuiconsole.wire import messages as wire
from tuiconsole.wire.messages import Job


class Drill:
    """Examples in an order, cut at the model's aggregation points."""

    def __init__(self, model: Model, data: Labelled, order: NDArray[np.intp]) -> None:
        if model.dfa is None or data.y is None:
            raise InputError(f"Model {model.name} needs a label's index for each example.")
        self._model, self._dfa, self._order = model, model.dfa, order
        self._x, self._y = np.asarray(data.x), np.asarray(data.y)
        self._buffers = -(-len(order) // self._dfa.buffer)
        self._step = model.batch if self._dfa.average == "batch" else self._dfa.buffer
        self._steps_an_epoch = -(-self._dfa.buffer // self._step)
        self._steps_a_buffer = self._steps_an_epoch * self._dfa.buffer_epochs
        self._steps_a_point = self._steps_a_buffer if self._dfa.average == "buffer" else 1
        self.points = self._buffers * self._steps_a_buffer // self._steps_a_point
        self.held: int | None = None  # the buffer that the board has

    def requests(
        self, points: range, layer: int | None, chunk: int, progress: Progress | None
    ) -> Iterator[wire.Request[Any]]:
        """With a `layer`, only that one learns."""
        steps = self._steps(points)
        for done, (buffer, epoch, first, count) in enumerate(steps, 1):
            if buffer != self.held:
                chosen = self._members(buffer)
                data = Labelled(self._x[chosen], self._y[chosen])
                yield from streams.shows(self._model, Job.KEEP, data, chunk, None)
                self.held = buffer
            yield wire.Learn(first, count, epoch == 0, self._rate_divisors(buffer, layer))
            if progress:
                progress(done / len(steps))

    def samples(self, points: range) -> int:
        """How many are learned, each counted once an epoch."""
        return sum(count for *_, count in self._steps(points))

    def _steps(self, points: range) -> list[tuple[int, int, int, int]]:
        steps = []
        for step in range(points.start * self._steps_a_point, points.stop * self._steps_a_point):
            buffer, within = divmod(step, self._steps_a_buffer)
            epoch, place = divmod(within, self._steps_an_epoch)
            first = place * self._step
            if (count := min(self._step, len(self._members(buffer)) - first)) > 0:
                steps.append((buffer, epoch, first, count))
        return steps

    def _members(self, buffer: int) -> NDArray[np.intp]:
        return self._order[buffer * self._dfa.buffer :][: self._dfa.buffer]

    def _rate_divisors(self, buffer: int, layer: int | None) -> bytes:
        """The rate falls in a straight line, to 1/slowdown of itself."""
        whole = self._buffers * self._dfa.slowdown
        left = whole - buffer * (self._dfa.slowdown - 1)
        divisors = [
            (2 * each.rate_divisor * whole + left) // (2 * left) if layer in (None, index) else 0
            for index, each in enumerate(self._dfa.layers)
        ]
        return np.array(divisors, "<u4").tobytes()
