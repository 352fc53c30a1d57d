"""Builds a profile's firmware, and uploads it, by a real `pio run`."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from tuiconsole import system
from tuiconsole.build import failures, process
from tuiconsole.build.failures import BuildError
from tuiconsole.build.report import Report, Usage
from tuiconsole.build.workspace import Workspace
from tuiconsole.home import home, write_whole
from tuiconsole.profiles.boards import Profile

OnLine = Callable[[str], None]
OnProgress = Callable[[float, str], None]  # a fraction, and the stage

_WAITING = "waiting for another build"
_KEPT_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Built:
    program: Path  # the ELF file
    ram: Usage
    flash: Usage
    log: Path


def _ignore(*_: object) -> None:
    pass


async def build(
    profile: Profile,
    on_line: OnLine = _ignore,
    on_progress: OnProgress = _ignore,
    beside: Path | None = None,
) -> Built:
    """Raises BuildError. An emulated board's build is found again without PlatformIO.

    `beside` is a folder to search for the profile's .ini, before the user's own profiles.
    """
    space = Workspace(profile, beside)
    kept = space.folder / "kept" / f"{space.key()}.elf"
    if built := _recall(kept):
        return built
    async with space.held(lambda: on_progress(0, _WAITING)):
        if built := _recall(kept):
            return built
        built = await _run(space, "", on_line, on_progress)
        # Other profiles depend on packages that the key does not cover.
        return _keep(built, kept) if profile.emulator else built


async def upload(
    profile: Profile,
    port: str,
    on_line: OnLine = _ignore,
    on_progress: OnProgress = _ignore,
    beside: Path | None = None,
) -> Built:
    """The port must be free."""
    space = Workspace(profile, beside)
    async with space.held(lambda: on_progress(0, _WAITING)):
        return await _run(space, port, on_line, on_progress)


async def _run(space: Workspace, port: str, on_line: OnLine, on_progress: OnProgress) -> Built:
    space.prepare()
    name, variables = space.profile.name, space.variables()
    command = ["-m", "platformio", "run", "-d", str(space.project), "-e", space.profile.environment]
    command += ["-t", "upload", "--upload-port", port] if port else []
    log = _new_log(f"{'flash' if port else 'build'}-{space.folder.name}")
    report, output = Report(space.units), []
    probe: asyncio.Task[bool] | None = None
    on_progress(report.fraction, report.stage)

    async with process.python(command, variables) as running:

        async def end_if_offline() -> bool:
            if offline := not await process.registry_answers(variables):
                system.kill_with_children(running)
            return offline

        try:
            with log.open("w", buffering=1, encoding="utf-8") as file:
                async for line in process.lines(running):
                    print(line, file=file)
                    output.append(line)
                    report.read(line)
                    on_line(line)
                    on_progress(report.fraction, report.stage)
                    if report.stage == "downloading" and not probe:
                        probe = asyncio.create_task(end_if_offline())
            status = await running.wait()
        finally:
            if probe:
                probe.cancel()
                await asyncio.wait([probe])

    doing = f"flash {name} to {port}" if port else f"build {name}"
    if status:
        offline = probe and not probe.cancelled() and probe.result()
        cause = failures.NO_NETWORK if offline else failures.explain(output, port)
        raise BuildError(doing, cause, log)
    if not (program := next(space.output.glob("*.elf"), None)):
        raise BuildError(doing, "PlatformIO left no ELF file", log)
    return Built(program, report.ram, report.flash, log)


def _new_log(name: str) -> Path:
    folder = home().absolute() / "logs"
    folder.mkdir(parents=True, exist_ok=True)
    return (
        folder / f"{time.strftime('%Y%m%d-%H%M%S')}.{time.time_ns() // 10**6 % 1000:03}-{name}.log"
    )


def _keep(built: Built, program: Path) -> Built:
    """A copy that later builds leave alone, since another console may be about to run it."""
    for old in program.parent.glob("*"):
        if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
            old.unlink()
    write_whole(program, built.program.read_bytes())
    facts = (built.ram, built.flash, str(built.log))
    write_whole(program.with_suffix(".json"), msgspec.json.encode(facts))
    return replace(built, program=program)


def _recall(program: Path) -> Built | None:
    with suppress(OSError, msgspec.DecodeError):
        facts = program.with_suffix(".json").read_bytes()
        ram, flash, log = msgspec.json.decode(facts, type=tuple[Usage, Usage, str])
        if program.is_file():
            return Built(program, ram, flash, Path(log))
    return None
