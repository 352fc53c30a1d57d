"""Brings the files of a dataset to one rate."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import isclose

import numpy as np
from numpy.typing import NDArray

from tuiconsole.data import limits
from tuiconsole.data.columns import TIME
from tuiconsole.data.notes import Notes
from tuiconsole.data.readings import Readings
from tuiconsole.data.resample import resample
from tuiconsole.data.timing import Timeline, nominal_rate, typical_step
from tuiconsole.errors import InputError

_SAME_RATE = 0.01  # Sensors' oscillators differ by about this much.


def stamp(file: Readings, rate_hz: float) -> None:
    """Gives times to a file that has none."""
    file.times = np.arange(len(file.values), dtype=np.float64) * (1000 / rate_hz)
    file.stated_units = {**file.stated_units, TIME: "ms"}


def timeline_of(file: Readings) -> Timeline | None:
    """None for a file whose rate is unknown: it has no times, or only one row."""
    if file.times is None or len(file.times) == 1:
        return None
    step = typical_step(file.times)
    if step is None:
        raise InputError(f"{file.path}: every row has the same timestamp, so there is no rate.")
    if not 1e-6 < step < 1e12:
        raise InputError(f"{file.path}: timestamps {step:g} ms apart give no usable rate.")
    return Timeline(file.times, step)


def common_rate(files: Sequence[Readings], timelines: Sequence[Timeline | None]) -> float:
    """The median rate over all rows."""
    rows: Counter[float] = Counter()
    for file, timeline in zip(files, timelines, strict=True):
        if timeline:
            rows[timeline.rate_hz] += len(file.values)
    if not rows:
        raise InputError(
            f"{files[0].path}: the rate is unknown without a timestamp column, in ms, "
            "and at least two rows; pass it, as in --read rate=50."
        )
    rates = sorted(rows)
    middle = np.searchsorted(np.cumsum([rows[rate] for rate in rates]), rows.total() / 2)
    return nominal_rate(rates[middle])


def check_resampling(
    files: Sequence[Readings], timelines: Sequence[Timeline | None], rate_hz: float
) -> None:
    values = 0.0
    for file, timeline in zip(files, timelines, strict=True):
        own_hz = timeline.rate_hz if timeline else rate_hz
        values += file.values.size * rate_hz / own_hz
        if max(rate_hz / own_hz, own_hz / rate_hz) >= limits.MAX_RATE_RATIO:
            raise InputError(
                f"{file.path}: its rate of {own_hz:g} Hz is too far from {rate_hz:g} Hz to "
                "resample; if its timestamps were misread, pass --units time=s, ms, us or ns."
            )
        if values > limits.MAX_VALUES:
            raise InputError(
                f"{file.path}: at {rate_hz:g} Hz the recordings up to this one pass the limit of "
                f"{limits.MAX_VALUES:,} values."
            )


def at_rate(
    file: Readings, timeline: Timeline | None, rate_hz: float, notes: Notes
) -> Iterator[NDArray[np.float32]]:
    """The file's unbroken stretches, at `rate_hz`."""
    if timeline is None:
        if file.times is None:
            what = f"Without timestamps, {rate_hz:g} Hz was assumed (--read rate=HZ changes that)"
            notes.add(what, file.path)
        yield file.values
        return
    for stretch in timeline.even_stretches(file.values, file.path, notes):
        if isclose(timeline.rate_hz, rate_hz, rel_tol=_SAME_RATE):
            yield stretch
        else:
            own_hz = nominal_rate(timeline.rate_hz)
            notes.add(f"Resampled from {own_hz:g} Hz to {rate_hz:g} Hz", file.path)
            yield resample(stretch, timeline.rate_hz, rate_hz)
