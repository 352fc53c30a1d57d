"""A model's tensors, and how their exact values are read from a board."""

from typing import NamedTuple

import numpy as np

from tuiconsole.boards.board import Board
from tuiconsole.boards.views import Weights
from tuiconsole.errors import LinkError
from tuiconsole.profiles.models import Model
from tuiconsole.ui.panes.layers import Layer, layers_of


class Tensor(NamedTuple):
    layer: Layer
    first: int  # among all of the model's weights
    rows: int
    columns: int
    dtype: str
    biases: bool = False

    @property
    def name(self) -> str:
        return f"{self.layer.name or 'readout'} {'biases' if self.biases else 'weights'}"

    @property
    def bytes(self) -> int:
        return self.rows * self.columns * np.dtype(self.dtype).itemsize

    def place(self, row: int, column: int) -> str:
        layer = self.layer
        unit = "kernel" if layer.kernel else "unit"
        whose = f"class {layer.labels[row]}" if layer.labels else f"{unit} {row}"
        if self.biases:
            return whose
        if layer.kernel:
            return "{}, y {} x {} channel {}".format(whose, *np.unravel_index(column, layer.kernel))
        return f"{whose}, input {column}"

    async def read(self, board: Board) -> Weights:
        values = await board.weights_from(self.first, self.rows * self.columns)
        if values.size != self.rows * self.columns:
            raise LinkError(f"{board.name} changed its model while it was read.")
        return values.reshape(self.rows, self.columns)

    async def read_one(self, board: Board, row: int, column: int) -> Weights:
        return await board.weights_from(self.first + row * self.columns + column, 1)


def tensors_of(model: Model | None) -> list[Tensor]:
    if model is None:
        return []
    layers, dtype = layers_of(model), model.weight_type.str
    if model.echo_state:
        return [Tensor(layers[0], 0, len(model.labels), model.echo_state.width, dtype)]
    found = []
    for layer in layers:
        span, fan_in = model.spans[layer.position], model.layers[layer.position].fan_in
        found.append(Tensor(layer, span.start, layer.units, fan_in, dtype))
        found.append(Tensor(layer, span.stop - layer.units, layer.units, 1, dtype, biases=True))
    return found


def exactly(value: np.generic) -> str:
    """With the fewest digits that name this number and no other."""
    return str(value) if str(value).startswith(("-", "n")) or not value else f"+{value!s}"
