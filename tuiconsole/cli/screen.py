"""Commands that open the console."""

import asyncio
import sys
from dataclasses import replace

from tuiconsole.boards.fleet import Fleet
from tuiconsole.cli.output import BoardOptions
from tuiconsole.commands.opening import NO_BOARDS, Boards
from tuiconsole.errors import InputError


def console(*, boards: BoardOptions = NO_BOARDS) -> None:
    """Open the console. With no boards named, it lists what it finds."""
    asyncio.run(_open(boards, demo=False))


def demo(*, boards: BoardOptions = NO_BOARDS) -> None:
    """Open the console with three simulated boards that start learning."""
    if boards.port or boards.address:
        raise InputError("The demo uses simulated boards only; leave out `demo` for real ones.")
    asyncio.run(_open(replace(boards, sim=boards.sim or 3), demo=True))


async def _open(boards: Boards, demo: bool) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("The console needs a terminal; without one, use `train` or `run`.")
    # Imported here so that the other commands never load Textual.
    from tuiconsole.ui.app import run_console

    async with Fleet() as fleet:
        await run_console(fleet, boards, demo=demo)
