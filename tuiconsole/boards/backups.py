"""Copies of what a board had learned, kept before anything replaces it."""

import struct
import time
import zlib
from pathlib import Path

from tuiconsole.boards.connection import LARGEST_PART
from tuiconsole.errors import InputError
from tuiconsole.home import home, write_whole

_MAGIC = b"TCSTATE"
_FORMAT = 1
_HEADER = struct.Struct("<7sBI")


def backups() -> list[Path]:
    """Newest first."""
    return sorted((home() / "backups").glob("*.state"), reverse=True)


def keep(board_id: str, state: bytes) -> Path:
    crc = zlib.crc32(state)
    path = home() / "backups" / f"{time.strftime('%Y%m%d-%H%M%S')}-{board_id}-{crc:08x}.state"
    write_whole(path, _HEADER.pack(_MAGIC, _FORMAT, crc) + state)
    return path


def read(path: Path) -> bytes:
    try:
        size = min(path.stat().st_size, LARGEST_PART)
        with path.open("rb") as file:
            header, state = file.read(_HEADER.size), file.read(size)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    magic, version, crc = _HEADER.unpack(header.ljust(_HEADER.size))
    if magic != _MAGIC:
        raise InputError(f"{path} is not a board's backup.")
    if version > _FORMAT:
        raise InputError(f"{path} has format {version}, which needs a newer tuiconsole.")
    if zlib.crc32(state) != crc:
        raise InputError(f"{path} is damaged: its checksum does not match.")
    return state
