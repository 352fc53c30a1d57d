"""A training run: rounds of learning on every board, sharing, and evaluation."""

import asyncio
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tuiconsole.boards.board import Board
from tuiconsole.boards.streams import Data, Progress
from tuiconsole.boards.together import on_each, together
from tuiconsole.boards.views import Evaluation
from tuiconsole.data import splits
from tuiconsole.errors import InputError
from tuiconsole.federation import lessons
from tuiconsole.federation.lesson import Lesson
from tuiconsole.federation.share import share_all
from tuiconsole.profiles.models import Model
from tuiconsole.runs.record import Run

DEFAULT_ROUNDS = 4
MAX_ROUNDS = 100_000


@dataclass(frozen=True)
class Plan:
    """With no `data`, boards learn from their own sensors, a batch of each class a round."""

    model: Model
    data: Path | None = None
    test: Path | None = None
    split: str | None = None
    share: str = "console"
    rounds: int | None = None  # by default one an epoch, and at least DEFAULT_ROUNDS
    units: Mapping[str, str] = field(default_factory=dict)

    @property
    def round_count(self) -> int:
        usual = max(DEFAULT_ROUNDS, self.model.epochs if self.data else 0)
        return usual if self.rounds is None else self.rounds

    def __post_init__(self) -> None:
        if self.model.input and self.data is None:
            raise InputError(f"Model {self.model.name} learns from examples: give the data.")
        if not 1 <= self.round_count <= MAX_ROUNDS:
            raise InputError(f"The number of rounds must be 1 to {MAX_ROUNDS:,}.")
        if self.share not in ("console", "ble", "off"):
            raise InputError(f"Unknown way to share '{self.share}': use console, ble or off.")
        if self.split:
            splits.check_split(self.split)
            if self.data is None:
                raise InputError("A split needs recordings to deal out: give the data too.")


@dataclass(frozen=True)
class Watcher:
    """How a caller follows a run."""

    progress: Callable[[float, str], None] = lambda fraction, stage: None
    note: Callable[[str], None] = lambda text: None
    round_ended: Callable[[dict[str, Any]], None] = lambda metrics: None


@dataclass(frozen=True)
class _Material:
    model: Model
    data: Lesson | None
    hands: list[NDArray[np.intp]]
    test: Lesson | None


async def train(
    boards: Sequence[Board], plan: Plan, watcher: Watcher | None = None
) -> dict[str, Any]:
    """Runs the plan, and returns the result that `tuiconsole train --json` prints."""
    if not boards:
        raise InputError("There is no board to train: name one with --port, or use --sim N.")
    watcher, started = watcher or Watcher(), time.monotonic()
    watcher.progress(0, "reading")
    material = await asyncio.to_thread(_prepare, plan, len(boards))
    read = filter(None, (material.data, material.test))
    for note in dict.fromkeys(note for lesson in read for note in lesson.notes):
        watcher.note(note)
    await _give_model(boards, material.model, watcher)
    run = Run(_settings(boards, plan, material))
    evaluation = None
    for index in range(plan.round_count):
        evaluation, metrics = await _round(boards, plan, material, index, watcher)
        if evaluation:
            metrics |= {
                "score": evaluation.headline,
                "balanced_accuracy": evaluation.figures()["balanced_accuracy"],
            }
        run.add_round(metrics)
        watcher.round_ended(metrics)
    await together(board.persist() for board in boards)
    result = (
        evaluation.figures() if evaluation else {"accuracy": None, "balanced_accuracy": None}
    ) | {
        "tested_on": evaluation.source if evaluation else None,
        "score": evaluation.headline if evaluation else None,
        "model": material.model.name,
        "seconds": round(time.monotonic() - started, 3),
        "run": str(run.folder),
        "boards": await together(map(summary, boards)),
    }
    run.finish(result, {board.id: await board.weights() for board in boards})
    return result


async def summary(board: Board) -> dict[str, object]:
    return {
        "id": board.id,
        "name": board.name,
        "simulated": board.simulated,
        "samples": (await board.refresh()).samples,
        "weights_sha256": await board.weights_sha256(),
    }


