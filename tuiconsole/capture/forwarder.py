"""Reads other firmware that prints a reading a line, as for Edge Impulse's data forwarder."""

import asyncio
import re
import time
from collections import Counter, deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from tuiconsole.boards.board import Board
from tuiconsole.boards.log import Line
from tuiconsole.boards.streams import LARGEST_SAMPLE
from tuiconsole.capture.source import POLL_SECONDS, Piece
from tuiconsole.data.columns import IMU_CHANNELS, TIME, Column, identify
from tuiconsole.data.quantities import SCALES, STANDARD
from tuiconsole.data.timing import nominal_rate
from tuiconsole.errors import InputError, LinkError, TuiconsoleError

MEASURING_SECONDS = 2.0
SILENCE_SECONDS = 5.0
# Readings that are this much overdue, and do not come in a burst afterwards, are lost.
_GAP_SECONDS = 0.25
_FEWEST_BURSTS = 4
_KEPT_ARRIVALS = 20_000
_MOST_AXES = 16
# Arduino prints `ovf` for a number that is too large.
_NUMBER = re.compile(r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|nan|inf|ovf)", re.I | re.ASCII)


def reading_in(line: str) -> list[float]:
    """Empty for a line that is not all numbers."""
    cells = re.split(r"\s*,\s*|\s+", line.strip().removesuffix(",").rstrip())
    if not all(map(_NUMBER.fullmatch, cells)):
        return []
    return [float(cell.lower().replace("ovf", "inf")) for cell in cells]


def rate_of(arrivals: ArrayLike) -> float | None:
    """Only the last reading of a burst has not waited, so the others' times are left out."""
    times = np.asarray(arrivals, np.float64)
    steps = np.diff(times)
    ends = np.flatnonzero(steps > steps.sum() / (2 * len(times)))
    if len(ends) < _FEWEST_BURSTS:
        return None
    # A pause lies within few of these spans, so it does not move their median.
    apart = max(1, len(ends) // 4)
    early, late = ends[:-apart], ends[apart:]
    return nominal_rate(float(np.median((late - early) / (times[late] - times[early]))))


def usual_axes(count: int) -> list[str]:
    return (
        list(IMU_CHANNELS[:count]) if count in (3, 6, 9) else [f"ch{n + 1}" for n in range(count)]
    )


class Forwarder:
    """`axes` name the columns, with a unit where it is not the usual one: `gyrX(rad/s)`."""

    def __init__(self, board: Board, axes: Sequence[str] = ()) -> None:
        self.board, self.axes = board, list(axes)
        self.channels: tuple[str, ...] = ()
        self.rate_hz = 0.0
        self._units: list[str | None] = []
        self._scales = np.ones(0)
        self._unread: deque[tuple[float, list[float]]] = deque()
        self._arrivals: deque[float] = deque(maxlen=_KEPT_ARRIVALS)
        self._first_rows = np.empty((0, 0))

    @property
    def description(self) -> str:
        converted = sorted({unit for unit in self._units if unit} - set(STANDARD.values()))
        return " in ".join(filter(None, ["forwarded lines", " and ".join(converted)]))

    async def open(self) -> None:
        self.board.connection.log.listeners.append(self._hear)
        began = time.monotonic()
        while not self.rate_hz:
            await asyncio.sleep(POLL_SECONDS)
            waited = time.monotonic() - began
            if waited > MEASURING_SECONDS:
                self._measure()
            if not self.rate_hz and waited > MEASURING_SECONDS + SILENCE_SECONDS:
                raise TuiconsoleError(
                    f"{self.board.name} prints no steady readings: lines of numbers, "
                    "split by commas, tabs or spaces."
                )
        self._unread.clear()
        self.name_axes(self.axes or usual_axes(self._first_rows.shape[1]))

    def name_axes(self, axes: Sequence[str]) -> None:
        columns, count = list(map(identify, axes)), self._first_rows.shape[1]
        if count > _MOST_AXES:
            raise InputError(f"{self.board.name} prints {count} axes; the limit is {_MOST_AXES}.")
        if len({column.key for column in columns}) != count or len(columns) != count:
            raise InputError(f"{self.board.name} prints {count} axes, so give {count} other names.")
        for axis, column in zip(axes, columns, strict=True):
            plain = re.fullmatch(r"[^\W\d][\w-]{0,31}", column.name) and column.name != TIME
            if not plain or (column.quantity and "(" in axis and not column.unit):
                raise InputError(f"'{axis}' is no axis: use a word, or such as gyrX(rad/s).")
        self.axes, self.channels = list(axes), tuple(column.name for column in columns)
        self._units = [column.unit or self._unit_of(column, columns) for column in columns]
        self._scales = np.array(
            [
                SCALES[column.quantity][unit] if column.quantity and unit else 1
                for column, unit in zip(columns, self._units, strict=True)
            ]
        )

    def cue(self, label: str) -> None:
        """A person needs none."""

    async def read(self) -> Piece:
        await asyncio.sleep(POLL_SECONDS)
        if not self.board.connected:
            raise LinkError(f"{self.board.name} is not connected.")
        count, before = len(self.channels), self._arrivals[-1]
        heard = [(at, values) for at, values in self._unread if len(values) == count]
        self._unread.clear()
        if not heard:
            if time.monotonic() - before > SILENCE_SECONDS:
                raise TuiconsoleError(f"{self.board.name} has stopped printing {count} axes.")
            return Piece(np.empty((0, count), np.float32))
        self._arrivals.extend(at for at, _ in heard)
        overdue = self._arrivals[-1] - before - (len(heard) + 1) / self.rate_hz
        if int(before) != int(self._arrivals[-1]):
            self.rate_hz = rate_of(self._arrivals) or self.rate_hz
        rows = np.array([values for _, values in heard]) * self._scales
        unusable = np.flatnonzero(~(np.abs(rows) <= LARGEST_SAMPLE).all(axis=1))
        usable = rows[unusable.max(initial=-1) + 1 :].astype(np.float32)
        return Piece(usable, after_gap=overdue > _GAP_SECONDS or len(unusable) > 0)

    async def close(self) -> None:
        self.board.connection.log.listeners.remove(self._hear)

    def _hear(self, line: Line) -> None:
        ours = line.source == self.board.name and line.kind == "board"
        if ours and (values := reading_in(line.text)):
            self._unread.append((time.monotonic(), values))

    def _measure(self) -> None:
        heard = list(self._unread)[1:]  # The first line may have lost its beginning.
        for count, _ in Counter(len(values) for _, values in heard).most_common(1):
            times, rows = zip(*(each for each in heard if len(each[1]) == count), strict=True)
            self._arrivals = deque(times, _KEPT_ARRIVALS)
            self._first_rows, self.rate_hz = np.array(rows), rate_of(times) or 0

    def _unit_of(self, column: Column, columns: Sequence[Column]) -> str | None:
        """That of another axis of the sensor, or the one in which gravity is about 1 g."""
        if column.quantity is None:
            return None
        alike = [i for i, other in enumerate(columns) if other.quantity == column.quantity]
        if stated := next((columns[i].unit for i in alike if columns[i].unit), None):
            return stated
        if column.quantity != "acc":
            return STANDARD[column.quantity]
        pull = np.nanmedian(np.linalg.norm(self._first_rows[:, alike], axis=1))
        return next((unit for unit, scale in SCALES["acc"].items() if 0.5 < pull * scale < 3), "g")
