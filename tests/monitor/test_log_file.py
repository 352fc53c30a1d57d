import asyncio
import errno
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import eventually
from serial_devices import HOSTILE

from tuiconsole.boards import log_file
from tuiconsole.boards.log import Log, harmless
from tuiconsole.boards.log_file import LogFile
from tuiconsole.errors import InputError

STAMP = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}[+-]\d\d:\d\d "
WRITER = """
import asyncio, pathlib, sys
from tuiconsole.boards import log_file
from tuiconsole.boards.log import Log

async def main(log=Log()):
    log_file.ROTATED_AT = 20_000
    with log_file.LogFile(log, pathlib.Path(sys.argv[1])) as file:
        print(flush=True)
        sys.stdin.read()
        for number in range(3000):
            log.feed(sys.argv[2], b"%d\\n" % number)
            file.flush()

asyncio.run(main())
"""


def unstamped(*paths):
    lines = [line for path in paths for line in path.read_bytes().decode().split("\n")[:-1]]
    return [re.fullmatch(STAMP + "(.*)", line)[1] for line in lines]


async def test_every_line_is_stamped_and_appended_without_being_asked():
    log, path = Log(), log_file.default_path()
    for _ in range(2):
        with LogFile(log):
            log.feed("uno", b"a\tb\r\n\r\nc")
            log.add("uno", "sent", "go")
            log.add("console", "error", "no")
            await eventually(lambda: path.exists() and path.read_text().endswith("no\n"))
    assert unstamped(path) == ["uno: a\tb", "uno: ", "uno> go", "console! no", "uno: c"] * 2
    assert path.stat().st_mode & 0o077 == 0


async def test_hostile_text_and_names_cannot_reach_the_reader(tmp_path):
    with LogFile(log := Log(), tmp_path / "log"):
        log.feed("\x1b[2J\nname\udcff", HOSTILE)
    lines = unstamped(tmp_path / "log")
    assert len(lines) == log.count
    assert list(map(harmless, lines)) == lines


async def test_a_file_that_ends_in_mid_line_is_kept(tmp_path):
    (path := tmp_path / "log").write_text("mine")
    with LogFile(log := Log(), path):
        log.feed("uno", b"a\n")
    assert re.fullmatch(f"mine\n{STAMP}uno: a\n", path.read_text())


@pytest.mark.parametrize(("named", "kept"), [(True, 40), (False, log_file.KEPT_FILES)])
async def test_rotation_deletes_only_old_parts_of_the_default_file(monkeypatch, named, kept):
    monkeypatch.setattr(log_file, "ROTATED_AT", 1)
    log, path = Log(), log_file.default_path()
    with LogFile(log, path if named else None) as file:
        for number in range(40):
            log.feed("uno", b"%d\n" % number)
            file.flush()
    assert unstamped(*sorted(path.parent.iterdir())) == [f"uno: {n}" for n in range(40)][-kept:]


def test_two_consoles_share_a_rotating_file(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sys.executable, "-c", WRITER, tmp_path / "log"]
    with (
        subprocess.Popen([*command, "a"], **pipes) as a,
        subprocess.Popen([*command, "b"], **pipes) as b,
    ):
        a.stdout.readline(), b.stdout.readline()
        a.stdin.close(), b.stdin.close()
    expected = [f"{name}: {number}" for name in "ab" for number in range(3000)]
    assert sorted(unstamped(*tmp_path.iterdir())) == sorted(expected)


async def test_a_full_disk_is_reported_once_and_logging_resumes(tmp_path, monkeypatch):
    write, room = os.write, [10]

    def filling(descriptor, data):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(descriptor, data[: room.pop()])

    with LogFile(log := Log(), tmp_path / "log") as file:
        with monkeypatch.context() as patch:
            patch.setattr(os, "write", filling)
            for _ in range(3):
                log.feed("uno", b"lost\n")
                file.flush()
                await asyncio.sleep(0)
        log.feed("uno", b"kept\n")
        await eventually(lambda: "lacks up to 4 lines" in log.lines[-1].text)
    assert sum("No space left" in line.text for line in log.lines) == 1
    assert re.match(f".{{10}}\n{STAMP}uno: kept\n", (tmp_path / "log").read_text())


async def test_a_file_that_cannot_be_written_is_refused_at_once(tmp_path):
    os.mkfifo(tmp_path / "unread")
    for path in (tmp_path, tmp_path / "unread"):
        with pytest.raises(InputError, match="Cannot log to"), LogFile(Log(), path):
            pass


async def test_a_serial_port_is_no_log_file(gadget):
    with pytest.raises(InputError, match="serial port"), LogFile(Log(), Path(gadget.port)):
        pass


def test_a_tilde_that_names_no_user_is_part_of_the_name():
    assert LogFile(Log(), Path("~no such user/log")).path == Path.cwd() / "~no such user/log"
