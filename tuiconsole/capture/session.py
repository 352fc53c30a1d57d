"""A capture: takes are counted down, recorded, kept, learned and undone."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Self

import numpy as np

from tuiconsole.boards.board import Board
from tuiconsole.capture import take_files
from tuiconsole.capture.forwarder import Forwarder
from tuiconsole.capture.pupil import Before, Pupil
from tuiconsole.capture.source import BoardSensor, Piece, Rows, Source
from tuiconsole.data.labels import composed, label_key
from tuiconsole.errors import InputError, TuiconsoleError

USUAL_SECONDS = 5.0
LONGEST_SECONDS = 600
_TRACE_SECONDS = 6
_PREDICT_EVERY_SECONDS = 0.5


class Phase(Enum):
    WATCHING = auto()
    COUNTDOWN = auto()
    RECORDING = auto()
    LEARNING = auto()


class DroppedError(TuiconsoleError):
    """A take ended early, and nothing of it was learned or kept."""


@dataclass
class Take:
    label: str
    rows: Rows  # as the board learned them
    path: Path | None = None
    before: Before | None = None
    windows: int = 0
    right: int = 0  # of those, predicted before they were learned


class Capture:
    """Use it as `async with Capture(board) as capture`: leaving has the board save.

    `board` has the sensor. If it runs other firmware, `learner` may be a board to train.
    One coroutine at a time calls its methods; `drop` and the attributes are for anyone.
    """

    def __init__(
        self,
        board: Board,
        folder: Path | None = None,
        *,
        learner: Board | None = None,
        axes: Sequence[str] = (),
    ) -> None:
        if board.speaks_frames and (axes or learner not in (None, board)):
            raise InputError(f"{board.name} learns its own takes, and its model names the axes.")
        learner = board if board.speaks_frames else learner
        self.pupil = Pupil(learner) if learner else None
        self.source: Source = BoardSensor(board) if board.speaks_frames else Forwarder(board, axes)
        self.folder = folder
        self.labels = learner.model.labels if learner else ()
        self.seconds, self.countdown = USUAL_SECONDS, 3.0
        if learner:
            model = learner.model
            hops = max(0, math.ceil((self.seconds * model.rate_hz - model.window) / model.stride))
            self.seconds = min(
                (model.window + hops * model.stride) / model.rate_hz, LONGEST_SECONDS
            )
        self.takes: list[Take] = []  # those that can be undone
        self.counts: Counter[str] = Counter()  # by `label_key`, with what the folder held already
        self.phase, self.label, self.fraction = Phase.WATCHING, "", 0.0
        self.trace: Rows = np.empty((0, 0), np.float32)  # the newest samples, without a gap
        self.prediction = ""
        self._predicted_at = 0.0
        self._dropping = False
        self._exits = AsyncExitStack()

    async def __aenter__(self) -> Self:
        if self.folder:
            self.folder.mkdir(parents=True, exist_ok=True)
            self.counts = take_files.count_in(self.folder)
        async with AsyncExitStack() as exits:
            exits.push_async_callback(self.source.close)
            if self.pupil:
                await exits.enter_async_context(self.pupil.board.doing("capture"))
                exits.push_async_callback(self._save, self.pupil.board)
            await self.source.open()
            self._exits = exits.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._exits.aclose()

    @property
    def simulated(self) -> bool:
        return self.source.board.simulated

    @property
    def trace_rows(self) -> int:
        model = self.pupil.board.model if self.pupil else None
        window_seconds = (model.window + 4) / model.rate_hz if model else 0
        return math.ceil(max(_TRACE_SECONDS, window_seconds) * self.source.rate_hz)

    def set_seconds(self, seconds: float) -> None:
        if not 0 < seconds <= LONGEST_SECONDS:
            raise InputError(f"A take lasts more than 0 and at most {LONGEST_SECONDS} seconds.")
        model = self.pupil.board.model if self.pupil else None
        if model and round(seconds * model.rate_hz) < model.window:
            least = model.window / model.rate_hz
            raise InputError(f"A take must fill the model's window, which lasts {least:.3g} s.")
        self.seconds = seconds

    def set_countdown(self, seconds: float) -> None:
        if not 0 <= seconds <= LONGEST_SECONDS:
            raise InputError(f"A countdown lasts 0 to {LONGEST_SECONDS} seconds.")
        self.countdown = seconds

    async def set_classes(self, labels: Sequence[str]) -> Path | None:
        """Other classes, or other axes, start a new model. Returns the backup of the old one."""
        labels, backup = tuple(composed(label.strip()) for label in labels), None
        if not (labels and all(labels)):
            raise InputError("Name the classes, with commas between them.")
        if self.folder:
            take_files.check_labels(labels)
        if self.pupil:
            old = self.pupil.board.model
            backup = await self.pupil.refit(labels, self.source.channels)
            if self.pupil.board.model != old:
                self.takes, self.prediction = [], ""
                self.counts = take_files.count_in(self.folder) if self.folder else Counter()
        self.labels = labels
        return backup

    async def watch(self) -> Piece:
        """Waits a moment, and brings `trace` and `prediction` up to date."""
        source = self.source
        piece = await source.read()
        joins = not piece.after_gap and self.trace.shape[1] == piece.rows.shape[1]
        self.trace = (
            np.vstack([self.trace, piece.rows])[-self.trace_rows :] if joins else piece.rows
        )
        if isinstance(source, BoardSensor):
            self.prediction = piece.prediction
        elif self.pupil and time.monotonic() - self._predicted_at > _PREDICT_EVERY_SECONDS:
            self.prediction = await self.pupil.predict(self.trace, source.channels, source.rate_hz)
            self._predicted_at = time.monotonic()
        return piece

    async def record(self, label: str) -> Take:
        """One take, whole or not at all. Raises DroppedError after a gap, or after `drop`."""
        self.phase, self.label, self.fraction, self._dropping = Phase.COUNTDOWN, label, 0.0, False
        try:
            label = self.label = await self._prepare(label)
            self.source.cue(label)
            began = time.monotonic()
            while self.fraction < 1:
                await self._watch_unless_dropped()
                waited = time.monotonic() - began
                self.fraction = min(1.0, waited / self.countdown) if self.countdown else 1
            rate_hz, count = self._rate_and_rows()
            rows = await self._collect(count)
            self.phase = Phase.LEARNING
            return await self._keep(label, rows, rate_hz)
        finally:
            self.phase = Phase.WATCHING

    def drop(self) -> None:
        """Ends the take that is being counted down or recorded."""
        self._dropping = True

    async def undo(self) -> Take:
        if not self.takes:
            raise InputError("There is no take to undo.")
        take = self.takes[-1]
        if self.pupil and take.before:
            await self.pupil.go_back(take.before)
        if take.path:
            take.path.unlink(missing_ok=True)
        self.counts[label_key(take.label)] -= 1
        self.prediction = ""
        return self.takes.pop()

    async def _prepare(self, label: str) -> str:
        if self.pupil:
            board = self.pupil.board
            label = board.model.labels[board.model.label_index(label)]
            if lacking := self.pupil.lacking_in(self.source.channels):
                if board.trained:
                    raise InputError(
                        f"{board.name} has learned from {', '.join(lacking)}, which the axes "
                        "lack; rename them, or `reset` it so that it takes theirs."
                    )
                await self.set_classes(self.labels)
        if self.folder:
            take_files.check_labels([label])
        return label

    def _rate_and_rows(self) -> tuple[float, int]:
        """Enough rows to fill the take at the model's rate too."""
        rate_hz = self.source.rate_hz
        model_hz = self.pupil.board.model.rate_hz if self.pupil else rate_hz
        steps = max(1, round(self.seconds * model_hz) - 1)
        if math.isclose(rate_hz, model_hz, rel_tol=0.01):
            return model_hz, steps + 1
        return rate_hz, math.ceil(steps * rate_hz / model_hz) + 1

    async def _watch_unless_dropped(self) -> Piece:
        piece = await self.watch()
        if self._dropping:
            raise DroppedError(f"The take of {self.label} was dropped.")
        return piece

    async def _collect(self, count: int) -> Rows:
        self.phase, self.fraction = Phase.RECORDING, 0.0
        pieces, held = [], 0
        while held < count:
            piece = await self._watch_unless_dropped()
            if piece.after_gap and held:
                raise DroppedError(f"The take of {self.label} was dropped: samples were lost.")
            pieces.append(piece.rows)
            held += len(piece.rows)
            self.fraction = min(1.0, held / count)
        return np.vstack(pieces)[:count]

    async def _keep(self, label: str, rows: Rows, rate_hz: float) -> Take:
        channels = self.source.channels
        content = take_files.as_csv(rows, channels, rate_hz)
        if self.pupil:
            channels, rate_hz = self.pupil.board.model.channels, self.pupil.board.model.rate_hz
        # The board learns what the reader makes of the file, so that the two cannot differ.
        take = Take(
            label, await asyncio.to_thread(take_files.read_back, content, channels, rate_hz)
        )
        take.before = await self.pupil.remember() if self.pupil else None
        if self.folder:
            take.path = take_files.keep(self.folder, label, content, self.simulated)
        self.takes.append(take)
        self.counts[label_key(label)] += 1
        if self.pupil and take.before:
            try:
                take.right, take.windows = await self.pupil.learn(label, take.rows, take.before)
            except BaseException:
                # With its link down, the take stays listed, to be undone when the board is back.
                with suppress(TuiconsoleError):
                    await self.undo()
                raise
        return take

    async def _save(self, board: Board) -> None:
        if self.takes:
            await board.persist()
