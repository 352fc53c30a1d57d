"""Commands that open the console."""

import asyncio
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tuiconsole import system
from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.log_file import LogFile
from tuiconsole.cli.output import BoardOptions
from tuiconsole.cli.terminal import Terminal
from tuiconsole.commands.opening import NO_BOARDS, Boards
from tuiconsole.errors import InputError
from tuiconsole.ui.terminal.look import NO_WISHES, Look, Wishes

ScreenOptions = Annotated[Wishes, Parameter(name="*", group="Screen", negative=None)]
LogOption = Annotated[Path | None, Parameter(group="Serial log")]


def console(
    *, boards: BoardOptions = NO_BOARDS, log: LogOption = None, screen: ScreenOptions = NO_WISHES
) -> None:
    """Open the console. With no boards named, it lists what it finds.

    Args:
        log: Append the serial log to this file, not to logs/console.log in the state folder.
    """
    asyncio.run(_open(boards, log, screen.look(), demo=False))


def demo(
    *, boards: BoardOptions = NO_BOARDS, log: LogOption = None, screen: ScreenOptions = NO_WISHES
) -> None:
    """Open the console with three simulated boards that start learning.

    Args:
        log: Append the serial log to this file, not to logs/console.log in the state folder.
    """
    if boards.port or boards.address:
        raise InputError("The demo uses simulated boards only; leave out `demo` for real ones.")
    asyncio.run(_open(replace(boards, sim=boards.sim or 3), log, screen.look(), demo=True))


async def _open(boards: Boards, log: Path | None, look: Look, demo: bool) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("The console needs a terminal; without one, use `train` or `run`.")
    # Imported here so that the other commands never load Textual.
    from tuiconsole.ui.app import run_console

    async with Fleet() as fleet:
        with LogFile(fleet.log, log):
            terminal = Terminal()
            runner = await run_console(fleet, boards, terminal.gone, demo=demo, look=look)
            if terminal.gone.is_set():
                terminal.let_go()
                system.on_terminate(runner.cancel_all)
                await runner.carry_on()
