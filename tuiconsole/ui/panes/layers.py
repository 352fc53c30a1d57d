"""The layers of a model that have weights, and how the weights pane asks for and draws each."""

import math
from typing import NamedTuple

from rich.cells import cell_len

from tuiconsole.boards.views import Heatmap
from tuiconsole.profiles.models import Model
from tuiconsole.ui import tiles
from tuiconsole.ui.cells import Row, distinct, fit, ink
from tuiconsole.ui.shades import Shading, painted, shades, stretched

_WIDEST_LABEL = 12
# Tiles need every weight, again and again while the board learns.
_MOST_TILED_WEIGHTS = 4096


class Layer(NamedTuple):
    position: int = 0  # among all of the model's layers, pools too
    name: str = ""  # none for a readout, which is the only layer
    labels: tuple[str, ...] = ()  # if a row is a class
    kernel: tiles.Kernel | None = None
    units: int = 0

    def wanted(self, width: int, height: int) -> tuple[int, int]:
        """The rows and columns to ask a board for, to fill this many cells."""
        if self.kernel and self._tiles(width, height):
            return self.units, math.prod(self.kernel)
        return height if self.labels else 2 * height, width - self.margin(height)

    def margin(self, height: int) -> int:
        names = self._row_names(min(height, len(self.labels)))
        return min(_WIDEST_LABEL, max(map(cell_len, names))) + 1 if names else 0

    def shape(self, heatmap: Heatmap, width: int, height: int) -> str:
        rows, columns = heatmap.full_shape
        if not self.kernel:
            return f"{rows} {'classes' if self.labels else 'units'} × {columns:,} inputs"
        shown = self._tiles(width, height) or rows
        count = f"{shown} of {rows} kernels" if shown < rows else f"{rows} kernels"
        return f"{count}, {'×'.join(map(str, self.kernel))}"

    def draw(
        self, heatmap: Heatmap, width: int, height: int, shading: Shading = shades
    ) -> list[Row]:
        pixels, margin = shading(heatmap.cells, heatmap.scale), self.margin(height)
        if self.kernel and pixels.shape == heatmap.full_shape and self._tiles(width, height):
            return painted(tiles.tiled(pixels, self.kernel, 2 * height, width))
        if not self.labels:
            return painted(stretched(pixels, 2 * height, width))
        count = min(len(pixels), height)
        tall, names = height // count, [""] * height
        names[(tall - 1) // 2 : count * tall : tall] = self._row_names(count)
        rows = painted(stretched(pixels, count, width - margin).repeat(2 * tall, 0))
        return [
            [ink(fit(name, margin - 1, right=True) + " "), *row]
            for name, row in zip(names, rows, strict=False)
        ]

    def _tiles(self, width: int, height: int) -> int:
        """How many tiles fit; none if the layer is to be drawn as a matrix."""
        if not self.kernel or self.units * math.prod(self.kernel) > _MOST_TILED_WEIGHTS:
            return 0
        return tiles.capacity(self.kernel, 2 * height, width)

    def _row_names(self, rows: int) -> list[str]:
        """A row that stands for several classes names its first, and counts the others."""
        names, labels = [], distinct(self.labels, _WIDEST_LABEL)
        for row in range(rows):
            first, end = (index * len(self.labels) // rows for index in (row, row + 1))
            names.append((f"+{end - first - 1} " if end - first > 1 else "") + labels[first])
        return names


def layers_of(model: Model | None) -> list[Layer]:
    if model is None or model.echo_state:
        return [Layer(labels=model.labels if model else ())]
    placed = model.layers
    return [
        Layer(
            position,
            f"{layer.kind} {position + 1}/{len(placed)}",
            model.labels if model.classifies and position == len(placed) - 1 else (),
            (*layer.size, layer.takes[2]) if layer.kind == "conv" else None,
            layer.gives[2],
        )
        for position, layer in enumerate(placed)
        if layer.has_weights
    ]
