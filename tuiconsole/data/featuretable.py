"""Reads a table that holds one example in each row."""

from collections import Counter
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from tuiconsole.data import roles
from tuiconsole.data.columns import IMU_CHANNELS, TIME, identify
from tuiconsole.data.layout import has_id
from tuiconsole.data.notes import Notes, printable
from tuiconsole.data.numerals import to_number
from tuiconsole.data.options import LABELS_IN_PATHS, Options
from tuiconsole.data.parts import Classes, Part, classes, samples
from tuiconsole.data.quantities import is_unit
from tuiconsole.data.roles import feature_key
from tuiconsole.data.table import Table, Words
from tuiconsole.errors import InputError

_SAMPLED_ROWS = 200
_SHORTEST_RUN = 10  # Rows that keep one label, on average, in a time series.


def is_feature_table(path: Path, options: Options) -> bool:
    """A recording shows itself by an id, a clock or IMU columns; beside a label, by two signs."""
    if options.rows or options.label in LABELS_IN_PATHS:
        return options.rows == "examples"
    try:
        table = _open(path, options)
        label = _label_column(table, options)
    except InputError:
        return False  # The reader of recordings reports the same fault.
    names = [identify(name).name for name in table.names]
    has_imu = not set(names).isdisjoint(IMU_CHANNELS)
    signs = has_id(path) + (TIME in names) + has_imu
    if label is None or signs != 1:
        return signs == 0
    evenly_timed = TIME in names and _ticks_evenly(table, names.index(TIME))
    return not ((has_imu or evenly_timed) and _comes_in_runs(table, label))


def read_feature_table(path: Path, options: Options, notes: Notes) -> Part:
    table = _open(path, options)
    label = _label_column(table, options)
    columns = []
    for column, name in enumerate(table.names):
        if column == label:
            continue
        if roles.is_index(name):
            notes.add(f"Column {name!r} was passed over as an index", path)
        elif table.is_numeric(column):
            columns.append(column)
        else:
            notes.add(f"Column {name!r} was passed over, as it begins with no numbers", path)
    if not columns:
        raise table.header_error("no column holds features, which are numbers")
    labels = [] if label is None else [label]
    keys = Counter(map(feature_key, table.names))
    for name in (table.names[column] for column in (*columns, *labels)):
        if keys[feature_key(name)] > 1:
            raise table.header_error(f"several columns are named {name!r}; rename one")
    numbers, words = table.read(columns, labels)
    x = samples(numbers, table.error)
    features = tuple(printable(roles.plain_name(table.names[column])) for column in columns)
    if label is None:
        notes.add("No label column was found (--read label=COLUMN names one)", path)
    return Part(x, None if label is None else _classes(table, words[label]), features)


def _open(path: Path, options: Options) -> Table:
    return Table(path, roles.is_known, is_unit, options.decimal_mark)


def _label_column(table: Table, options: Options) -> int | None:
    if options.label:
        return roles.column_named(table, options.label)
    # Between x and z, y is an axis.
    is_axis = {"x", "z"} <= set(map(roles.role_key, table.names))
    label = roles.column_among(table, roles.LABELS if is_axis else (*roles.LABELS, "y"))
    if label is not None:
        return label
    likely = roles.column_among(table, roles.LIKELY_LABELS)
    return None if likely is None or table.is_numeric(likely) else likely


def _ticks_evenly(table: Table, column: int) -> bool:
    cells = list(islice(table.cells(column), _SAMPLED_ROWS))
    try:
        steps = np.diff([to_number(cell.replace(",", "."), ".") for cell in cells])
    except ValueError:
        return False
    usual = np.median(steps) if len(steps) else 0
    return bool(usual > 0 and np.mean(np.abs(steps - usual) < usual / 2) > 0.9)


def _comes_in_runs(table: Table, column: int) -> bool:
    cells = list(islice(table.cells(column), _SAMPLED_ROWS))
    return len(cells) >= _SHORTEST_RUN * len(list(groupby(cells)))


def _classes(table: Table, words: Words) -> Classes:
    def blame(code: int, cause: str) -> InputError:
        return table.error(int(np.argmax(words.codes == code)), cause)

    # As objects, so that one long cell does not widen every other.
    distinct = classes(np.array(words.names, object), blame)
    return Classes(distinct.names, distinct.y[words.codes])
