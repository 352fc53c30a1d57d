"""Reads one recording from a CSV file."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tuiconsole.data import limits
from tuiconsole.data.columns import IMU_CHANNELS, TIME, Column, identify
from tuiconsole.data.notes import printable
from tuiconsole.data.quantities import is_unit, unit_named
from tuiconsole.data.readings import Readings
from tuiconsole.data.table import Table
from tuiconsole.errors import InputError

SUFFIXES = (".csv", ".tsv")


def read_csv(path: Path, channels: Sequence[str] | None) -> Readings:
    """Reads `channels`, and possibly more. With None, the channels that the file has."""
    file = _CsvFile(path)
    wanted = list(channels or file.own_channels())
    # Gravity shows the units of both sensors, but only when all three axes are seen.
    witnesses = [axis for axis in IMU_CHANNELS[:3] if axis not in wanted and file.has(axis)]
    if witnesses:
        with suppress(InputError):
            return file.read(wanted + witnesses)
    return file.read(wanted)


def looks_like_recording(path: Path) -> bool:
    try:
        file = _CsvFile(path)
    except InputError:
        return False
    return any(map(file.has, (TIME, *IMU_CHANNELS)))


class _CsvFile:
    def __init__(self, path: Path) -> None:
        self.table = Table(path, lambda name: identify(name).quantity is not None, is_unit)
        self.columns = list(map(_column, self.table.names, self.table.units))

    def has(self, channel: str) -> bool:
        return any(column.name == channel for column in self.columns)

    def own_channels(self) -> list[str]:
        channels = list(filter(self.has, IMU_CHANNELS)) or [
            printable(column.name)
            for index, column in enumerate(self.columns)
            if column.name not in ("", TIME) and self.table.is_numeric(index)
        ]
        if not channels:
            raise self.table.header_error("no column holds sensor values")
        return channels

    def read(self, channels: Sequence[str]) -> Readings:
        indices = [self._index(channel) for channel in channels]
        units = {name: self.columns[i].unit for name, i in zip(channels, indices, strict=True)}
        clock = self._index(TIME) if self.has(TIME) else None
        times: NDArray[np.float64] | None = None
        if clock is not None and self.table.is_numeric(clock):
            numbers = self.table.numbers([clock, *indices])
            times, values = numbers[:, 0].copy(), numbers[:, 1:]
            units[TIME] = self.columns[clock].unit
        else:
            values = self.table.numbers(indices)
            if clock is not None:
                times, units[TIME] = self._clock_milliseconds(clock), "ms"
        self._check_magnitudes(channels, values)
        if times is not None:
            self._check_order(times)
        stated = {name: unit for name, unit in units.items() if unit}
        return Readings(self.table.path, tuple(channels), values.astype(np.float32), times, stated)

    def _index(self, channel: str) -> int:
        found = sorted(
            (column.rank, index)
            for index, column in enumerate(self.columns)
            if column.key == channel.casefold()
        )
        if not found:
            names = printable(", ".join(self.table.names)[:200])
            raise self.table.header_error(f"there is no column for {channel} among {names}")
        if len(found) > 1 and found[0][0] == found[1][0] and channel != TIME:
            first, second = (self.table.names[index] for _, index in found[:2])
            raise self.table.header_error(
                f"{first!r} and {second!r} both name {channel}; rename one"
            )
        # A clock that counts is finer than one that tells the time of day.
        counting = (index for _, index in found if self.table.is_numeric(index))
        return next(counting, found[0][1]) if channel == TIME else found[0][1]

    def _clock_milliseconds(self, column: int) -> NDArray[np.float64]:
        moments = []
        for row, cell in enumerate(self.table.cells(column)):
            try:
                moment = datetime.fromisoformat(f"2000-01-01 {cell}" if cell[2:3] == ":" else cell)
            except ValueError:
                raise self.table.error(
                    row,
                    f"the time {cell[:40]!r} is neither a number nor in ISO 8601 form",
                ) from None
            moments.append(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
        return np.array([(moment - moments[0]).total_seconds() * 1000 for moment in moments])

    def _check_magnitudes(self, channels: Sequence[str], values: NDArray[np.float64]) -> None:
        too_large = np.abs(values) > limits.MAX_MAGNITUDE
        if too_large.any():
            row, column = np.argwhere(too_large)[0]
            raise self.table.error(
                row,
                f"{channels[column]} is {values[row, column]:g}, "
                f"past the limit of {limits.MAX_MAGNITUDE:,.0f}",
            )

    def _check_order(self, times: NDArray[np.float64]) -> None:
        backwards = np.flatnonzero(times[1:] < times[:-1])
        if len(backwards):
            row = int(backwards[0])
            raise self.table.error(
                row + 1,
                f"time runs backwards, from {times[row]:.15g} to {times[row + 1]:.15g}; "
                "sort the rows by time, or save each recording in its own file",
            )


def _column(heading: str, unit_below: str) -> Column:
    column = identify(heading)
    if column.quantity and unit_below and not column.unit:
        return replace(column, unit=unit_named(column.quantity, unit_below))
    return column
