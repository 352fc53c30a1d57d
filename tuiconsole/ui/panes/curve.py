"""The selected board's learning curve."""

import math
from collections.abc import Hashable, Sequence

from tuiconsole.boards.views import CurvePoint
from tuiconsole.ui import theme
from tuiconsole.ui.braille import Plot
from tuiconsole.ui.cells import Row, ink, muted, notice, spread
from tuiconsole.ui.panes.pane import Pane

_AXIS_WIDTH = len("100%┤")


class CurvePane(Pane):
    def inputs(self) -> Hashable:
        points = self._points()
        return self.titled(""), len(points), points[-1] if points else None

    def draw(self, width: int, height: int) -> list[Row]:
        points = self._points()
        first = min((point.samples for point in points), default=0)
        last = max((point.samples for point in points), default=0)
        self.caption(self.titled("Learning"), f"{first:,} to {last:,} windows" if points else "")
        if not points or width <= _AXIS_WIDTH or height < 2:
            return notice("Accuracy is drawn here as the board learns.", width, height)
        floor = min(0.8, math.floor(min(point.accuracy for point in points) * 5) / 5)
        plot, legend = Plot(width - _AXIS_WIDTH, height - 1), []
        for kind, sign, colour, draw in (
            ("train", "─", theme.ACCENT, plot.line),
            ("validate", "●", theme.ORANGE, plot.mark),
        ):
            if series := [point for point in points if point.kind == kind]:
                xs = [(point.samples - first) / max(1, last - first) for point in series]
                ys = [(point.accuracy - floor) / (1 - floor) for point in series]
                draw(list(zip(xs, ys, strict=True)), colour)
                latest = ink(f"{series[-1].accuracy:.0%}", colour, bold=True)
                legend += [ink(f" {sign} ", colour), muted(f"{kind} "), latest]
        rows = [[*_tick(y, height - 1, floor), *row] for y, row in enumerate(plot.rows())]
        return [*rows, spread([], legend, width)]

    def _points(self) -> Sequence[CurvePoint]:
        board = self.selection.board
        return board.seen.curve if board else ()


def _tick(y: int, rows: int, floor: float) -> Row:
    if y not in (0, rows // 2, rows - 1):
        return [ink("│".rjust(_AXIS_WIDTH), theme.LINE)]
    return [muted(f"{1 - (1 - floor) * y / max(1, rows - 1):4.0%}"), ink("┤", theme.LINE)]
