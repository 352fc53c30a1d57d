"""Runs side by side: their tables, and their curves on common axes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tuiconsole.runs.history import MEASURES, History, Measure

Table = dict[str, list[str]]  # a value for each run; empty where it has none


class Chart(NamedTuple):
    """`lines` are by the run's place among those compared. Both coordinates run from 0 to 1."""

    measure: Measure
    lines: dict[int, list[tuple[float, float]]]
    low: float
    high: float
    first: int
    last: int

    def across(self, done: int) -> float:
        return (done - self.first) / max(1, self.last - self.first)

    def tick(self, height: float) -> str:
        return self.measure.written(self.low + height * (self.high - self.low))

    def ticks(self, rows: int) -> list[str]:
        """For rows of text from the top, equally wide."""
        marked = (0, rows // 2, rows - 1)
        ticks = [self.tick(1 - y / max(1, rows - 1)) if y in marked else "" for y in range(rows)]
        return [tick.rjust(max(map(len, ticks))) for tick in ticks]


def side_by_side(tables: Sequence[Mapping[str, str]]) -> Table:
    keys = dict.fromkeys(key for table in tables for key in table)
    return {key: [table.get(key, "") for table in tables] for key in keys}


def differing(table: Table) -> Table:
    return {key: values for key, values in table.items() if len(set(values)) > 1}


def charts(histories: Sequence[History]) -> list[Chart]:
    found = []
    for measure in MEASURES:
        curves = {at: h.curves[measure] for at, h in enumerate(histories) if measure in h.curves}
        if curves:
            found.append(_chart(measure, curves))
    return found


def _chart(measure: Measure, curves: Mapping[int, list[tuple[int, float]]]) -> Chart:
    rounds, values = zip(*(point for curve in curves.values() for point in curve), strict=True)
    if measure.is_fraction:
        low, high = min(0.8, min(values) * 5 // 1 / 5), max(1, *values)
    else:
        low, high = min(0, *values), max(0, *values) or 1
    chart = Chart(measure, {}, low, high, min(rounds), max(rounds))
    for at, curve in curves.items():
        chart.lines[at] = [(chart.across(done), (v - low) / (high - low)) for done, v in curve]
    return chart
