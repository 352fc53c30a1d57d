"""The commands, and how their errors become messages and exit statuses."""

import asyncio
import io
import os
import sys

from cyclopts import App, CycloptsError, Parameter

from tuiconsole.cli import (
    credentials,
    data,
    doctor,
    firmware,
    headless,
    keys,
    listings,
    quantise,
    runs,
    screen,
    sites,
    training,
)
from tuiconsole.cli.output import complain
from tuiconsole.errors import TuiconsoleError

app = App(
    name="tuiconsole",
    help="Train models on microcontrollers, federate them, and watch it live.",
    default_parameter=Parameter(negative=(), show_default=False),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
app.default(screen.console)
for command in (
    *(screen.demo, training.train, training.resume, headless.run, headless.sim, headless.bench),
    *(listings.scan, listings.profiles, firmware.build, firmware.flash, doctor.doctor),
    *(runs.app, runs.export, quantise.quantise, credentials.credentials, keys.app, data.app),
    *(sites.hub, sites.site),
):
    app.command(command)


def dispatch() -> None:
    # Labels and device names may not fit the terminal's encoding.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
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
