"""The `[network]` table of a model, and the shapes that its layers make."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta

from tuiconsole.profiles import files
from tuiconsole.wire import messages as wire

Shape = tuple[int, int, int]  # height, width, channels
Offset = Annotated[float, Meta(ge=-1e6, le=1e6)]
Scale = Annotated[float, Meta(gt=0, le=1e9)]
Side = Annotated[int, Meta(ge=1, le=255)]

# In the order of the firmware's enumerations.
KINDS = ("dense", "conv", "pool")
ACTIVATIONS = ("linear", "sigmoid", "tanh", "relu", "softmax")
LOSSES = ("cross-entropy", "binary-cross-entropy", "mse")

_POOLS = ("pool",)  # the kinds that keep their channels, and have no weights
_MAX_LAYERS = 12
_BY_CHANNEL = ("input_offset", "input_scale")
_MAX_VALUES = 16_000_000
_MAX_UNITS = 65_535
_ACTIVATION_FOR = {"cross-entropy": "softmax", "binary-cross-entropy": "sigmoid"}


class Layer(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    kind: str
    units: Annotated[int, Meta(ge=0, le=_MAX_UNITS)] = 0  # or kernels; the last layer's follow
    # msgspec crashes on a union of a constrained number and a tuple of fixed length.
    size: Side | Annotated[tuple[Side, ...], Meta(min_length=2, max_length=2)] | None = None
    stride: Side | None = None
    activation: str = "linear"

    def __post_init__(self) -> None:
        files.require_one_of("kind", self.kind, KINDS)
        files.require_one_of("activation", self.activation, ACTIVATIONS)


Layers = Annotated[tuple[Layer, ...], Meta(min_length=1, max_length=_MAX_LAYERS)]


class Placed(NamedTuple):
    """A layer with nothing left to defaults."""

    kind: str
    activation: str
    size: tuple[int, int]
    stride: int
    takes: Shape
    gives: Shape

    @property
    def has_weights(self) -> bool:
        return self.kind not in _POOLS

    @property
    def fan_in(self) -> int:
        """The weights of one unit or kernel."""
        if not self.has_weights:
            return 0
        return math.prod(self.takes if self.kind == "dense" else (*self.size, self.takes[2]))

    @property
    def largest_array(self) -> int:
        return max(math.prod(self.takes), math.prod(self.gives), self.fan_in * self.gives[2])


class Network(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    layers: Layers
    loss: str = "cross-entropy"
    reconstructs: bool = False
    learning_rate: Annotated[float, Meta(gt=1e-12, le=1e6)] = 0.01
    momentum: Annotated[float, Meta(ge=0, le=0.9999)] = 0.0
    input_offset: Offset | tuple[Offset, ...] = 0.0
    input_scale: Scale | tuple[Scale, ...] = 1.0
    standardise: bool = False  # the first examples set the two above, and clear this

    def __post_init__(self) -> None:
        files.require_one_of("loss", self.loss, LOSSES)
        if self.reconstructs and self.loss == "cross-entropy":
            raise ValueError("a network that `reconstructs` needs mse or binary-cross-entropy")

    def place(self, shape: Shape, classes: int) -> list[Placed]:
        """Raises ValueError, naming the layer that does not fit."""
        outputs = math.prod(shape) if self.reconstructs else classes
        return place_layers(
            self.layers, shape, lambda layer, last: self._units(layer, outputs if last else None)
        )

    def encode(self, shape: Shape, placed: list[Placed]) -> bytes:
        encoded: dict[str, Any] = {
            "loss": LOSSES.index(self.loss),
            "layers": encode_layers(placed),
        }
        encoded |= encode_scaling(self.input_offset, self.input_scale, shape)
        return wire.NetworkSettings(*shape, **msgspec.structs.asdict(self) | encoded).encode()

    def _units(self, layer: Layer, outputs: int | None) -> int:
        """Of a layer that suits its place. `outputs` is given for the last layer."""
        if layer.activation == "softmax" and (outputs is None or self.loss != "cross-entropy"):
            raise ValueError("softmax is for the last layer, with the cross-entropy loss")
        if outputs is None:
            return layer.units
        if layer.kind != "dense":
            raise ValueError("the last layer must be dense")
        if layer.units not in (0, outputs) or outputs > _MAX_UNITS:
            wanted = "inputs to reconstruct" if self.reconstructs else "labels"
            raise ValueError(f"it has {layer.units} units for {outputs} {wanted}")
        if layer.activation != (needed := _ACTIVATION_FOR.get(self.loss, layer.activation)):
            raise ValueError(f"the {self.loss} loss needs the {needed} activation")
        return outputs


def place_layers(
    layers: Sequence[Layer], shape: Shape, units_of: Callable[[Layer, bool], int]
) -> list[Placed]:
    """`units_of` is told which layer is the last, and may refuse one with ValueError."""
    placed = []
    for number, layer in enumerate(layers, 1):
        try:
            placed.append(_place(layer, shape, units_of(layer, number == len(layers))))
            if placed[-1].largest_array > _MAX_VALUES:
                raise ValueError(f"it has {placed[-1].largest_array:,} values, past any board")
        except ValueError as error:
            raise ValueError(f"layer {number} ({layer.kind}): {error}") from None
        shape = placed[-1].gives
    return placed


def _place(layer: Layer, shape: Shape, units: int) -> Placed:
    if layer.kind in _POOLS and (units or layer.activation != "linear"):
        raise ValueError("a pool has no `units` and no `activation`")
    if layer.kind not in _POOLS and not units:
        raise ValueError("it needs `units`")
    if layer.kind == "dense":
        if layer.size or layer.stride:
            raise ValueError("a dense layer has no `size` and no `stride`")
        return Placed(layer.kind, layer.activation, (0, 0), 0, shape, (1, 1, units))
    if layer.size is None:
        raise ValueError("it needs `size`")
    rows, columns = (layer.size, layer.size) if isinstance(layer.size, int) else layer.size
    height, width, channels = shape
    if rows > height or columns > width:
        raise ValueError(f"its {rows}×{columns} window is larger than its {height}×{width} input")
    stride = layer.stride or (max(rows, columns) if layer.kind in _POOLS else 1)
    gives = ((height - rows) // stride + 1, (width - columns) // stride + 1, units or channels)
    return Placed(layer.kind, layer.activation, (rows, columns), stride, shape, gives)


def encode_layers(placed: Iterable[Placed]) -> bytes:
    return b"".join(
        wire.LayerSettings(
            KINDS.index(layer.kind),
            ACTIVATIONS.index(layer.activation),
            layer.gives[2] if layer.has_weights else 0,
            *layer.size,
            layer.stride,
        ).encode()
        for layer in placed
    )


def decode_layers(raw: bytes) -> list[dict[str, Any]]:
    return [
        {"kind": KINDS[s.kind], "units": s.units, "activation": ACTIVATIONS[s.activation]}
        | ({"size": (s.rows, s.columns), "stride": s.stride} if s.stride else {})
        for s in wire.LayerSettings.decode_all(raw)
    ]


def decode(raw: bytes) -> dict[str, Any]:
    settings = wire.NetworkSettings.decode(raw)
    layers = decode_layers(settings.layers)
    layers[-1]["units"] = 0
    table: dict[str, Any] = files.as_typed(settings) | {
        "loss": LOSSES[settings.loss],
        "layers": layers,
    }
    return {"input": decode_input(table), "network": table}


def encode_scaling(offset: object, scale: object, shape: Shape) -> dict[str, Any]:
    encoded = {}
    for key, setting in zip(_BY_CHANNEL, (offset, scale), strict=True):
        values = np.atleast_1d(np.asarray(setting, "<f4"))
        if len(values) not in (1, shape[2]):
            raise ValueError(f"`{key}` has {len(values)} values for {shape[2]} channels")
        encoded[key] = values.tobytes()
    return encoded


def decode_input(table: dict[str, Any]) -> list[int]:
    """Takes the input's shape out of decoded settings, and turns their scaling into numbers."""
    for key in _BY_CHANNEL:
        values = np.frombuffer(table[key], "<f4").astype(str).astype(float).tolist()
        table[key] = values if values[1:] else values[0]
    shape = [table.pop(side) for side in ("height", "width", "channels")]
    return shape[2:] if shape[:2] == [1, 1] else shape
