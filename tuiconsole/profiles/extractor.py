"""The `[dfa.extractor]` table of a model: frozen convolutions and pools, in integers."""

from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np

from tuiconsole.profiles.network import Layer, Layers, Placed, Shape, place_layers

# These three and `kernel_record` mirror learn/extractor.h.
GAIN_BITS = 24
LEVELS = 256
TABULATED = ("sigmoid", "tanh")


class Extractor(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    layers: Layers
    weights: bytes  # for each convolution its kernels' records, then its table if it has one
    trained_on: str = ""

    def place(self, shape: Shape) -> list[Placed]:
        """Raises ValueError if the layers do not fit the shape, or the weights the layers."""
        placed = place_frozen(self.layers, shape)
        if len(self.weights) != (size := frozen_size(placed)):
            raise ValueError(
                f"the extractor has {len(self.weights):,} bytes of `weights`, but its layers need "
                f"{size:,} on inputs of {'×'.join(map(str, shape))}; "
                "`tuiconsole quantise` makes one for other channels or layers"
            )
        return placed


def place_frozen(layers: tuple[Layer, ...], shape: Shape) -> list[Placed]:
    try:
        return place_layers(layers, shape, _kernels)
    except ValueError as error:
        raise ValueError(f"the extractor's {error}") from None


def kernel_record(layer: Placed) -> np.dtype[Any]:
    padded = -(-layer.fan_in // 4) * 4
    return np.dtype([("bias", "<i4"), ("gain", "<u4"), ("weights", "i1", (padded,))])


def frozen_size(placed: Iterable[Placed]) -> int:
    return sum(
        layer.gives[2] * kernel_record(layer).itemsize + LEVELS * (layer.activation in TABULATED)
        for layer in placed
        if layer.kind == "conv"
    )


def _kernels(layer: Layer, _last: bool) -> int:
    if layer.kind not in ("conv", "pool") or layer.activation == "softmax":
        raise ValueError("only convolutions and pools can be frozen, and none with softmax")
    return layer.units
