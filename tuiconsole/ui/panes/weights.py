"""The live heatmap of the selected board's weights."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len

from tuiconsole.boards.board import Board
from tuiconsole.boards.views import Heatmap
from tuiconsole.ui import theme
from tuiconsole.ui.cells import Row, fit, ink, muted, notice, spread, width_of
from tuiconsole.ui.panes.fetched import Fetched
from tuiconsole.ui.panes.last_share import LastShares
from tuiconsole.ui.panes.pane import Pane
from tuiconsole.ui.selection import Selection

# Blue against orange stays apart under every common colour blindness; lightness gives the size.
_NEGATIVE = (theme.SURFACE, "#1d5fa8", "#4aa3f0", "#c4e6ff")
_POSITIVE = (theme.SURFACE, "#9c4a16", "#f08c2e", "#ffe2ad")
_STEPS_BETWEEN_STOPS = 5
_WIDEST_LABEL = 12
_TALLEST_MAP = 12
_ROWS_AROUND_MAP = 3
_VIEWS = ("", "before the last share", "after the last share", "change in the last share")
_CHANGE = len(_VIEWS) - 1


def _ramp(stops: Sequence[str]) -> list[str]:
    return [
        theme.blend(stops[index], stops[index + 1], step / _STEPS_BETWEEN_STOPS)
        for index in range(len(stops) - 1)
        for step in range(1, _STEPS_BETWEEN_STOPS + 1)
    ]


_SCALE = [*reversed(_ramp(_NEGATIVE)), theme.SURFACE, *_ramp(_POSITIVE)]
_SWATCHES = [ink(" ", on=colour) for colour in _SCALE]
_ZERO = len(_SCALE) // 2


class WeightsPane(Pane):
    def __init__(self, selection: Selection) -> None:
        super().__init__(selection)
        self.heatmap: Heatmap | None = None
        self._fetched = Fetched[Heatmap](self)
        self._shares = LastShares()
        self._live: tuple[Board | None, Heatmap | None] = (None, None)
        self._view, self._can_compare = 0, False

    def on_mount(self) -> None:
        # Not left to `sync`: a share can be over before the next frame.
        self.fleet.listeners.append(self._notice_shares)

    def on_unmount(self) -> None:
        self.fleet.listeners.remove(self._notice_shares)

    def next_view(self) -> None:
        self._view = (self._view + 1) % len(_VIEWS)
        self.fleet.changed()

    def sync(self) -> None:
        self.want_rows(self._map_rows() + 1)
        board, live = self.selection.board, None
        size = (self.size.height - 1, self.size.width - self._margin())
        if board and min(size) > 0:
            live = self._fetched.get(
                board, lambda: board.heatmap(*size), lambda s: (s.revision, s.pooled, size)
            )
            if live and self._fetched.current:
                self._shares.offer(board, live)
        self._live = (board, live)
        share = self._shares.of(board) if board else None
        kept = (share.before, share.after, share.change) if share else (None, None, None)
        self.heatmap = (live, *kept)[self._view]
        self._can_compare = bool(share and share.before)
        super().sync()

    def inputs(self) -> Hashable:
        cells = self.heatmap and self.heatmap.cells.tobytes()
        return (
            self.titled(""),
            cells,
            self._view,
            self._can_compare,
            self._labels(),
            self._absence(),
        )

    def draw(self, width: int, height: int) -> list[Row]:
        heatmap, margin, labels = self.heatmap, self._margin(), self._labels()
        shape = "{} classes × {} inputs".format(*heatmap.full_shape) if heatmap else ""
        hint = "w next view" if self._view else "w last share" if self._can_compare else ""
        title = " · ".join(filter(None, (self.titled("Weights"), _VIEWS[self._view])))
        self.caption(title, " · ".join(filter(None, (shape, hint))))
        if heatmap is None or not heatmap.cells.size or not labels:
            return notice(self._absence(), width, height)
        levels = np.nan_to_num(heatmap.cells / (heatmap.scale or 1)).clip(-1, 1)
        count, columns = levels.shape
        across = np.arange(width - margin) * columns // (width - margin)
        swatches = _shades(levels[:, across])
        tall = max(1, (height - 1) // count)
        rows: list[Row] = []
        for index, line in enumerate(swatches.tolist()):
            cells = [_SWATCHES[level] for level in line]
            label = _row_label(labels, index, count)
            for y in range(tall):
                name = label if y == (tall - 1) // 2 else ""
                rows.append([ink(fit(name, margin - 1, right=True) + " "), *cells])
        gap: list[Row] = [[] for _ in range(height - 1 - len(rows))]
        zero = "the share changed nothing" if self._view == _CHANGE else "nothing learned yet"
        legend = _legend(heatmap, width - margin) if heatmap.scale else [muted(f"all zero: {zero}")]
        return [*rows, *gap, spread([ink(" " * margin)], legend, width)]

    def _notice_shares(self) -> None:
        shown, live = self._live
        for board in self.fleet:
            self._shares.notice(board, live if board is shown else None)

    def _absence(self) -> str:
        board = self.selection.board
        if board and not board.speaks_frames:
            return "A plain terminal does not report its weights."
        if self._view and self._can_compare:
            return "This appears once a share has ended, if the pane keeps its size."
        if self._view:
            return "Keep a board selected while it shares, to compare its weights."
        return "The weights of the selected board appear here."

    def _map_rows(self) -> int:
        """The same number of rows for each class; the log gets those that are left over."""
        room = self.column_height - _ROWS_AROUND_MAP
        if not self.has_column_alone:
            room = min(_TALLEST_MAP, room // 2)
        classes = len(self._labels()) or 1
        return max(1, room // classes * classes or room)

    def _labels(self) -> tuple[str, ...]:
        board = self.selection.board
        return board.seen.model.labels if board and board.seen.model else ()

    def _margin(self) -> int:
        return min(_WIDEST_LABEL, max(map(cell_len, self._labels()), default=0)) + 1


def _shades(levels: NDArray[np.floating]) -> NDArray[np.int_]:
    """By square root, or a few large weights would leave all the others dark."""
    steps = np.rint(np.sign(levels) * np.sqrt(np.abs(levels)) * _ZERO)
    return np.asarray(steps + _ZERO, np.int_)


def _row_label(labels: Sequence[str], row: int, rows: int) -> str:
    """A row that stands for several classes names its first, and counts the others."""
    first, end = (index * len(labels) // rows for index in (row, row + 1))
    return labels[first] if end - first <= 1 else f"+{end - first - 1} {labels[first]}"


def _legend(heatmap: Heatmap, width: int) -> Row:
    low, high = muted(f"{-heatmap.scale:.3g} "), muted(f" {heatmap.scale:+.3g}")
    side = max(1, (width - width_of([low, high]) - 3) // 2)
    bar = [ink("━", _SCALE[shade]) for shade in _shades(np.linspace(-1, 1, 2 * side))]
    return [low, *bar[:side], muted(" 0 "), *bar[side:], high]
