"""However a command ends, it leaves no process, no port and no temporary file."""

import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from terminal_session import Session, long_run

from tuiconsole.sim.emulator import QEMU

WAYS = ("end", "error", "ctrl-c", "sigterm", "kill", "closed-pipe")
QUICK = [
    ("train", "kill", False),
    ("run", "error", False),
    ("sim", "sigterm", False),
    ("console", "kill", False),
]
# `sim` has no end of its own, and the console writes to no pipe.
IMPOSSIBLE = [("sim", "end"), ("console", "closed-pipe")]
CASES = [
    pytest.param(*case, marks=() if case in QUICK else pytest.mark.slow)
    for emulated in (False, True)
    for command in ("train", "run", "sim", "console")
    for way in WAYS
    if (case := (command, way, emulated))[:2] not in IMPOSSIBLE
]

pytestmark = pytest.mark.skipif(not Path("/proc/self").exists(), reason="looks into /proc")


def processes_using(temporary):
    """All that a command starts inherits its environment, whatever session it moves to."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"TMPDIR={temporary}\0".encode() in (process / "environ").read_bytes():
                found.append(process)
    return found


def ports_of(process):
    ports = set()
    for info in (process / "fdinfo").iterdir():
        with suppress(OSError):
            numbers = re.findall(r"tty-index:\s+(\d+)", info.read_text())
            ports |= {(port := Path("/dev/pts", n), port.stat().st_ctime_ns) for n in numbers}
    return ports


def is_there(port, made_at):
    """Another test may have been given the same name since."""
    with suppress(FileNotFoundError):
        return port.stat().st_ctime_ns == made_at
    return False


def arguments(command, way, emulated, folder):
    boards = ["--emulated"] if emulated else ["--sim", 2]
    if command == "sim":
        profile = folder / "small.toml"
        profile.write_text('description = "Too small"\narena = 64\nstorage = 4096\n')
        return ["sim", *boards[:emulated], *(["--profile", profile] if way == "error" else [])]
    if command == "console":
        return [*boards, *(["--port", folder / "absent"] if way == "error" else [])]
    brief = way in ("end", "error", "closed-pipe")
    if command == "run":
        lines = ["train sitting"] * (1 if brief else 5000) + ["train flying"] * (way == "error")
        (folder / "script").write_text("\n".join(lines))
        return ["run", folder / "script", *boards]
    model, data = long_run(folder, 120 if brief else 60_000)
    more = ["--set", "layers=[{units=30000},{}]"] if way == "error" else ["--rounds", 2] * brief
    return ["train", *boards, "--model", model, "--data", data, "--json", *more]


@pytest.mark.parametrize(("command", "way", "emulated"), CASES)
def test_nothing_is_left_behind(command, way, emulated, tmp_path, monkeypatch, emulator_built_once):
    if emulated and not shutil.which(QEMU):
        pytest.skip(f"needs {QEMU}")
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    stdout = subprocess.PIPE if way == "closed-pipe" else None
    with Session(*arguments(command, way, emulated, tmp_path), stdout=stdout) as session:
        process, ports = session.process, set()
        if stdout:
            process.stdout.close()
        elif command == "console" or way not in ("end", "error"):
            ready = {"train": "round 1/", "run": "CMD=TRAIN", "sim": "is running"}
            session.sees(ready.get(command, "absent" if way == "error" else "posture"))
            ports = ports_of(Path("/proc", str(process.pid)))
            assert ports and len(processes_using(temporary)) > 1
            if way in ("sigterm", "kill"):
                process.send_signal(signal.SIGTERM if way == "sigterm" else signal.SIGKILL)
            else:
                os.write(session.master, b"\x03" if way == "ctrl-c" else b"\x11")
        with suppress(OSError):  # reading fails once nobody holds the terminal
            session.until(lambda: process.poll() is not None)
        status = process.wait(30)
        session.hang_up()
        session.until(lambda: not processes_using(temporary))
        session.until(lambda: not any(is_there(*port) for port in ports))
    assert b"Traceback" not in session.seen
    assert command == "console" or (status == 0) == (way == "end")
    assert not list(temporary.iterdir())
