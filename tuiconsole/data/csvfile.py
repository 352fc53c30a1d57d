"""Reads the recordings of a CSV file."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tuiconsole.data import roles
from tuiconsole.data.channels import Headings, sensor_values
from tuiconsole.data.columns import IMU_CHANNELS, TIME, identify
from tuiconsole.data.notes import Notes
from tuiconsole.data.options import LABELS_IN_PATHS, Options
from tuiconsole.data.quantities import is_unit
from tuiconsole.data.readings import Readings
from tuiconsole.data.spans import cut
from tuiconsole.data.table import Table
from tuiconsole.errors import InputError

SUFFIXES = (".csv", ".tsv", ".txt")
_LABELS = (*roles.LABELS, *roles.LIKELY_LABELS)


def read_csv(
    path: Path, channels: Sequence[str] | None, options: Options, notes: Notes
) -> Readings:
    """Reads `channels`, and possibly more. With None, the channels that the file has."""
    file = _CsvFile(path, options)
    file.table.mind_last_line(notes)
    wanted = list(channels or file.headings.own_channels(file.is_measured, path, notes))
    if witnesses := file.headings.witnesses(wanted):
        with suppress(InputError):
            return file.read(wanted + witnesses)
    return file.read(wanted)


def looks_like_recording(path: Path) -> bool:
    try:
        file = _CsvFile(path, Options())
    except InputError:
        return False
    signs = [i for name in (TIME, *IMU_CHANNELS) for i in file.headings.candidates(name)]
    if path.suffix.lower() == ".txt":  # Prose may mention time, too.
        return any(map(file.table.is_full_of_numbers, signs)) and len(file.table.names) > 1
    return bool(signs)


class _CsvFile:
    def __init__(self, path: Path, options: Options) -> None:
        self.table = table = Table(
            path, lambda name: identify(name).quantity is not None, is_unit, options.decimal_mark
        )
        self.headings = Headings(table.names, table.units, table.header_error)
        label = roles.column_among(table, _LABELS)
        wearer = roles.column_among(table, roles.WEARERS)
        trial = roles.column_among(table, roles.TRIALS)
        self._unmeasured = {label, wearer, trial}
        if options.label:
            in_path = options.label in LABELS_IN_PATHS
            label = None if in_path else roles.column_named(table, options.label)
        if options.wearer:
            wearer = (
                None if options.wearer == "folder" else roles.column_named(table, options.wearer)
            )
        self._roles = (label, wearer, trial)
        self._unmeasured.update(self._roles)

    def is_measured(self, column: int) -> bool:
        return (
            column not in self._unmeasured
            and not roles.is_index(self.table.names[column])
            and self.table.is_numeric(column)
        )

    def read(self, channels: Sequence[str]) -> Readings:
        table = self.table
        indices = list(map(self.headings.index, channels))
        units = self.headings.units(channels)
        clocks = self.headings.candidates(TIME)
        # A clock that counts is finer than one that tells the time of day.
        counting = list(filter(table.is_numeric, clocks))[:1]
        named = [
            column
            for column in self._roles
            if column is not None and column not in (*indices, *counting)
        ]
        numbers, words = table.read([*indices, *counting], named)
        times: NDArray[np.float64] | None = None
        if counting:
            times = numbers[:, -1].copy()
            if unit := self.headings.columns[counting[0]].stated_unit:
                units[TIME] = unit
        elif clocks:
            times, units[TIME] = self._clock_milliseconds(clocks[0]), "ms"
        values = sensor_values(channels, numbers[:, : len(indices)], table.error)
        del numbers
        label, wearer, trial = (None if c is None else words.get(c) for c in self._roles)
        order, spans = cut(table, times, label, wearer, trial)
        times = None if times is None else times[order]
        return Readings(table.path, tuple(channels), values[order], times, units, spans)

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
