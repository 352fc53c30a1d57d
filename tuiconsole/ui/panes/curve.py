"""The selected board's learning curves, and its own figures."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from tuiconsole.boards.board import Board
from tuiconsole.boards.views import CurvePoint
from tuiconsole.ui import theme
from tuiconsole.ui.braille import Plot
from tuiconsole.ui.cells import Row, figure, ink, muted, notice, spread, width_of
from tuiconsole.ui.panes.pane import Pane
from tuiconsole.ui.panes.readings import readings, sample_word


class _Measure(NamedTuple):
    """Accuracy or loss. The first has the left axis, and a second the right."""

    name: str  # of its training line
    values: list[tuple[CurvePoint, float]]
    low: float
    high: float
    written: Callable[[float], str]
    line_colour: str
    mark_colour: str

    def series(self, kind: str) -> list[tuple[int, float]]:
        return [(point.samples, value) for point, value in self.values if point.kind == kind]

    def ticks(self, rows: int) -> list[str]:
        step = (self.high - self.low) / max(1, rows - 1)
        marked = (0, rows // 2, rows - 1) if rows > 4 else (0, rows - 1)
        values = (self.low if 0 < y == rows - 1 else self.high - step * y for y in range(rows))
        return [self.written(value) if y in marked else "" for y, value in enumerate(values)]

    def legend(self) -> Row:
        row: Row = []
        for kind, name, sign, colour in (
            ("train", self.name, "─", self.line_colour),
            ("validate", "validate", "●", self.mark_colour),
        ):
            if series := self.series(kind):
                latest = ink(self.written(series[-1][1]), colour, bold=True)
                row += [ink(f" {sign} ", colour), muted(f"{name} "), latest]
        return row


class CurvePane(Pane):
    def inputs(self) -> Hashable:
        if (board := self.selection.board) is None:
            return ()
        points, model = board.seen.curve, board.seen.model
        newest = points[-1] if points else None
        return board.name, model, len(points), newest, readings(board, self.size.width)

    def draw(self, width: int, height: int) -> list[Row]:
        board = self.selection.board
        measures = _measures(board) if board else []
        figures = readings(board, width) if board else ""
        foot = [spread([], [ink(figures)], width)] if figures else []
        if not (board and measures):
            self.caption(self.titled("Learning"))
            room = height - len(foot)
            rows = notice("Curves are drawn here as the board learns.", width, room)
            return [*rows, *([] for _ in range(room - len(rows))), *foot]
        counts = [point.samples for point in board.seen.curve]
        first, last = min(counts), max(counts)
        self.caption(self.titled("Learning"), f"{first:,} to {last:,} {sample_word(board)}")
        foot[:0] = [spread([], measure.legend(), width) for measure in measures]
        return _chart(measures, first, last, width, height - len(foot)) + foot


def _measures(board: Board) -> list[_Measure]:
    points, model, measures = board.seen.curve, board.seen.model, []
    if points and model and model.classifies:
        scores = [(point, point.accuracy) for point in points]
        floor = min(0.8, math.floor(min(score for _, score in scores) * 5) / 5)
        measures.append(
            _Measure("train", scores, floor, 1, "{:.0%}".format, theme.ACCENT, theme.ORANGE)
        )
    losses = [(point, point.loss) for point in points if math.isfinite(point.loss)]
    # A readout that is solved, not descended, reports no loss.
    if highest := max((loss for _, loss in losses), default=0):
        measures.append(_Measure("loss", losses, 0, highest, figure, theme.VIOLET, theme.BLUE))
    return measures


def _chart(
    measures: Sequence[_Measure], first: int, last: int, width: int, height: int
) -> list[Row]:
    if height < 1:
        return []
    left = _axis(measures[0], height, on_left=True)
    right = _axis(measures[1], height, on_left=False) if measures[1:] else [[]] * height
    plot = Plot(max(1, width - width_of(left[0] + right[0])), height)
    for measure in reversed(measures):
        span = measure.high - measure.low
        for kind, draw, colour in (
            ("train", plot.line, measure.line_colour),
            ("validate", plot.mark, measure.mark_colour),
        ):
            points = [
                ((samples - first) / max(1, last - first), (value - measure.low) / span)
                for samples, value in measure.series(kind)
            ]
            draw(points, colour)
    return [[*a, *row, *b] for a, row, b in zip(left, plot.rows(), right, strict=True)]


def _axis(measure: _Measure, rows: int, on_left: bool) -> list[Row]:
    ticks = measure.ticks(rows)
    width, colour = max(map(len, ticks)), measure.line_colour
    if on_left:
        return [[ink(t.rjust(width), colour), ink("┤" if t else "│", theme.LINE)] for t in ticks]
    return [[ink("├" if t else "│", theme.LINE), ink(t.ljust(width), colour)] for t in ticks]
