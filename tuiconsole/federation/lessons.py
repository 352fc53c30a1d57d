"""What boards learn from and are tested on: recordings, or their own sensors."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from tuiconsole.boards.board import Board, Progress, Take
from tuiconsole.data import splits
from tuiconsole.data.folder import read_recordings
from tuiconsole.data.recordings import Dataset, Recording
from tuiconsole.errors import InputError
from tuiconsole.profiles.models import Model
from tuiconsole.wire.messages import Job


def read_for(model: Model, path: Path, units: Mapping[str, str] | None = None) -> Dataset:
    """Recordings in the model's channels and rate, all with labels that it knows."""
    dataset = read_recordings(
        path, rate_hz=model.rate_hz, channels=model.channels, units=units or {}
    )
    for recording in dataset.recordings:
        try:
            model.label_index(recording.label)
        except InputError as error:
            raise InputError(f"{recording.path}: {error}") from error
    _cut(dataset, model)
    return dataset


def deal(
    dataset: Dataset, model: Model, boards: int, split: str | None, seed: int
) -> list[list[Take]]:
    """Each board's shuffled takes, of a batch each."""
    return [as_takes(hand) for hand in splits.deal(_cut(dataset, model), boards, split, seed)]


def as_takes(recordings: Iterable[Recording]) -> list[Take]:
    return [(recording.label, recording.samples) for recording in recordings]


async def train_from_sensor(
    board: Board, labels: Sequence[str], progress: Progress | None = None
) -> None:
    """One batch of each label, in turn."""
    for done, label in enumerate(labels):

        def report(fraction: float, done: int = done) -> None:
            if progress:
                progress((done + fraction) / len(labels))

        await board.sense(Job.TRAIN, label, progress=report)


def _cut(dataset: Dataset, model: Model) -> list[Recording]:
    takes = splits.takes(dataset.recordings, model.window, model.stride, model.batch)
    if missing := set(dataset.labels) - {take.label for take in takes}:
        example = next(r.path for r in dataset.recordings if r.label in missing)
        raise InputError(
            f"No recording of '{min(missing)}' (such as {example}) fills a window of "
            f"{model.window} samples at {model.rate_hz:g} Hz; record more, or set a smaller window."
        )
    return takes
