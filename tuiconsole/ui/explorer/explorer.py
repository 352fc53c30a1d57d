"""What the explorer is set to, and the panels that follow from it."""

from collections import defaultdict

from tuiconsole.boards.board import Board
from tuiconsole.ui.cells import Row, clipped, fit, ink, muted, notice, spread, window_around
from tuiconsole.ui.explorer import drawing
from tuiconsole.ui.explorer.panels import Aim, LivePanel, Panel, exact_panel
from tuiconsole.ui.explorer.readings import Readings
from tuiconsole.ui.explorer.tensors import Tensor, tensors_of
from tuiconsole.ui.explorer.viewport import Viewport
from tuiconsole.ui.panes.layers import Layer
from tuiconsole.ui.panes.pane import Pane
from tuiconsole.ui.shades import Scale, Steady

LIVE, CHANGE, BESIDE, DIFFERENCE = VIEWS = ("live", "change", "side by side", "difference")

_ROWS_AROUND = 4  # names, ruler, values, legend
_NARROWEST_PANEL = 18
_GAP = 2
_WIDEST_LEGEND = 44
# A tensor up to this size is read after every round and share, even if nobody asks for its change.
_TRACKED_BYTES = 16_384


class Explorer:
    def __init__(self, pane: Pane) -> None:
        self.view, self.viewport = LIVE, Viewport()
        self.scales = {LIVE: Scale(), CHANGE: Scale(), DIFFERENCE: Scale()}
        self.scales[BESIDE] = self.scales[LIVE]
        self.title = self.subtitle = ""
        self._pane, self.selection, self._readings = pane, pane.selection, Readings(pane)
        self._index = 0
        self._other: Board | None = None
        self._live: dict[Board, LivePanel] = {}
        self._shadings = defaultdict[int, Steady](Steady)

    @property
    def tensor(self) -> Tensor | None:
        tensors = self._tensors(self.selection.board)
        return tensors[self._index % len(tensors)] if tensors else None

    def turn_to(self, layer: Layer) -> None:
        if not (self.tensor and self.tensor.layer == layer):
            layers = [tensor.layer for tensor in self._tensors(self.selection.board)]
            self._index, self.viewport = layers.index(layer) if layer in layers else 0, Viewport()

    def step_tensor(self, step: int) -> None:
        self._index, self.viewport = self._index + step, Viewport()

    def step_view(self, step: int) -> None:
        self.view = VIEWS[(VIEWS.index(self.view) + step) % len(VIEWS)]

    def step_other(self) -> None:
        if others := self._others():
            self._other = others[(others.index(self._compared(others)) + 1) % len(others)]

    def mark(self) -> None:
        board, tensor = self.selection.board, self.tensor
        if board and tensor and (track := self._readings.of(board, tensor)):
            track.mark()
        self.view = CHANGE

    def keep_track(self) -> None:
        board, tensor = self.selection.board, self.tensor
        if board and tensor and tensor.bytes <= _TRACKED_BYTES:
            self._readings.of(board, tensor, live=False)

    def draw(self, width: int, height: int) -> list[Row]:
        board, tensor = self.selection.board, self.tensor
        self.title, self.subtitle = self._pane.titled("Weights"), ""
        if not (board and tensor):
            return notice("Select a board that has a model.", width, height)
        margin, tall = drawing.margin_for(tensor), height - _ROWS_AROUND
        if tall < 1 or width - margin < _NARROWEST_PANEL:
            return notice("The terminal is too small.", width, height)
        boards = self._beside(board, width - margin) if self.view == BESIDE else [board]
        wide = (width - margin + _GAP) // len(boards) - _GAP
        self.viewport.fit((tensor.rows, tensor.columns), tall, wide)
        aim = Aim(tensor, self.viewport.window, (2 * tall, wide), self.viewport.cursor)
        if self.view != CHANGE and self.view != DIFFERENCE:
            self.keep_track()
        panels = [self._panel(one, aim) for one in boards]
        scale = self.scales[self.view]
        reach = scale.of(max((p.heatmap.scale for p in panels if p.heatmap), default=0))
        columns = [
            [
                [ink(fit(panel.title, wide), self.selection.colour_of(one.name), bold=True)],
                *drawing.picture(panel, aim, reach, self._shadings[place], wide, tall),
                [ink(fit(panel.value if panel.heatmap else "", wide), bold=True)],
            ]
            for place, (one, panel) in enumerate(zip(boards, panels, strict=True))
        ]
        left = [ink(" " * margin), *drawing.row_names(aim, panels[0].window, tall)]
        rows = [
            [name, *(part for piece in pieces for part in (*piece, ink(" " * _GAP)))][:-1]
            for name, *pieces in zip([*left, muted(fit("╳", margin))], *columns, strict=True)
        ]
        self._entitle(aim)
        key = scale.legend(min(_WIDEST_LEGEND, width // 2), "all zero")
        place = clipped([ink(" " * margin + tensor.place(*aim.cursor))], width // 2)
        return [*rows, spread(place, key, width)]

    def _entitle(self, aim: Aim) -> None:
        tensor, (top, left, rows, columns) = aim.tensor, aim.window
        kind = "int16" if "i" in tensor.dtype else "float32"
        self.title = f"{tensor.name} · {tensor.rows}×{tensor.columns} {kind} · {self.view}"
        self.subtitle = f"rows {top}-{top + rows - 1} · columns {left}-{left + columns - 1}"

    def _panel(self, board: Board, aim: Aim) -> Panel:
        if self.view in (LIVE, BESIDE):
            return self._live.setdefault(board, LivePanel(self._pane, board)).get(aim)
        reading = f"Reading {aim.tensor.bytes:,} bytes of weights…"
        if self.view == CHANGE:
            if not (track := self._readings.of(board, aim.tensor)):
                return Panel(board.name, aim.window, absence=reading)
            title = f"{board.name}, change since {track.since}"
            return exact_panel(title, aim, track.newest.values, track.base)
        if not (others := self._others()):
            return Panel(board.name, aim.window, absence="No other board has this tensor.")
        other = self._compared(others)
        ours, theirs = (self._readings.of(one, aim.tensor) for one in (board, other))
        title = f"{board.name} − {other.name}"
        if not (ours and theirs):
            return Panel(title, aim.window, absence=reading)
        return exact_panel(title, aim, ours.newest.values, theirs.newest.values)

    def _beside(self, board: Board, width: int) -> list[Board]:
        """The selected board and the marked ones, or else all; as many of them as fit."""
        alike, marked = self._others(), self.selection.marked
        alike = [other for other in alike if other in marked] or alike
        boards = [one for one in self.selection.fleet if one is board or one in alike]
        room = max(1, (width + _GAP) // (_NARROWEST_PANEL + _GAP))
        return [boards[at] for at in window_around(boards.index(board), len(boards), room)]

    def _others(self) -> list[Board]:
        board, tensor = self.selection.board, self.tensor
        others = (one for one in self.selection.fleet if one is not board and one.connected)
        return [one for one in others if tensor in self._tensors(one)]

    def _compared(self, others: list[Board]) -> Board:
        wanted = (self._other, *self.selection.marked, *others)
        return next(board for board in wanted if board in others)

    @staticmethod
    def _tensors(board: Board | None) -> list[Tensor]:
        return tensors_of(board.seen.model if board else None)
