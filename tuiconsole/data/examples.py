"""Examples for networks: images or rows of features, with or without labels."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiconsole.data.csvfile import SUFFIXES
from tuiconsole.data.featuretable import is_feature_table, read_feature_table
from tuiconsole.data.idx import holds_idx, read_idx
from tuiconsole.data.labels import commonest_spellings, in_order, label_key
from tuiconsole.data.layout import readable
from tuiconsole.data.notes import Notes
from tuiconsole.data.npz import read_npz
from tuiconsole.data.options import NOTHING_STATED, Stated, options_for
from tuiconsole.data.parts import Part
from tuiconsole.data.roles import feature_key
from tuiconsole.errors import InputError


@dataclass(frozen=True)
class Examples:
    x: NDArray[Any]  # count x shape, C order, uint8 or finite float32; channels come last
    y: NDArray[np.int64] | None  # index into labels
    labels: tuple[str, ...]
    notes: tuple[str, ...] = ()
    features: tuple[str, ...] = ()  # the names of a table's columns

    @cached_property
    def fingerprint(self) -> str:
        """SHA-256 of the content, which stays the same when the files are moved or repacked."""
        heading = [self.x.shape, self.x.dtype.name, self.labels, self.features]
        digest = hashlib.sha256(json.dumps(heading).encode())
        for array in (self.x, self.y):
            if array is not None:
                digest.update(np.ascontiguousarray(array, array.dtype.newbyteorder("<")).data)
        return digest.hexdigest()


def holds_examples(path: Path, stated: Stated = NOTHING_STATED) -> bool:
    """False for recordings, and for a path that is not there."""
    with readable(path):
        if not (path.is_file() or path.is_dir()):
            return False  # Looking into a pipe would use it up.
        if holds_idx(path) or _is_npz(path):
            return True
        return is_table(path) and is_feature_table(path, options_for(path, stated))


def is_table(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in SUFFIXES


def read_examples(path: Path, stated: Stated = NOTHING_STATED) -> tuple[Examples, Examples | None]:
    """The data and, if the source holds one, the test set, with the same labels."""
    notes = Notes()
    with readable(path):
        path.stat()
        if _is_npz(path):
            parts = read_npz(path, notes)
        elif holds_idx(path):
            parts = read_idx(path, notes)
        elif path.is_dir():
            raise InputError(
                f"{path} holds no IDX files, such as train-images-idx3-ubyte.gz; "
                "name a table or an .npz archive by its file."
            )
        else:
            parts = [read_feature_table(path, options_for(path, stated), notes)]
    if len(parts) > 1:
        _check_alike(f"{path}: the", parts[1].x, parts[0].x)
    data, *test = _labelled(path, parts, notes)
    return data, test[0] if test else None


def align(test: Examples, to: Examples | Sequence[str]) -> Examples:
    """`test` with the labels of `to` and, given examples, with their order of columns."""
    if isinstance(to, Examples):
        if test.features and to.features:
            test = _with_columns(test, to.features)
        _check_alike("The", test.x, to.x)
        to = to.labels
    if not to:
        return test  # An autoencoder may learn without labels, and be judged with them.
    if test.y is None:
        return replace(test, labels=tuple(to))
    places = {label_key(label): place for place, label in enumerate(to)}
    moved = np.array([places.get(label_key(label), -1) for label in test.labels], np.int64)[test.y]
    if (moved < 0).any():
        raise InputError(
            f"The test set has the label {test.labels[test.y[moved.argmin()]]}, "
            f"which is not among {', '.join(to)[:200]}."
        )
    return replace(test, y=moved, labels=tuple(to))


def shape_text(shape: Sequence[int]) -> str:
    return " x ".join(map(str, shape))


def _is_npz(path: Path) -> bool:
    return path.suffix.lower() == ".npz" and path.is_file()


def _labelled(path: Path, parts: Sequence[Part], notes: Notes) -> list[Examples]:
    counts: Counter[str] = Counter()
    for classes in (part.classes for part in parts if part.classes):
        for name, count in zip(classes.names, np.bincount(classes.y).tolist(), strict=True):
            counts[name] += count
    spellings = commonest_spellings(counts)
    labels = in_order(set(spellings.values()))
    for name, label in spellings.items():
        if name != label:
            notes.add(f"Label {name} was read as {label}", path)
    sizes = Counter(spellings.values())
    lone = [label for label in labels if sizes[label] == 1 and counts[label] == 1]
    if lone:
        notes.add(f"Labels that occur only once may be mistyped ({', '.join(lone)[:200]})", path)
    sets = []
    for part in parts:
        y = None
        if part.classes:
            places = [labels.index(spellings[name]) for name in part.classes.names]
            y = np.array(places, np.int64)[part.classes.y]
        sets.append(Examples(part.x, y, labels, notes.lines(), part.features))
    return sets


def _with_columns(test: Examples, features: tuple[str, ...]) -> Examples:
    places = {feature_key(name): place for place, name in enumerate(test.features)}
    if missing := [name for name in features if feature_key(name) not in places]:
        raise InputError(f"The test set has no column for {', '.join(missing)[:200]}.")
    x = np.take(test.x, [places[feature_key(name)] for name in features], axis=1)
    return replace(test, x=x, features=features)


def _check_alike(opening: str, test: NDArray[Any], data: NDArray[Any]) -> None:
    # Bytes and floats are seldom on one scale, so a mix would score wrongly without a sign.
    found, wanted = (f"{shape_text(x.shape[1:])} {x.dtype}" for x in (test, data))
    if found != wanted:
        raise InputError(f"{opening} test examples are {found}, but the others are {wanted}.")
