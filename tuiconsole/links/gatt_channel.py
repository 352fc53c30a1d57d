"""Which of a device's characteristics to talk through."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tuiconsole.errors import LinkError
from tuiconsole.wire import gatt

if TYPE_CHECKING:
    from bleak.backends.characteristic import BleakGATTCharacteristic
    from bleak.backends.service import BleakGATTServiceCollection

UART_RX = "6e400002-b5a3-f393-e0a9-e50e24dcca9e"
UART_TX = "6e400003-b5a3-f393-e0a9-e50e24dcca9e"


class CharacteristicError(LinkError):
    """The user has to choose among `candidates`, if there are any."""

    def __init__(self, problem: str, candidates: list[str]) -> None:
        choice = f"choose one of {', '.join(candidates)}"
        super().__init__(f"{problem}; {choice if candidates else 'it cannot be a terminal'}")
        self.candidates = candidates


@dataclass(frozen=True)
class Channel:
    outgoing: "BleakGATTCharacteristic"
    incoming: "BleakGATTCharacteristic"

    @property
    def ours(self) -> bool:
        return self.outgoing.uuid == gatt.TO_BOARD

    @property
    def message_based(self) -> bool:
        return self.outgoing is self.incoming

    @property
    def response(self) -> bool:
        """Our packets have acknowledgements of their own; plain text has only this."""
        if self.ours:
            return "write-without-response" not in self.outgoing.properties
        return "write" in self.outgoing.properties


def pick_channel(
    services: "BleakGATTServiceCollection", address: str, chosen: str | None
) -> Channel:
    every = services.characteristics.values()
    writable = {c.uuid: c for c in every if {"write", "write-without-response"} & {*c.properties}}
    notifying = {c.uuid: c for c in every if {"notify", "indicate"} & {*c.properties}}
    candidates = sorted(uuid for uuid, c in writable.items() if notifying.get(uuid) is c)

    pairs = [(gatt.TO_BOARD, gatt.FROM_BOARD)]
    if chosen:
        pairs += [(uuid, uuid) for uuid in candidates if uuid == _in_full(chosen)]
    else:
        pairs += [(UART_RX, UART_TX)]
        pairs += [(uuid, uuid) for uuid in candidates if len(candidates) == 1]
    for outgoing, incoming in pairs:
        if outgoing in writable and incoming in notifying:
            return Channel(writable[outgoing], notifying[incoming])

    if candidates and not chosen:
        raise CharacteristicError(f"{address} has several write+notify characteristics", candidates)
    problem = f"{address} has no write+notify characteristic {chosen or ''}"
    raise CharacteristicError(problem.rstrip(), candidates)


def _in_full(uuid: str) -> str | None:
    from bleak.uuids import normalize_uuid_str

    try:
        return normalize_uuid_str(uuid)
    except ValueError:
        return None
