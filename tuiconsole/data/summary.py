"""What was read, for `tuiconsole data show`."""

from collections import Counter
from dataclasses import replace

import msgspec
import numpy as np

from tuiconsole.data.columns import identify
from tuiconsole.data.quantities import STANDARD
from tuiconsole.data.recordings import Dataset


class ClassCount(msgspec.Struct, frozen=True):
    recordings: int
    samples: int


class Summary(msgspec.Struct, frozen=True):
    classes: dict[str, ClassCount]
    recordings: int
    samples: int
    wearers: tuple[str, ...]
    channels: tuple[str, ...]
    rate_hz: float
    units: dict[str, str | None]
    means: dict[str, float]
    notes: tuple[str, ...]
    test: "Summary | None" = None


def summarise(dataset: Dataset) -> Summary:
    recordings = Counter(recording.label for recording in dataset.recordings)
    samples: Counter[str] = Counter()
    sums = np.zeros(len(dataset.channels))
    for recording in dataset.recordings:
        samples[recording.label] += len(recording.samples)
        sums += recording.samples.sum(axis=0, dtype=np.float64)
    means = sums / max(samples.total(), 1)
    return Summary(
        classes={label: ClassCount(recordings[label], samples[label]) for label in dataset.labels},
        recordings=recordings.total(),
        samples=samples.total(),
        wearers=dataset.wearers,
        channels=dataset.channels,
        rate_hz=dataset.rate_hz,
        units={name: STANDARD.get(identify(name).quantity or "") for name in dataset.channels},
        means=dict(zip(dataset.channels, means.round(6).tolist(), strict=True)),
        notes=dataset.notes,
        test=summarise(replace(dataset.test, notes=())) if dataset.test else None,
    )


def _test_set(test: Summary) -> str:
    return (
        f"Test set, apart from these: {test.recordings:,} recordings "
        f"with {test.samples:,} samples of {', '.join(test.classes)}"
    )


def describe(summary: Summary) -> str:
    width = max(map(len, ["channel", *summary.classes, *summary.channels]))
    lines = [
        f"Recordings: {summary.recordings:,}",
        f"Samples: {summary.samples:,} at {summary.rate_hz:g} Hz",
        f"Wearers: {', '.join(summary.wearers)}",
        *([_test_set(summary.test)] if summary.test else []),
        "",
        f"{'class':{width}}  {'recordings':>10}  {'samples':>11}  {'seconds':>9}",
    ]
    for label, count in summary.classes.items():
        seconds = count.samples / summary.rate_hz
        lines.append(
            f"{label:{width}}  {count.recordings:10,}  {count.samples:11,}  {seconds:9,.1f}"
        )
    lines += ["", f"{'channel':{width}}  {'mean':>10}  unit"]
    for name in summary.channels:
        lines.append(f"{name:{width}}  {summary.means[name]:10.4f}  {summary.units[name] or '-'}")
    if summary.notes:
        lines += ["", *(f"Note: {note}" for note in summary.notes)]
    return "\n".join(lines)
