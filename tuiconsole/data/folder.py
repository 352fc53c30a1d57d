"""Reads a folder of recordings."""

from collections.abc import Mapping, Sequence
from math import isfinite
from pathlib import Path
from types import MappingProxyType

import numpy as np

from tuiconsole.data.columns import identify
from tuiconsole.data.csvfile import SUFFIXES, looks_like_recording, read_csv
from tuiconsole.data.layout import Source, find_sources, has_id
from tuiconsole.data.notes import Notes
from tuiconsole.data.quantities import parse_unit_options
from tuiconsole.data.rates import at_rate, check_resampling, common_rate, timeline_of
from tuiconsole.data.readings import Readings
from tuiconsole.data.recordings import Dataset, Recording
from tuiconsole.data.units import standardise
from tuiconsole.errors import InputError


def read_recordings(
    path: Path,
    *,
    rate_hz: float | None = None,
    channels: Sequence[str] | None = None,
    units: Mapping[str, str] = MappingProxyType({}),
) -> Dataset:
    """Reads a folder, or one file. The rate and the channels default to the data's own."""
    if rate_hz is not None and not (isfinite(rate_hz) and rate_hz > 0):
        raise InputError(f"The rate must be above 0 Hz, not {rate_hz:g}.")
    options = parse_unit_options(units)
    wanted = [identify(channel).name for channel in channels] if channels else None
    if wanted and len(set(wanted)) < len(wanted):
        raise InputError(f"The channels {', '.join(wanted)} name one of them twice.")

    notes = Notes()
    sources = _without_strays(find_sources(path, SUFFIXES, notes), notes)
    files = [read_csv(source.path, wanted) for source in sources]
    wanted = wanted or _shared_channels(files)
    standardise(files, wanted, options, notes)

    timelines = [timeline_of(file) for file in files]
    rate_hz = float(rate_hz or common_rate(files, timelines))
    check_resampling(files, timelines, rate_hz)
    recordings = []
    for source, file, timeline in zip(sources, files, timelines, strict=True):
        file.values = np.take(file.values, file.indices(wanted), axis=1)
        file.values += 0  # Spreadsheets save -0.0 as 0, which must not change the fingerprint.
        for samples in at_rate(file, timeline, rate_hz, notes):
            recordings.append(Recording(source.label, source.wearer, source.path, samples))
    return Dataset(tuple(recordings), tuple(channels or wanted), rate_hz, notes.lines())


def _without_strays(sources: list[Source], notes: Notes) -> list[Source]:
    """Drops tables such as subjects.csv that lie among properly named recordings."""
    if not any(has_id(source.path) for source in sources):
        return sources
    kept = []
    for source in sources:
        if has_id(source.path) or looks_like_recording(source.path):
            kept.append(source)
        else:
            notes.add(
                "Passed over, with neither an id nor the header of a recording",
                source.path,
            )
    return kept


def _shared_channels(files: Sequence[Readings]) -> list[str]:
    fullest = max(files, key=lambda file: len(file.channels))
    for file in files:
        present = {channel.casefold() for channel in file.channels}
        if missing := [name for name in fullest.channels if name.casefold() not in present]:
            raise InputError(
                f"{file.path} has no column for {', '.join(missing)}, which {fullest.path} has."
            )
    return list(fullest.channels)
