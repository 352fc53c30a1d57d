"""`tuiconsole key`: moves the fleet key between consoles, and replaces it."""

from pathlib import Path

from cyclopts import App

from tuiconsole.boards import keyring, keys
from tuiconsole.boards.fleet import Fleet
from tuiconsole.cli.headless import run_until_signal
from tuiconsole.cli.output import BoardOptions
from tuiconsole.commands.opening import NO_BOARDS

app = App(name="key", help="Export, import or rotate the fleet key.")


@app.command
def export(file: Path, /) -> None:
    """Write the fleet key to a new file that only you can read."""
    keyring.export(file)
    print(f"Key {keyring.tag(keyring.current()):08x} is in {file}.")


@app.command(name="import")
def import_(file: Path, /) -> None:
    """Make an exported key this console's fleet key. The old one is retired, not lost."""
    keyring.adopt(keyring.read_exported(file))
    print(f"The fleet key is now {keyring.tag(keyring.current()):08x}.")


@app.command
def rotate(*, boards: BoardOptions = NO_BOARDS) -> None:
    """Make a new fleet key. Boards get it now, or when they are next plugged in."""

    async def work() -> None:
        async with Fleet() as fleet:
            await boards.open(fleet)
            given = await keys.rotate(fleet.connected)
            print(f"The fleet key is now {keyring.tag(keyring.current()):08x}.")
            for board in given:
                print(f"{board.name} has it.")

    run_until_signal(work())
