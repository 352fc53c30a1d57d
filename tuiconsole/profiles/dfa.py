"""The `[dfa]` table of a model: TIFeD, which learns in integers by direct feedback alignment."""

import math
import zlib
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta

from tuiconsole.profiles import files, network
from tuiconsole.profiles.extractor import Extractor
from tuiconsole.profiles.network import Offset, Placed, Scale, Shape
from tuiconsole.wire import messages as wire

Count = Annotated[int, Meta(ge=1, le=65_535)]

# A description stores a place in these, so a new entry goes last.
AVERAGES = ("batch", "epoch", "buffer")
MERGES = ("weighted", "integer", "median")

_MAX_LAYERS = 8
_MAX_INPUTS = 65_535


class DfaLayer(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    units: Annotated[int, Meta(ge=0, le=65_535)] = 0  # the last layer's follow from the labels
    rate_divisor: Annotated[int, Meta(ge=1, le=1_000_000)] = 2048
    divisor: Count = 256
    feedback: Annotated[int, Meta(ge=0, le=32_767)] = 0  # 0 stands for the published range


class Dfa(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    layers: Annotated[tuple[DfaLayer, ...], Meta(min_length=1, max_length=_MAX_LAYERS)]
    buffer: Count = 50
    buffer_epochs: Annotated[int, Meta(ge=1, le=1000)] = 5
    average: str = "buffer"
    average_every: Count = 1
    merge: str = "weighted"
    look_ahead: Annotated[int, Meta(ge=0, le=95)] = 0  # per cent
    roll_back: bool = True
    slowdown: Annotated[int, Meta(ge=1, le=1000)] = 1
    input_zero: Annotated[int, Meta(ge=0, le=255)] = 128
    target: Annotated[int, Meta(ge=1, le=127)] = 16
    nearest: bool = False
    input_offset: Offset | tuple[Offset, ...] = 0.0
    input_scale: Scale | tuple[Scale, ...] = 1.0
    standardise: bool = True  # the first examples set the two above, unless they are bytes
    extractor: Extractor | None = None

    def __post_init__(self) -> None:
        files.require_one_of("average", self.average, AVERAGES)
        files.require_one_of("merge", self.merge, MERGES)

    def place(self, shape: Shape, classes: int) -> list[Placed]:
        """The layers that learn. Raises ValueError, naming the one that does not fit."""
        takes = self.extractor.place(shape)[-1].gives if self.extractor else shape
        if (inputs := max(math.prod(shape), math.prod(takes))) > _MAX_INPUTS:
            raise ValueError(f"TIFeD takes {_MAX_INPUTS:,} inputs or features, not {inputs:,}")
        *hidden, last = self.layers
        if last.units not in (0, classes):
            raise ValueError(f"the last layer has {last.units} units for {classes} labels")
        widths = [*(layer.units for layer in hidden), classes]
        dense = [network.Layer("dense", units) for units in widths]
        return network.place_layers(dense, takes, lambda layer, _: layer.units)

    def encode(self, shape: Shape, placed: list[Placed]) -> bytes:
        schedule = wire.DfaSchedule(
            self.buffer_epochs,
            AVERAGES.index(self.average),
            self.average_every,
            MERGES.index(self.merge),
            self.look_ahead,
            self.roll_back,
            self.standardise,
            self.slowdown,
            np.array([layer.rate_divisor for layer in self.layers], "<u4").tobytes(),
        )
        layers = (
            wire.DfaLayerSettings(at.gives[2], layer.divisor, layer.feedback).encode()
            for layer, at in zip(self.layers, placed, strict=True)
        )
        frozen = self.extractor
        return wire.DfaSettings(
            *shape,
            self.buffer,
            self.input_zero,
            self.target,
            self.nearest,
            extractor_crc=zlib.crc32(frozen.weights) if frozen else 0,
            extractor=network.encode_layers(frozen.place(shape)) if frozen else b"",
            layers=b"".join(layers),
            schedule=schedule.encode(),
            **network.encode_scaling(self.input_offset, self.input_scale, shape),
        ).encode()


def decode(raw: bytes, frozen: bytes) -> dict[str, Any]:
    settings = wire.DfaSettings.decode(raw)
    schedule = wire.DfaSchedule.decode(settings.schedule)
    rates = np.frombuffer(schedule.rate_divisors, "<u4").tolist()
    layers = [
        msgspec.structs.asdict(layer) | {"rate_divisor": rate}
        for layer, rate in zip(
            wire.DfaLayerSettings.decode_all(settings.layers), rates, strict=True
        )
    ]
    layers[-1]["units"] = 0
    table = files.as_typed(settings) | files.as_typed(schedule)
    shape = network.decode_input(table)
    table |= {
        "layers": layers,
        "average": AVERAGES[schedule.average],
        "merge": MERGES[schedule.merge],
        "extractor": {"layers": network.decode_layers(settings.extractor), "weights": frozen}
        if settings.extractor
        else None,
    }
    return {"input": shape, "dfa": {key: table[key] for key in Dfa.__struct_fields__}}
