"""What boards learn from and are tested on: recordings, examples, or their own sensors."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tuiconsole.boards.board import Board
from tuiconsole.boards.streams import Progress
from tuiconsole.data import splits
from tuiconsole.data.examples import holds_examples, read_examples
from tuiconsole.data.folder import read_recordings
from tuiconsole.data.recordings import Dataset
from tuiconsole.errors import InputError
from tuiconsole.federation import fitting
from tuiconsole.federation.lesson import Lesson
from tuiconsole.profiles.models import Model
from tuiconsole.wire.messages import Job

Units = Mapping[str, str]


def fit_model(
    model: Model, data: Path, test: Path | None, units: Units
) -> tuple[Model, Lesson, Lesson | None]:
    """The model with the data's labels and shape, the data, and the test set if there is one."""
    for path in filter(None, (data, test)):
        _require_kind(model, path)
    if model.input:
        return fitting.fit(model, data, test)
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
            return fitting.to_score(own_test or examples, model, path)
        return fitting.to_learn(examples, model, path)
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
