"""One sentence for why PlatformIO failed."""

import platform
import re
from collections.abc import Sequence
from pathlib import Path

from tuiconsole.errors import TuiconsoleError

NO_NETWORK = "PlatformIO must download this board's tools once, and there is no network"
INSTALL_COMPILER = (
    "install it and newlib (Debian: apt install gcc-arm-none-eabi libnewlib-arm-none-eabi "
    "libstdc++-arm-none-eabi-newlib; macOS: brew install --cask gcc-arm-embedded)"
)
_BUSY = "another program has {port} open; close it and try again"
_DENIED = "there is no permission to use {port}; `tuiconsole doctor` says how to mend that"

# The first pattern that any line matches decides; {0} is its group.
_BUILDING = (
    (r"HTTPClientError|InternetConnectionError|not connected to the Internet", NO_NETWORK),
    (
        r"Could not find the package with '(.+?)' requirements for your system",
        "PlatformIO has no {0} for this computer ({host}); build on another",
    ),
    (
        r"(arm-none-eabi-\S+?): (?:command )?not found",
        "{0} is not installed; " + INSTALL_COMPILER,
    ),
    (
        r"Bad CPU type in executable|Exec format error",
        "PlatformIO's toolchain for this board does not run on this computer ({host})",
    ),
    (
        r"Unknown environment names '(.+?)'",
        "there is no environment {0}; put [env:{0}] in an .ini file beside the profile",
    ),
    (r"No space left on device", "the disk is full"),
    (
        r"(region \S+ overflowed by \d+ bytes|program size .* is greater than .*\))",
        "the firmware does not fit the board ({0}); lower the profile's `arena` or `storage`",
    ),
    (r"(\S+:\d+(?::\d+)?: (?:fatal )?error: .*)", "the firmware does not compile: {0}"),
    (r"(undefined reference to .*|ld: error: .*)", "the firmware does not link: {0}"),
)
_UPLOADING = (
    (
        r"LIBUSB_ERROR_ACCESS|Cannot open DFU device",
        "there is no permission to use the bootloader; install 99-platformio-udev.rules",
    ),
    (r"Permission denied", _DENIED),
    (r"[Rr]esource busy|exclusively lock|port is busy(?! or)", _BUSY),
    (r"could not open port.*No such file|port doesn't exist", "{port} has gone; plug the board in"),
    (
        r"No device found on|No DFU capable USB device|Failed to connect to ESP|Couldn't find a b",
        "the bootloader on {port} does not answer; double-tap reset (on an ESP32, hold BOOT) "
        "and try again",
    ),
)
_ANY = ((r"^(?:\*\*\* |\w*Error: )(.+)", "PlatformIO says: {0}"),)


class BuildError(TuiconsoleError):
    def __init__(self, doing: str, cause: str, log: Path) -> None:
        super().__init__(f"Cannot {doing}: {cause.rstrip('.')}. Log: {log}")
        self.log = log


def explain(output: Sequence[str], port: str = "") -> str:
    host = f"{platform.system()} {platform.machine()}"
    for pattern, sentence in (*_BUILDING, *(_UPLOADING if port else ()), *_ANY):
        for line in output:
            if match := re.search(pattern, line):
                return sentence.format(*match.groups(), port=port, host=host)
    return "PlatformIO failed"
