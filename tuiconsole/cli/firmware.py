"""Commands that build firmware and flash boards."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from cyclopts import Parameter

from tuiconsole.boards.flash_targets import buildable
from tuiconsole.boards.fleet import Fleet
from tuiconsole.cli.headless import run_until_signal
from tuiconsole.cli.output import Json, emit, tell
from tuiconsole.commands import firmware
from tuiconsole.commands.command import Call
from tuiconsole.errors import InputError


def build(
    *profiles: str, every: Annotated[bool, Parameter(name="--all")] = False, json: Json = False
) -> None:
    """Build firmware with PlatformIO, and show how much RAM and flash it takes.

    Args:
        profiles: Board profiles, by name or as files.
        every: Build every profile.
    """
    names = list(dict.fromkeys([*profiles, *(buildable() if every else ())]))
    if not names:
        raise InputError(f"Name a profile, or use --all: {', '.join(buildable())}.")
    _carry_out("builds", lambda call: firmware.build_each(call, names), json)


def flash(*, port: tuple[str, ...] = (), profile: str | None = None, json: Json = False) -> None:
    """Build firmware and put it on boards, which keep their model, weights and key.

    Args:
        port: A board's serial device. May be repeated. By default, the boards known by USB id.
        profile: The boards' profile, by name or as a file. By default, what each board says.
    """
    _carry_out("boards", lambda call: firmware.flash_each(call, port, profile), json)


def _carry_out(
    key: str, each: Callable[[Call], Awaitable[list[firmware.Result]]], json: bool
) -> None:
    told = ""

    def progress(fraction: float, stage: str) -> None:
        nonlocal told
        if stage != told:
            tell(told := stage)

    async def work() -> None:
        async with Fleet() as fleet:
            fleet.workshop.listeners.append(lambda line: tell(f"  {line}"))
            fleet.log.listeners.append(lambda line: tell(f"{line.source}: {line.text}"))
            results = await each(Call(fleet, (), (), progress))
        # A lone failure is told once, as the error.
        if json or len(results) > 1 or results[0]["ok"]:
            emit(json, {key: results}, "\n".join(result["message"] for result in results))
        firmware.require_all(results)

    run_until_signal(work())
