"""Builds a part of the learning library with its driver, for this machine or for a Cortex-M4."""

import io
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent
LEARN = HERE.parents[1] / "firmware" / "lib" / "learn" / "src"
FLAGS = ["-std=c++11", "-O2", "-Wall", "-Wextra", "-Werror", "-fno-exceptions", f"-I{LEARN}"]
SOURCES = {"dfa": ["dfa*"], "extractor": ["extractor*", "stages"]}
SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
CORTEX = ["arm-none-eabi-g++", "-mcpu=cortex-m4", "-mthumb", "--specs=rdimon.specs"]
# The heap follows the data, so that goes into the board's 16 MB.
STARTUP = ["-Wl,--section-start=.vectors=0,-Tdata=0x21000000", HERE / "semihosted.cpp"]
QEMU = ["qemu-system-arm", "-M", "mps2-an386", "-nographic", "-semihosting", "-kernel"]
PROCESSORS = {
    "host": (["c++", *SANITIZE], ["./driver"]),
    "cortex": ([*CORTEX, *STARTUP], [*QEMU, "driver"]),
}


def words(*values):
    return np.array(values, "<u4").tobytes()


def driver(part, processor, folder):
    """A function that checks cases against the oracle, and gives arena bytes: 0 if refused."""
    compiler, command = PROCESSORS[processor]
    tools = [compiler[0], *command[:-1][:1]]
    if not all(map(shutil.which, tools)):
        pytest.skip(f"needs {tools}")
    sources = [path for name in SOURCES[part] for path in LEARN.glob(f"learn/{name}.cpp")]
    build = [*compiler, *FLAGS, HERE / f"{part}_driver.cpp", *sources, "-o", "driver"]
    subprocess.run(build, cwd=folder, check=True)

    def run(cases):
        (folder / "cases").write_bytes(words(len(cases)) + b"".join(c.request() for c in cases))
        subprocess.run(command, cwd=folder, check=True, timeout=60, stdin=subprocess.DEVNULL)
        results, sizes = io.BytesIO((folder / "results").read_bytes()), []
        for case in cases:
            sizes.append(int.from_bytes(results.read(8), "little"))
            equal = results.read(len(case.expected)) == case.expected
            assert equal, case.settings
        assert not results.read()
        return sizes

    return run
