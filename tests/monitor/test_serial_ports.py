"""Opening, losing and adjusting a port, local or remote."""

import asyncio
import fcntl
import os
import subprocess
import sys
import termios

import pytest
from helpers import eventually
from serial_devices import Rfc2217Echo, server

from tuiconsole.boards import watching
from tuiconsole.commands import opening, script
from tuiconsole.commands.opening import Boards
from tuiconsole.commands.runner import Runner
from tuiconsole.errors import InputError, LinkError
from tuiconsole.links import port_holders
from tuiconsole.links.serial_link import SerialLink

pytestmark = pytest.mark.usefixtures("quick")


@pytest.fixture
async def watched(fleet):
    task = asyncio.create_task(fleet.watch())
    yield fleet
    task.cancel()
    await asyncio.wait([task])


async def run(fleet, text):
    for step in script.parse(text):
        await step.run(Runner(fleet))


def printed(fleet):
    return [line.text for line in fleet.log.lines if line.kind == "board"]


async def test_no_byte_is_lost_while_a_greeted_port_becomes_a_terminal(fleet, gadget, monkeypatch):
    openings, really_open = [], SerialLink._open_port
    monkeypatch.setattr(SerialLink, "_open_port", lambda s: openings.append(s) or really_open(s))
    adding, said = asyncio.create_task(fleet.add_port(gadget.port)), b""
    await eventually(lambda: gadget.received)
    while not adding.done():
        said += (piece := b"%d\0\xff," % len(said))
        gadget.say(piece)
        await asyncio.sleep(0.001)
    gadget.say(b"end\n")
    await eventually(lambda: "end" in printed(fleet)[-1])
    blocks = [block for block in fleet.log.lines.forwards() if block.kind == "board"]
    assert b"".join(block.data for block in blocks) == said + b"end\n"
    assert ({block.source for block in blocks}, len(openings)) == ({adding.result().name}, 1)


async def test_a_port_is_waited_for_and_comes_back_at_its_speed(watched, gadget, monkeypatch):
    monkeypatch.setattr(opening, "_LOOK_SECONDS", 0.01)
    gadget.unplug()
    boards, waits = Boards(port=(gadget.port,), baud=9600, profile="terminal"), []
    with pytest.raises(LinkError, match="no such port"):
        await boards.open(watched)
    await boards.open(watched, later=lambda work: waits.append(asyncio.create_task(work)))
    for speed in (termios.B9600, termios.B57600):
        await eventually(lambda: not watched.reachable and watched.log.lines)
        gadget.plug()
        await eventually(lambda: watched.reachable)
        assert termios.tcgetattr(gadget.slave)[5] == speed
        await run(watched, "baud 57600")
        assert termios.tcgetattr(gadget.slave)[5] == termios.B57600
        gadget.say(b"%d\n" % speed)
        await eventually(lambda speed=speed: printed(watched)[-1:] == [str(speed)])
        gadget.unplug()
    failure, success = await asyncio.gather(*waits, return_exceptions=True)
    assert "no such port" in str(failure) and success.startswith("Connected to")
    assert gadget.received == b""


@pytest.mark.parametrize("sign", ["banner", "answer"])
async def test_a_board_that_is_deaf_while_it_boots_becomes_a_full_board(watched, monkeypatch, sign):
    monkeypatch.setattr(watching, "_KNOCKS_AFTER_SECONDS", [0.1 * n for n in range(100)])
    (old,) = await watched.add_simulated(1)
    await old.disconnect()
    watched.boards.clear()
    real, booted, writers = SerialLink(watched.simulated[0].port), asyncio.Event(), []

    async def cable(reader, writer):
        writers.append(writer)
        writer.write(b"boot ROM\n" * (sign == "banner"))
        await real.open(writer.write, print)
        while data := await reader.read(4096):
            real.write(data * booted.is_set())

    async with server(cable) as port:
        assert not (await watched.add_port(f"socket://127.0.0.1:{port}")).speaks_frames
        monkeypatch.setattr("tuiconsole.boards.connection._GREETING_SECONDS", 10)
        booted.set()
        writers[0].write(f"tuiconsole nano33 {old.id}\n".encode() * (sign == "banner"))
        await eventually(lambda: [board.id for board in watched] == [old.id])
        await eventually(lambda: watched.connected)
        assert len(writers) == 1
        await real.close()


