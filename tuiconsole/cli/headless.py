"""Commands that work boards without a screen."""

import asyncio
import secrets
import signal
import sys
from collections.abc import Coroutine
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from tuiconsole import system
from tuiconsole.boards.bench import bench as measure
from tuiconsole.boards.fleet import Fleet
from tuiconsole.cli.output import BoardOptions, Json, emit, tell
from tuiconsole.cli.terminal import Terminal
from tuiconsole.commands import script
from tuiconsole.commands.opening import NO_BOARDS, Boards
from tuiconsole.commands.runner import Runner
from tuiconsole.commands.upkeep import WATCHABLE_PACE
from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.federation import seating
from tuiconsole.profiles.boards import load_profile
from tuiconsole.profiles.models import load_model, parse_settings
from tuiconsole.runs.orphans import announce
from tuiconsole.sim.process import ID_PREFIX
from tuiconsole.textfile import DEFAULT_LIMIT, decode, read_text


def run(
    file: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    boards: BoardOptions = NO_BOARDS,
    json: Json = False,
) -> None:
    """Run palette commands, one a line, and stop at the first that fails.

    Args:
        file: The script, or - for standard input.
    """
    text = decode(sys.stdin.buffer.read(DEFAULT_LIMIT)) if file == "-" else read_text(Path(file))
    source = "standard input" if file == "-" else file
    steps = script.parse(text, source)

    async def work() -> None:
        async with Fleet() as fleet:
            fleet.log.listeners.append(lambda line: tell(f"{line.source}: {line.text}"))
            await boards.open(fleet)
            runner = Runner(fleet)
            for step in steps:
                try:
                    outcome = await step.run(runner)
                except TuiconsoleError as error:
                    error.args = (f"{source}, line {step.line}: {error}",)
                    raise
                heading = {"line": step.line, "command": step.command.name}
                emit(json, heading | {"message": outcome.message} | outcome.data, outcome.message)
            if json:
                emit(json, {"boards": [await seating.summary(b) for b in fleet.connected]}, "")

    run_until_signal(work())


def sim(
    *, profile: str | None = None, emulated: bool = False, pace: float = WATCHABLE_PACE
) -> None:
    """Start one simulated board, print its port, and keep it running until interrupted.

    Args:
        profile: Whose arena and default model it has, by name or as a file.
        emulated: Run it as a Cortex-M4F under QEMU.
        pace: How many times faster than life its wearer moves; 0 is as fast as it can.
    """

    async def work() -> None:
        # Its id must differ from that of every other simulated board that a console may open.
        async with Fleet(simulated_ids=ID_PREFIX + (secrets.randbits(31) | 1 << 31)) as fleet:
            chosen = load_profile(profile) if profile else None
            (board,) = await fleet.add_simulated(1, chosen, pace=pace, emulated=emulated)
            await board.disconnect()
            print(fleet.simulated[0].port, flush=True)
            tell(f"Simulated board {board.id} is running; Ctrl-C ends it.")
            await asyncio.Event().wait()

    run_until_signal(work(), outlives_terminal=False)


def bench(
    *,
    boards: BoardOptions = NO_BOARDS,
    model: str | None = None,
    settings: Annotated[tuple[str, ...], Parameter(name="--set")] = (),
    json: Json = False,
) -> None:
    """Measure a model on each board: time or instructions for a sample, and RAM.

    Args:
        model: A model's name or file. By default, the one that the board has.
        settings: Change a setting of the model, as KEY=VALUE. May be repeated.
    """
    named, changes = load_model(model) if model else None, parse_settings(settings)

    async def work() -> None:
        async with Fleet() as fleet:
            await open_some(boards, fleet)
            fleet.log.listeners.append(lambda line: tell(f"{line.source}: {line.text}"))
            for board in fleet:
                result = await measure(board, (named or board.model).changed(changes, "--set"))
                heading = f"{board.name}{' (not a physical board)' * board.simulated}"
                figures = [f"  {k}: {v:,}" for k, v in result.items() if type(v) in (int, float)]
                emit(json, result, "\n".join([f"{heading}, {result['model']}", *figures]))

    run_until_signal(work())


def run_until_signal(work: Coroutine[Any, Any, None], outlives_terminal: bool = True) -> None:
    """SIGTERM cleans up as Ctrl-C does. When the terminal goes away, the work carries on."""

    async def guarded() -> None:
        task, terminal = asyncio.ensure_future(work), Terminal()
        if signal.getsignal(signal.SIGTERM) != signal.SIG_IGN:
            system.on_terminate(task.cancel)

        async def after_hang_up() -> None:
            await terminal.gone.wait()
            if outlives_terminal:
                await announce(lambda: " ".join(["tuiconsole", *sys.argv[1:2]]))
            elif not terminal.ignores_hang_up:
                task.cancel()

        waiting = asyncio.create_task(after_hang_up())
        try:
            await task
        finally:
            waiting.cancel()

    asyncio.run(guarded())


async def open_some(boards: Boards, fleet: Fleet) -> None:
    await boards.open(fleet)
    if not fleet.boards:
        raise InputError("There is no board to work on: name one with --port, or use --sim N.")
