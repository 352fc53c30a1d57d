"""Models: what a TOML file says, and the description that a board is sent."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta

from tuiconsole.errors import InputError
from tuiconsole.profiles import files
from tuiconsole.wire import messages as wire

Name = Annotated[str, Meta(min_length=1, max_length=64)]
Gain = Annotated[float, Meta(ge=0, le=10)]

# In the order of the firmware's enumerations.
READOUTS = ("ridge", "sgd")
FEATURE_SETS = ("raw", "posture", "gait")
_KIND_OF_PREFIX = {"acc": 1, "gyr": 2, "mag": 3}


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


class Model(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    name: Name
    description: str = ""
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 1
    labels: Annotated[tuple[Name, ...], Meta(min_length=2, max_length=wire.MAX_CLASSES)]
    channels: Annotated[tuple[Name, ...], Meta(min_length=1, max_length=16)]
    rate_hz: Annotated[float, Meta(ge=0.001, le=1e6)]
    window: Annotated[int, Meta(ge=8, le=1024)] = 128
    hop: Annotated[int, Meta(ge=0, le=1024)] = 0  # 0 stands for the window
    batch: Annotated[int, Meta(ge=1, le=1024)] = 8
    origins: Annotated[int, Meta(ge=1, le=1024)] = 16
    echo_state: EchoState

    def __post_init__(self) -> None:
        for key, names in (("labels", self.labels), ("channels", self.channels)):
            if len(set(names)) < len(names):
                raise ValueError(f"`{key}` has a name twice")
        if not all(map(str.isprintable, (self.name, *self.labels, *self.channels))):
            raise ValueError("`name`, `labels` and `channels` must hold no control characters")
        if self.hop > self.window:
            raise ValueError(f"`hop` must be at most the window, {self.window}")
        if (size := len(self.encode())) > wire.MAX_DESCRIPTION:
            raise ValueError(f"names make the model {size} bytes, past {wire.MAX_DESCRIPTION}")

    @property
    def stride(self) -> int:
        return self.hop or self.window

    def label_index(self, label: str) -> int:
        if label in self.labels:
            return self.labels.index(label)
        alike = [i for i, known in enumerate(self.labels) if known.casefold() == label.casefold()]
        if len(alike) != 1:
            raise InputError(f"Unknown label '{label}': the model has {', '.join(self.labels)}.")
        return alike[0]

    def changed(self, changes: Mapping[str, Any], source: object = "") -> "Model":
        """A copy with other values. Keys of `[echo_state]` need no prefix."""
        table = msgspec.to_builtins(self)
        if self.hop == self.window:
            table["hop"] = 0
        for key, value in changes.items():
            name = key.removeprefix("echo_state.")
            (table["echo_state"] if name in table["echo_state"] else table)[name] = value
        return files.validate(table, Model, source or f"Model {self.name}")

    def encode(self) -> bytes:
        numbered: dict[str, Any] = {
            "readout": READOUTS.index(self.echo_state.readout),
            "features": FEATURE_SETS.index(self.echo_state.features),
        }
        settings = wire.EchoStateSettings(**msgspec.structs.asdict(self.echo_state) | numbered)
        return wire.Description(
            family=wire.Family.ECHO_STATE,
            seed=self.seed,
            rate_hz=self.rate_hz,
            window=self.window,
            hop=self.stride,
            batch=self.batch,
            origins=self.origins,
            name=self.name,
            labels="".join(f"{label}\n" for label in self.labels),
            channels="".join(f"{channel}\n" for channel in self.channels),
            kinds=bytes(_KIND_OF_PREFIX.get(name[:3].lower(), 0) for name in self.channels),
            settings=settings.encode(),
        ).encode()

    @staticmethod
    def decode(raw: bytes) -> "Model":
        description = wire.Description.decode(raw)
        settings = wire.EchoStateSettings.decode(description.settings)
        table = _as_typed(description) | {
            "labels": description.labels.splitlines(),
            "channels": description.channels.splitlines(),
            "echo_state": _as_typed(settings)
            | {"readout": READOUTS[settings.readout], "features": FEATURE_SETS[settings.features]},
        }
        known = {key: table[key] for key in Model.__struct_fields__ if key in table}
        return files.validate(known, Model, "The board's model")

    def differences(self, other: "Model") -> list[str]:
        """Each setting that differs, with both values."""
        ours, theirs = _flat(self), _flat(other)
        return [f"{key} {ours[key]} and {theirs[key]}" for key in ours if ours[key] != theirs[key]]


def load_model(name: str | Path) -> Model:
    path = files.locate("models", name)
    return files.validate(files.read_table(path), Model, path)


def model_names() -> list[str]:
    return list(files.catalogue("models"))


def parse_settings(assignments: Sequence[str]) -> dict[str, Any]:
    """KEY=VALUE pairs, the values written as in TOML or as bare words."""
    settings = {}
    for assignment in assignments:
        key, has_value, value = assignment.partition("=")
        if not has_value:
            raise InputError(f"'{assignment}' is not of the form KEY=VALUE.")
        try:
            settings[key.strip()] = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            settings[key.strip()] = value.strip()
    return settings


def _as_typed(record: msgspec.Struct) -> dict[str, Any]:
    """The record's values, each 32-bit float as the shortest decimal that gives it."""
    values = msgspec.structs.asdict(record)
    return {k: float(str(np.float32(v))) if isinstance(v, float) else v for k, v in values.items()}


def _flat(model: Model) -> dict[str, Any]:
    values = msgspec.structs.asdict(model) | msgspec.structs.asdict(model.echo_state)
    return {key: value for key, value in values.items() if key not in ("description", "echo_state")}
