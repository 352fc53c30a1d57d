"""What every reader of examples returns, and the checks that they share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiconsole.data import limits
from tuiconsole.data.labels import MISSING, label_fault, tidied
from tuiconsole.data.notes import Notes
from tuiconsole.errors import InputError

Blame = Callable[[int, str], InputError]  # The error for a row and a cause.

_MOST_COLOURS = 4


@dataclass(frozen=True)
class Classes:
    names: list[str]  # in any order; several may be spellings of one class
    y: NDArray[np.intp]  # index into names


@dataclass(frozen=True)
class Part:
    """A training or test set, before the two agree on their labels."""

    x: NDArray[Any]
    classes: Classes | None
    features: tuple[str, ...] = ()


def check_size(where: str, shape: Sequence[int], dtype: np.dtype[Any]) -> int:
    """The bytes that an array's header promises, if they are within the limits."""
    values = prod(shape)
    if not shape or min(shape) < 1:
        raise InputError(f"{where} holds no examples.")
    if values > limits.MAX_VALUES:
        raise InputError(
            f"{where} declares {values:,} values, past the limit of {limits.MAX_VALUES:,}."
        )
    if (size := values * dtype.itemsize) > limits.MAX_TOTAL_BYTES:
        raise InputError(
            f"{where} unpacks to {size:,} bytes, past the limit of {limits.MAX_TOTAL_BYTES:,}."
        )
    return size


def part_of_arrays(
    path: Path, x: NDArray[Any], x_where: str, y: NDArray[Any] | None, y_where: str, notes: Notes
) -> Part:
    if x.dtype.kind not in "buif":
        raise InputError(f"{x_where} holds values of type {x.dtype}, not real numbers.")
    if x.ndim > 4:
        raise InputError(f"{x_where} has {x.ndim} axes; examples have at most 4, with the count.")
    if x.ndim in (1, 3):
        x = x[..., np.newaxis]
    elif x.ndim == 4 and x.shape[1] <= _MOST_COLOURS < x.shape[3]:
        notes.add("Images had their channels first, which were moved last", path)
        x = x.transpose(0, 2, 3, 1)
    x = samples(x, _by_index(x_where))
    if y is None:
        return Part(x, None)
    if len(y) != len(x):
        raise InputError(f"{y_where} has {len(y):,} labels for {len(x):,} examples.")
    return Part(x, classes(_one_label_each(y, y_where), _by_index(y_where)))


def samples(x: NDArray[Any], blame: Blame) -> NDArray[Any]:
    if x.dtype == np.uint8:
        return np.ascontiguousarray(x)
    with np.errstate(over="ignore"):
        single = np.ascontiguousarray(x, np.float32)
    finite = np.isfinite(single)
    if not finite.all():
        first = np.unravel_index(finite.argmin(), x.shape)
        raise blame(int(first[0]), f"the value {x[first]:g} is not a finite 32-bit number")
    return single + np.float32(0)  # Spreadsheets save -0.0 as 0; the fingerprint must not change.


def classes(values: NDArray[Any], blame: Blame) -> Classes:
    distinct, first_rows, y = np.unique(values, return_index=True, return_inverse=True)
    names = [""] * len(distinct)
    for seen, index in enumerate(np.argsort(first_rows)):
        row, value = int(first_rows[index]), distinct[index : index + 1].tolist()[0]
        if seen == limits.MAX_CLASSES:
            raise blame(row, f"the labels pass the limit of {limits.MAX_CLASSES:,} classes")
        text = value.decode(errors="surrogateescape") if isinstance(value, bytes) else str(value)
        name = tidied(text)
        if name.lower() in MISSING:
            raise blame(row, f"the label is missing ({name or 'empty'})")
        if fault := label_fault(name):
            raise blame(row, fault)
        names[index] = name
    return Classes(names, y)


def _one_label_each(y: NDArray[Any], where: str) -> NDArray[Any]:
    if y.dtype.kind in "buifSU" and y.size == len(y):
        return y.reshape(-1)
    if y.dtype.kind not in "buif" or y.ndim != 2:
        raise InputError(f"{where} is not a list of numbers, of names or of one-hot rows.")
    one_hot = ((y == 1).sum(axis=1) == 1) & ((y != 0).sum(axis=1) == 1)
    if not one_hot.all():
        raise _by_index(where)(int(one_hot.argmin()), "the label is not one 1 among zeros")
    return np.asarray(y.argmax(axis=1))


def _by_index(where: str) -> Blame:
    return lambda row, cause: InputError(f"{where}, index {row}: {cause}.")
