"""Picks a recording's channels among its columns, whatever the format of its file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tuiconsole.data import limits
from tuiconsole.data.columns import IMU_CHANNELS, TIME, Column, identify
from tuiconsole.data.notes import Notes, printable
from tuiconsole.data.parts import Blame
from tuiconsole.data.quantities import unit_named
from tuiconsole.errors import InputError


class Headings:
    def __init__(
        self, names: Sequence[str], units: Sequence[str], error: Callable[[str], InputError]
    ) -> None:
        self.columns = list(map(_column, names, units))
        self._names = names
        self._error = error

    def has(self, channel: str) -> bool:
        return any(column.name == channel for column in self.columns)

    def own_channels(
        self, is_measured: Callable[[int], bool], path: Path, notes: Notes
    ) -> list[str]:
        others = [
            printable(column.name)
            for index, column in enumerate(self.columns)
            if column.name not in ("", TIME, *IMU_CHANNELS) and is_measured(index)
        ]
        channels = list(filter(self.has, IMU_CHANNELS))
        if channels and others:
            notes.add(
                f"Read only if a model names them as channels ({', '.join(others)[:200]})", path
            )
        channels = channels or others
        if not channels:
            raise self._error("no column holds sensor values")
        return channels

    def witnesses(self, channels: Sequence[str]) -> list[str]:
        """Gravity shows the units of both sensors, but only when all three axes are seen."""
        return [axis for axis in IMU_CHANNELS[:3] if axis not in channels and self.has(axis)]

    def candidates(self, channel: str) -> list[int]:
        """The columns that name a channel, the likeliest first."""
        found = [i for i, column in enumerate(self.columns) if column.key == channel.casefold()]
        return sorted(found, key=lambda index: self.columns[index].rank)

    def index(self, channel: str) -> int:
        found = self.candidates(channel)
        if not found:
            names = printable(", ".join(self._names)[:200])
            raise self._error(f"there is no column for {channel} among {names}")
        if len(found) > 1 and self.columns[found[0]].rank == self.columns[found[1]].rank:
            first, second = (self._names[index] for index in found[:2])
            raise self._error(f"{first!r} and {second!r} both name {channel}; rename one")
        return found[0]

    def units(self, channels: Sequence[str]) -> dict[str, str]:
        stated = ((name, self.columns[self.index(name)].stated_unit) for name in channels)
        return {name: unit for name, unit in stated if unit}


def sensor_values(
    channels: Sequence[str], values: NDArray[np.float64], blame: Blame
) -> NDArray[np.float32]:
    most = limits.MAX_MAGNITUDE
    if not -most <= values.min() <= values.max() <= most:
        row, column = np.argwhere(~(np.abs(values) <= most))[0]
        value = values[row, column]
        limit = f"past the limit of {most:,.0f}"
        cause = limit if np.isfinite(value) else "not a finite number"
        raise blame(int(row), f"{channels[column]} is {value:g}, {cause}")
    return values.astype(np.float32, order="C")


def _column(heading: str, unit_apart: str) -> Column:
    column = identify(heading)
    if column.quantity and unit_apart and not column.unit:
        if unit := unit_named(column.quantity, unit_apart):
            return replace(column, unit=unit)
        return replace(column, remark=column.stated_unit or unit_apart.strip(" ()[]"))
    return column
