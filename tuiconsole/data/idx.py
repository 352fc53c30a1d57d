"""Reads IDX files, the format of MNIST."""

import gzip
import re
import struct
import zlib
from io import BufferedIOBase
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuiconsole.data.layout import entries
from tuiconsole.data.notes import Notes, printable
from tuiconsole.data.parts import Part, check_size, part_of_arrays
from tuiconsole.errors import InputError

_NAME = re.compile(r"(.*?)[-._]?(images|labels)[-._]idx\d?(?:[-._][a-z]+)?(?:\.gz)?", re.I)
_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_MOST_COMPRESSION = 1032  # that gzip can reach


def holds_idx(path: Path) -> bool:
    return bool(_files(path, "images") if path.is_dir() else _NAME.fullmatch(path.name))


def read_idx(path: Path, notes: Notes) -> list[Part]:
    """The data and, if a folder holds one, the test set."""
    if not path.is_dir():
        return [_read_set(path, notes)]
    sets = _files(path, "images")
    tests = [file for name, file in sets.items() if name.endswith(("t10k", "test"))]
    others = [file for file in sets.values() if file not in tests]
    if len(others) > 1 or len(tests) > 1:
        names = printable(", ".join(file.name for file in sets.values())[:200])
        raise InputError(f"{path} holds several sets of images ({names}); name one file.")
    return [_read_set(file, notes) for file in others + tests]


def _files(folder: Path, kind: str) -> dict[str, Path]:
    """By the name of their set. A plain file sorts before its .gz, and is faster to read."""
    found: dict[str, Path] = {}
    for path in entries(folder):
        match = _NAME.fullmatch(path.name)
        if match and match[2].lower() == kind and path.is_file():
            found.setdefault(match[1].lower(), path)
    return found


def _read_set(images: Path, notes: Notes) -> Part:
    match = _NAME.fullmatch(images.name)
    if not match or match[2].lower() != "images":
        raise InputError(f"{images} holds labels; name the images file, or the folder.")
    labels = _files(images.parent, "labels").get(match[1].lower())
    if labels is None:
        notes.add("No labels file lies beside the images", images)
    x, y = _read(images), _read(labels) if labels else None
    return part_of_arrays(images, x, str(images), y, str(labels), notes)


def _read(path: Path) -> NDArray[Any]:
    with path.open("rb") as file:
        # Browsers unpack a download and keep its name, so the content decides.
        if not file.peek(2).startswith(b"\x1f\x8b"):
            return _parse(path, file)
        try:
            with gzip.open(file) as unpacked:
                return _parse(path, unpacked)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{path} is cut short or damaged; get it again.") from error


def _parse(path: Path, file: BufferedIOBase) -> NDArray[Any]:
    def take(size: int) -> bytes:
        # Reading takes its memory first, so a false header must not set the amount.
        content = file.read(min(size, _MOST_COMPRESSION * path.stat().st_size))
        if len(content) < size:
            raise InputError(f"{path} is cut short by at least {size - len(content):,} bytes.")
        return content

    zero, code, axes = struct.unpack(">HBB", take(4))
    if zero or code not in _TYPES or not 1 <= axes <= 4:
        raise InputError(f"{path} does not begin as an IDX file does.")
    shape, dtype = struct.unpack(f">{axes}I", take(4 * axes)), np.dtype(_TYPES[code])
    content = take(check_size(str(path), shape, dtype))
    if file.read(1):  # Reaching the end also makes gzip verify its checksum.
        raise InputError(f"{path} is longer than its header says.")
    return np.frombuffer(content, dtype).reshape(shape)
