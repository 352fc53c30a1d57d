"""Checks data against a model, and cuts it into requests."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tuiconsole.errors import InputError
from tuiconsole.profiles.dfa import Dfa
from tuiconsole.profiles.models import Model
from tuiconsole.wire import messages as wire
from tuiconsole.wire.faults import Fault
from tuiconsole.wire.messages import Job


class Labelled(NamedTuple):
    """Examples, and the index of each one's label. For an autoencoder, all but 0 are anomalies."""

    x: ArrayLike
    y: ArrayLike | None = None


Take = tuple[str, ArrayLike]  # a label, and samples x channels
Data = Iterable[Take] | Labelled
Progress = Callable[[float], None]

LARGEST_SAMPLE = 1e6


def requests(
    model: Model, job: Job, data: Data, chunk: int, progress: Progress | None
) -> Iterator[wire.Request[Any]]:
    if isinstance(data, Labelled) != bool(model.input):
        wanted = "examples" if model.input else "recordings"
        raise InputError(f"Model {model.name} learns from {wanted}.")
    if isinstance(data, Labelled):
        return shows(model, job, data, chunk, progress)
    takes = [
        (model.label_index(label) if model.labels else 0, checked_rows(model, rows))
        for label, rows in data
    ]
    return _feeds(job, takes, chunk // (4 * len(model.channels)), progress)


def shows(
    model: Model,
    job: Job,
    data: Labelled,
    chunk: int,
    progress: Progress | None,
    apart: bool = False,
) -> Iterator[wire.Show]:
    """Bytes travel as bytes. With `apart`, no request holds parts of two examples."""
    x = np.asarray(data.x)
    if x.ndim < 2 or not fits(x.shape[1:], model):
        raise InputError(f"Model {model.name} takes examples of {model.input}, not {x.shape[1:]}.")
    if model.dfa:
        x = _as_bytes(x, model, model.dfa)
    as_bytes, size = x.dtype == np.uint8, math.prod(model.shape)
    values = np.ascontiguousarray((x if as_bytes else _plausible(x)).reshape(len(x), size))
    records = np.column_stack([_labels(model, job, data, len(x)), values.view(np.uint8)])

    def cut() -> Iterator[wire.Show]:
        sent = 0
        for stream in records if apart else [records.ravel()]:
            for start in range(0, len(stream), chunk):
                piece = stream[start : start + chunk].tobytes()
                yield wire.Show(job, as_bytes, 0 if sent else len(x), piece)
                sent += len(piece)
                if progress:
                    progress(sent / records.size)

    return cut()


def fits(shape: tuple[int, ...], model: Model) -> bool:
    """Whether examples of this shape are the model's, or one of the two is merely flattened."""
    sides, wanted = ([side for side in s if side > 1] for s in (shape, model.shape))
    flat = len(sides) < 2 or len(wanted) < 2
    return sides == wanted or (flat and math.prod(sides) == math.prod(wanted))


def checked_rows(model: Model, samples: ArrayLike) -> NDArray[np.float32]:
    rows, channels = _plausible(samples), len(model.channels)
    if rows.ndim != 2 or rows.shape[1] != channels:
        raise InputError(f"Samples must be rows x {channels} channels, not {rows.shape}.")
    return rows


def _as_bytes(x: NDArray[Any], model: Model, dfa: Dfa) -> NDArray[np.uint8]:
    if (dfa.input_offset, dfa.input_scale) != (0, 1):
        by_channel = _plausible(x).reshape(len(x), -1, model.shape[2])
        scaled = (by_channel - np.asarray(dfa.input_offset)) * np.asarray(dfa.input_scale)
        return np.asarray(scaled.round().clip(0, 255), np.uint8)
    if not are_bytes(x):
        raise InputError(
            f"Model {model.name} takes whole numbers from 0 to 255; "
            "`input_offset` and `input_scale` bring others there."
        )
    return np.asarray(x, np.uint8)


def are_bytes(x: NDArray[Any]) -> bool:
    return x.dtype == np.uint8 or bool((x == x.round().clip(0, 255)).all())


def _plausible(samples: ArrayLike) -> NDArray[np.float32]:
    if not (np.abs(np.asarray(samples)) <= LARGEST_SAMPLE).all():
        raise InputError(f"Nothing was sent: {Fault.BAD_SAMPLE.text}.")
    return np.asarray(samples, "<f4")


def _labels(model: Model, job: Job, data: Labelled, count: int) -> NDArray[np.uint8]:
    if not model.classifies or job is Job.INFER:
        return np.zeros(count, np.uint8)
    y = np.asarray(data.y)
    if y.shape != (count,) or not set(y.tolist()).issubset(range(len(model.labels))):
        raise InputError(f"Each example needs a label's index, 0 to {len(model.labels) - 1}.")
    return y.astype(np.uint8)


def _feeds(
    job: Job, takes: list[tuple[int, NDArray[np.float32]]], step: int, progress: Progress | None
) -> Iterator[wire.Feed]:
    total, sent = sum(len(rows) for _, rows in takes), 0
    for label, rows in takes:
        for start in range(0, len(rows), step):
            piece = rows[start : start + step]
            yield wire.Feed(job, label, start == 0, piece.tobytes())
            sent += len(piece)
            if progress:
                progress(sent / total)
