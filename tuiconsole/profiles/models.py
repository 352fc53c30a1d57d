"""Models: what a TOML file says, and the description that a board is sent."""

import itertools
import tomllib
import unicodedata
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta

from tuiconsole.errors import InputError
from tuiconsole.profiles import dfa, echo_state, files, network
from tuiconsole.profiles.dfa import Dfa
from tuiconsole.profiles.echo_state import EchoState
from tuiconsole.profiles.network import Network, Placed, Shape
from tuiconsole.textfile import has_control
from tuiconsole.wire import messages as wire
from tuiconsole.wire.codec import decoding

Name = Annotated[str, Meta(min_length=1, max_length=64)]
Extent = Annotated[int, Meta(ge=1, le=65_535)]

_KIND_OF_PREFIX = {"acc": 1, "gyr": 2, "mag": 3}
_FAMILIES = ("echo_state", "network", "dfa")


class Model(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """It learns from examples of the shape `input`, or else from windows of `channels`."""

    name: Name
    description: str = ""
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 1
    labels: tuple[Name, ...] = ()
    input: Annotated[tuple[Extent, ...], Meta(max_length=3)] = ()
    channels: Annotated[tuple[Name, ...], Meta(max_length=16)] = ()
    rate_hz: Annotated[float, Meta(ge=0, le=1e6)] = 0
    window: Annotated[int, Meta(ge=8, le=1024)] = 128
    hop: Annotated[int, Meta(ge=0, le=1024)] = 0  # 0 stands for the window
    batch: Annotated[int, Meta(ge=1, le=1024)] = 8
    epochs: Annotated[int, Meta(ge=1, le=10_000)] = 1
    origins: Annotated[int, Meta(ge=1, le=1024)] = 16
    echo_state: EchoState | None = None
    network: Network | None = None
    dfa: Dfa | None = None

    def __post_init__(self) -> None:
        if sum(getattr(self, family) is not None for family in _FAMILIES) != 1:
            raise ValueError("a model needs one table of [echo_state], [network] and [dfa]")
        if self.dfa and not self.input:
            raise ValueError("TIFeD learns from examples, and needs `input`")
        if self.dfa and self.dfa.buffer < self.batch:
            raise ValueError(f"`buffer` must hold at least a batch, {self.batch}")
        if self.input and (self.channels or self.echo_state):
            raise ValueError(
                "`input` is for a network that learns from examples, with no `channels`"
            )
        if not self.input and not (self.channels and self.rate_hz >= 0.001):
            raise ValueError("a model needs `channels` and `rate_hz`, or a network's `input`")
        if self.network and self.network.standardise and not self.input:
            raise ValueError("`standardise` is for examples; sensor windows have a fixed scale")
        if len(self.labels) > wire.MAX_CLASSES:
            raise ValueError(
                f"there are {len(self.labels)} labels; a board takes {wire.MAX_CLASSES}"
            )
        if self.classifies and len(self.labels) < 2:
            raise ValueError("`labels` needs at least two names")
        for key, names in (("labels", self.labels), ("channels", self.channels)):
            if len(set(names)) < len(names):
                raise ValueError(f"`{key}` has a name twice")
        if any(map(has_control, (self.name, *self.labels, *self.channels))):
            raise ValueError("`name`, `labels` and `channels` must hold no control characters")
        if self.hop > self.window:
            raise ValueError(f"`hop` must be at most the window, {self.window}")
        if (size := len(self.encode())) > wire.MAX_DESCRIPTION:
            raise ValueError(f"names make the model {size} bytes, past {wire.MAX_DESCRIPTION}")

    @property
    def classifies(self) -> bool:
        return not (self.network and self.network.reconstructs)

    @property
    def shape(self) -> Shape:
        """Of one input: height, width and channels."""
        if not self.input:
            return (self.window, 1, len(self.channels))
        if len(self.input) == 1:
            return (1, 1, self.input[0])
        return (self.input[0], self.input[1], self.input[2] if self.input[2:] else 1)

    @property
    def layers(self) -> list[Placed]:
        """The layers that learn, and their pools, each with the shapes that it takes and gives."""
        family = self.network or self.dfa
        return family.place(self.shape, len(self.labels)) if family else []

    @property
    def spans(self) -> list[slice]:
        """Where each of those layers has its weights and biases, among all of them."""
        sizes = ((layer.fan_in + 1) * layer.gives[2] * bool(layer.fan_in) for layer in self.layers)
        ends = itertools.accumulate(sizes, initial=0)
        return list(itertools.starmap(slice, itertools.pairwise(ends)))

    @property
    def weight_type(self) -> np.dtype[Any]:
        return np.dtype("<i2" if self.dfa else "<f4")

    @property
    def has_ledger(self) -> bool:
        return self.echo_state is not None and self.echo_state.readout == "ridge"

    @property
    def stride(self) -> int:
        return self.hop or self.window

    def label_index(self, label: str) -> int:
        if label in self.labels:
            return self.labels.index(label)
        alike = [i for i, known in enumerate(self.labels) if _folded(known) == _folded(label)]
        if len(alike) != 1:
            raise InputError(f"Unknown label '{label}': the model has {', '.join(self.labels)}.")
        return alike[0]

    def changed(self, changes: Mapping[str, Any], source: object = "") -> "Model":
        """A copy with other values. Keys of its family's table need no prefix."""
        table = msgspec.to_builtins(self)
        if self.hop == self.window:
            table["hop"] = 0
        prefix, family = _family(table)
        for key, value in changes.items():
            name = key.removeprefix(f"{prefix}.")
            (family if name in family else table)[name] = value
        return files.validate(table, Model, source or f"Model {self.name}")

    def encode(self) -> bytes:
        family, settings = wire.Family.ECHO_STATE, b""
        if self.network:
            family, settings = wire.Family.NETWORK, self.network.encode(self.shape, self.layers)
        elif self.dfa:
            family, settings = wire.Family.DFA, self.dfa.encode(self.shape, self.layers)
        elif self.echo_state:
            settings = self.echo_state.encode()
        return wire.Description(
            family=family,
            seed=self.seed,
            rate_hz=0 if self.input else self.rate_hz,
            window=0 if self.input else self.window,
            hop=0 if self.input else self.stride,
            batch=self.batch,
            origins=self.origins,
            name=self.name,
            labels="".join(f"{label}\n" for label in self.labels),
            channels="".join(f"{channel}\n" for channel in self.channels),
            kinds=bytes(_KIND_OF_PREFIX.get(name[:3].lower(), 0) for name in self.channels),
            settings=settings,
        ).encode()

    @staticmethod
    @decoding("The board's model")
    def decode(raw: bytes, frozen: bytes = b"") -> "Model":
        """`frozen` is an extractor's weights, which a description has no room for."""
        description = wire.Description.decode(raw)
        table = files.as_typed(description)
        if description.family is wire.Family.DFA:
            table |= dfa.decode(description.settings, frozen)
        else:
            family = network if description.family is wire.Family.NETWORK else echo_state
            table |= family.decode(description.settings)
        table["labels"] = description.labels.splitlines()
        table["channels"] = description.channels.splitlines()
        table.pop("input" if description.window else "window", None)
        known = {key: table[key] for key in Model.__struct_fields__ if key in table}
        return files.validate(known, Model, "The board's model")

    def differences(self, other: "Model") -> list[str]:
        """Each setting that differs, with both values."""
        ours, theirs = _flat(self), _flat(other)
        return [
            f"{key} {ours[key]} and {theirs[key]}"
            for key in ours
            if ours[key] != theirs.get(key, ours[key])
        ]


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
        except files.NOT_TOML:
            settings[key.strip()] = value.strip()
    return settings


def _folded(label: str) -> str:
    """macOS may write an accent apart from its letter."""
    return unicodedata.normalize("NFC", label).casefold()


def _family(table: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    return next((name, table[name]) for name in _FAMILIES if table[name])


def _flat(model: Model) -> dict[str, Any]:
    table = msgspec.to_builtins(model)
    values = table | _family(table)[1]
    if model.dfa and model.dfa.extractor:
        values["extractor"] = f"{zlib.crc32(model.dfa.extractor.weights):08x}"
    return {key: value for key, value in values.items() if key not in ("description", *_FAMILIES)}