def _prepare(plan: Plan, boards: int) -> _Material:
    """Reads and checks everything before a board is touched."""
    model = plan.model
    if plan.share != "off":
        model = model.changed({"origins": max(model.origins, boards)})
    if plan.data is None:
        test = lessons.read_for(model, plan.test, plan.units) if plan.test else None
        return _Material(model, None, [], test)
    model, data, test = lessons.fit_model(model, plan.data, plan.test, plan.units)
    return _Material(model, data, data.deal(boards, plan.split, model.seed), test)


def _portion(hand: NDArray[np.intp], model: Model, index: int, rounds: int) -> NDArray[np.intp]:
    """A round's part of all the epochs. Each epoch after the first has an order of its own."""
    start, stop = (-(-len(hand) * model.epochs * i // rounds) for i in (index, index + 1))
    first = start // len(hand)
    epochs = [
        np.random.default_rng([model.seed, epoch]).permutation(hand) if epoch else hand
        for epoch in range(first, stop // len(hand) + 1)
    ]
    return np.concatenate(epochs)[start - first * len(hand) : stop - first * len(hand)]


async def _give_model(boards: Sequence[Board], model: Model, watcher: Watcher) -> None:
    # A model that is too large for one board changes none.
    await together(board.fitting_layout(model) for board in boards)
    for board in boards:
        if backup := await board.select_model(model):
            watcher.note(f"{board.name} had another model; `restore {backup}` brings it back.")
        elif board.trained:
            watcher.note(f"{board.name} has this model already, and adds to what it has learned.")


async def _round(
    boards: Sequence[Board], plan: Plan, material: _Material, index: int, watcher: Watcher
) -> tuple[Evaluation | None, dict[str, Any]]:
    def report(fraction: float, stage: str) -> None:
        watcher.progress(
            (index + fraction) / plan.round_count, f"round {index + 1}/{plan.round_count}: {stage}"
        )

    async def learn(board: Board, progress: Progress) -> None:
        if material.data is None:
            await lessons.train_from_sensor(board, board.sensor_labels(), progress)
            return
        hand = material.hands[boards.index(board)]
        portion = _portion(hand, material.model, index, plan.round_count)
        await board.train(material.data.pick(portion), progress)

    await on_each(boards, learn, lambda fraction: report(0.6 * fraction, "training"))
    reports = [board.seen.status for board in boards if board.seen.status]
    metrics: dict[str, Any] = {"round": index + 1, "rounds": plan.round_count}
    metrics["samples"] = sum(status.samples for status in reports)
    if material.model.input:
        metrics["loss"] = statistics.fmean(status.loss for status in reports)
    if plan.share != "off" and len(boards) > 1:
        await share_all(
            boards, lambda fraction: report(0.6 + 0.1 * fraction, "sharing"), plan.share == "ble"
        )

    def validating(fraction: float) -> None:
        report(0.7 + 0.3 * fraction, "validating")

    validating(0)
    # Streaming the test set is the dearest step on a real link, so it is done once.
    if material.test and index + 1 == plan.round_count:
        scorers = boards if plan.share == "off" else boards[:1]
        return await _score(scorers, material.test.whole(), validating), metrics
    if material.data or material.test:
        return None, metrics
    return await _score(boards, None, validating), metrics


async def _score(boards: Sequence[Board], data: Data | None, progress: Progress) -> Evaluation:
    """Each board scores itself; the run's figures are their means."""
    scores = await together(board.validate(data, progress) for board in boards)
    means: dict[str, Any] = {
        name: statistics.fmean(getattr(score, name) for score in scores)
        for name in ("accuracy", "precision", "recall", "f1", "loss", "auc")
        if getattr(scores[0], name) is not None
    }
    confusion = np.sum([score.confusion for score in scores], axis=0)
    windows = sum(score.windows for score in scores)
    return replace(scores[0], confusion=confusion, windows=windows, **means)


def _settings(boards: Sequence[Board], plan: Plan, material: _Material) -> dict[str, object]:
    sources = (("data", plan.data, material.data), ("test", plan.test, material.test))
    return {
        "model": msgspec.to_builtins(material.model),
        "rounds": plan.round_count,
        "share": plan.share,
        "split": plan.split,
        "units": dict(plan.units),
        "boards": [{"id": b.id, "profile": b.profile, "simulated": b.simulated} for b in boards],
    } | {
        key: {"path": str(path.resolve()), "fingerprint": lesson.source.fingerprint}
        for key, path, lesson in sources
        if path and lesson
    }
