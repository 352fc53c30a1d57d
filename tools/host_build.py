"""Compiles the simulated board: `python tools/host_build.py [OUTPUT [FLAG...]]`."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
FIRMWARE = ROOT / "firmware"
PROGRAM = ROOT / "tuiconsole" / "sim" / "tuiconsole-board"
LIBRARIES = [FIRMWARE / "lib" / name / "src" for name in ("learn", "node")]
FLAGS = [
    *["-std=c++11", "-O2", "-Wall", "-Wextra", "-ffp-contract=off", "-fno-math-errno"],
    *["-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"],
    *["-DNODE_PAYLOAD_BYTES=16000", "-DNODE_CRC_TABLES=16"],
    *[f"-I{library}" for library in LIBRARIES],
]


def system_compiler() -> list[str]:
    """The command of this machine's C++ compiler; empty where it has none."""
    command = shlex.split(os.environ.get("CXX") or "c++")
    return command if shutil.which(command[0]) else []


def build(output: Path = PROGRAM, flags: tuple[str, ...] = ()) -> None:
    # The firmware needs no C++ library, and `zig c++` would spend minutes building one.
    compiler = system_compiler() or [sys.executable, "-m", "ziglang", "cc", "-mcpu=baseline"]
    folders = [*LIBRARIES, FIRMWARE / "ports" / "host"]
    sources = sorted(path for folder in folders for path in folder.rglob("*.cpp"))
    # A running board keeps the old file busy, so the new one replaces it whole.
    fresh = output.with_name(f"{output.name}.{os.getpid()}")
    subprocess.run([*compiler, *FLAGS, *flags, *sources, "-lm", "-o", fresh], check=True)
    fresh.replace(output)


if __name__ == "__main__":
    build(Path(sys.argv[1]) if sys.argv[1:] else PROGRAM, tuple(sys.argv[2:]))
