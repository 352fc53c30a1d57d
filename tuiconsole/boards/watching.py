"""Keeps boards' mirrors fresh, and brings lost links back."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from tuiconsole.boards import keys
from tuiconsole.boards.board import Board
from tuiconsole.boards.port_search import Follower
from tuiconsole.errors import LinkError, TuiconsoleError
from tuiconsole.wire.messages import Job

_IDLE_POLL_SECONDS = 0.5
_BUSY_POLL_SECONDS = 0.08
_LONGEST_BACK_OFF = 5.0


async def watch(boards: Sequence[Board], uploading: asyncio.Lock) -> None:
    """Until cancelled. `boards` may change meanwhile; no port is opened during an upload."""
    try:
        async with asyncio.TaskGroup() as group:
            while True:
                for board in boards:
                    if board.connected and not board.watched:
                        board.watched = True
                        group.create_task(_watch_one(board, boards, uploading))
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
    back_off = min(2 * back_off, _LONGEST_BACK_OFF)
    await asyncio.sleep(back_off)
    if board.connection.problem and not uploading.locked():
        with suppress(TuiconsoleError):
            await by_any_link(board, follower.reconnect)
            board.connection.log.add(board.name, "note", "reconnected")
    return back_off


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
        await asyncio.sleep(_BUSY_POLL_SECONDS if busy else _IDLE_POLL_SECONDS)
