"""Finds the rate of timestamped rows, and makes them evenly spaced."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tuiconsole.data.notes import Notes

_LATE_STEPS = 1.75  # A longer step has lost a sample.
_GAP_STEPS = 4.5  # A longer step has lost too many to fill in.
_DRIFT_STEPS = 2

# A receiver that stamps rows as packets arrive shows short pauses after every few rows.
_BURST_ROWS = 32
_BURST_PAUSE_MS = 250


def typical_step(times: NDArray[np.float64]) -> float | None:
    steps = np.diff(times)
    steps = np.sort(steps[steps > 0])
    return float(steps[(len(steps) - 1) // 2]) if len(steps) else None


class Timeline:
    """Times in ms, of which at least two differ."""

    def __init__(self, times: NDArray[np.float64], step: float) -> None:
        self._times = times
        steps = np.diff(times)
        pauses = steps[(steps > _GAP_STEPS * step) & (steps <= _BURST_PAUSE_MS)]
        self._in_bursts = len(pauses) > max(4, len(steps) / _BURST_ROWS) and (
            pauses.sum() > 4 * steps[steps <= _GAP_STEPS * step].sum()
        )
        self._step = step = float(np.median(pauses)) if self._in_bursts else step
        # Whole milliseconds make a step of 1.1 ms read as 1 or 2.
        self._late = steps > max(_LATE_STEPS * step, step + 1 if step >= 1 else 0)
        self._gaps = np.flatnonzero(steps > _GAP_STEPS * step) + 1
        self._period = float(steps[~self._late].mean())
        self.rate_hz = 1000 / self._period

    def even_stretches(
        self, values: NDArray[np.float32], path: Path, notes: Notes
    ) -> Iterator[NDArray[np.float32]]:
        """The rows between gaps, at `rate_hz`. Jitter alone leaves them untouched."""
        if len(self._gaps):
            notes.add("Split into several recordings at gaps in time", path)
        if self._in_bursts or (self._times[1:] == self._times[:-1]).any():
            notes.add("Rows stamped alike or in bursts were taken as consecutive samples", path)
        for start, stop in zip([0, *self._gaps], [*self._gaps, len(values)], strict=True):
            times, rows = (
                self._times[start:stop] - self._times[start],
                values[start:stop],
            )
            drift = np.abs(times - np.arange(len(times)) * self._period).max()
            if self._late[start : stop - 1].any() or drift > _DRIFT_STEPS * self._step:
                notes.add("Missing or unevenly timed samples were interpolated", path)
                rows = self._interpolate(times, rows)
            yield rows

    def _interpolate(
        self, times: NDArray[np.float64], rows: NDArray[np.float32]
    ) -> NDArray[np.float32]:
        distinct, first_rows = np.unique(times, return_index=True)
        grid = np.arange(round(times[-1] / self._period) + 1) * self._period
        positions = np.interp(grid, distinct, first_rows)
        columns = [np.interp(positions, np.arange(len(rows)), column) for column in rows.T]
        return np.column_stack(columns).astype(np.float32)


def nominal_rate(rate_hz: float) -> float:
    """The round figure that a measured rate stands for: 49.98 is 50, and 62.5 stays."""
    whole = round(rate_hz)
    return float(whole if abs(whole - rate_hz) < 0.005 * rate_hz else f"{rate_hz:.3g}")
