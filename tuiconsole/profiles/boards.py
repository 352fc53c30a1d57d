"""Board profiles."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from tuiconsole.profiles import files

SIMULATED_BY_DEFAULT = "portenta"
DEFAULT_MODEL = "posture"

UsbId = Annotated[str, Meta(pattern="^[0-9a-f]{4}:[0-9a-f]{4}$")]
Bytes = Annotated[int, Meta(ge=1024, le=64_000_000)]


class SerialSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    baud: Annotated[int, Meta(ge=50, le=12_000_000)] = 115_200
    dtr: bool = True
    rts: bool = True


class Profile(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    name: Annotated[str, Meta(min_length=1, max_length=32)]
    description: str = ""
    model: str = DEFAULT_MODEL
    arena: Bytes
    storage: Bytes  # of one of the two slots
    usb_ids: tuple[UsbId, ...] = ()
    serial: SerialSettings = SerialSettings()


def load_profile(name: str | Path) -> Profile:
    path = files.locate("boards", name)
    return files.validate(files.read_table(path), Profile, path)


def profile_names() -> list[str]:
    return list(files.catalogue("boards"))


def profile_of_usb_id(usb_id: str) -> Profile | None:
    return next((p for p in map(load_profile, profile_names()) if usb_id in p.usb_ids), None)
