"""What was read from a source of examples, for `tuiconsole data show`."""

import msgspec
import numpy as np

from tuiconsole.data.examples import Examples, shape_text

_LISTED_FEATURES = 40


class Overview(msgspec.Struct, frozen=True):
    samples: int
    classes: dict[str, int]
    test_samples: int
    test_classes: dict[str, int]
    shape: tuple[int, ...]
    type: str
    range: tuple[float, float]
    mean: float
    means: dict[str, float]  # of a table's columns
    notes: tuple[str, ...]


def survey(data: Examples, test: Examples | None) -> Overview:
    means = data.x.mean(axis=0, dtype=np.float64)
    return Overview(
        samples=len(data.x),
        classes=_counts(data),
        test_samples=len(test.x) if test else 0,
        test_classes=_counts(test) if test else {},
        shape=data.x.shape[1:],
        type=data.x.dtype.name,
        range=(round(float(data.x.min()), 6), round(float(data.x.max()), 6)),
        mean=round(float(means.mean()), 6),
        means=dict(zip(data.features, means.round(6).tolist(), strict=False)),
        notes=data.notes,
    )


def describe_examples(overview: Overview) -> str:
    labels = list(overview.classes or overview.test_classes)
    width = max(map(len, ["feature", *labels, *overview.means]))
    low, high = overview.range
    tested = f", and {overview.test_samples:,} to test on" if overview.test_samples else ""
    lines = [
        f"Examples: {overview.samples:,}{tested}",
        f"Shape: {shape_text(overview.shape)}",
        f"Values: {overview.type} from {low:g} to {high:g}, mean {overview.mean:g}",
        "",
        f"{'class':{width}}  {'examples':>10}  {'test':>10}" if labels else "No labels",
    ]
    for label in labels:
        count, test = overview.classes.get(label, 0), overview.test_classes.get(label, 0)
        lines.append(f"{label:{width}}  {count:10,}  {test:10,}")
    if means := list(overview.means.items()):
        lines += ["", f"{'feature':{width}}  {'mean':>10}"]
        lines += [f"{name:{width}}  {mean:10.4f}" for name, mean in means[:_LISTED_FEATURES]]
        if len(means) > _LISTED_FEATURES:
            lines.append(f"and {len(means) - _LISTED_FEATURES:,} more, which --json lists")
    if overview.notes:
        lines += ["", *(f"Note: {note}" for note in overview.notes)]
    return "\n".join(lines)


def _counts(examples: Examples) -> dict[str, int]:
    if examples.y is None:
        return {}
    counts = np.bincount(examples.y.astype(np.intp), minlength=len(examples.labels))
    return dict(zip(examples.labels, counts.tolist(), strict=True))
