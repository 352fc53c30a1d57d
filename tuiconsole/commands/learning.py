"""Commands that train, test and share."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import TypeVar

from tuiconsole.boards import backups
from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.plain import PlainBoard
from tuiconsole.boards.plain_talk import SHARE
from tuiconsole.boards.streams import Progress
from tuiconsole.boards.together import on_each, together
from tuiconsole.boards.views import Evaluation
from tuiconsole.commands import plain
from tuiconsole.commands.command import ALL, SENSOR, Call, Choice, Outcome
from tuiconsole.data.examples import Examples
from tuiconsole.errors import InputError
from tuiconsole.federation import lessons
from tuiconsole.federation.fitting import FITTED_KEYS, to_learn
from tuiconsole.federation.lesson import Lesson
from tuiconsole.federation.share import share, share_all
from tuiconsole.home import expanded
from tuiconsole.profiles.models import Model
from tuiconsole.wire.messages import Job, Part

T = TypeVar("T")

_DATA_KEYS = ("channels", "rate_hz", "labels", "input")


def names(boards: Sequence[Board]) -> str:
    return ", ".join(b.name for b in boards) if len(boards) <= 4 else f"{len(boards)} boards"


def label_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    first, sensor = boards[0], boards[0].sensor
    if first.seen.model and first.seen.model.input:
        return []
    known = first.text.labels if isinstance(first, PlainBoard) else first.model.labels
    labels = [Choice(label, f"one batch from the {sensor}") for label in known]
    return [Choice(ALL, f"a batch of each class from the {sensor}"), *labels]


def sensor_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    if boards[0].seen.model and boards[0].seen.model.input:
        return []
    each = Choice(SENSOR, f"a batch of each class from the {boards[0].sensor}")
    if any(board.speaks_frames for board in boards):
        return [each]
    return [each, *label_choices(fleet, boards, picked)[1:]]


def peer_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    able = [*fleet.connected, *plain.able(fleet, SHARE)]
    if not picked:
        centrals = [Choice(board.name, "the central of a pair") for board in able]
        return [
            Choice(ALL, "bring the marked boards (two or more), or else all, into agreement"),
            *centrals,
        ]
    if picked[0] == ALL:
        return []
    central = fleet[picked[0]]
    alike = (b for b in able if b.speaks_frames == central.speaks_frames)
    return [Choice(b.name, "its peer") for b in alike if b is not central]


async def train(call: Call) -> Outcome:
    (source,) = call.arguments
    model = call.boards[0].model
    before = [(await board.refresh()).samples for board in call.boards]
    if source == ALL or source in model.labels or not is_path(source):
        for board in call.boards:
            if source != ALL:
                board.model.label_index(source)
        await _on_each(
            call,
            lambda board, progress: lessons.train_from_sensor(
                board, board.sensor_labels() if source == ALL else [source], progress
            ),
        )
        source = f"the {call.boards[0].sensor}"
    else:
        lesson = await _read_to_learn(call, source)
        hands = dict(zip(call.boards, lesson.deal(len(call.boards), None, model.seed), strict=True))
        await _on_each(
            call, lambda board, progress: board.train(lesson.pick(hands[board]), progress)
        )
        await together(board.persist() for board in call.boards)
    windows = sum([(await board.refresh()).samples for board in call.boards]) - sum(before)
    unit = "examples" if model.input else "windows"
    message = f"{names(call.boards)} learned {windows:,} {unit} from {source}"
    return Outcome(message, {"windows": windows})


async def validate(call: Call) -> Outcome:
    (source,) = call.arguments
    takes = None
    if source == SENSOR:
        source = f"the {call.boards[0].sensor}"
    else:
        takes = (await _read(call, source, to_test=True)).whole()
    scores = await _on_each(call, lambda board, progress: board.validate(takes, progress))
    by_board = dict(zip((board.name for board in call.boards), scores, strict=True))
    listed = ", ".join(f"{name} {_brief(score)}" for name, score in by_board.items())
    figures = {name: score.figures() for name, score in by_board.items()}
    return Outcome(
        f"{'Balanced accuracy' if scores[0].labels else 'Score'} on {source}: {listed}",
        {"scores": figures},
    )


async def infer(call: Call) -> Outcome:
    await _on_each(call, lambda board, progress: board.sense(Job.INFER, progress=progress))
    seen = {}
    for board in call.boards:
        status, model = await board.refresh(), board.model
        seen[board.name] = (
            model.labels[status.prediction] if model.classifies else f"error {status.loss:.4g}"
        )
    listed = ", ".join(f"{name} {label}" for name, label in seen.items())
    return Outcome(f"Last window of the {call.boards[0].sensor}: {listed}", {"labels": seen})


async def share_weights(call: Call) -> Outcome:
    first, second = call.arguments
    meant = call.named or call.fleet.reachable
    skipped = plain.among(meant) if first == ALL else []
    if first == ALL:
        boards = [board for board in meant if board.speaks_frames]
        if skipped and len(boards) < 2:
            if boards or len(skipped) != 2:
                raise InputError("Boards that run other firmware share in pairs: `share A B`.")
            return await plain.share(*skipped)
        call.require_free(boards)
        async with _undoable(call, boards):
            await share_all(boards, lambda fraction: call.progress(fraction, "sharing"))
    elif second:
        boards = [call.fleet[first], call.fleet[second]]
        call.require_free(boards)
        if plain.among(boards):
            return await plain.share(*boards)
        async with _undoable(call, boards):
            await share(boards[0], boards[1])
    else:
        raise InputError("A share takes two boards, or `all`.")
    digest = await boards[0].weights_sha256()
    message = f"{names(boards)} agree on weights {digest[:8]}; `undo` takes it back"
    agreed = Outcome(message, {"weights_sha256": digest})
    return plain.noting_skipped(agreed, skipped)


def auto_share_choices(
    fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]
) -> list[Choice]:
    if not picked:
        return [Choice("off"), *(Choice(n, "then batches or seconds") for n in ("1", "5", "30"))]
    return [] if picked[0] == "off" else [Choice("batches"), Choice("seconds")]


async def auto_share(call: Call) -> Outcome:
    count, unit = call.arguments
    if count == "off":
        count = "0"
    if not count.isdecimal() or unit not in ("batches", "seconds"):
        raise InputError("Auto-share takes `off`, `N batches` or `N seconds`.")
    await together(board.auto_share(**{unit: int(count)}) for board in call.boards)
    schedule = f"every {count} {unit}" if int(count) else "off"
    return Outcome(f"Auto-share on {names(call.boards)}: {schedule}")


@asynccontextmanager
async def _undoable(call: Call, boards: Sequence[Board]) -> AsyncIterator[None]:
    """Keeps what a share replaces for `undo`, and has the boards save its outcome."""
    before = await together(board.connection.get(Part.STATE) for board in boards)
    for board, state in zip(boards, before, strict=True):
        # A ledger only gains by a share; a mean replaces what was there.
        if board.trained and not board.model.has_ledger:
            backups.keep(board.id, state)
    yield
    call.fleet.before_merge = dict(zip(boards, before, strict=True))
    await together(board.persist() for board in boards)


def _brief(score: Evaluation) -> str:
    return f"{score.balanced_accuracy:.1%}" if score.labels else score.headline


def is_path(source: str) -> bool:
    return "/" in source or expanded(source).exists()


async def _read_to_learn(call: Call, source: str) -> Lesson:
    """Boards with nothing to lose take the labels and channels of recordings that do not fit."""
    examples = await _fit_new_networks(call, source)
    try:
        return await _read(call, source, to_test=False, examples=examples)
    except InputError:
        model = call.boards[0].model
        if model.input or any(b.trained or b.model.differences(model) for b in call.boards):
            raise
    path = expanded(source)
    fitted, lesson, _ = await asyncio.to_thread(lessons.fit_model, model, path, None, {})
    await together(board.select_model(fitted) for board in call.boards)
    taken = f"The model took the data's labels and channels: {', '.join(fitted.labels)}"
    for note in (*lesson.notes, f"{taken}; {', '.join(fitted.channels)}"):
        call.note(note)
    return lesson


async def _fit_new_networks(call: Call, source: str) -> Examples | None:
    """A network that has yet to see examples takes their labels, shape and scale.

    Returns the examples if it had to read them.
    """
    examples, found = None, {}
    for board in call.boards:
        model = board.model
        if board.trained or not model.input:
            continue
        # A board that has begun with this model sets the scale, or the two could never merge.
        begun = (b.model for b in call.fleet.connected if b.trained)
        fitted = next((other for other in begun if _alike_but_for_fitting(model, other)), None)
        if fitted is None and model not in found:
            call.progress(0, "reading")
            path = expanded(source)
            fit = await asyncio.to_thread(lessons.fit_model, model, path, None, {})
            found[model], examples = fit[0], fit[1].source
        await board.select_model(fitted or found[model])
    return examples if isinstance(examples, Examples) else None


def _alike_but_for_fitting(a: Model, b: Model) -> bool:
    keys = (difference.split()[0] for difference in a.differences(b))
    return (
        bool(b.input)
        and type(a.dfa) is type(b.dfa)
        and all(key in (*FITTED_KEYS, "origins") for key in keys)
    )


async def _read(call: Call, source: str, to_test: bool, examples: Examples | None = None) -> Lesson:
    first = call.boards[0].model
    for board in call.boards:
        model = board.model
        if any(getattr(model, key) != getattr(first, key) for key in _DATA_KEYS):
            differences = "; ".join(first.differences(model))
            raise InputError(f"{names([call.boards[0], board])} differ: {differences}.")
    call.progress(0, "reading")
    path = expanded(source)
    if examples is None:
        lesson = await asyncio.to_thread(lessons.read_for, first, path, to_test=to_test)
    else:
        lesson = await asyncio.to_thread(to_learn, examples, first, path)
    for note in lesson.notes:
        call.note(note)
    return lesson


async def _on_each(call: Call, work: Callable[[Board, Progress], Awaitable[T]]) -> list[T]:
    return await on_each(call.boards, work, lambda done: call.progress(done, names(call.boards)))
