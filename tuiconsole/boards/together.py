"""Work on several boards at once."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TypeVar

from tuiconsole.boards.board import Board
from tuiconsole.boards.streams import Progress

T = TypeVar("T")


async def together(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like gather, but the first error cancels the rest and waits for them to clean up."""
    tasks = [asyncio.ensure_future(item) for item in work]
    try:
        if tasks:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
            for task in tasks:
                if task in done:
                    task.result()
        return [task.result() for task in tasks]
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def on_each(
    boards: Sequence[Board], work: Callable[[Board, Progress], Awaitable[T]], progress: Progress
) -> list[T]:
    """Runs the work on all boards together, and reports their mean progress."""
    done = dict.fromkeys(boards, 0.0)

    def progress_of(board: Board) -> Progress:
        def report(fraction: float) -> None:
            done[board] = fraction
            progress(sum(done.values()) / len(done))

        return report

    return await together(work(board, progress_of(board)) for board in boards)
