"""An emulated board: the firmware, cross-compiled, under QEMU."""

import secrets
import shutil
import struct
from dataclasses import dataclass
from pathlib import Path

from tuiconsole.build.platformio import build
from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.profiles.boards import EMULATED_BY_DEFAULT, Profile, load_profile
from tuiconsole.sim.process import SimulatedBoard

QEMU = "qemu-system-arm"

_RAM_BYTES = 16 << 20
_SPARE_BYTES = 4096  # for the setup and the settings' slots
_SETUP = struct.Struct("<QIIIf104s")  # Setup in ports/qemu/main.cpp
# QEMU does not end when its input closes, so a shell watches the tether for it.
_WHILE_TETHERED = '"$@" 3>&1 </dev/null >/dev/null 2>&1 & read -r _; kill -9 $!; wait'


@dataclass(frozen=True)
class Image:
    machine: str
    program: Path


async def image_for(profile: Profile) -> Image:
    """A physical board's profile only lends its arena and storage to the default machine."""
    if profile.arena + 2 * profile.storage > _RAM_BYTES - _SPARE_BYTES:
        raise InputError(f"Profile {profile.name} needs more than an emulated board's 16 MB.")
    if not shutil.which(QEMU):
        raise TuiconsoleError(f"An emulated board needs {QEMU}; install the package of that name.")
    target = profile if profile.emulator else load_profile(EMULATED_BY_DEFAULT)
    return Image(target.emulator, (await build(target)).program)


@dataclass(kw_only=True)
class EmulatedBoard(SimulatedBoard):
    image: Image
    radio: bool = False

    def command(self) -> list[str]:
        profile = self.profile
        setup = (self.id, profile.arena, profile.storage, secrets.randbits(32), self.pace)
        self.storage.touch()
        with self.storage.open("r+b") as ram:
            ram.seek(0)  # on macOS, an unnamed file opens where it was left
            ram.write(_SETUP.pack(*setup, profile.name.encode()[:103]))
            ram.truncate(_RAM_BYTES)
        ram_path = str(self.storage).replace(",", ",,")
        return [
            *["sh", "-c", _WHILE_TETHERED, "sh", QEMU, "-kernel", str(self.image.program)],
            *["-machine", f"{self.image.machine},memory-backend=ram", "-object"],
            f"memory-backend-file,id=ram,size={_RAM_BYTES},share=on,mem-path={ram_path}",
            # One instruction to the nanosecond, which is how the board counts them.
            *["-icount", "shift=0", "-display", "none", "-monitor", "none"],
            # The board's Ethernet chip gets a hub that leads nowhere.
            *["-nic", "hubport,hubid=0", "-add-fd", "fd=3,set=1"],
            *["-chardev", "pipe,id=uart,path=/dev/fdset/1", "-serial", "chardev:uart"],
        ]

    def _kill(self) -> None:
        self.tether.close()
