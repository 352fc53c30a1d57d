"""A model as a header that `learn/predictors.h` loads."""

import math
import re
import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tuiconsole.errors import InputError
from tuiconsole.profiles.models import Model
from tuiconsole.runs.snapshot import Snapshot, ask_firmware
from tuiconsole.runs.templating import filler
from tuiconsole.wire import messages as wire

_NOT_PLAIN = re.compile(rb"[^A-Za-z0-9 _.-]")


def header(snapshot: Snapshot) -> bytes:
    if snapshot.moving_average is None:
        raise InputError(
            f"Run {snapshot.history.entry.name} kept no moving average, without which "
            f"{snapshot.model.name} predicts wrongly. Export .npz, or train again."
        )
    extractor = snapshot.model.dfa.extractor if snapshot.model.dfa else None
    frozen, description = extractor.weights if extractor else b"", snapshot.model.encode()
    # As a board has it, with its numbers rounded.
    model = Model.decode(description, frozen)
    inputs = math.prod(model.shape)
    filters: dict[str, Any] = {"text": _text, "real": _real, "listed": _listed, "named": _named}
    text = filler("model.h", filters)(
        snapshot=snapshot,
        model=model,
        inputs=inputs,
        step=inputs if model.input else model.stride * len(model.channels),
        memory=ask_firmware(lambda board: board.layout(_lean(model))).needed,
        kinds=list(wire.Description.decode(description).kinds),
        frozen=list(frozen),
        frozen_layers=extractor.place(model.shape) if extractor else [],
        by_channel=lambda setting: np.broadcast_to(setting, model.shape[2]).tolist(),
    )
    return text.encode("ascii")


def _lean(model: Model) -> Model:
    """What a board needs for this is a little more than a predictor does."""
    changes: dict[str, Any] = {"batch": 1, "origins": 1}
    if model.echo_state:
        return model.changed(changes | {"readout": "sgd"})
    return model.changed(changes | ({"buffer": 1} if model.dfa else {"momentum": 0}))


def _text(text: str) -> str:
    """Three octal digits end an escape, whatever follows. Names go nowhere but in these."""
    raw = text.encode(errors="replace")
    return '"' + _NOT_PLAIN.sub(lambda found: b"\\%03o" % ord(found[0]), raw).decode() + '"'


def _real(value: ArrayLike) -> str:
    return f"{np.asarray(value, np.float32)[()]!s}f"


def _listed(values: Iterable[object]) -> str:
    indent = " " * 4
    lines = textwrap.wrap(", ".join(map(str, values)), 96, break_on_hyphens=False)
    return "{" + "".join(f"\n{indent}{line}" for line in lines) + "}"


def _named(choice: str) -> str:
    """The enumerator for a setting's value."""
    return "k" + choice.title().replace("-", "")
