"""What boards learn from and are tested on: recordings, examples, or their own sensors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tuiconsole.boards.board import Board
from tuiconsole.boards.streams import Data, Labelled, Progress, fits
from tuiconsole.data import splits
from tuiconsole.data.examples import Examples, align, holds_examples, read_examples
from tuiconsole.data.folder import read_recordings
from tuiconsole.data.recordings import Dataset, Recording
from tuiconsole.errors import InputError
from tuiconsole.profiles.models import Model
from tuiconsole.wire.messages import Job

Units = Mapping[str, str]

# Of an autoencoder's normal examples, where no test set is given.
_HELD_OUT = 0.2
# With more channels, a description has no room for two numbers each.
_SCALED_APART = 80
_VALUES_FOR_SCALING = 4_000_000


@dataclass
class Lesson:
    """Data in a model's terms: a list of takes, or an array of examples."""

    source: Dataset | Examples
    takes: list[Recording] = field(default_factory=list)
    x: NDArray[np.generic] | None = None
    y: NDArray[np.int64] | None = None
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.notes += self.source.notes

    def whole(self) -> Data:
        if isinstance(self.source, Dataset):
            return [(recording.label, recording.samples) for recording in self.source.recordings]
        return self.pick(slice(None))

    def pick(self, chosen: NDArray[np.intp] | slice) -> Data:
        if self.x is not None:
            return Labelled(self.x[chosen], None if self.y is None else self.y[chosen])
        indices = np.arange(len(self.takes))[chosen]
        return [(self.takes[i].label, self.takes[i].samples) for i in indices]

    def deal(self, boards: int, split: str | None, seed: int) -> list[NDArray[np.intp]]:
        """The shuffled indices that each board learns from."""
        if self.x is not None:
            return splits.deal_examples(self.y, len(self.x), boards, split, seed)
        index = {id(take): i for i, take in enumerate(self.takes)}
        hands = splits.deal(self.takes, boards, split, seed)
        return [np.array([index[id(take)] for take in hand]) for hand in hands]


def fit_model(
    model: Model, data: Path, test: Path | None, units: Units
) -> tuple[Model, Lesson, Lesson | None]:
    """The model with the data's labels and shape, the data, and the test set if there is one."""
    if model.input:
        model, lesson, tested = _fit_to_examples(model, data, test)
        if model.network and model.network.standardise and lesson.x is not None:
            model = model.changed(_scaling(lesson.x, model.shape[2]), data)
        return model, lesson, tested
    _require_kind(model, data)
    dataset = read_recordings(data, rate_hz=model.rate_hz, units=units)
    if model.classifies and len(dataset.labels) < 2:
        raise InputError(f"{data} has one label, '{dataset.labels[0]}'; two are needed.")
    channels = model.channels if set(model.channels) <= set(dataset.channels) else dataset.channels
    labels = dataset.labels if model.classifies else ()
    model = model.changed({"labels": labels, "channels": channels}, data)
    lesson = (
        _of_recordings(dataset, model)
        if channels == dataset.channels
        else read_for(model, data, units)
    )
    return model, lesson, read_for(model, test, units) if test else None


def read_for(model: Model, path: Path, units: Units | None = None, to_test: bool = True) -> Lesson:
    """Data for a model as it is. `to_test` prefers the test set of a source that has one."""
    _require_kind(model, path)
    if model.input:
        examples, own_test = read_examples(path)
        if to_test:
            return _of_examples(own_test or examples, model, path, examples)
        return _normal_only(_of_examples(examples, model, path, examples), model)
    dataset = read_recordings(
        path, rate_hz=model.rate_hz, channels=model.channels, units=units or {}
    )
    for recording in dataset.recordings if model.labels else ():
        try:
            model.label_index(recording.label)
        except InputError as error:
            raise InputError(f"{recording.path}: {error}") from error
    return _of_recordings(dataset, model)


async def train_from_sensor(
    board: Board, labels: Sequence[str], progress: Progress | None = None
) -> None:
    """One batch of each label, in turn."""
    for done, label in enumerate(labels):

        def report(fraction: float, done: int = done) -> None:
            if progress:
                progress((done + fraction) / len(labels))

        await board.sense(Job.TRAIN, label, progress=report)


