"""Simulated boards on pretend USB ports, and the far end of the pretend platform's uploader."""

import asyncio
import fcntl
import json
import os
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from tuiconsole.home import home
from tuiconsole.profiles.boards import load_profile
from tuiconsole.sim.process import SimulatedBoard

PLATFORM = Path(__file__).parent / "building/pretend"
RUNNING, BOOTLOADER, BRIDGE = "f055:0001", "f055:0002", "1a86:f055"
needs_compiler = pytest.mark.skipif(not shutil.which("c++"), reason="there is no c++")


def write_profile(folder, name="gadget", extra="", platform=f"symlink://{PLATFORM}"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.ini").write_text(
        f"[env:{name}]\nplatform = {platform}\ncustom_desk = {home()}\n"
    )
    (folder / f"{name}.toml").write_text(
        f'environment = "{name}"\narena = 150000\nstorage = 155648\n'
        f'usb_ids = ["{RUNNING}", "{BRIDGE}"]\nbootloader_ids = ["{BOOTLOADER}"]\n{extra}'
    )
    return folder / f"{name}.toml"


class Usb:
    def __init__(self):
        self.profiles = home() / "profiles/boards"
        self.profile = load_profile(write_profile(self.profiles))
        self.ids, self.boards, self.uploads = {}, {}, []
        self.serial_numbers = {}
        self.erases, self.returns_after, self.complaint, self.hangs = True, 0, "", False
        self.uploader = None  # its process id
        self._made, self._descriptors = [], []

    def comports(self):
        ports = []
        for device, usb_id in list(self.ids.items()):
            ports.append(port := ListPortInfo(device))
            port.vid, port.pid = (int(half, 16) for half in usb_id.split(":"))
            port.serial_number = self.serial_numbers.get(device)
        return ports

    def plug(self, number, usb_id=RUNNING):
        board = SimulatedBoard(number, self.profile, home() / f"{number}.flash")
        self._made.append(board)
        self.ids[board.port], self.boards[board.port] = usb_id, board
        return board.port

    def plug_silent(self, usb_id):
        """Returns the port, and the descriptor at which what is sent to it arrives."""
        far, near = os.openpty()
        self._descriptors += [far, near]
        os.set_blocking(far, False)
        self.ids[os.ttyname(near)] = usb_id
        return os.ttyname(near), far

    def unplug(self, port):
        """The terminal stays ours, or its name could pass to another program's."""
        del self.ids[port]
        if board := self.boards.pop(port, None):
            board.power_off()
        return board

    def occupy(self, port):
        """Raises if the console has it open."""
        self._descriptors.append(descriptor := os.open(port, os.O_RDWR | os.O_NOCTTY))
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    async def serve_uploads(self):
        request = home() / "request"
        while True:
            await asyncio.sleep(0.02)
            if request.exists():
                port, self.uploader = json.loads(request.read_text())
                request.unlink()
                self.uploads.append(port)
                if not self.hangs:
                    await self._upload(port)

    async def _upload(self, port):
        if not self.complaint:
            self.occupy(port)
            old = self.unplug(port)
            if old and self.erases:
                old.storage.unlink()
        (home() / "reply").write_text(self.complaint)
        (home() / "reply").replace(home() / "answer")
        if not self.complaint and self.returns_after is not None:
            await asyncio.sleep(self.returns_after)
            self.plug(old.id if old else 0xB1A)

    def close(self):
        for board in self._made:
            board.close()
        for descriptor in self._descriptors:
            os.close(descriptor)


@asynccontextmanager
async def pretend_usb(monkeypatch):
    usb = Usb()
    monkeypatch.setattr(list_ports, "comports", usb.comports)
    serving = asyncio.create_task(usb.serve_uploads())
    try:
        yield usb
    finally:
        usb.close()
        if not serving.cancel():
            serving.result()
