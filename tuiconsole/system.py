"""What differs between Windows and POSIX systems. docs/systems.md says what follows for users."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tuiconsole.errors import InputError

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl
    import grp
    import resource
    import termios
    import tty

WINDOWS = sys.platform == "win32"

_RETRY_SECONDS = 0.01
_REPLACE_TRIES = 200
_DEVICES = {"CON", "PRN", "AUX", "NUL", *(f"{p}{n}" for p in ("COM", "LPT") for n in range(1, 10))}


def needs_posix(what: str) -> InputError:
    return InputError(f"{what} need Linux or macOS; on Windows, run tuiconsole in WSL.")


def lock(path: Path, patience: float = 0) -> int | None:
    """Of a file or a folder, until the descriptor closes or the process ends. None if taken."""
    if path.is_dir() and not WINDOWS:
        descriptor = os.open(path, os.O_RDONLY)
    else:
        descriptor = os.open(_lockable(path), os.O_RDWR | os.O_CREAT, 0o600)
    while not _try_lock(descriptor, shared=False):
        if (patience := patience - _RETRY_SECONDS) < 0:
            os.close(descriptor)
            return None
        time.sleep(_RETRY_SECONDS)
    return descriptor


def is_locked(path: Path) -> bool:
    """Asking holds the lock for an instant."""
    try:
        descriptor = os.open(_lockable(path), os.O_RDONLY)
    except FileNotFoundError:
        return False
    try:
        return not _try_lock(descriptor, shared=True)
    finally:
        os.close(descriptor)


def _lockable(path: Path) -> Path:
    return path / ".lock" if WINDOWS and path.is_dir() else path


def _try_lock(descriptor: int, shared: bool) -> bool:
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def replace(source: Path, target: Path) -> None:
    """Windows refuses while a reader or a virus scanner has either file open."""
    for _ in range(_REPLACE_TRIES if WINDOWS else 0):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(_RETRY_SECONDS)
    source.replace(target)


def names_a_device(name: str) -> bool:
    """On Windows, aux.1.csv is a port, in whatever folder."""
    return WINDOWS and name.partition(".")[0].rstrip().upper() in _DEVICES


def group_of(path: Path) -> str | None:
    """None for root's, which nobody should join."""
    if sys.platform != "win32":
        with suppress(OSError, KeyError):
            if owner := path.stat().st_gid:
                return grp.getgrgid(owner).gr_name
    return None


def on_terminate(callback: Callable[[], object]) -> None:
    """Windows ends a process without asking."""
    if not WINDOWS:
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, callback)


def kill_with_children(process: asyncio.subprocess.Process) -> None:
    """It must have been started in a new session."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    elif process.returncode is None:
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)


def allow_open_files(count: int) -> None:
    """macOS allows 256 unless asked."""
    if sys.platform != "win32":
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:
            wanted = count if hard < 0 else min(count, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def new_pty() -> tuple[int, int, str]:
    """Its two ends, and the name of the second."""
    if sys.platform == "win32":
        raise needs_posix("Pseudo-terminals")
    master, slave = os.openpty()
    return master, slave, os.ttyname(slave)


def open_pty(name: str) -> int:
    """Raw, and with nothing left to read."""
    if sys.platform != "win32":
        descriptor = os.open(name, os.O_RDWR | os.O_NOCTTY)
        # By default macOS would first wait for the other end to read what was sent to it.
        tty.setraw(descriptor, termios.TCSANOW)
        termios.tcflush(descriptor, termios.TCIFLUSH)
        return descriptor
    raise needs_posix("Pseudo-terminals")
