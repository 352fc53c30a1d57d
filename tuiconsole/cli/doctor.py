"""Checks what the console needs of this computer, and says how to mend what is missing."""

import asyncio
import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from tuiconsole import system
from tuiconsole.build.failures import INSTALL_COMPILER
from tuiconsole.build.workspace import COMPILER
from tuiconsole.cli.output import Json, emit
from tuiconsole.errors import LinkError, TuiconsoleError
from tuiconsole.links.bluetooth import Bluetooth
from tuiconsole.links.serial_link import find_ports

_QEMU = "qemu-system-arm"
_SMALLEST = (80, 24)
_SCAN_SECONDS = 0.3


class Check(NamedTuple):
    name: str
    found: str
    mend: str = ""  # empty when all is well
    needed_for: str = ""  # empty for what flashing and training over USB need

    @property
    def state(self) -> str:
        return "ok" if not self.mend else "warning" if self.needed_for else "problem"


def doctor(*, json: Json = False) -> None:
    """Check port permissions, Bluetooth, the build tools and the terminal. No port is opened."""
    emulation = [] if system.WINDOWS else [_compiler(), _qemu()]
    checks = [*_ports(), _bluetooth(), _platformio(), *emulation, _terminal()]
    lines = []
    for check in checks:
        lines.append(f"{check.state:9}{check.name:14}{check.found}")
        if check.mend:
            purpose = f"For {check.needed_for}" if check.needed_for else "To mend it"
            lines.append(f"{'':23}{purpose}: {check.mend}")
    emit(json, {"checks": [c._asdict() | {"state": c.state} for c in checks]}, "\n".join(lines))
    if problems := [check.name for check in checks if check.state == "problem"]:
        raise TuiconsoleError(f"To be mended: {', '.join(dict.fromkeys(problems))}.")


def _ports() -> list[Check]:
    checks = []
    for port in find_ports():
        if system.WINDOWS or os.access(port.device, os.R_OK | os.W_OK):
            checks.append(Check("ports", f"{port.device} ({port.usb_id}) can be used"))
            continue
        group = system.group_of(Path(port.device)) or "dialout"
        mend = f"sudo usermod -aG {group} $USER, then log in again"
        checks.append(Check("ports", f"no permission to use {port.device}", mend))
    mend = "plug it in, with a cable that carries data"
    return checks or [Check("ports", "no USB serial port", mend, "a real board")]


def _bluetooth() -> Check:
    try:
        asyncio.run(Bluetooth().scan_for(_SCAN_SECONDS))
    except LinkError as error:
        found, _, mend = str(error).partition("; ")
        return Check("Bluetooth", found, mend or "check the adapter", "links by radio")
    return Check("Bluetooth", "a scan works")


def _platformio() -> Check:
    try:
        found = f"{metadata.version('platformio')}, with SCons {metadata.version('scons')}"
    except metadata.PackageNotFoundError as error:
        return Check("PlatformIO", f"{error.name} is not installed", "install tuiconsole again")
    return Check("PlatformIO", found)


def _compiler() -> Check:
    found, mend = f"{COMPILER} is not installed", INSTALL_COMPILER
    if path := shutil.which(COMPILER):
        found = f"{path} has no newlib"
        # The compiler answers with the bare name of a file that it lacks.
        wanted = ("nano.specs", "libstdc++_nano.a")
        if all(Path(_ask(path, f"-print-file-name={name}")).is_absolute() for name in wanted):
            found, mend = f"{COMPILER} {_ask(path, '-dumpversion')}", ""
    return Check("ARM compiler", found, mend, "--emulated")


def _qemu() -> Check:
    path = shutil.which(_QEMU)
    if version := path and _ask(path, "--version"):
        return Check("QEMU", version)
    mend = f"install it (Debian: apt install {_QEMU}; macOS: brew install qemu)"
    return Check("QEMU", f"{_QEMU} is not installed", mend, "--emulated")


def _terminal() -> Check:
    kind = os.environ.get("TERM", "Windows" if system.WINDOWS else "")
    columns, rows = shutil.get_terminal_size()
    found, mend = f"{kind}, {columns} x {rows}", ""
    if not sys.stdout.isatty():
        found, mend = "the output is not a terminal", "run it in one (over SSH, with ssh -t)"
    elif kind in ("", "dumb"):
        found, mend = f"TERM is '{kind}'", "export TERM=xterm-256color"
    elif not sys.stdout.encoding.lower().startswith("utf"):
        found, mend = f"the encoding is {sys.stdout.encoding}", "export LC_ALL=C.UTF-8"
    elif columns < _SMALLEST[0] or rows < _SMALLEST[1]:
        mend = "enlarge the window to {} x {} or more".format(*_SMALLEST)
    return Check("terminal", found, mend, "the console's screen")


def _ask(program: str, option: str) -> str:
    """The first line of its answer, or nothing if it does not run."""
    try:
        answer = subprocess.run([program, option], capture_output=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(answer.stdout).partition("\n")[0].rstrip()
