"""The panes of the capture screen: the live signal, and the classes."""

from itertools import cycle

import numpy as np

from tuiconsole.capture.session import Capture, Phase
from tuiconsole.data.columns import quantity_of
from tuiconsole.data.labels import label_key
from tuiconsole.data.quantities import STANDARD
from tuiconsole.ui import theme
from tuiconsole.ui.braille import Plot
from tuiconsole.ui.cells import Row, clipped, fit, highlighted, ink, muted, spread
from tuiconsole.ui.panes.pane import Canvas

CLASS_KEYS = "1234567890"

_COLOURS = (theme.ACCENT, theme.ORANGE, theme.VIOLET, theme.GREEN, theme.BLUE, theme.RED)
# So that the noise of a sensor at rest does not fill the plot.
_LEAST_SPAN = {"acc": 1.0, "gyr": 50.0, "mag": 20.0}
_AXIS_WIDTH = 7


class SignalPane(Canvas):
    """A plot for each sensor, as their units differ."""

    def __init__(self, capture: Capture) -> None:
        super().__init__()
        self._capture = capture

    def draw(self, width: int, height: int) -> list[Row]:
        source = self._capture.source
        self.caption(f"{source.board.name} · {source.description}", f"{source.rate_hz:g} Hz")
        groups: dict[str | None, list[int]] = {}
        for index, channel in enumerate(source.channels):
            groups.setdefault(quantity_of(channel), []).append(index)
        return [
            row
            for quantity, columns in groups.items()
            for row in self._sensor(quantity, columns, width, height // len(groups))
        ]

    def _sensor(
        self, quantity: str | None, columns: list[int], width: int, height: int
    ) -> list[Row]:
        capture = self._capture
        coloured = list(zip(columns, cycle(_COLOURS)))
        legend = [muted(fit(STANDARD.get(quantity or "", ""), _AXIS_WIDTH - 1, right=True) + " ")]
        legend += [ink(f" ━ {capture.source.channels[i]}", colour) for i, colour in coloured]
        trace, room = capture.trace[-capture.trace_rows :], width - _AXIS_WIDTH
        if height < 2 or room < 2 or not len(trace):
            return [clipped(legend, width), *([] for _ in range(height - 1))]
        low, high = float(trace[:, columns].min()), float(trace[:, columns].max())
        margin = max(0.0, _LEAST_SPAN.get(quantity or "", 1e-6) - (high - low)) / 2
        low, high = low - margin, high + margin
        shown = np.arange(len(trace))[:: max(1, capture.trace_rows // (4 * room))]
        across = (1 - (len(trace) - 1 - shown) / capture.trace_rows).tolist()
        plot = Plot(room, height - 1)
        for column, colour in coloured:
            heights = (trace[shown, column].astype(np.float64) - low) / (high - low)
            plot.line(list(zip(across, heights.tolist(), strict=True)), colour)
        ticks = {0: f"{high:.3g}", height - 2: f"{low:.3g}"}
        return [clipped(legend, width)] + [
            [muted(fit(ticks.get(y, ""), _AXIS_WIDTH - 1, right=True)), ink("│", theme.LINE), *row]
            for y, row in enumerate(plot.rows())
        ]


class ClassesPane(Canvas):
    """Ten classes at a time are on the number keys."""

    def __init__(self, capture: Capture) -> None:
        super().__init__()
        self._capture, self._first = capture, 0

    @property
    def keyed(self) -> dict[str, str]:
        labels = self._capture.labels
        return dict(zip(CLASS_KEYS, labels[self._first :] or labels, strict=False))

    def turn_page(self) -> None:
        following = self._first + len(CLASS_KEYS)
        self._first = following if following < len(self._capture.labels) else 0

    def draw(self, width: int, height: int) -> list[Row]:
        capture = self._capture
        self.caption("Classes", "tab for more" if len(capture.labels) > len(CLASS_KEYS) else "")
        rows: list[Row] = [spread([], [muted("takes")], width)]
        for key, label in self.keyed.items():
            predicted = label == capture.prediction
            name = ink(fit(label, width - 8), theme.GREEN if predicted else theme.TEXT)
            count = ink(str(capture.counts[label_key(label)]))
            row = spread([ink(f"{key} ", theme.ACCENT, bold=True), name], [count], width)
            taking = capture.phase is not Phase.WATCHING and label == capture.label
            rows.append(highlighted(row, width) if taking else row)
        rows += [[], *self._prediction(width)]
        settings = [
            f"take {capture.seconds:.3g} s",
            f"countdown {capture.countdown:g} s",
            f"kept in {capture.folder.resolve().name}/" if capture.folder else "not kept on disk",
        ]
        rows += [[] for _ in range(height - len(rows) - len(settings))]
        return rows + [[muted(fit(setting, width))] for setting in settings]

    def _prediction(self, width: int) -> list[Row]:
        capture = self._capture
        if capture.pupil is None:
            return [[muted("No board learns.")]]
        board = capture.pupil.board
        waiting = muted("listening…" if board.trained else "nothing yet")
        predicted = ink(fit(capture.prediction, width), theme.GREEN, bold=True)
        heading = muted(fit(f"{board.name} predicts", width))
        return [[heading], [predicted if capture.prediction else waiting]]