async def test_a_device_that_has_spoken_is_not_greeted_again(watched, gadget, monkeypatch):
    monkeypatch.setattr(watching, "_KNOCKS_AFTER_SECONDS", [0, 0, 0])
    adding = asyncio.create_task(watched.add_port(gadget.port))
    await eventually(lambda: gadget.received)
    gadget.say(b"hello\n")
    await adding
    await eventually(lambda: gadget.received.endswith(b"\n"))
    await asyncio.sleep(0.2)
    assert gadget.received.count(b"\0\n") == 1


async def test_a_port_that_another_program_has_is_refused_by_name(fleet, gadget):
    holder = "import serial, sys; p = serial.Serial(sys.argv[1], exclusive=True); print(); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", holder, gadget.port], **pipes) as other:
        other.stdout.readline()
        with pytest.raises(LinkError, match=f"another program has it open .*process {other.pid}"):
            await fleet.add_port(gadget.port)
        other.stdin.write(b"\n")
    await fleet.add_port(gadget.port)
    with pytest.raises(BlockingIOError):
        fcntl.flock(gadget.slave, fcntl.LOCK_EX | fcntl.LOCK_NB)


async def test_only_a_real_port_is_barred_to_others(gadget, monkeypatch):
    requests = []
    monkeypatch.setattr(fcntl, "ioctl", lambda _, request: requests.append(request))
    port_holders.bar_others(gadget.slave)
    monkeypatch.setattr(os, "ttyname", lambda _: "/dev/ttyACM0")
    port_holders.bar_others(gadget.slave)
    assert requests == [termios.TIOCEXCL]


async def test_line_endings_and_exact_bytes(fleet, gadget, monkeypatch):
    monkeypatch.setattr("tuiconsole.boards.plain._QUIET_SECONDS", 0.01)
    await run(fleet, f"connect {gadget.port} terminal\nsend a\nending crlf\nsend b\nending cr")
    await run(fleet, "send c\nending none\nsend é\nhex 03 00ff")
    await eventually(lambda: gadget.received == b"a\nb\r\nc\r\xc3\xa9\x03\0\xff")
    for line, cause in {
        "baud fast": "whole number",
        "baud 0": "50 to",
        "ending x": "lf, crlf",
        "hex 3": "pairs of hex",
        "rts up": "assert, release",
        "dtr pulse": "no such line",
    }.items():
        with pytest.raises((InputError, LinkError), match=cause):
            await run(fleet, line)


async def test_a_socket_keeps_its_first_words_and_reconnects(watched):
    async def greet(reader, writer):
        writer.write(b"welcome\n")

    async with server(greet) as port:
        await run(watched, f"connect socket://127.0.0.1:{port} terminal")
        await eventually(lambda: printed(watched) == ["welcome"])
        with pytest.raises(LinkError, match="no DTR line"):
            await run(watched, "dtr release")
    await eventually(lambda: not watched.reachable)
    async with server(greet, port):
        await eventually(lambda: printed(watched) == ["welcome"] * 2)


async def test_rfc2217_carries_text_speed_and_control_lines(fleet):
    async with server(echo := Rfc2217Echo()) as port:
        address = f"rfc2217://127.0.0.1:{port}"
        await Boards(port=(address,), baud=9600, profile="terminal").open(fleet)
        assert (echo.line.baudrate, echo.line.dtr, echo.line.rts) == (9600, True, True)
        await run(fleet, "hex 68 69 ff 0a\nbaud 250000\ndtr release\nrts pulse")
        await eventually(lambda: printed(fleet) == ["hi\ufffd"])
        assert (echo.line.baudrate, echo.line.dtr, echo.line.rts) == (250_000, False, True)
    await eventually(lambda: not fleet.reachable)


async def test_a_line_that_an_unplug_cuts_short_comes_before_the_loss(fleet, gadget):
    await Boards(port=(gadget.port,), profile="terminal").open(fleet)
    gadget.say(b"last wor")
    await eventually(fleet.log.unfinished)
    gadget.unplug()
    await eventually(lambda: "link lost" in "".join(line.text for line in fleet.log.lines))
    assert [line.kind for line in fleet.log.lines][-2:] == ["board", "error"]
