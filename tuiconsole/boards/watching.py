"""Keeps boards' mirrors fresh, and brings lost links back."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from tuiconsole.boards import keys
from tuiconsole.boards.board import Board
from tuiconsole.boards.plain import PlainBoard
from tuiconsole.boards.port_search import Follower
from tuiconsole.errors import LinkError, TuiconsoleError
from tuiconsole.wire.messages import Job

_IDLE_POLL_SECONDS = 0.5
_RESTING_POLL_SECONDS = 1.0
_BUSY_POLL_SECONDS = 0.08
# Of a whole fleet, as they share a thread with its work.
_MOST_POLLS_A_SECOND = 100
_LONGEST_BACK_OFF = 5.0
# Opening a terminal's port costs little, and what it prints first would be missed.
_TERMINAL_BACK_OFF = 0.3
_KNOCKS_AFTER_SECONDS = (2, 5, 10, 20, 40, 60)
_MOST_FALSE_HOPES = 3

Greet = Callable[[Board], Awaitable[Board]]


async def watch(boards: Sequence[Board], uploading: asyncio.Lock, greet: Greet) -> None:
    """Until cancelled. `boards` may change meanwhile; no port is opened during an upload."""
    try:
        async with asyncio.TaskGroup() as group:
            while True:
                for board in boards:
                    if (board.connected or board.connection.problem) and not board.watched:
                        board.watched = True
                        group.create_task(_watch_one(board, boards, uploading))
                        if isinstance(board, PlainBoard):
                            group.create_task(_await_our_firmware(board, boards, greet))
                await asyncio.sleep(_IDLE_POLL_SECONDS)
    finally:
        for board in boards:
            board.watched = False


async def by_any_link(board: Board, by_the_lost_one: Callable[[], Awaitable[None]]) -> None:
    """The board's mode, or its cable, may have changed while it was away; so may the fleet key."""
    try:
        await by_the_lost_one()
    except LinkError:
        lost = board.connection.link
        other = next((link for link in board.links.values() if link.kind != lost.kind), None)
        if other is None:
            raise
        board.connection.link = other
        try:
            await board.connect()
        except BaseException:
            board.connection.link = lost
            raise
    await keys.on_first_contact(board)


async def bring_back(board: Board, boards: Sequence[Board]) -> None:
    """Reconnects a board whenever its link is lost, unless `watch` does, until cancelled."""
    back_off, follower = _BUSY_POLL_SECONDS, Follower(board, boards)
    while True:
        if board.connection.problem and not board.watched:
            back_off = await _try_again(board, follower, back_off, asyncio.Lock())
        else:
            back_off = _BUSY_POLL_SECONDS
            await asyncio.sleep(_IDLE_POLL_SECONDS)


async def _try_again(
    board: Board, follower: Follower, back_off: float, uploading: asyncio.Lock
) -> float:
    is_terminal = not board.speaks_frames and board.connection.link.kind == "usb"
    back_off = min(2 * back_off, _TERMINAL_BACK_OFF if is_terminal else _LONGEST_BACK_OFF)
    await asyncio.sleep(back_off)
    if board.connection.problem and not uploading.locked():
        with suppress(TuiconsoleError):
            await by_any_link(board, follower.reconnect)
            board.connection.log.add(board.name, "note", "reconnected")
    return back_off


async def _await_our_firmware(board: PlainBoard, boards: Sequence[Board], greet: Greet) -> None:
    """A terminal that was only slow to boot, or has been flashed since, becomes a full board."""
    now, terminal, false_hopes = asyncio.get_running_loop().time, board.connection, 0
    knocks = [now() + seconds for seconds in _KNOCKS_AFTER_SECONDS]
    while board in boards and board.may_be_ours and false_hopes < _MOST_FALSE_HOPES:
        if board.connected and terminal.sounded_ours:
            try:
                if (full := await greet(board)) is not board:
                    terminal.log.add(full.name, "note", f"{board.name} runs our firmware after all")
            except TuiconsoleError as error:
                terminal.log.add(board.name, "error", str(error))
            terminal.sounded_ours, false_hopes = False, false_hopes + 1
        elif board.connected and knocks and now() >= knocks[0]:
            knocks = knocks[1:] if board.mute else []
            if board.mute:
                board.knock()
        await asyncio.sleep(_IDLE_POLL_SECONDS)


async def _watch_one(board: Board, boards: Sequence[Board], uploading: asyncio.Lock) -> None:
    back_off, follower = _BUSY_POLL_SECONDS, Follower(board, boards)
    while board in boards:
        if board.connection.problem:
            back_off = await _try_again(board, follower, back_off, uploading)
        elif board.connected:
            back_off = _BUSY_POLL_SECONDS
            if board.speaks_frames:
                with suppress(TuiconsoleError):
                    await board.refresh()
        status = board.seen.status
        busy = (
            board.activity
            or board.connection.problem
            or (status and (status.job != Job.NONE or status.sharing))
        )
        pause = _BUSY_POLL_SECONDS if busy else _RESTING_POLL_SECONDS
        await asyncio.sleep(max(pause, len(boards) / _MOST_POLLS_A_SECOND))
