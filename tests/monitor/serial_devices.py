"""The far ends of serial lines: a pseudo-terminal with a lasting name, and an RFC 2217 server."""

import asyncio
import os
import tty
from contextlib import asynccontextmanager

import serial
from serial import rfc2217

HOSTILE = (
    b"[bold red]a[/] [/nothing] [@click=app.quit]b\n"
    b"\x1b]0;title\x07\x1b[2J\x1b]52;c;aGk=\x07\x1bPq\x1b\\\x9b31m\xc2\x9b31m\x08\x7f\x0c\n"
    b"\xff\xfe\xed\xa0\x80\0\0\xe2\x80\xae\xe2\x81\xa6\xe2\x80\xa8\xc2\x85\n"
    b"10%\r20%\r\r\n" + b"e" + "\u0301".encode() * 3000 + b"\n" + "歩".encode() * 5000
)


class Gadget:
    def __init__(self, path):
        self.path, self.port, self.received, self.master = path, str(path), bytearray(), None

    def plug(self):
        self.master, self.slave = os.openpty()
        tty.setraw(self.slave)
        self.path.symlink_to(os.ttyname(self.slave))
        asyncio.get_running_loop().add_reader(self.master, self._read)

    def unplug(self):
        if self.master is not None:
            asyncio.get_running_loop().remove_reader(self.master)
            self.path.unlink()
            os.close(self.master)
            os.close(self.slave)
            self.master = None

    def say(self, data):
        assert os.write(self.master, data) == len(data)

    def _read(self):
        self.received += os.read(self.master, 4096)


@asynccontextmanager
async def server(serve, port=0):
    """Yields its port on the loopback address."""
    writers = []

    async def accept(reader, writer):
        writers.append(writer)
        await serve(reader, writer)

    async with await asyncio.start_server(accept, "127.0.0.1", port) as listening:
        try:
            yield listening.sockets[0].getsockname()[1]
        finally:
            for writer in writers:
                writer.close()


class Rfc2217Echo:
    """`line` holds the speed and the control lines that the client has asked for."""

    def __init__(self):
        self.line = serial.serial_for_url("loop://")

    async def __call__(self, reader, writer):
        manager = rfc2217.PortManager(self.line, writer)
        while data := await reader.read(4096):
            writer.write(b"".join(manager.escape(b"".join(manager.filter(data)))))
