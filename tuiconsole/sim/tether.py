"""The records on a simulated board's socket. The other end is firmware/ports/host/tether.h."""

import socket
import struct
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum

TICK = struct.Struct("<II")  # the time; how many of the board's packets still wait for the air
ANSWER = struct.Struct("<16sQ???5x")  # advert; whom to dial, or 0; advertising; scanning; hang up


class Record(IntEnum):
    BUTTON = 0
    TICK = 1
    HEARD = 2
    LINKED = 3
    UNLINKED = 4
    PACKET = 5
    WAKE = 6
    ANSWER = 7


def record(kind: Record, payload: bytes = b"") -> bytes:
    return bytes([kind, len(payload)]) + payload


def take_records(buffer: bytearray) -> Iterator[tuple[Record, bytes]]:
    """Removes the whole records from the front of `buffer`."""
    while len(buffer) >= 2 and len(buffer) >= (end := 2 + buffer[1]):
        kind, payload = Record(buffer[0]), bytes(buffer[2:end])
        del buffer[:end]
        yield kind, payload


def tell(tether: socket.socket, records: bytes) -> None:
    """Never waits or fails: a board that is stopped or dead just does not hear."""
    with suppress(OSError):
        tether.send(records)
