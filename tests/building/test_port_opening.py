"""The speed and the control lines with which a board's port is opened."""

import fcntl
import os
import resource
import struct
import termios
from contextlib import ExitStack
from pathlib import Path

import pytest
import serial
from helpers import eventually
from pretend_usb import needs_compiler, pretend_usb, write_profile

from tuiconsole.api import Fleet
from tuiconsole.links.serial_link import SerialLink
from tuiconsole.wire.messages import Hello

DTR, RTS = termios.TIOCM_DTR, termios.TIOCM_RTS


@pytest.fixture
async def usb(monkeypatch):
    async with pretend_usb(monkeypatch) as usb:
        yield usb


async def open_with_lines_released(address):
    link = SerialLink(address, dtr=False, rts=False)
    await link.open(print, print)
    await link.close()


async def test_rts_is_never_asserted_alone_which_would_reset_an_esp32(usb, monkeypatch):
    ioctl, states = fcntl.ioctl, [DTR | RTS]

    def with_lines(descriptor, request, *rest):
        if request not in (termios.TIOCMBIS, termios.TIOCMBIC):
            return ioctl(descriptor, request, *rest)
        (line,) = struct.unpack("I", rest[0])
        states.append(states[-1] | line if request == termios.TIOCMBIS else states[-1] & ~line)
        return 0

    monkeypatch.setattr(fcntl, "ioctl", with_lines)
    await open_with_lines_released(usb.plug_silent("f055:0003")[0])
    assert RTS not in states and states[-1] == 0


async def test_a_port_without_lines_opens(usb):
    await open_with_lines_released(usb.plug_silent("f055:0003")[0])


async def test_on_windows_the_lines_are_set_before_opening(monkeypatch):
    port, at_opening = serial.serial_for_url("loop://", do_not_open=True), []
    really_open = port.open
    port.open = lambda: (at_opening.extend([port.dtr, port.rts]), really_open())
    monkeypatch.setattr(serial, "serial_for_url", lambda *_, **__: port)
    monkeypatch.setattr("tuiconsole.system.WINDOWS", True)
    await open_with_lines_released("COM3")
    assert at_opening == [False, False]
    assert SerialLink("COM3").device == "COM3"


@needs_compiler
async def test_a_link_to_a_port_gets_its_profiles_speed(usb, tmp_path):
    write_profile(usb.profiles, extra="[serial]\nbaud = 230400\n")
    (by_id := tmp_path / "by-id").symlink_to(usb.plug(1))
    async with Fleet() as fleet:
        await fleet.add_port(str(by_id))
        terminal = os.open(by_id, os.O_RDWR | os.O_NOCTTY)
        speed = termios.tcgetattr(terminal)[5]
        os.close(terminal)
    assert speed == termios.B230400


async def test_a_port_without_a_descriptor_carries_bytes():
    link, heard = SerialLink("loop://"), bytearray()
    await link.open(heard.extend, print)
    link.write(b"there and back")
    await eventually(lambda: heard == b"there and back")
    await link.close()


@pytest.mark.skipif(resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 2048, reason="too few files")
async def test_a_board_is_reached_through_a_descriptor_beyond_selects_limit(fleet):
    await fleet.add_simulated(1)
    with ExitStack() as held:
        for _ in range(1024):
            held.enter_context(Path(os.devnull).open())
        (board,) = await fleet.add_simulated(1)
        assert await board.connection.ask(Hello()) == board.connection.welcome
