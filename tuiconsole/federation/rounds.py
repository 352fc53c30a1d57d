"""A training run: rounds of learning on every board, sharing, and evaluation."""

import asyncio
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tuiconsole.boards.board import Board, Progress, Take
from tuiconsole.boards.together import together
from tuiconsole.boards.views import Evaluation
from tuiconsole.data import splits
from tuiconsole.data.folder import read_recordings
from tuiconsole.data.recordings import Dataset
from tuiconsole.errors import InputError
from tuiconsole.federation import lessons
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
    rounds: int = DEFAULT_ROUNDS
    units: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 1 <= self.rounds <= MAX_ROUNDS:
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
    data: Dataset | None
    hands: list[list[Take]]
    test: Dataset | None


async def train(
    boards: Sequence[Board], plan: Plan, watcher: Watcher | None = None
) -> dict[str, Any]:
    """Runs the plan, and returns the result that `tuiconsole train --json` prints."""
    if not boards:
        raise InputError("There is no board to train: name one with --port, or use --sim N.")
    watcher, started = watcher or Watcher(), time.monotonic()
    watcher.progress(0, "reading")
    material = await asyncio.to_thread(_prepare, plan, len(boards))
    for dataset in filter(None, (material.data, material.test)):
        for note in dataset.notes:
            watcher.note(note)
    await _give_model(boards, material.model, watcher)
    run = Run(_settings(boards, plan, material))
    evaluation = None
    for index in range(plan.rounds):
        evaluation = await _round(boards, plan, material, index, watcher)
        metrics: dict[str, Any] = {"round": index + 1, "rounds": plan.rounds}
        metrics["samples"] = sum(b.seen.status.samples for b in boards if b.seen.status)
        if evaluation:
            figures = evaluation.figures()
            metrics |= {key: figures[key] for key in ("accuracy", "balanced_accuracy")}
        run.add_round(metrics)
        watcher.round_ended(metrics)
    await together(board.persist() for board in boards)
    result = (
        evaluation.figures() if evaluation else {"accuracy": None, "balanced_accuracy": None}
    ) | {
        "tested_on": evaluation.source if evaluation else None,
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
    model, data, hands = plan.model, None, []
    if plan.share != "off":
        model = model.changed({"origins": max(model.origins, boards)})
    if plan.data:
        data = read_recordings(plan.data, rate_hz=model.rate_hz, units=plan.units)
        if len(data.labels) < 2:
            raise InputError(f"{plan.data} has one label, '{data.labels[0]}'; two are needed.")
        channels = data.channels
        if set(model.channels) <= set(channels):
            channels = model.channels
        model = model.changed({"labels": data.labels, "channels": channels}, plan.data)
        if channels != data.channels:
            data = lessons.read_for(model, plan.data, plan.units)
        hands = lessons.deal(data, model, boards, plan.split, model.seed)
    test = lessons.read_for(model, plan.test, plan.units) if plan.test else None
    return _Material(model, data, hands, test)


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
) -> Evaluation | None:
    def report(fraction: float, stage: str) -> None:
        watcher.progress(
            (index + fraction) / plan.rounds, f"round {index + 1}/{plan.rounds}: {stage}"
        )

    learned = [0.0] * len(boards)

    async def learn(position: int) -> None:
        def progress(fraction: float) -> None:
            learned[position] = fraction
            report(0.6 * sum(learned) / len(boards), "training")

        if material.data is None:
            await lessons.train_from_sensor(boards[position], material.model.labels, progress)
            return
        hand = material.hands[position]
        start, stop = (-(-len(hand) * i // plan.rounds) for i in (index, index + 1))
        await boards[position].train(hand[start:stop], progress)

    await together(map(learn, range(len(boards))))
    if plan.share != "off" and len(boards) > 1:
        await share_all(
            boards, lambda fraction: report(0.6 + 0.1 * fraction, "sharing"), plan.share == "ble"
        )

    def validating(fraction: float) -> None:
        report(0.7 + 0.3 * fraction, "validating")

    validating(0)
    # Streaming the test set is the dearest step on a real link, so it is done once.
    if material.test and index + 1 == plan.rounds:
        takes = lessons.as_takes(material.test.recordings)
        return await _score(boards if plan.share == "off" else boards[:1], takes, validating)
    if material.data or material.test:
        return None
    return await _score(boards, None, validating)


async def _score(
    boards: Sequence[Board], takes: list[Take] | None, progress: Progress
) -> Evaluation:
    """Each board scores itself; the run's figures are their means."""
    scores = await together(board.validate(takes, progress) for board in boards)
    means = {
        name: statistics.fmean(getattr(score, name) for score in scores)
        for name in ("accuracy", "precision", "recall", "f1")
    }
    confusion = np.sum([score.confusion for score in scores], axis=0)
    first = scores[0]
    return Evaluation(first.labels, confusion, int(confusion.sum()), source=first.source, **means)


def _settings(boards: Sequence[Board], plan: Plan, material: _Material) -> dict[str, object]:
    sources = (("data", plan.data, material.data), ("test", plan.test, material.test))
    return {
        "model": msgspec.to_builtins(material.model),
        "rounds": plan.rounds,
        "share": plan.share,
        "split": plan.split,
        "units": dict(plan.units),
        "boards": [{"id": b.id, "profile": b.profile, "simulated": b.simulated} for b in boards],
    } | {
        key: {"path": str(path.resolve()), "fingerprint": dataset.fingerprint}
        for key, path, dataset in sources
        if path and dataset
    }
