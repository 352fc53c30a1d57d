"""The commands, and how their errors become messages and exit statuses."""

import asyncio
import difflib
import gc
import io
import os
import sys

from cyclopts import App, CycloptsError, Group, Parameter

from tuiconsole.cli import others, screen
from tuiconsole.cli.output import complain
from tuiconsole.errors import InputError, TuiconsoleError

app = App(
    name="tuiconsole",
    help="Train models on microcontrollers, federate them, and watch it live. "
    "With no command, it opens the console; `tuiconsole COMMAND --help` tells more.",
    default_parameter=Parameter(negative=(), show_default=False),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
app.default(screen.console)
app.command(screen.demo, group=Group("First steps", sort_key=0))
app["--help"].group = app["--version"].group = "This program"


def _opens_screen(words: list[str]) -> bool:
    first = words[0] if words else "demo"
    return (first == "demo" or first.startswith("--")) and set(app.help_flags).isdisjoint(words)


def _require_known(words: list[str]) -> None:
    if words and not words[0].startswith("-") and words[0] not in app:
        alike = difflib.get_close_matches(words[0], list(app), 1)
        hint = f"did you mean `{alike[0]}`?" if alike else "`tuiconsole --help` lists them."
        raise InputError(f"There is no command '{words[0]}'; {hint}")


def dispatch() -> None:
    if not _opens_screen(sys.argv[1:]):
        others.add_commands(app, sys.argv[1])
        gc.freeze()  # or each full collection would walk every module
        gc.enable()
    # Labels and device names may not fit the terminal's encoding.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _require_known(sys.argv[1:])
        app(exit_on_error=False)
    except CycloptsError:
        sys.exit(2)
    except TuiconsoleError as error:
        complain(str(error))
        sys.exit(error.exit_status)
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
    except BrokenPipeError:
        # Python would complain again when it flushes the output at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename or 'System error'}: {error.strerror}.")
        sys.exit(1)
