"""Board profiles."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from tuiconsole.errors import InputError
from tuiconsole.profiles import files

SIMULATED_BY_DEFAULT = "portenta"
EMULATED_BY_DEFAULT = "emulated-m4"
DEFAULT_MODEL = "posture"

UsbId = Annotated[str, Meta(pattern="^[0-9a-f]{4}:[0-9a-f]{4}$")]
Bytes = Annotated[int, Meta(ge=1024, le=64_000_000)]
Pin = Annotated[int, Meta(ge=0, le=255)]
SENSORS = ("none", "lsm9ds1", "bmi270", "wearer")
Seconds = Annotated[float, Meta(ge=0, le=3600)]
_TEXT_COMMANDS = ("train", "validate", "infer", "persist", "reset", "share")


class SerialSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    baud: Annotated[int, Meta(ge=50, le=12_000_000)] = 115_200
    dtr: bool = True
    rts: bool = True
    buffer: Annotated[int, Meta(ge=128, le=65_536)] = 256  # the board's, for what it receives


class Pins(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each is optional. With `led` in place of the three colours, the board blinks codes."""

    red: Pin | None = None
    green: Pin | None = None
    blue: Pin | None = None
    led: Pin | None = None
    lit_when_low: bool = False
    button: Pin | None = None  # pressed when low


class Step(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Pause, send a line, then wait for a pattern; each is optional."""

    pause: Seconds = 0
    send: str | None = None
    until: str = ""
    seconds: Seconds = 10


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One command in other firmware's words. The lists of steps run in this order."""

    before: tuple[Step, ...] = ()
    each_label: tuple[Step, ...] = ()
    peripheral: tuple[Step, ...] = ()
    central: tuple[Step, ...] = ()
    steps: tuple[Step, ...] = ()
    failed: tuple[str, ...] = ()
    says: str = "reports that it is done"
    caveat: str = ""
    usb_only: bool = False

    def __post_init__(self) -> None:
        every = (*self.before, *self.each_label, *self.peripheral, *self.central, *self.steps)
        if not (every and every[-1].until):
            raise ValueError("the last step needs `until`: the board's word that it is done")
        for pattern in (*self.failed, *(step.until for step in every)):
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(f"'{pattern}' is not a regular expression: {error}") from error


class Text(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    labels: tuple[str, ...] = ()
    if_silent: str = ""
    commands: dict[str, Recipe] = {}

    def __post_init__(self) -> None:
        for name, recipe in self.commands.items():
            if name not in _TEXT_COMMANDS:
                raise ValueError(f"unknown command '{name}': use {', '.join(_TEXT_COMMANDS)}")
            if recipe.each_label and not self.labels:
                raise ValueError(f"`each_label` of {name} needs `labels`")
            unused = recipe.each_label if name == "share" else recipe.central + recipe.peripheral
            if unused:
                raise ValueError("only share has roles, and it has no `each_label`")


class Profile(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    name: Annotated[str, Meta(min_length=1, max_length=32)]
    description: str = ""
    model: str = DEFAULT_MODEL
    arena: Bytes = 0
    storage: Bytes = 0  # of one of the two slots
    environment: str = ""  # PlatformIO's
    emulator: str = ""  # the QEMU machine that stands in for a board
    sensor: str = "none"
    usb_ids: tuple[UsbId, ...] = ()
    bootloader_ids: tuple[UsbId, ...] = ()
    pins: Pins = Pins()
    serial: SerialSettings = SerialSettings()
    text: Text | None = None  # for other firmware

    def __post_init__(self) -> None:
        files.require_one_of("sensor", self.sensor, SENSORS)
        if self.text is None and not (self.arena and self.storage):
            raise ValueError("a profile needs `arena` and `storage`, or a [text] section")


def load_profile(name: str | Path) -> Profile:
    path = files.locate("boards", name)
    return files.validate(files.read_table(path), Profile, path)


def profile_names() -> list[str]:
    return list(files.catalogue("boards"))


def text_profiles() -> dict[str, Profile]:
    """Unreadable files are left out; `tuiconsole profiles` names their mistakes."""
    found = {}
    for name in profile_names():
        with suppress(InputError):
            if (profile := load_profile(name)).text:
                found[name] = profile
    return found


def profile_of_usb_id(usb_id: str) -> Profile | None:
    return next((p for p in map(load_profile, profile_names()) if usb_id in p.usb_ids), None)