def _require_kind(model: Model, path: Path) -> None:
    if path.exists() and holds_examples(path) != bool(model.input):
        wanted = "examples (IDX, .npz or a table)" if model.input else "sensor recordings"
        raise InputError(f"Model {model.name} learns from {wanted}, which {path} does not hold.")


def _of_recordings(dataset: Dataset, model: Model) -> Lesson:
    takes = splits.takes(dataset.recordings, model.window, model.stride, model.batch)
    if missing := set(dataset.labels) - {take.label for take in takes}:
        example = next(r.path for r in dataset.recordings if r.label in missing)
        raise InputError(
            f"No recording of '{min(missing)}' (such as {example}) fills a window of "
            f"{model.window} samples at {model.rate_hz:g} Hz; record more, or set a smaller window."
        )
    # A network's mini-batch should mix labels, so its windows are shuffled one by one.
    if model.network:
        takes = splits.takes(dataset.recordings, model.window, model.stride, 1)
    return Lesson(dataset, takes)


def _fit_to_examples(
    model: Model, data: Path, test: Path | None
) -> tuple[Model, Lesson, Lesson | None]:
    _require_kind(model, data)
    examples, held = read_examples(data)
    if test:
        _require_kind(model, test)
        other, its_test = read_examples(test)
        held = align(its_test or other, examples)
    changes: dict[str, object] = (
        {"labels": examples.labels} if model.classifies and examples.labels else {}
    )
    if not fits(examples.x.shape[1:], model):
        changes["input"] = examples.x.shape[1:]
    model = model.changed(changes, data)
    lesson = _of_examples(examples, model, data, examples)
    tested = _of_examples(held, model, test or data, examples) if held else None
    if tested or model.classifies or lesson.y is None:
        return model, _normal_only(lesson, model), tested
    normal = np.flatnonzero(lesson.y == 0)
    spared = np.random.default_rng(model.seed).permutation(normal)[int(len(normal) * _HELD_OUT) :]
    rest = np.setdiff1d(np.arange(len(lesson.y)), spared)
    note = f"Scoring on the anomalies and {_HELD_OUT:.0%} of the rest, which are not learned from."
    tested = Lesson(examples, x=examples.x[rest], y=lesson.y[rest], notes=[note])
    return model, Lesson(examples, x=examples.x[spared]), tested


def _scaling(x: NDArray[np.generic], channels: int) -> dict[str, object]:
    """Brings each channel of the training examples to mean 0 and deviation 1."""
    sample = x[:: -(-x.size // _VALUES_FOR_SCALING)].astype(np.float64)
    columns = sample.reshape(-1, channels if channels <= _SCALED_APART else 1)
    deviations = columns.std(axis=0)
    scales = 1 / np.where(deviations > 1e-9, deviations, 1)
    return {
        "input_offset": columns.mean(axis=0).tolist(),
        "input_scale": scales.tolist(),
        "standardise": False,
    }


def _of_examples(examples: Examples, model: Model, path: Path, trained_on: Examples) -> Lesson:
    if not fits(examples.x.shape[1:], model):
        shape = examples.x.shape[1:]
        raise InputError(f"{path} has examples of {shape}; model {model.name} takes {model.input}.")
    if model.classifies:
        if examples.y is None:
            raise InputError(f"{path} has no labels, which model {model.name} needs.")
        return Lesson(examples, x=examples.x, y=align(examples, model.labels).y)
    if examples.y is None or trained_on.y is None:
        return Lesson(examples, x=examples.x)
    normal = np.bincount(trained_on.y).argmax()
    note = f"'{trained_on.labels[normal]}' is the commonest label, so all others are anomalies."
    return Lesson(examples, x=examples.x, y=(examples.y != normal).astype(np.int64), notes=[note])


def _normal_only(lesson: Lesson, model: Model) -> Lesson:
    if model.classifies or lesson.y is None or lesson.x is None:
        return lesson
    return Lesson(lesson.source, x=lesson.x[lesson.y == 0])
