"""What a board has that flashing may erase. It stays on disk until the board has it back."""

from contextlib import suppress
from pathlib import Path

import msgspec

from tuiconsole.boards import backups, keys
from tuiconsole.boards.board import Board
from tuiconsole.errors import TuiconsoleError
from tuiconsole.home import home, write_whole
from tuiconsole.wire import messages as wire
from tuiconsole.wire.messages import Mode, Part

_TRIAL_MS = 60_000


class Belongings(msgspec.Struct, frozen=True):
    backup: str  # of what it had learned, if anything
    description: bytes
    mode: Mode
    auto_share: tuple[int, int]


async def keep(board: Board) -> Belongings:
    with suppress(TuiconsoleError):  # refused on a link that the mode has switched off
        await board.stop()
    status = await board.refresh()
    keys.note_fleet(board)
    if owed := owed_to(board):
        return owed
    kept = Belongings(
        str(await board.back_up() or ""),
        await board.connection.get(Part.DESCRIPTION) if status.model else b"",
        status.mode,
        (status.auto_batches, status.auto_seconds),
    )
    write_whole(_path(board), msgspec.json.encode(kept))
    return kept


def owed_to(board: Board) -> Belongings | None:
    """What a flash that was cut short took away, unless the board has learned anew since."""
    with suppress(OSError, msgspec.DecodeError):
        if not board.trained:
            return msgspec.json.decode(_path(board).read_bytes(), type=Belongings)
    return None


def settle(board: Board) -> None:
    _path(board).unlink(missing_ok=True)


async def restore(board: Board, kept: Belongings) -> list[str]:
    """Returns what the operator should know."""
    await keys.on_first_contact(board)  # which a Bluetooth link needs
    now = await board.refresh()
    if now.mode is Mode.BLE:
        # Left unconfirmed, this lends us the USB link and then lapses.
        await board.connection.ask(wire.SetMode(Mode.BOTH, _TRIAL_MS))
    await _restore_model(board, kept)
    if kept.auto_share != (now.auto_batches, now.auto_seconds):
        await board.auto_share(*kept.auto_share)
    notes = []
    if kept.mode is not now.mode or (kept.mode is Mode.BLE and "ble" in board.links):
        try:
            await board.select_mode(kept.mode)
        except TuiconsoleError as error:
            notes.append(f"its mode is not restored ({str(error).rstrip('.')})")
    settle(board)
    return notes


async def _restore_model(board: Board, kept: Belongings) -> None:
    if not kept.description:
        return
    part = Part.STATE if kept.backup else Part.DESCRIPTION
    content = backups.read(Path(kept.backup)) if kept.backup else kept.description
    same_kind = board.seen.model is not None and board.trained == bool(kept.backup)
    if same_kind and await board.connection.get(part) == content:
        return
    # It is the same data, so it must not outrank what other boards hold of it.
    await board.connection.put(part, content)
    await board.refresh()


def _path(board: Board) -> Path:
    return home() / "backups" / f"{board.id}.flashing.json"
