"""The live heatmap of one layer of the selected board's weights."""

from collections.abc import Hashable
from dataclasses import replace

from textual import events

from tuiconsole.boards.board import Board
from tuiconsole.boards.views import Heatmap
from tuiconsole.ui.cells import Row, ink, notice, spread
from tuiconsole.ui.explorer import keys
from tuiconsole.ui.explorer.explorer import LIVE, Explorer
from tuiconsole.ui.panes.fetched import Fetched
from tuiconsole.ui.panes.last_share import LastShare, LastShares, Picture
from tuiconsole.ui.panes.layers import Layer, layers_of
from tuiconsole.ui.panes.pane import Pane
from tuiconsole.ui.selection import Selection
from tuiconsole.ui.shades import Scale, Steady

_TALLEST_MAP = 12
_ROWS_AROUND_MAP = 3
_ROWS_LEFT_FOR_LOG = 5
_VIEWS = ("", "before the last share", "after the last share", "change in the last share")
_CHANGE = len(_VIEWS) - 1
_AROUND_EXPLORER = (4, 4)  # border and padding across; border and bars down


class WeightsPane(Pane):
    def __init__(self, selection: Selection) -> None:
        super().__init__(selection)
        self.heatmap: Heatmap | None = None
        self._fetched = Fetched[Picture](self)
        self._shares = LastShares()
        self._live: tuple[Board | None, Picture | None] = (None, None)
        self._view, self._can_compare = 0, False
        self._layer, self._shading = Layer(), Steady()
        self.explorer, self.exploring = Explorer(self), False

    def on_mount(self) -> None:
        # Not left to `sync`: a share can be over before the next frame.
        self.fleet.listeners.append(self._notice_shares)

    def on_unmount(self) -> None:
        self.fleet.listeners.remove(self._notice_shares)

    def explore(self, exploring: bool) -> None:
        """The explorer begins with the layer that is shown, and leaves its own behind."""
        if exploring and not self.exploring:
            self.explorer.turn_to(self._chosen())
        elif self.exploring and (tensor := self.explorer.tensor):
            self._layer, self._view = tensor.layer, 0
        self.exploring = exploring

    def take(self, event: events.Event) -> bool:
        """Acts on a key, or returns False to leave it to the console."""
        if self.exploring and isinstance(event, events.Key) and event.key in keys.BY_NAME:
            # Keys may come faster than frames, and each needs the viewport that the last one left.
            self._explored()
            keys.BY_NAME[event.key].act(self.explorer)
            return True
        return False

    def next_view(self) -> None:
        self._view = (self._view + 1) % len(_VIEWS)
        self.fleet.changed()

    def step_layer(self, step: int) -> None:
        """Goes back to the live weights, as a share is remembered for one layer only."""
        if len(layers := self._layers()) > 1:
            self._layer = layers[(layers.index(self._chosen()) + step) % len(layers)]
            self._view = 0
            self.fleet.changed()

    def sync(self) -> None:
        if self.exploring:
            super().sync()
            return
        self.want_rows(self._map_rows() + 1)
        board, share = self.selection.board, self._share()
        self._layer = self._chosen()
        live = self._fetch(board, self._layer) if board else None
        self._live = (board, live)
        if live:
            self.explorer.turn_to(self._layer)
            self.explorer.keep_track()
        kept = (share.before, share.after, share.change) if share else (None, None, None)
        picture = (live, *kept)[self._view]
        self.heatmap = picture.heatmap if picture and picture.layer == self._layer else None
        self._can_compare = bool(share and share.before)
        super().sync()

    def inputs(self) -> Hashable:
        if self.exploring:
            return super().inputs()
        cells = self.heatmap and self.heatmap.cells.tobytes()
        return self.titled(""), cells, self._view, self._can_compare, self._layer, self._absence()

    def draw(self, width: int, height: int) -> list[Row]:
        if self.exploring:
            return self._explored()
        heatmap, layer, room = self.heatmap, self._layer, height - 1
        self._entitle(layer.shape(heatmap, width, room) if heatmap else "", width)
        margin = layer.margin(room)
        if heatmap is None or not heatmap.cells.size or room < 1 or width <= margin:
            return notice(self._absence(), width, height)
        scale = Scale() if self._view == _CHANGE else self.explorer.scales[LIVE]
        rows = layer.draw(
            replace(heatmap, scale=scale.of(heatmap.scale)), width, room, self._shading
        )
        gap: list[Row] = [[] for _ in range(room - len(rows))]
        zero = "the share changed nothing" if self._view == _CHANGE else "nothing learned yet"
        key = scale.legend(width - margin, f"all zero: {zero}")
        return [*rows, *gap, spread([ink(" " * margin)], key, width)]

    def _explored(self) -> list[Row]:
        """At the size that the pane is about to have: a smaller one would push the view aside."""
        rows = self.explorer.draw(*(self.screen.size - _AROUND_EXPLORER))
        self.caption(self.explorer.title, self.explorer.subtitle)
        return rows

    def _entitle(self, shape: str, width: int) -> None:
        """What the upper border has no room for goes on the lower."""
        layer, view = self._layer.name, _VIEWS[self._view]
        steps = "←→ layer" if len(self._layers()) > 1 else ""
        hint = "w next view" if view else "w last share" if self._can_compare else ""
        explore = "W explore" if shape else ""
        above, below = [self.titled("Weights"), view, layer, shape], [steps, hint, explore]
        while len(above) > 2 and (not layer or len(_joined(above)) > width - 2):
            below.insert(0, above.pop())
        if len(_joined(above)) > width - 2:
            above[0] = above[0].removeprefix("Weights · ")
        for spare in (explore, steps, hint):
            if len(_joined(below)) > width - 2:
                below.remove(spare)
        self.caption(_joined(above), _joined(below))

    def _fetch(self, board: Board, layer: Layer) -> Picture | None:
        size = layer.wanted(self.size.width, max(0, self.size.height - 1))
        if min(size) <= 0:
            return None

        async def ask() -> Picture:
            return Picture(layer, await board.heatmap(*size, layer=layer.position))

        live = self._fetched.get(board, ask, lambda s: (s.revision, s.pooled), (size, layer))
        if live and self._fetched.current:
            self._shares.offer(board, live)
        return live

    def _layers(self) -> list[Layer]:
        board = self.selection.board
        return layers_of(board.seen.model if board else None)

    def _chosen(self) -> Layer:
        share, layers = self._share(), self._layers()
        wanted = share.before.layer if self._view and share and share.before else self._layer
        return wanted if wanted in layers else layers[0]

    def _share(self) -> LastShare | None:
        return self._shares.of(self.selection.board) if self.selection.board else None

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
        if board and board.connected and board.seen.model:
            return "Waiting for the board to send its weights…"
        return "The weights of the selected board appear here."

    def _map_rows(self) -> int:
        """The same number of rows for each class; the log gets those that are left over.

        Every layer gets as many as the last, so that stepping through them moves nothing.
        """
        classes = len(self._layers()[-1].labels) or 1
        room = self.column_height - _ROWS_AROUND_MAP
        if not self.has_column_alone:
            row_each = classes if classes <= room - _ROWS_LEFT_FOR_LOG else 0
            room = min(_TALLEST_MAP, max(room // 2, row_each))
        return max(1, room // classes * classes or room)


def _joined(parts: list[str]) -> str:
    return " · ".join(filter(None, parts))
