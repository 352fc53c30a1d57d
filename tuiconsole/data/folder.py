"""Reads a folder of recordings."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from math import isfinite
from pathlib import Path

import numpy as np

from tuiconsole.data.columns import identify
from tuiconsole.data.csvfile import SUFFIXES, looks_like_recording, read_csv
from tuiconsole.data.jsonfile import looks_like_payload, read_json
from tuiconsole.data.layout import check_sizes, files_at, has_id, readable
from tuiconsole.data.manifest import MANIFESTS, read_manifests
from tuiconsole.data.notes import Notes
from tuiconsole.data.options import NOTHING_STATED, OPTIONS_FILE, Options, Stated, options_for
from tuiconsole.data.rates import at_rate, check_resampling, common_rate, stamp, timeline_of
from tuiconsole.data.readings import Readings
from tuiconsole.data.recordings import Dataset, Recording
from tuiconsole.data.sources import Source, sources_of, without_other_parts
from tuiconsole.data.units import standardise
from tuiconsole.errors import InputError

_ADVICE = {
    ".cbor": "export it as JSON",
    ".xls": "save it as CSV",
    ".xlsx": "save it as CSV",
    ".zip": "unpack it",
}


def read_recordings(
    path: Path,
    *,
    rate_hz: float | None = None,
    channels: Sequence[str] | None = None,
    units: Stated = NOTHING_STATED,
    labels: Collection[str] = (),
) -> Dataset:
    """Reads a folder, or one file. The rate and the channels default to the data's own.

    `units` takes the keys of `--units` and `--read`. `labels` are those to be expected.
    """
    if rate_hz is not None and not (isfinite(rate_hz) and rate_hz > 0):
        raise InputError(f"The rate must be above 0 Hz, not {rate_hz:g}.")
    wanted = [identify(channel).name for channel in channels] if channels else None
    if wanted and len(set(wanted)) < len(wanted):
        raise InputError(f"The channels {', '.join(wanted)} name one of them twice.")

    notes = Notes()
    with readable(path):
        options = options_for(path, units)
        present = files_at(path)
        paths = _recordings_among(path, present, notes)
        entries = read_manifests(path, present, notes)
    files = [_read(file, wanted, options, notes) for file in paths]
    wanted = wanted or _shared_channels(files)
    standardise(files, wanted, options.units, notes)
    for file in files:
        if (indices := file.indices(wanted)) != list(range(len(file.channels))):
            file.values, file.channels = np.take(file.values, indices, axis=1), tuple(wanted)
        file.values += 0  # Spreadsheets save -0.0 as 0, which must not change the fingerprint.
    sources = sources_of(path, files, entries, options, labels, notes)
    return _dataset(sources, tuple(channels or wanted), rate_hz, notes)


def _dataset(
    sources: Sequence[Source], channels: tuple[str, ...], rate_hz: float | None, notes: Notes
) -> Dataset:
    files = [source.readings for source in sources]
    timelines = [timeline_of(file) for file in files]
    rate_hz = float(rate_hz or common_rate(files, timelines))
    check_resampling(files, timelines, rate_hz)
    data: list[Recording] = []
    test: list[Recording] = []
    for source, file, timeline in zip(sources, files, timelines, strict=True):
        for samples in at_rate(file, timeline, rate_hz, notes):
            recording = Recording(source.label, source.wearer, file.path, samples)
            (test if source.is_test else data).append(recording)
    dataset = Dataset(tuple(data or test), channels, rate_hz, notes.lines())
    if data and test:
        return replace(dataset, test=replace(dataset, recordings=tuple(test)))
    return dataset


def _read(path: Path, channels: Sequence[str] | None, options: Options, notes: Notes) -> Readings:
    file = (read_json if _is_json(path) else read_csv)(path, channels, options, notes)
    if file.times is None and options.rate_hz:
        stamp(file, options.rate_hz)
    return file


def _is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _recordings_among(root: Path, present: Sequence[Path], notes: Notes) -> list[Path]:
    paths = []
    for path in without_other_parts(root, present, notes):
        if advice := _ADVICE.get(path.suffix.lower()):
            notes.add(f"Passed over, in a format that is not read ({advice})", path)
        elif path == root or _is_json(path) or path.suffix.lower() in SUFFIXES:
            paths.append(path)
        elif path.name.lower() not in (*MANIFESTS, OPTIONS_FILE):
            notes.add("Passed over, not a recording", path)
    check_sizes(root, paths)
    if root.is_dir():
        paths = _without_strays(paths, notes)
    if not paths:
        reasons = "".join(f" {line}." for line in notes.lines())
        raise InputError(
            f"{root} holds no recordings, which are CSV or JSON files such as <label>.<id>.csv."
            + reasons
        )
    return paths


def _without_strays(paths: list[Path], notes: Notes) -> list[Path]:
    """Drops files such as subjects.csv, metadata.json and README.txt."""

    def is_recording(path: Path) -> bool:
        if has_id(path) and path.suffix.lower() != ".txt":
            return True
        return looks_like_payload(path) if _is_json(path) else looks_like_recording(path)

    # Where nothing stands out as a recording, every table is one.
    kept = set(filter(is_recording, paths)) or {
        path for path in paths if path.suffix.lower() in (".csv", ".tsv")
    }
    for path in paths:
        if path not in kept:
            reason = "neither an id nor the header" if path.suffix != ".txt" else "no header"
            notes.add(f"Passed over, with {reason} of a recording", path)
    return [path for path in paths if path in kept]


def _shared_channels(files: Sequence[Readings]) -> list[str]:
    fullest = max(files, key=lambda file: len(file.channels))
    for file in files:
        present = {channel.casefold() for channel in file.channels}
        if missing := [name for name in fullest.channels if name.casefold() not in present]:
            raise InputError(
                f"{file.path} has no column for {', '.join(missing)}, which {fullest.path} has."
            )
    return list(fullest.channels)
