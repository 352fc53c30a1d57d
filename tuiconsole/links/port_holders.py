"""Keeps other programs off a port, and names the one that was there first."""

import os
import sys
from contextlib import suppress
from pathlib import Path


def bar_others(descriptor: int) -> None:
    """pyserial's lock binds only programs that ask for it. This binds all but root's."""
    # On a pseudo-terminal the bar would outlive us, since its other end stays open.
    if sys.platform != "win32" and not os.ttyname(descriptor).startswith(("/dev/pts", "/dev/ttys")):
        import fcntl
        import termios

        fcntl.ioctl(descriptor, termios.TIOCEXCL)


def holders(device: str) -> list[str]:
    """The other processes that have the device open, as far as Linux lets us see."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            opened = (str(descriptor.readlink()) for descriptor in (process / "fd").iterdir())
            if process.name != str(os.getpid()) and device in opened:
                name = (process / "comm").read_text(errors="replace").strip()
                found.append(f"{name}, process {process.name}")
    return found
