"""The live plot of a board's numeric lines."""

from collections.abc import Sequence
from itertools import groupby

from tuiconsole.boards.numeric_lines import series_of
from tuiconsole.ui import theme
from tuiconsole.ui.braille import Plot
from tuiconsole.ui.cells import Row, clipped, ink, muted, notice

_NOTHING = "No numbers to plot yet. Print lines such as 1.5 -2 or x:1.5,y:-2."


def chart(texts: Sequence[str], width: int, height: int) -> list[Row]:
    """Exactly `height` rows, the last of them the legend."""
    series, samples = series_of(texts)
    if not series or height < 3:
        return (notice(_NOTHING, width, height) + [[]] * height)[:height]
    values = [value for points in series.values() for _, value in points]
    low, high, rows = min(values), max(values), height - 1
    if low == high:
        low, high = low - max(1, abs(low)), high + max(1, abs(high))
    digits = next((n for n in range(4, 12) if f"{low:.{n - 1}g}" != f"{high:.{n - 1}g}"), 12)
    middle = rows // 2
    part = middle / (rows - 1)
    marks = {middle: high * (1 - part) + low * part, 0: high, rows - 1: low}
    ticks = [f"{marks[y]:.{digits}g}" if y in marks else "" for y in range(rows)]
    margin = max(7, *map(len, ticks))  # steady, or the plot would shift with each new figure
    across = max(1, width - margin - 1)
    plot, legend = Plot(across, rows), []
    for (name, points), colour in zip(series.items(), theme.BOARD_COLOURS, strict=False):
        scaled = [(x / max(1, samples - 1), (value - low) / (high - low)) for x, value in points]
        plot.line(_extremes(scaled, 2 * across), colour)
        legend += [ink(" ─ ", colour), muted(f"{name} "), ink(f"{points[-1][1]:.15g} ", colour)]
    axis = [[muted(t.rjust(margin)), ink("┤" if t else "│", theme.LINE)] for t in ticks]
    legend.append(muted(f" {samples} sample{'s' * (samples != 1)}"))
    return [*(a + row for a, row in zip(axis, plot.rows(), strict=True)), clipped(legend, width)]


def _extremes(points: list[tuple[float, float]], columns: int) -> list[tuple[float, float]]:
    """Only the lowest and the highest of each column are drawn, so no spike goes missing."""
    kept = []
    for _, group in groupby(points, key=lambda point: round(point[0] * (columns - 1))):
        by_height = sorted(group, key=lambda point: point[1])
        kept += sorted({by_height[0], by_height[-1]})
    return kept
