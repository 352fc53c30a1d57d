"""Reads the lines that sketches print for a plotter: `1.5 -2` or `x:1.5,y:-2`."""

import re
from collections.abc import Iterable
from functools import lru_cache

MOST_SERIES = 8

Series = dict[str, list[tuple[int, float]]]  # by name: the sample's position, and its value

_LONGEST = 400
_LARGEST = 1e150  # so that the span of an axis is finite
_FIELD = re.compile(
    r"(?:([^\s,;:=]{1,24}) *[:=] *)?"
    r"([-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?|nan|inf|ovf))(?:[\s,;]+|$)",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def values_of(text: str) -> dict[str, float]:
    """Empty unless the whole line is numbers. Those without a name go by their column."""
    text, values, at, column = text.strip(), {}, 0, 0
    while at < len(text):
        if not (field := _FIELD.match(text, at)):
            return {}
        at, column = field.end(), column + 1
        # Arduino prints ovf for a float that is too large. Like nan, it leaves a gap.
        if field[2].lower().lstrip("+-") != "ovf" and abs(value := float(field[2])) < _LARGEST:
            values[field[1] or f"#{column}"] = value
    return values


def series_of(texts: Iterable[str]) -> tuple[Series, int]:
    """The most frequent series in the lines, in order of appearance, and the count of samples."""
    samples = [values for text in texts if len(text) <= _LONGEST and (values := values_of(text))]
    series: Series = {}
    for position, values in enumerate(samples):
        for name, value in values.items():
            series.setdefault(name, []).append((position, value))
    kept = sorted(series, key=lambda name: -len(series[name]))[:MOST_SERIES]
    return {name: points for name, points in series.items() if name in kept}, len(samples)
