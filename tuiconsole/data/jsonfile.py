"""Reads one recording from a file in Edge Impulse's data acquisition format."""

import re
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tuiconsole.data import limits
from tuiconsole.data.channels import Headings, sensor_values
from tuiconsole.data.columns import TIME
from tuiconsole.data.jsontext import parse_json, plain_keys, typed
from tuiconsole.data.notes import Notes
from tuiconsole.data.options import Options
from tuiconsole.data.readings import Readings
from tuiconsole.errors import InputError
from tuiconsole.textfile import read_text

_TELLTALE = re.compile(r'"(?:payload|interval_?ms)"\s*:', re.IGNORECASE)
_VALUES = re.compile(r'"values"\s*:\s*\[\s*', re.IGNORECASE)
_COMMA = re.compile(r",\s*")


class _Sensor(msgspec.Struct):
    name: str
    units: str | None = None


class _Payload(msgspec.Struct):
    sensors: list[_Sensor]
    values: Any
    interval_ms: float | None = None


def looks_like_payload(path: Path) -> bool:
    try:
        return _TELLTALE.search(read_text(path, limits.MAX_FILE_BYTES)) is not None
    except InputError:
        return False


def read_json(
    path: Path, channels: Sequence[str] | None, options: Options, notes: Notes
) -> Readings:
    """Reads `channels`, and possibly more. With None, the channels that the file has."""
    text = read_text(path, limits.MAX_FILE_BYTES)
    payload = _payload(path, parse_json(path, text))
    names = [sensor.name for sensor in payload.sensors]
    headings = Headings(
        names,
        [sensor.units or "" for sensor in payload.sensors],
        lambda cause: InputError(f"{path}, in `sensors`: {cause}."),
    )
    wanted = list(channels or headings.own_channels(lambda _: True, path, notes))
    wanted += headings.witnesses(wanted)
    indices = list(map(headings.index, wanted))

    values = _Values(path, text, names)
    rows = values.rows(payload.values, notes)
    samples = sensor_values(wanted, rows[:, indices], values.error)
    units = headings.units(wanted)
    if payload.interval_ms is None:
        return Readings(path, tuple(wanted), samples, None, units)
    if not 0 < payload.interval_ms < 1e12:
        raise InputError(f"{path}: an `interval_ms` of {payload.interval_ms:g} gives no rate.")
    times = np.arange(len(rows), dtype=np.float64) * payload.interval_ms
    return Readings(path, tuple(wanted), samples, times, units | {TIME: "ms"})


def _payload(path: Path, document: Any) -> _Payload:
    """The signed envelope around it may be left out."""
    if isinstance(document, dict):
        document = plain_keys(document)
        document = plain_keys(document.get("payload", document))
    if not isinstance(document, dict) or "values" not in document:
        raise InputError(
            f"{path} is no Edge Impulse recording, "
            "which has a `payload` with `interval_ms`, `sensors` and `values`."
        )
    document["interval_ms"] = document.get("intervalms")
    if isinstance(sensors := document.get("sensors"), list):
        document["sensors"] = [
            {"name": s} if isinstance(s, str) else plain_keys(s) for s in sensors
        ]
    return typed(path, document, _Payload)


class _Values:
    """The list `values`, with every error traced to its row and line."""

    def __init__(self, path: Path, text: str, names: Sequence[str]) -> None:
        self._path, self._text, self._names = path, text, names

    def rows(self, values: Any, notes: Notes) -> NDArray[np.float64]:
        width = len(self._names)
        if not isinstance(values, list) or not values:
            raise InputError(f"{self._path}: `values` holds no list of readings.")
        if isinstance(values[0], list):
            values = self._flattened(values)
        elif len(values) % width:
            raise self.error(
                len(values) // width, f"{len(values):,} values do not fill rows of {width} sensors"
            )
        elif width > 1:
            notes.add("A flat list of values was read as one row after another", self._path)
        try:
            # A null becomes NaN, which is an error only in a channel that is read.
            numbers = msgspec.convert(values, list[float | None], strict=False)
        except msgspec.ValidationError as error:
            place = int(re.findall(r"\$\[(\d+)", str(error))[0])
            row, column = divmod(place, width)
            cause = f"{self._names[column]!r} holds {values[place]!r:.40}, which is not a number"
            raise self.error(row, cause) from error
        return np.fromiter(numbers, np.float64, len(numbers)).reshape(-1, width)

    def error(self, row: int, cause: str) -> InputError:
        place = f"row {row + 1} of `values`"
        if start := _VALUES.search(self._text):
            # The rows above are sound, so each has a comma for every sensor.
            marks = chain([start], _COMMA.finditer(self._text, start.end()))
            mark = next(islice(marks, row * len(self._names), None), start)
            line = self._text.count("\n", 0, mark.end()) + 1
            place = f"line {line}, {place}"
        return InputError(f"{self._path}, {place}: {cause}.")

    def _flattened(self, rows: list[Any]) -> list[Any]:
        width = len(self._names)
        if set(map(type, rows)) != {list} or set(map(len, rows)) != {width}:
            odd = next(i for i, r in enumerate(rows) if not isinstance(r, list) or len(r) != width)
            count = len(rows[odd]) if isinstance(rows[odd], list) else "no list of"
            raise self.error(odd, f"there are {width} sensors, but this row has {count} values")
        return list(chain.from_iterable(rows))
