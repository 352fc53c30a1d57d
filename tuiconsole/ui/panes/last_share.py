"""A board's heatmap before and after its last share."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tuiconsole.boards.board import Board
from tuiconsole.boards.views import Heatmap
from tuiconsole.ui.panes.layers import Layer

# The steps of `share all` follow each other closely, and count as one share.
_SAME_SHARE_SECONDS = 2


class Picture(NamedTuple):
    layer: Layer
    heatmap: Heatmap


@dataclass
class LastShare:
    before: Picture | None
    learned: tuple[int, int]  # the board's model and its own windows, which a share leaves alone
    active_at: float
    under_way: bool = True
    after: Picture | None = None

    @property
    def change(self) -> Picture | None:
        if not (self.before and self.after):
            return None
        before, after = self.before.heatmap, self.after.heatmap
        if before.cells.shape != after.cells.shape:
            return None
        cells = after.cells - before.cells
        scale = float(np.abs(cells).max(initial=0))
        return Picture(self.after.layer, Heatmap(cells, scale, after.full_shape))


class LastShares:
    def __init__(self) -> None:
        self._of: dict[Board, LastShare] = {}
        self._ended: dict[Board, int] = {}

    def of(self, board: Board) -> LastShare | None:
        share, status = self._of.get(board), board.seen.status
        return share if share and status and status.model == share.learned[0] else None

    def notice(self, board: Board, shown: Picture | None) -> None:
        """Call it on every change, with the board's heatmap if that is on the screen."""
        if (status := board.seen.status) is None:
            return
        # A board's own share may begin and end between two polls; then only the count moves.
        ended, self._ended[board] = self._ended.get(board, status.shares), status.shares
        share, learned, now = self._of.get(board), (status.model, status.samples), time.monotonic()
        if not (_sharing(board) or ended != status.shares):
            if share and share.under_way:
                share.active_at, share.under_way = now, False
            return
        recent = share and (share.under_way or now - share.active_at < _SAME_SHARE_SECONDS)
        if share and recent and share.learned == learned:
            share.active_at, share.after, share.under_way = now, None, True
        else:
            self._of[board] = LastShare(shown, learned, now)

    def offer(self, board: Board, current: Picture) -> None:
        """The first heatmap that is up to date once the share is over is the one after it."""
        share = self.of(board)
        if not (share and share.before and share.before.layer == current.layer):
            return
        if share.after is None and not _sharing(board):
            share.after, share.under_way = current, False


def _sharing(board: Board) -> bool:
    status = board.seen.status
    return board.activity.startswith("share") or bool(status and status.sharing)
