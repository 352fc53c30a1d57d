"""Fits a network to its examples: labels, shape, scale, and what counts as an anomaly."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tuiconsole.boards.streams import LARGEST_SAMPLE, are_bytes, fits
from tuiconsole.data.examples import Examples, align, read_examples
from tuiconsole.data.labels import label_key
from tuiconsole.data.learned_columns import check_columns, remember_columns
from tuiconsole.data.options import Stated
from tuiconsole.data.roles import feature_key
from tuiconsole.errors import InputError
from tuiconsole.federation.lesson import Lesson
from tuiconsole.profiles.models import Model
from tuiconsole.wire.faults import Fault
from tuiconsole.wire.messages import MAX_DESCRIPTION

# Given the labels of the data, those of the model.
Labels = Callable[[tuple[str, ...]], tuple[str, ...]]

# What fitting may change in a model.
FITTED_KEYS = ("labels", "input", "input_offset", "input_scale", "input_zero", "standardise")

# Of an autoencoder's normal examples, where no test set is given.
_HELD_OUT = 0.2
# The share that makes a label the normal one, where the model names none.
_CLEAR_MAJORITY = 0.6
_VALUES_FOR_SCALING = 4_000_000
_DEVIATIONS_IN_A_BYTE = 5


def fit(
    model: Model, data: Path, test: Path | None, stated: Stated, choose: Labels, scored: bool
) -> tuple[Model, Lesson, Lesson | None]:
    examples, held = read_examples(data, stated)
    if test:
        other, its_test = read_examples(test, stated)
        held = its_test or other
    held = held if scored else None
    if held:
        # This checks columns and shape alone: an autoencoder's anomalies are new labels.
        held = align(held, replace(examples, labels=()))
    changes: dict[str, object] = {}
    if examples.y is not None:
        changes["labels"] = (
            choose(examples.labels) if model.classifies else [_normal(examples, model, data)]
        )
    if not fits(examples.x.shape[1:], model):
        changes["input"] = examples.x.shape[1:]
    model = model.changed(changes, data)

    lesson = to_score(examples, model, data)
    tested = to_score(held, model, test or data) if held else None
    if not (tested or model.classifies):
        lesson, tested = _hold_out(lesson, model.seed)
    lesson = _normal_only(lesson, model)
    if model.network and model.network.standardise and lesson.x is not None:
        model = model.changed(_scaling(lesson.x, model), data)
    if model.dfa and model.dfa.standardise and lesson.x is not None:
        model = model.changed(_byte_scaling(lesson.x, model), data)
    remember_columns(model, examples.features)
    return model, lesson, tested


def to_learn(examples: Examples, model: Model, path: Path) -> Lesson:
    check_columns(model, examples.features, path)
    return _normal_only(to_score(examples, model, path), model)


def to_score(examples: Examples, model: Model, path: Path) -> Lesson:
    """For an autoencoder, `y` is 1 for an anomaly."""
    if not fits(shape := examples.x.shape[1:], model):
        raise InputError(f"{path} has examples of {shape}; model {model.name} takes {model.input}.")
    x = (
        examples.x[:, _in_name_order(examples)]
        if examples.features and len(model.input) == 1
        else examples.x
    )
    if x.dtype != np.uint8 and (largest := np.abs(x.astype(np.float32)).max()) > LARGEST_SAMPLE:
        raise InputError(f"{path}: {Fault.BAD_SAMPLE.text} ({largest:g}); rescale that column.")
    if model.classifies:
        if examples.y is None:
            raise InputError(f"{path} has no labels, which model {model.name} needs.")
        try:
            return Lesson(examples, x=x, y=align(examples, model.labels).y)
        except InputError as error:
            raise InputError(str(error).replace("The test set", str(path), 1)) from error
    if examples.y is None:
        return Lesson(examples, x=x)
    normal = _normal(examples, model, path)
    odd = np.array([label_key(label) != label_key(normal) for label in examples.labels], np.int64)
    note = f"'{normal}' is the normal label, so all others are anomalies."
    return Lesson(examples, x=x, y=odd[examples.y], notes=[note])


def _in_name_order(examples: Examples) -> list[int]:
    """A board keeps no column names, so every table must reach it in the same order."""

    def natural(column: int) -> list[str]:
        parts = re.split(r"(\d+)", feature_key(examples.features[column]))
        return [part.zfill(12) if part.isdecimal() else part for part in parts]

    return sorted(range(len(examples.features)), key=natural)


def _normal(examples: Examples, model: Model, path: Path) -> str:
    if model.labels:
        return model.labels[0]
    counts = np.bincount(np.asarray(examples.y, np.intp))
    if counts.max() < _CLEAR_MAJORITY * counts.sum():
        raise InputError(
            f"No label in {path} is clearly the commonest. Name the normal one in the model, "
            f'as in labels = ["{examples.labels[0]}"].'
        )
    return examples.labels[counts.argmax()]


def _hold_out(lesson: Lesson, seed: int) -> tuple[Lesson, Lesson | None]:
    if lesson.x is None or lesson.y is None:
        return lesson, None
    normal, held = np.flatnonzero(lesson.y == 0), lesson.y != 0
    held[np.random.default_rng(seed).permutation(normal)[: int(len(normal) * _HELD_OUT)]] = True
    if not held.any():
        return lesson, None
    note = f"Scoring on the anomalies and {_HELD_OUT:.0%} of the rest, which are not learned from."
    kept = replace(lesson, x=lesson.x[~held], y=lesson.y[~held])
    return kept, Lesson(lesson.source, x=lesson.x[held], y=lesson.y[held], notes=[note])


def _normal_only(lesson: Lesson, model: Model) -> Lesson:
    if model.classifies or lesson.x is None or lesson.y is None:
        return lesson
    if lesson.y.all():
        raise InputError(f"No example has the normal label, '{model.labels[0]}', to learn from.")
    return replace(lesson, x=lesson.x[lesson.y == 0], y=None)


def _scaling(x: NDArray[np.generic], model: Model) -> dict[str, object]:
    """Brings each channel to mean 0 and deviation 1."""
    columns = _channels(x, model)
    return _scaled(columns.mean(axis=0), columns.std(axis=0))


def _byte_scaling(x: NDArray[np.generic], model: Model) -> dict[str, object]:
    """Spreads each channel over a byte's range, outliers apart. Bytes stay as they are."""
    is_image = len(model.input) > 1
    if x.dtype == np.uint8 or (is_image and are_bytes(x)):
        return {"standardise": False}
    columns = _channels(x, model)
    if is_image:
        return _scaled(columns.min(axis=0), np.ptp(columns, axis=0) / 255)
    mean, spread = columns.mean(axis=0), columns.std(axis=0) * _DEVIATIONS_IN_A_BYTE
    return _scaled(mean - spread / 2, spread / 256) | {"input_zero": 128}


def _channels(x: NDArray[np.generic], model: Model) -> NDArray[np.float64]:
    """A sample with a column a channel, or one for all where a description has no room."""
    channels = model.shape[2]
    has_room = len(model.encode()) + 8 * channels <= MAX_DESCRIPTION
    sample = x[:: -(-x.size // _VALUES_FOR_SCALING)].astype(np.float64)
    return sample.reshape(-1, channels if has_room else 1)


def _scaled(offsets: NDArray[np.float64], units: NDArray[np.float64]) -> dict[str, object]:
    return {
        "input_offset": offsets.tolist(),
        "input_scale": (1 / np.where(units > 1e-9, units, 1)).tolist(),
        "standardise": False,
    }
