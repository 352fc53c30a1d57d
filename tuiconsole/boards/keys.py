"""When a board is given the fleet key."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from tuiconsole.boards import keyring
from tuiconsole.boards.board import Board
from tuiconsole.home import home, write_whole
from tuiconsole.wire import messages as wire


async def on_first_contact(board: Board) -> bool:
    """Gives the key unasked only over a local port, and never in place of another fleet's."""
    welcome = board.connection.welcome
    if welcome is None or not welcome.has_radio:
        return False
    ours, *retired = map(keyring.tag, keyring.all_keys())
    link = board.connection.link
    if welcome.key_tag == ours:
        return True
    if welcome.key_tag not in (0, *retired):
        problem = "has another fleet's key; import that key, or replace it with `give key`"
    elif welcome.key_tag == 0 and _foreign_mark(board).exists():
        problem = "lost another fleet's key by flashing, and is in no fleet until `give key`"
    elif link.kind == "usb" and "://" not in link.address:
        await give(board)
        return True
    else:
        problem = "lacks the current fleet key; plug it in here, or send it with `give key`"
    board.connection.log.add(board.name, "note", problem)
    return False


def note_fleet(board: Board) -> None:
    """Flashing may erase another fleet's key, and the board must not then pass for a new one."""
    welcome = board.connection.welcome
    if welcome and welcome.key_tag in map(keyring.tag, keyring.all_keys()):
        _foreign_mark(board).unlink(missing_ok=True)
    elif welcome and welcome.key_tag:
        write_whole(_foreign_mark(board), b"")


async def give(board: Board) -> None:
    key, connection = keyring.current(), board.connection
    if welcome := connection.welcome:
        await connection.ask(wire.SetKey(welcome.key_tag, key))
        connection.welcome = msgspec.structs.replace(welcome, key_tag=keyring.tag(key))


async def rotate(boards: Sequence[Board]) -> list[Board]:
    """Returns the boards that have the new key. It is on disk before any board has it."""
    keyring.renew()
    return [board for board in boards if await on_first_contact(board)]


def _foreign_mark(board: Board) -> Path:
    return home() / "backups" / f"{board.id}.foreign"
