"""What boards learn from and are tested on: recordings, examples, or their own sensors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tuiconsole.boards.board import Board
from tuiconsole.boards.streams import Progress
from tuiconsole.data import splits
from tuiconsole.data.examples import holds_examples, is_table, read_examples
from tuiconsole.data.folder import read_recordings
from tuiconsole.data.labels import label_key
from tuiconsole.data.learned_columns import check_columns
from tuiconsole.data.recordings import Dataset
from tuiconsole.errors import InputError
from tuiconsole.federation import fitting
from tuiconsole.federation.lesson import Lesson
from tuiconsole.profiles.models import Model
from tuiconsole.wire.messages import Job

Units = Mapping[str, str]


def fit_model(
    model: Model,
    data: Path,
    test: Path | None,
    units: Units,
    choose: fitting.Labels = tuple,
    scored: bool = True,
) -> tuple[Model, Lesson, Lesson | None]:
    """The model with the data's labels and shape, the data, and any test set if it is `scored`."""
    for path in filter(None, (data, test)):
        _require_kind(model, path, units)
    if model.input:
        return fitting.fit(model, data, test, units, choose, scored)
    dataset = read_recordings(data, rate_hz=model.rate_hz, units=units)
    labels = choose(dataset.labels) if model.classifies else ()
    if len(labels) == 1:
        raise InputError(f"{data} has one label, '{labels[0]}'; two are needed.")
    channels = model.channels if set(model.channels) <= set(dataset.channels) else dataset.channels
    model = model.changed({"labels": labels, "channels": channels}, data)
    if channels != dataset.channels:
        dataset = _read_as(model, data, units)
    _check_labels(dataset, model)
    lesson = _of_recordings(dataset, model)
    if not scored:
        return model, lesson, None
    return model, lesson, read_for(model, test, units) if test else _own_test(dataset, model)


def read_for(model: Model, path: Path, units: Units | None = None, to_test: bool = True) -> Lesson:
    """Data for a model as it is. `to_test` prefers the test set of a source that has one."""
    units = units or {}
    _require_kind(model, path, units)
    if model.input:
        examples, own_test = read_examples(path, units)
        if not to_test:
            return fitting.to_learn(examples, model, path)
        check_columns(model, examples.features, path)
        return fitting.to_score(own_test or examples, model, path)
    dataset = _read_as(model, path, units)
    if to_test and (own := _own_test(dataset, model)):
        return own
    if to_test and dataset.test:
        dataset = dataset.test  # None of its labels is known, which is reported below.
    _check_labels(dataset, model)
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


def _require_kind(model: Model, path: Path, units: Units) -> None:
    if path.exists() and holds_examples(path, units) != bool(model.input):
        wanted = "examples (IDX, .npz or a table)" if model.input else "sensor recordings"
        rows = "examples" if model.input else "samples"
        remedy = f"; if its rows are {rows}, pass --read rows={rows}" if is_table(path) else ""
        raise InputError(
            f"Model {model.name} learns from {wanted}, which {path} does not hold{remedy}."
        )


def _check_labels(dataset: Dataset, model: Model) -> None:
    for recording in dataset.recordings if model.labels else ():
        try:
            model.label_index(recording.label)
        except InputError as error:
            raise InputError(f"{recording.path}: {error}") from error


def _read_as(model: Model, path: Path, units: Units) -> Dataset:
    return read_recordings(
        path, rate_hz=model.rate_hz, channels=model.channels, units=units, labels=model.labels
    )


def _own_test(dataset: Dataset, model: Model) -> Lesson | None:
    """Edge Impulse keeps its live trials in the test set, under the label `testing`."""
    if dataset.test is None:
        return None
    known = set(map(label_key, model.labels or dataset.test.labels))
    kept = tuple(r for r in dataset.test.recordings if label_key(r.label) in known)
    if not kept:
        return None
    lesson = _of_recordings(replace(dataset.test, recordings=kept), model)
    if unknown := [label for label in dataset.test.labels if label_key(label) not in known]:
        lesson.notes.append(f"Not scored, as the model lacks these labels: {', '.join(unknown)}")
    return lesson


def _of_recordings(dataset: Dataset, model: Model) -> Lesson:
    # A network's mini-batch should mix labels, so its windows are shuffled one by one.
    windows = 1 if model.network else model.batch
    takes = splits.takes(dataset.recordings, model.window, model.stride, windows)
    if missing := set(dataset.labels) - {take.label for take in takes}:
        example = next(r.path for r in dataset.recordings if r.label in missing)
        raise InputError(
            f"No recording of '{min(missing)}' (such as {example}) fills a window of "
            f"{model.window} samples at {model.rate_hz:g} Hz; record more, or set a smaller window."
        )
    return Lesson(dataset, takes)
