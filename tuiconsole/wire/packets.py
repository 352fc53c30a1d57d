"""Whole messages, in order, over packets that may vanish. Times are in seconds.

docs/security.md has the format, and the firmware's packets.cpp is the other end.
"""

import struct
from dataclasses import dataclass
from enum import Enum, auto

from tuiconsole.wire.gatt import PACKET_BYTES

MAX_MESSAGE = 280
# With their HCI headers, that many fit in a board's 256-byte ring.
MAX_FLYING = 7

_REPORT = 0x80
_POLL = 0x40  # in a report
_LAST = 0x40  # in data
_NUMBER = 0x3F
_WINDOW = 16
_CHUNK = PACKET_BYTES - 1
_REPORT_LAYOUT = struct.Struct("<BHBB")
# The wait before each poll. The first outlasts a round trip at a 15 ms interval; later ones grow
# so that a busy peer is not flooded.
_POLL_AFTER = (0.035, 0.02, 0.04, 0.08, 0.16, 0.32)


class _Stage(Enum):
    WAITING = auto()
    FLYING = auto()
    HELD = auto()


@dataclass
class _Slot:
    packet: bytes
    stage: _Stage = _Stage.WAITING
    order: int = 0


class _Sender:
    def __init__(self) -> None:
        self.slots: list[_Slot] = []
        self.sent = 0
        self._base = 0

    def queue(self, message: bytes) -> None:
        for start in range(0, len(message), _CHUNK):
            last = _LAST if start + _CHUNK >= len(message) else 0
            header = last | (self._base + len(self.slots)) & _NUMBER
            self.slots.append(_Slot(bytes([header]) + message[start : start + _CHUNK]))

    def acknowledge(self, base: int, held: int, heard: int) -> None:
        advance = (base - self._base) & _NUMBER
        if advance > min(len(self.slots), _WINDOW):
            return
        newest = self.sent - (self.sent - heard) % 256
        for offset, slot in enumerate(self.slots[:_WINDOW]):
            if slot.stage is _Stage.FLYING and (offset < advance or held >> (offset - advance) & 1):
                slot.stage = _Stage.HELD
                newest = max(newest, slot.order)
        del self.slots[:advance]
        self._base += advance
        # Packets keep their order, so one that is missing though a later one arrived is lost.
        for slot in self._at(_Stage.FLYING):
            if slot.order <= newest:
                slot.stage = _Stage.WAITING

    def ready(self) -> list[_Slot]:
        return self._at(_Stage.WAITING)[: MAX_FLYING - len(self._at(_Stage.FLYING))]

    def transmit(self) -> list[bytes]:
        ready = self.ready()
        for slot in ready:
            self.sent += 1
            slot.stage, slot.order = _Stage.FLYING, self.sent
        return [slot.packet for slot in ready]

    def has_waiting(self) -> bool:
        return any(slot.stage is _Stage.WAITING for slot in self.slots)

    def _at(self, stage: _Stage) -> list[_Slot]:
        return [slot for slot in self.slots[:_WINDOW] if slot.stage is stage]


class _Receiver:
    def __init__(self) -> None:
        self.base = 0
        self._packets: dict[int, bytes] = {}
        self._message = b""

    def accept(self, packet: bytes) -> list[bytes]:
        offset = (packet[0] - self.base) & _NUMBER
        if offset < _WINDOW:
            self._packets[self.base + offset] = packet
        messages = []
        while following := self._packets.pop(self.base, None):
            self.base += 1
            # A message that is too long is cut short, and so fails to open.
            self._message = (self._message + following[1:])[:MAX_MESSAGE]
            if following[0] & _LAST:
                messages.append(self._message)
                self._message = b""
        return messages

    def held(self) -> int:
        return sum(1 << (number - self.base) for number in self._packets)


class Packets:
    """One end of a link."""

    def __init__(self) -> None:
        self._out = _Sender()
        self._in = _Receiver()
        self._heard = 0
        self._report_owed = False
        self._quiet_since = 0.0
        self._polls = 0

    def send(self, message: bytes) -> None:
        """Queues 1 to MAX_MESSAGE bytes."""
        self._out.queue(message)

    def receive(self, packet: bytes) -> list[bytes]:
        """The messages that this packet completes."""
        if 1 < len(packet) <= PACKET_BYTES and not packet[0] & _REPORT:
            self._heard += 1
            self._report_owed = True
            return self._in.accept(packet)
        if len(packet) == _REPORT_LAYOUT.size:
            header, held, self._heard, heard = _REPORT_LAYOUT.unpack(packet)
            self._out.acknowledge(header & _NUMBER, held, heard)
            self._report_owed |= bool(header & _POLL)
        return []

    def outgoing(self, now: float) -> list[bytes]:
        """The packets to write now, in this order."""
        packets = [self._report(0)] if self._report_owed else []
        self._report_owed = False
        if data := self._out.transmit():
            packets += data
            self._quiet_since, self._polls = now, 0
            # No later data would reveal that the last packets were lost.
            if not self._out.has_waiting():
                packets.append(self._report(_POLL))
        elif self._out.slots and now >= self._next_poll():
            packets.append(self._report(_POLL))
            self._quiet_since, self._polls = now, min(self._polls + 1, len(_POLL_AFTER) - 1)
        return packets

    def deadline(self) -> float | None:
        """When outgoing() next has something, which may be in the past."""
        if self._report_owed or self._out.ready():
            return self._quiet_since
        return self._next_poll() if self._out.slots else None

    def _next_poll(self) -> float:
        return self._quiet_since + _POLL_AFTER[self._polls]

    def _report(self, flags: int) -> bytes:
        header = _REPORT | flags | self._in.base & _NUMBER
        return _REPORT_LAYOUT.pack(header, self._in.held(), self._out.sent % 256, self._heard % 256)
