"""A 200 by 784 heatmap that drifts by 1% on every key: `drifting_heatmap.py static|COLOURS`.

`static` is the plain way, a `Static` with truecolor text. The other is the console's own drawing
and output. Both shrink the weights in every frame, which in the console the board does.
"""

import itertools
import sys
from typing import cast

import numpy as np
from rich.style import Style
from rich.text import Text
from textual.app import App, ComposeResult
from textual.widgets import Static

from tuiconsole.boards.views import Heatmap
from tuiconsole.ui.cells import Row
from tuiconsole.ui.panes.layers import Layer
from tuiconsole.ui.panes.pane import Canvas
from tuiconsole.ui.shades import SCALE, Steady, shades
from tuiconsole.ui.terminal.look import Colours, Look
from tuiconsole.ui.terminal.output import PacedApp

WIDTH, HEIGHT = 100, 30
_DICE = np.random.default_rng(0)
_WEIGHTS = _DICE.standard_normal((200, 784), np.float32)
# Drawn beforehand, as random numbers would cost more than the frame.
_STEPS = itertools.cycle(0.01 * _DICE.standard_normal((128, 200, 784), np.float32))


def drifted() -> Heatmap:
    np.add(_WEIGHTS, next(_STEPS), out=_WEIGHTS)
    return Heatmap.of(_WEIGHTS, 2 * HEIGHT, WIDTH)


class Plain(App[None]):
    def compose(self) -> ComposeResult:
        yield Static()

    def on_key(self) -> None:
        heatmap, text = drifted(), Text()
        pixels = shades(heatmap.cells, heatmap.scale).tolist()
        for upper, lower in zip(pixels[::2], pixels[1::2], strict=True):
            for above, below in zip(upper, lower, strict=True):
                text.append("▀", Style(color=SCALE[above], bgcolor=SCALE[below]))
            text.append("\n")
        self.query_one(Static).update(text[:-1])


class Picture(Canvas):
    shading = Steady()

    def draw(self, width: int, height: int) -> list[Row]:
        return Layer().draw(drifted(), width, height, self.shading)


class Ours(PacedApp):
    def compose(self) -> ComposeResult:
        yield Picture()

    def on_key(self) -> None:
        self.query_one(Picture).sync()


if __name__ == "__main__":
    (Plain() if sys.argv[1] == "static" else Ours(Look(cast(Colours, sys.argv[1])))).run()
