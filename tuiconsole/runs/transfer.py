"""From a finished run of a network to a model file: its convolutions, frozen, under a new head."""

import base64
import math
import textwrap
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import tomlkit
from numpy.typing import NDArray

from tuiconsole.boards.streams import fits
from tuiconsole.data.examples import read_examples, shape_text
from tuiconsole.data.npz import read_arrays
from tuiconsole.errors import InputError
from tuiconsole.home import SHIPPED
from tuiconsole.profiles import files
from tuiconsole.profiles.models import Model
from tuiconsole.profiles.network import Layer
from tuiconsole.runs.quantiser import leading, quantise
from tuiconsole.runs.record import find_run
from tuiconsole.textfile import read_text

_TEMPLATE = SHIPPED / "profiles" / "models" / "tifed-head.toml"


class _Source(msgspec.Struct):
    path: str


class _Settings(msgspec.Struct):
    model: Model
    data: _Source | None = None


def write_head(
    name: str | Path, out: Path, data: Path | None = None, trained_on: str | None = None
) -> dict[str, Any]:
    """Writes the model file, and gives the result that `tuiconsole quantise --json` prints."""
    if out.exists():
        raise InputError(f"{out} is already there; remove it, or choose another name.")
    run = find_run(name)
    settings = files.validate(run.settings, _Settings, run.folder / "settings.json")
    model = settings.model
    layers = leading(model.layers)
    if not model.network or all(layer.kind == "pool" for layer in layers):
        raise InputError(f"Model {model.name} has no convolution before its first dense layer.")
    if not (model.input and settings.data):
        raise InputError(f"Model {model.name} learns from sensor windows; this is for images.")
    source = Path(settings.data.path)
    if not (data or source.exists()):
        raise InputError(f"The run's data, {source}, is gone; say where it is with --data.")
    board, parameters = _read_weights(run.folder, model)
    quantised = quantise(model.network, layers, parameters, _read_images(data or source, model))

    document: Any = tomlkit.parse(read_text(_TEMPLATE))
    document["description"] = f"The convolutions of {model.name}, frozen, under a TIFeD head"
    document["input"] = model.shape
    if model.classifies:
        document["labels"] = model.labels
    document["dfa"]["input_zero"] = quantised.mean
    document["dfa"]["extractor"] = {
        "layers": _listed(model.network.layers[: len(layers)]),
        "trained_on": trained_on or source.name,
        "weights": _wrapped(quantised.weights),
    }
    text = tomlkit.dumps(document).encode(errors="replace")
    if len(text) > files.LIMIT:
        raise InputError(f"The extractor has {len(quantised.weights):,} bytes, past any board.")
    files.validate({"name": out.stem} | document.unwrap(), Model, out)
    try:
        with out.open("xb") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror}.") from error
    return {
        "model": str(out),
        "board": board,
        "features": math.prod(layers[-1].gives),
        "extractor_bytes": len(quantised.weights),
        "calibration_images": quantised.images,
        "feature_error": quantised.error,
    }


def _read_weights(run: Path, model: Model) -> tuple[str, NDArray[np.float64]]:
    """The first board's id and weights."""
    path = run / "weights.npz"
    if not path.is_file():
        raise InputError(f"The run in {run} did not finish: it has no weights.npz.")
    try:
        (board, kept), *_ = read_arrays(path).items()
        weights = np.asarray(kept, np.float64)
    except ValueError as error:
        raise InputError(f"{path} is damaged.") from error
    count = sum((s.fan_in + 1) * s.gives[2] for s in model.layers if s.has_weights)
    if weights.shape != (count,) or not np.isfinite(weights).all():
        raise InputError(f"{path} does not hold the {count:,} finite weights of {model.name}.")
    return board, weights


def _read_images(path: Path, model: Model) -> NDArray[Any]:
    images = read_examples(path)[0].x
    if not fits(images.shape[1:], model):
        found, wanted = shape_text(images.shape[1:]), shape_text(model.shape)
        raise InputError(f"{path} has examples of {found}; the run's were {wanted}.")
    return images


def _listed(layers: tuple[Layer, ...]) -> tomlkit.items.Array:
    listed, defaults = tomlkit.array().multiline(True), msgspec.structs.asdict(Layer("dense"))
    for layer in layers:
        table = tomlkit.inline_table()
        table.update({k: v for k, v in msgspec.structs.asdict(layer).items() if v != defaults[k]})
        listed.append(table)
    return listed


def _wrapped(weights: bytes) -> tomlkit.items.Item:
    """TOML drops a line break that follows a backslash."""
    lines = textwrap.wrap(base64.b64encode(weights).decode(), 96)
    return tomlkit.value("\\\n".join(['"""', *lines, '"""']))
