"""What the explorer shows of one board: a picture, and the exact value under the cursor."""

from typing import NamedTuple

import numpy as np

from tuiconsole.boards.board import Board
from tuiconsole.boards.views import Heatmap, Weights, Window
from tuiconsole.ui.explorer.tensors import Tensor, exactly
from tuiconsole.ui.panes.fetched import Fetched
from tuiconsole.ui.panes.pane import Pane


class Aim(NamedTuple):
    tensor: Tensor
    window: Window
    size: tuple[int, int]  # the most pixels, down and across
    cursor: tuple[int, int]


class Panel(NamedTuple):
    title: str
    window: Window  # the picture's, which may lag behind the viewport's
    heatmap: Heatmap | None = None
    value: str = "…"
    absence: str = "Waiting for the board…"


def exact_panel(title: str, aim: Aim, values: Weights, less: Weights | None = None) -> Panel:
    """A difference is taken before shrinking: that of two shrunk pictures would mean nothing."""
    value = exactly(values[aim.cursor])
    if less is not None:
        # 16-bit integers could overflow.
        values = np.subtract(values, less, dtype=np.int32 if values.dtype.kind == "i" else None)
        value = f"{exactly(values[aim.cursor])} = {value} − {exactly(less[aim.cursor])}"
    return Panel(title, aim.window, Heatmap.of(values, *aim.size, aim.window), value)


class LivePanel:
    """The board shrinks the window, so a large tensor costs the link no more than a small one."""

    def __init__(self, pane: Pane, board: Board) -> None:
        self._board = board
        self._picture = Fetched[tuple[Aim, Heatmap]](pane)
        self._value = Fetched[tuple[Aim, Weights]](pane)

    def get(self, aim: Aim) -> Panel:
        board, tensor = self._board, aim.tensor

        async def picture() -> tuple[Aim, Heatmap]:
            if tensor.biases:
                return aim, Heatmap.of(await tensor.read(board), *aim.size, aim.window)
            return aim, await board.heatmap(*aim.size, tensor.layer.position, aim.window)

        async def value() -> tuple[Aim, Weights]:
            return aim, await tensor.read_one(board, *aim.cursor)

        read = self._value.get(board, value, lambda s: (s.revision, s.pooled), wish=aim)
        drawn = self._picture.get(board, picture, lambda s: (s.revision, s.pooled), wish=aim[:3])
        panel = Panel(board.name, aim.window)
        if not board.connected:
            panel = panel._replace(absence=f"{board.name} is not connected.")
        if read and read[0] == aim and read[1].size:
            panel = panel._replace(value=exactly(read[1][0]))
        if drawn and drawn[0].tensor == tensor:
            panel = panel._replace(window=drawn[0].window, heatmap=drawn[1])
        return panel
