"""Exports of numbers: weights as `.npz`, and metrics as CSV."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np

from tuiconsole.boards.log import harmless
from tuiconsole.boards.views import Weights
from tuiconsole.profiles.extractor import LEVELS, TABULATED, Extractor, kernel_record
from tuiconsole.profiles.network import Shape
from tuiconsole.runs.history import History
from tuiconsole.runs.snapshot import Snapshot

FORMAT = 1
# A spreadsheet in another locale splits at semicolons, and then heeds no quotes.
_BEFORE_FORMULA = re.compile(r"(^|[;,])(?=[\s\"]*[-=+@＝＋－＠])")


def tensors(snapshot: Snapshot) -> bytes:
    model = snapshot.model
    arrays: dict[str, Any] = {
        "format": FORMAT,
        "run": snapshot.history.entry.name,
        "round": snapshot.round,
        "board": snapshot.board,
        "model": json.dumps(msgspec.to_builtins(model)),
        "labels": np.array(model.labels, np.str_),
    }
    if model.dfa and model.dfa.extractor:
        arrays |= _frozen(model.dfa.extractor, model.shape)
    for position, tensor in snapshot.tensors().items():
        if tensor.biases is None:
            arrays[tensor.kind] = tensor.weights
        else:
            name = f"{tensor.kind}{position + 1}"
            arrays |= {f"{name}_weights": tensor.weights, f"{name}_biases": tensor.biases}
    if (average := snapshot.moving_average) is not None and average.size:
        arrays["moving_average"] = average
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, **arrays)
    return archive.getvalue()


def metrics(histories: Sequence[History]) -> bytes:
    rows = [
        {"run": history.entry.name, "model": history.model.name} | row
        for history in histories
        for row in history.metrics
    ]
    keys = dict.fromkeys(["run", "model", "round", *(key for row in rows for key in row)])
    columns = sorted(keys, key=lambda key: "[" in key)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, columns))
    writer.writerows((_cell(row.get(key)) for key in columns) for row in rows)
    return text.getvalue().encode(errors="replace")


def _cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    return _BEFORE_FORMULA.sub(r"\1'", harmless(str(value)))


def _frozen(extractor: Extractor, shape: Shape) -> Iterator[tuple[str, Weights]]:
    offset = 0
    for number, layer in enumerate(extractor.place(shape), 1):
        if not layer.has_weights:
            continue
        records = np.frombuffer(extractor.weights, kernel_record(layer), layer.gives[2], offset)
        kernels = records["weights"][:, : layer.fan_in].reshape(-1, *layer.size, layer.takes[2])
        yield f"frozen{number}_weights", kernels
        yield f"frozen{number}_biases", records["bias"]
        yield f"frozen{number}_gains", records["gain"]
        offset += records.nbytes
        if layer.activation in TABULATED:
            yield f"frozen{number}_table", np.frombuffer(extractor.weights, "u1", LEVELS, offset)
            offset += LEVELS
