"""Appends the log to a file, every line with its time and source."""

import asyncio
import errno
import glob
import os
import stat
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from tuiconsole.boards.history import Block, Kind
from tuiconsole.boards.log import Log, harmless
from tuiconsole.errors import InputError
from tuiconsole.home import expanded, home

ROTATED_AT = 64 << 20
KEPT_FILES = 15  # of the default file; no part of a file that the operator named is ever deleted
_BATCH_BYTES = 1 << 18
_BATCH_SECONDS = 0.2
_SIGNS: dict[Kind, str] = {"board": ":", "sent": ">", "note": "*", "error": "!"}
# A pipe that nobody reads must fail, not stop the console.
_NO_WAITING = getattr(os, "O_NONBLOCK", 0)


def default_path() -> Path:
    return home() / "logs" / "console.log"


def stamped(block: Block, lines: bytes) -> bytes:
    """Puts the block's time and source before each of the lines."""
    time = datetime.fromtimestamp(block.time).astimezone().isoformat(timespec="milliseconds")
    stamp = f"{time} {harmless(block.source)}{_SIGNS[block.kind]} ".encode()
    return stamp + lines.replace(b"\n", b"\n" + stamp, block.end - block.first - 1)


class LogFile:
    """Use it as `with LogFile(log)`, in an event loop.

    Consoles can share a file without a lock: each batch is one appending write of whole lines to
    whatever has the name now, and a rotation renames it to a name that no other can choose.
    """

    def __init__(self, log: Log, path: Path | None = None) -> None:
        self.path = expanded(path).absolute() if path else default_path()
        self._log, self._named = log, path is not None
        self._batch: list[bytes] = []
        self._batch_bytes = 0
        self._timer: asyncio.TimerHandle | None = None
        self._missed = 0  # lines, since writing began to fail
        self._ends_well = False  # the file is known to end with a whole line

    def __enter__(self) -> Self:
        if self._named:
            try:
                self._append(b"")
            except OSError as error:
                raise InputError(f"Cannot log to {self.path}: {error.strerror}.") from error
        self._log.block_listeners.append(self._take)
        return self

    def __exit__(self, *_: object) -> None:
        for block in self._log.unfinished():
            self._log.finish_line(block.source)
        self._log.block_listeners.remove(self._take)
        self.flush()

    def flush(self) -> None:
        if self._timer:
            self._timer.cancel()
        data, self._batch, self._batch_bytes, self._timer = b"".join(self._batch), [], 0, None
        if not data:
            return
        try:
            self._append(data)
        except OSError as error:
            first, self._missed = not self._missed, self._missed + data.count(b"\n")
            if first:
                self._report("error", f"Cannot log to {self.path}: {error.strerror}. Still trying.")
        else:
            if missed := self._missed:
                self._missed = 0
                self._report("note", f"Logging again; {self.path} lacks up to {missed:,} lines.")

    def _report(self, kind: Kind, text: str) -> None:
        # Later, because the log may be in the middle of telling its listeners of a block.
        asyncio.get_running_loop().call_soon(self._log.add, "console", kind, text)

    def _take(self, block: Block) -> None:
        self._batch.append(stamped(block, block.cleaned()))
        self._batch_bytes += len(self._batch[-1])
        if self._batch_bytes >= _BATCH_BYTES:
            self.flush()
        elif not self._timer:
            self._timer = asyncio.get_running_loop().call_later(_BATCH_SECONDS, self.flush)

    def _append(self, data: bytes) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with open(self.path, "ab", buffering=0, opener=_open_privately) as file:
            if file.isatty():  # the screen would be garbled, or a board sent its own words
                raise OSError(errno.EINVAL, "Is a terminal or a serial port")
            if not self._ends_well and self._ends_in_mid_line(os.fstat(file.fileno())):
                data = b"\n" + data
            self._ends_well = False
            while data:
                data = data[os.write(file.fileno(), data) :]
            self._ends_well = True
            full = os.fstat(file.fileno()).st_size >= ROTATED_AT
        if full:
            # If another console was quicker, or the folder is not ours, the file just grows.
            with suppress(OSError):
                self._rotate()

    def _ends_in_mid_line(self, status: os.stat_result) -> bool:
        if not (stat.S_ISREG(status.st_mode) and status.st_size):
            return False
        with self.path.open("rb") as file:
            file.seek(status.st_size - 1)
            return file.read(1) not in (b"\n", b"")

    def _rotate(self) -> None:
        path = self.path.resolve()
        path.rename(f"{path}.{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-{os.getpid()}")
        if not self._named:
            for old in sorted(path.parent.glob(f"{glob.escape(path.name)}.*T*Z-*"))[:-KEPT_FILES]:
                old.unlink(missing_ok=True)


def _open_privately(name: str, flags: int) -> int:
    return os.open(name, flags | _NO_WAITING, 0o600)
