"""These run on Windows too. Elsewhere, `as_windows` takes the paths that need none of its calls."""

import asyncio
import os
import subprocess
import sys
import threading

import pytest
import serial

from tuiconsole import system
from tuiconsole.boards.traffic import Traffic
from tuiconsole.capture.take_files import check_labels
from tuiconsole.errors import InputError, LinkError
from tuiconsole.federation.carriage import require_flower
from tuiconsole.home import write_whole
from tuiconsole.links.serial_link import AbsentPortError, SerialLink
from tuiconsole.ui.terminal.look import Wishes

HOLDER = """
import pathlib, sys, tuiconsole.system
print(tuiconsole.system.lock(pathlib.Path(sys.argv[1])), flush=True)
input()
"""


@pytest.fixture
def as_windows(monkeypatch):
    monkeypatch.setattr(system, "WINDOWS", True)


@pytest.mark.parametrize("name", ["", "file"])
def test_a_lock_on_a_folder_or_a_file_ends_with_its_process(tmp_path, name):
    path, pipes = tmp_path / name, {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    assert not system.is_locked(path)
    assert not list(tmp_path.iterdir())
    with subprocess.Popen([sys.executable, "-c", HOLDER, path], **pipes) as holder:
        assert int(holder.stdout.readline()) > 2
        assert system.is_locked(path)
        assert system.lock(path, 0.03) is None
        holder.kill()
    os.close(system.lock(path, 5))
    assert not system.is_locked(path)


def test_a_file_is_replaced_though_it_is_being_read(tmp_path):
    write_whole(path := tmp_path / "file", b"old")
    closing = threading.Timer(0.1, path.open("rb").close)
    closing.start()
    write_whole(path, b"new\n\x1a\r\n")
    closing.join()
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"new\n\x1a\r\n"]


async def test_what_windows_cannot_do_points_to_wsl(as_windows, fleet):
    assert await fleet.add_simulated(0) == []
    for emulated in (False, True):
        with pytest.raises(InputError, match="WSL"):
            await fleet.add_simulated(1, emulated=emulated)
    with pytest.raises(InputError, match="WSL"):
        require_flower()


def test_a_label_cannot_name_a_device_of_windows(as_windows):
    check_labels(["console", "com10"])
    for label in ("aux", "Com1"):
        with pytest.raises(InputError, match="names a device"):
            check_labels([label])


async def test_a_socket_on_windows_is_read_in_blocks_until_it_ends(as_windows):
    sent, blocks, lost = bytes(range(256)) * 400, [], asyncio.Event()

    async def answer(reader, writer):
        await reader.readexactly(2)
        writer.write(sent)
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        link = SerialLink(f"socket://127.0.0.1:{server.sockets[0].getsockname()[1]}")
        await link.open(blocks.append, lambda cause: lost.set())
        link.write(b"go")
        await lost.wait()
        await link.close()
    assert b"".join(blocks) == sent
    assert len(blocks) < len(sent) / 100


@pytest.mark.parametrize(
    ("cause", "kind", "words"),
    [
        (FileNotFoundError(2, "in any language"), AbsentPortError, "no such port"),
        (PermissionError(13, "in any language"), LinkError, "another program"),
    ],
)
async def test_a_com_port_says_why_it_does_not_open(as_windows, monkeypatch, cause, kind, words):
    def refuse(port):
        raise serial.SerialException(f"could not open port 'COM3': {cause!r}")

    monkeypatch.setattr(serial.Serial, "open", refuse)
    with pytest.raises(kind, match=words):
        await SerialLink("COM3").open(print, print)


def test_transfers_within_one_step_of_the_clock_leave_the_rate_alone():
    traffic, link = Traffic(), SerialLink("COM3")
    usual = traffic.bytes_per_second(link, None)
    for to_board in (True, False):
        traffic.transferred(link, to_board, 4000, 0.0)
    assert traffic.bytes_per_second(link, None) == usual


def test_windows_terminal_gets_every_colour():
    assert Wishes().look({"WT_SESSION": "1"}).colours == "truecolor"
