"""Compiles the Arduino port for this machine, against the fakes."""

import fcntl
import runpy
import shlex
import subprocess
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from tuiconsole.api import Profile

ROOT = Path(__file__).parents[2]
FAKES = Path(__file__).with_name("fakes")
PORTS = ROOT / "firmware" / "ports"
_host_build = runpy.run_path(str(ROOT / "tools" / "host_build.py"))
_defines = runpy.run_path(str(ROOT / "firmware" / "scripts" / "profile_defines.py"))["defines"]

COMPILER = _host_build["system_compiler"]()
# Without the simulator's larger frames, and unoptimised, which halves the wait.
_FLAGS = [*(flag for flag in _host_build["FLAGS"] if not flag.startswith("-D")), "-O0"]
_MBED = ["-std=gnu++14", "-DARDUINO_ARCH_MBED", f"-I{FAKES / 'mbed'}"]
_NANO = [*_MBED, "-DNRF52840_XXAA"]
# What the vendors' builders add, by PlatformIO environment.
VENDOR_FLAGS = {
    "nano33": _NANO,
    "nano33-rev2": _NANO,
    "portenta": [*_MBED, "-DARDUINO_PORTENTA_H7_M7"],
    "esp32": ["-std=gnu++11", "-DARDUINO_ARCH_ESP32", "-DESP32", f"-I{FAKES / 'esp32'}"],
}
_INCLUDES = [f"-I{FAKES / name}" for name in ("world", "core", "ble", "imu")]


def program_for(profile: Profile, folder: Path) -> Path:
    """Builds into `folder` whatever is not there yet. Test processes may share one."""
    program = folder / profile.name / "sketch"
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            common = _compile([*_host_build["LIBRARIES"], FAKES], [f"-I{PORTS / 'host'}"], folder)
            flags = [*VENDOR_FLAGS[profile.environment], *_profile_flags(profile)]
            port = _compile([PORTS / "arduino"], flags, program.parent)
            subprocess.run([*COMPILER, *common, *port, "-o", program], check=True)
    return program


def _profile_flags(profile: Profile) -> list[str]:
    """The values are quoted for a shell, which PlatformIO passes them through."""
    defines = _defines(msgspec.to_builtins(profile))
    return shlex.split(" ".join(f"-D{name}={value}" for name, value in defines.items()))


def _compile(trees: Iterable[Path], flags: list[str], folder: Path) -> list[Path]:
    def compile_one(source: Path) -> Path:
        output = folder / f"{source.parent.name}-{source.stem}.o"
        if not output.exists():
            command = [*COMPILER, *_FLAGS, *_INCLUDES, *flags, "-c", source, "-o", output]
            subprocess.run(command, check=True)
        return output

    folder.mkdir(exist_ok=True)
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(compile_one, (s for tree in trees for s in tree.rglob("*.cpp"))))
