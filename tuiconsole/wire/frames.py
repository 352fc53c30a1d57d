"""Frames, and how they share a byte stream with plain text."""

import struct
import zlib
from typing import NamedTuple

from cobs import cobs

from tuiconsole.wire.messages import VERSION

# 0xF5 occurs in no UTF-8 text, so a reader that joins mid-stream can tell frames from lines.
MARK = b"\xf5"
OPENING = b"\0" + MARK
MAX_ENCODED = 70_000

_HEADER = struct.Struct("<BBH")
_CRC = struct.Struct("<I")


class Frame(NamedTuple):
    code: int
    id: int
    payload: bytes
    version: int = VERSION

    def pack(self) -> bytes:
        body = _HEADER.pack(self.version, self.code, self.id) + self.payload
        return body + _CRC.pack(zlib.crc32(body))

    def encode(self) -> bytes:
        return b"".join((OPENING, cobs.encode(self.pack()), b"\0"))


class Corrupt(NamedTuple):
    """Bytes that began like a frame and failed its check."""

    size: int


def unpack(raw: bytes) -> Frame | Corrupt:
    body = raw[: -_CRC.size]
    if len(body) < _HEADER.size or _CRC.pack(zlib.crc32(body)) != raw[-_CRC.size :]:
        return Corrupt(len(raw))
    version, code, id = _HEADER.unpack_from(body)
    return Frame(code, id, body[_HEADER.size :], version)


class Splitter:
    """Takes a stream in any pieces, and returns its frames and the text between them."""

    def __init__(self) -> None:
        self._held_zero = b""  # the next byte will tell whether it opens a frame
        self._closed = False  # whether that zero ended a frame, and so is not text
        self._frame = b""

    def feed(self, data: bytes) -> list[Frame | Corrupt | bytes]:
        found: list[Frame | Corrupt | bytes] = []
        data, self._held_zero, at = self._held_zero + data, b"", 0
        while at < len(data):
            if self._frame:
                end = data.find(b"\0", at)
                self._frame += data[at:] if end < 0 else data[at:end]
                if end >= 0 or len(self._frame) > MAX_ENCODED:
                    found.append(self._take_frame())
                if end < 0:
                    break
                at, self._closed = end, True
            start = data.find(OPENING, at)
            end = len(data) - data.endswith(b"\0") if start < 0 else start
            if text := data[at + self._closed : end]:
                found.append(text)
            self._closed = self._closed and end == at
            if start < 0:
                self._held_zero = data[end:]
                break
            self._frame, self._closed, at = MARK, False, start + len(OPENING)
        return found

    def _take_frame(self) -> Frame | Corrupt:
        encoded, self._frame = self._frame[1:], b""
        try:
            return unpack(cobs.decode(encoded))
        except cobs.DecodeError:
            return Corrupt(len(encoded))
