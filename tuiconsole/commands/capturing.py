"""Commands that record labelled takes."""

import re
from collections.abc import Sequence
from pathlib import Path

from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.together import together
from tuiconsole.capture.session import Capture, Take
from tuiconsole.commands import plain
from tuiconsole.commands.command import Argument, Call, Choice, Command, Outcome
from tuiconsole.commands.learning import names
from tuiconsole.errors import InputError
from tuiconsole.home import expanded

NO_FOLDER = "none"
USUAL = "auto"


def listed(text: str) -> list[str]:
    """Names with commas between them or, if there is none, spaces."""
    return [name.strip() for name in text.split(",")] if "," in text else text.split()


def seconds_in(text: str) -> float:
    if not (match := re.fullmatch(r"\s*(\d+(?:[.,]\d*)?|\.\d+)\s*s?\s*", text)):
        raise InputError(f"'{text}' is not a number of seconds.")
    return float(match[1].replace(",", "."))


def take_summary(take: Take) -> str:
    parts = [f"Took {take.label}"]
    if take.before:
        guesses = f", having predicted {take.right} rightly" if take.before.status.pooled else ""
        parts.append(f"learned {take.windows} window{'s' * (take.windows != 1)}{guesses}")
    return "; ".join([*parts, f"kept as {take.path.name}"] if take.path else parts)


def about_backup(backup: Path | None) -> str:
    return "; the model starts anew, and `restore` brings the old one back" if backup else ""


async def capture(call: Call) -> Outcome:
    if call.show_capture is None:
        raise InputError("`capture` needs the console's screen; a script uses `record`.")
    session, *others = _sessions(call, call.arguments[0])
    if others:
        raise InputError("`capture` takes one board, or one of other firmware and one to train.")
    call.progress(0, f"listening to {session.source.board.name}")
    async with session:
        await call.show_capture(session)
    count = len(session.takes)
    message = f"Captured {count} take{'s' * (count != 1)} from the {session.source.description}"
    if count and session.pupil:
        message += f"; {session.pupil.board.name} has saved"
    return Outcome(message + (f"; kept in {session.folder}" if count and session.folder else ""))


async def record(call: Call) -> Outcome:
    label, seconds, folder, axes = call.arguments

    async def one(session: Capture) -> Take:
        session.set_countdown(session.countdown if call.interactive else 0)
        if seconds != USUAL:
            session.set_seconds(seconds_in(seconds))
        call.progress(0, label)
        async with session:
            return await session.record(label)

    sessions = _sessions(call, folder, () if axes == USUAL else listed(axes))
    takes = await together(map(one, sessions))
    source = sessions[0].source
    message = f"{names(call.boards)}, {source.description} at {source.rate_hz:g} Hz: "
    facts = {
        "windows": sum(take.windows for take in takes),
        "rate_hz": source.rate_hz,
        "simulated": any(session.simulated for session in sessions),
        "files": [str(take.path) for take in takes if take.path],
    }
    return Outcome(message + take_summary(takes[0]), facts)


async def select_classes(call: Call) -> Outcome:
    changes = {"labels": listed(call.arguments[0])}
    models = {board: board.model.changed(changes) for board in call.boards}
    backups = await together(board.select_model(model) for board, model in models.items())
    message = f"The classes of {names(call.boards)} are {', '.join(changes['labels'])}"
    return Outcome(message + about_backup(next(filter(None, backups), None)))


def _sessions(call: Call, folder: str, axes: Sequence[str] = ()) -> list[Capture]:
    """Boards of ours each use their own sensor, unless other firmware forwards one to them."""
    path = None if folder == NO_FOLDER else expanded(folder)
    ours, others = [b for b in call.boards if b.speaks_frames], plain.among(call.boards)
    if not others:
        return [Capture(board, path, axes=axes) for board in ours]
    if len(others) > 1 or len(ours) > 1:
        raise InputError("Choose one board that prints readings, and at most one to train.")
    if not (ours or path):
        raise InputError(f"Name a folder for the takes of {others[0].name}, or a board to train.")
    return [Capture(others[0], path, learner=ours[0] if ours else None, axes=axes)]


def _label_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    models = (board.seen.model for board in boards if board.seen.model)
    return [Choice(label) for label in next((model.labels for model in models), ())]


def _axes_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    return [Choice(USUAL, "the model's or, for other firmware, by their number")]


def _can_capture(fleet: Fleet) -> bool:
    models = (board.seen.model for board in fleet.connected)
    return bool(plain.among(fleet.reachable)) or any(m and m.channels for m in models)


_FOLDERS = [Choice("takes", "a folder, here"), Choice(NO_FOLDER, "only train the board")]
_LENGTHS = [Choice(USUAL, "about five seconds, in whole windows")]
_FOLDER = Argument("FOLDER", "Keep takes in", lambda *_: _FOLDERS, NO_FOLDER, "a folder")

COMMANDS = (
    Command(
        "capture",
        "Record labelled takes by key, with a live plot, and train on them",
        capture,
        (_FOLDER,),
        key="C",
        needs_operator=True,
        applies=_can_capture,
        any_firmware=True,
    ),
    Command(
        "record",
        "Record one labelled take, and train on it",
        record,
        (
            Argument("LABEL", "Class", _label_choices, None, "a label"),
            Argument("SECONDS", "Length", lambda *_: _LENGTHS, USUAL, "seconds"),
            _FOLDER,
            Argument("AXES", "Axes", _axes_choices, USUAL, "names, with commas"),
        ),
        applies=_can_capture,
        any_firmware=True,
    ),
    Command(
        "select classes",
        "Give the model classes of your own; it starts anew, after a backup",
        select_classes,
        (Argument("NAMES", "Classes", lambda *_: [], None, "names, with commas"),),
        aliases=("classes",),
        joins_words=True,
    ),
)
