"""The `[echo_state]` table of a model."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from tuiconsole.profiles import files
from tuiconsole.wire import messages as wire

Gain = Annotated[float, Meta(ge=0, le=10)]

# In the order of the firmware's enumerations.
READOUTS = ("ridge", "sgd")
FEATURE_SETS = ("raw", "posture", "gait")


class EchoState(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    readout: str = "ridge"
    features: str = "posture"
    neurons: Annotated[int, Meta(ge=1, le=256)] = 20
    direct: Annotated[int, Meta(ge=0, le=65_535)] = 0
    orthogonal: bool = True
    discriminant: bool = False
    leak: Annotated[float, Meta(ge=0.001, le=1)] = 0.7
    input_gain: Gain = 0.4
    recurrent_gain: Gain = 0.3
    bias: Gain = 0.5
    ema_rate: Annotated[float, Meta(ge=0, le=1)] = 0.0
    ridge: Annotated[float, Meta(ge=1e-6, le=100)] = 0.001
    learning_rate: Annotated[float, Meta(ge=1e-6, le=10)] = 0.01

    def __post_init__(self) -> None:
        files.require_one_of("readout", self.readout, READOUTS)
        files.require_one_of("features", self.features, FEATURE_SETS)
        if self.direct and self.features == "raw":
            raise ValueError("`direct` must be 0 with raw features")
        if self.ema_rate and self.readout == "ridge":
            raise ValueError("`ema_rate` must be 0 with a ridge readout, or sums would not add up")

    @property
    def width(self) -> int:
        """The inputs of the readout; a ridge readout has a constant one too."""
        return self.neurons + self.direct + (self.readout == "ridge")

    def encode(self) -> bytes:
        numbered: dict[str, Any] = {
            "readout": READOUTS.index(self.readout),
            "features": FEATURE_SETS.index(self.features),
        }
        return wire.EchoStateSettings(**msgspec.structs.asdict(self) | numbered).encode()


def decode(raw: bytes) -> dict[str, Any]:
    settings = wire.EchoStateSettings.decode(raw)
    named = {"readout": READOUTS[settings.readout], "features": FEATURE_SETS[settings.features]}
    return {"echo_state": files.as_typed(settings) | named}
