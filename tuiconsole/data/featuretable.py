"""Reads a table that holds one example in each row."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tuiconsole.data.columns import IMU_CHANNELS, TIME, identify
from tuiconsole.data.labels import composed
from tuiconsole.data.layout import has_id
from tuiconsole.data.notes import Notes, printable
from tuiconsole.data.numerals import is_numeral
from tuiconsole.data.parts import Classes, Part, classes, samples
from tuiconsole.data.quantities import is_unit
from tuiconsole.data.table import Table
from tuiconsole.errors import InputError

_LABEL_NAMES = ("label", "labels", "class", "target", "y")  # The earliest wins.
# pandas leaves its index unnamed, and calls it "Unnamed: 0" after reading it back.
_INDEX = re.compile(r"|#|unnamed: \d+|(?:(?:row|sample)[ _]?)?(?:id|idx|index)")


def is_feature_table(path: Path) -> bool:
    """A recording shows itself by an id, a clock or IMU columns; beside a label, by two."""
    try:
        table = _open(path)
    except InputError:
        return False  # The reader of recordings reports the same fault.
    names = {identify(name).name for name in table.names}
    signs = has_id(path) + (TIME in names) + (not names.isdisjoint(IMU_CHANNELS))
    return signs < (1 if _label_column(table.names) is None else 2)


def read_feature_table(path: Path, notes: Notes) -> Part:
    table = _open(path)
    label = _label_column(table.names)
    columns = []
    for column, name in enumerate(table.names):
        if column == label:
            continue
        if _INDEX.fullmatch(feature_key(name)):
            notes.add(f"Column {name!r} was passed over as an index", path)
        elif table.is_numeric(column):
            columns.append(column)
        else:
            notes.add(f"Column {name!r} was passed over, as it begins with no numbers", path)
    if not columns:
        raise table.header_error("no column holds features, which are numbers")
    used = columns if label is None else [*columns, label]
    keys = Counter(feature_key(table.names[column]) for column in range(len(table.names)))
    for name in (table.names[column] for column in used):
        if keys[feature_key(name)] > 1:
            raise table.header_error(f"several columns are named {name!r}; rename one")
    x = samples(table.numbers(columns), table.error)
    features = tuple(printable(_plain(table.names[column])) for column in columns)
    if label is None:
        notes.add("No label column (label, class, target or y) was found", path)
    return Part(x, None if label is None else _classes(table, label), features)


def feature_key(name: str) -> str:
    return _plain(name).casefold()


def _plain(name: str) -> str:
    return " ".join(composed(name).split())


def _open(path: Path) -> Table:
    def is_known(name: str) -> bool:
        return _label_key(name) in _LABEL_NAMES or identify(name).quantity is not None

    return Table(path, is_known, is_unit)


def _label_key(name: str) -> str:
    return feature_key(name).strip(" *:_")


def _label_column(names: Sequence[str]) -> int | None:
    keys = list(map(_label_key, names))
    # Between x and z, y is an axis.
    candidates = _LABEL_NAMES[:-1] if {"x", "z"} <= set(keys) else _LABEL_NAMES
    return next((keys.index(name) for name in candidates if name in keys), None)


def _classes(table: Table, column: int) -> Classes:
    cells = list(table.cells(column))
    # numpy.savetxt writes 1 as 1.000000000000000000e+00.
    if all(map(is_numeral, cells)) and not all(map(str.isdecimal, cells)):
        return classes(table.numbers([column])[:, 0], table.error)
    # As objects, so that one long cell does not widen every other.
    return classes(np.array(cells, object), table.error)
