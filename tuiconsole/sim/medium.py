"""The rules of the simulated radio: advertising, connecting, and carrying packets."""

import random
from collections import deque
from dataclasses import dataclass

from tuiconsole.sim.clock import Clock

ADVERT_MS = 100
ADVERT_JITTER_MS = 10
DIAL_MS = 5000
ATT_HEADER_BYTES = 3
_SETUP_REQUESTS = {"MTU": 1, "services": 3, "characteristics": 3, "descriptors": 1, "subscribe": 1}
# A request goes out in one connection event, and its response comes in the next.
SETUP_EVENTS = 2 * sum(_SETUP_REQUESTS.values())


class Station:
    """Anything with an antenna. It holds one link at a time."""

    is_console = False

    def __init__(self, address: str = "") -> None:
        self.address = address
        self.advert: bytes | None = None
        self.link: Connection | None = None
        self.subscribed = True  # until then, packets for it wait

    @property
    def unsent(self) -> int:
        return len(self.link.waiting[self]) if self.link else 0

    def send(self, packet: bytes) -> None:
        if self.link:
            self.link.waiting[self].append(packet)

    def on_advert(self, address: str, advert: bytes) -> None:
        """While it scans."""

    def on_link(self) -> None:
        """For a peripheral at once, and for a central after discovery."""

    def on_unlink(self) -> None:
        """Its link or its call has ended, and not because it hung up."""

    def on_packet(self, packet: bytes) -> None:
        """From the other end of its link."""

    def on_event(self) -> None:
        """After each connection event."""


class Connection:
    def __init__(self, central: Station, peripheral: Station, mtu: int) -> None:
        self.central, self.peripheral, self.mtu = central, peripheral, mtu
        self.waiting: dict[Station, deque[bytes]] = {central: deque(), peripheral: deque()}
        self.setup_left = SETUP_EVENTS
        self.broken = False

    @property
    def holders(self) -> list[Station]:
        return [end for end in self.waiting if end.link is self]

    def other(self, end: Station) -> Station:
        return self.peripheral if end is self.central else self.central

    def has_packets_for(self, end: Station) -> bool:
        return end.link is self and end.subscribed and bool(self.waiting[self.other(end)])

    @property
    def over(self) -> bool:
        """What was sent before a hang-up still goes out."""
        holders = self.holders
        return self.broken or (len(holders) < 2 and not any(map(self.has_packets_for, holders)))


@dataclass(eq=False)
class _Call:
    address: str


class Medium:
    def __init__(
        self, mtu: int, interval_ms: int, packets_per_event: int, loss: float, seed: int
    ) -> None:
        self.mtu = mtu
        self.interval_ms = interval_ms
        self.packets_per_event = packets_per_event
        self.loss = loss
        self.drop_after: int | None = None  # packets; None again once it has dropped a link
        self.packets = 0  # the lost ones too
        self.clock = Clock()
        self._chance = random.Random(seed)
        self._links: list[Connection] = []
        self._calls: dict[Station, _Call] = {}
        # Dictionaries rather than sets, whose order would differ from run to run.
        self._scanners: dict[Station, None] = {}
        self._advertisers: dict[Station, None] = {}
        self._due_to_advertise: set[Station] = set()

    @property
    def now_ms(self) -> int:
        return self.clock.now_ms

    @property
    def only_boards_are_busy(self) -> bool:
        """Some board scans, calls or is called, and no console has a link to keep up with."""
        linked = [*self._calls, *(link.central for link in self._links)]
        if any(station.is_console for station in linked):
            return False
        return bool(linked) or not all(station.is_console for station in self._scanners)

    def advertise(self, station: Station, advert: bytes | None) -> None:
        station.advert = advert
        if advert is None:
            self._advertisers.pop(station, None)
        else:
            self._advertisers[station] = None
            self._start_adverts(station)

    def scan(self, station: Station, on: bool) -> None:
        if not on:
            self._scanners.pop(station, None)
        elif station not in self._scanners:
            self._scanners[station] = None
            self._start_adverts(*self._advertisers)

    def dial(self, station: Station, address: str) -> None:
        if station.link:
            return
        self._calls[station] = call = _Call(address)
        self._start_adverts(*self._advertisers)

        def give_up() -> None:
            if self._calls.get(station) is call:
                self.cut_off(station)

        self.clock.after(DIAL_MS, give_up)

    def hang_up(self, station: Station) -> None:
        self._calls.pop(station, None)
        station.link = None

    def cut_off(self, station: Station) -> None:
        """Ends its link or its call, against its will."""
        if station.link:
            self._end(station.link)
        elif self._calls.pop(station, None):
            station.on_unlink()

    def drop_links(self) -> None:
        for link in list(self._links):
            self._end(link)

    def _lost(self) -> bool:
        return self._chance.random() < self.loss

    def _start_adverts(self, *stations: Station) -> None:
        """Adverts are simulated only while somebody listens, so that an idle radio is free."""
        if self._scanners or self._calls:
            for station in stations:
                if station not in self._due_to_advertise:
                    self._plan_advert(station, self._chance.randint(1, ADVERT_MS))

    def _plan_advert(self, station: Station, delay_ms: int) -> None:
        self._due_to_advertise.add(station)
        self.clock.after(delay_ms, lambda: self._send_advert(station))

    def _send_advert(self, station: Station) -> None:
        if station.advert is None or not (self._scanners or self._calls):
            self._due_to_advertise.remove(station)
            return
        self._plan_advert(station, ADVERT_MS + self._chance.randint(0, ADVERT_JITTER_MS))
        if station.link or station in self._calls:
            return
        for scanner in list(self._scanners):
            if scanner is not station and not self._lost():
                scanner.on_advert(station.address, station.advert)
        for caller, call in self._calls.items():
            if call.address == station.address and not self._lost():
                self._connect(caller, station)
                break

    def _connect(self, central: Station, peripheral: Station) -> None:
        del self._calls[central]
        central.link = peripheral.link = link = Connection(central, peripheral, self.mtu)
        self._links.append(link)
        peripheral.on_link()
        self.clock.after(self.interval_ms, lambda: self._hold_event(link))

    def _hold_event(self, link: Connection) -> None:
        if link.over:
            self._end(link)
            return
        self.clock.after(self.interval_ms, lambda: self._hold_event(link))
        if link.setup_left:
            link.setup_left -= 1
            if not link.setup_left and link.central.link is link:
                link.central.on_link()
            return
        for _ in range(self.packets_per_event):
            for receiver in (link.peripheral, link.central):
                if not link.broken and link.has_packets_for(receiver):
                    self._carry(link, receiver)
        for end in link.holders:
            end.on_event()

    def _carry(self, link: Connection, receiver: Station) -> None:
        if self.drop_after == 0:
            # The ends find out at the next event, so they first act on what did arrive.
            self.drop_after, link.broken = None, True
            return
        if self.drop_after is not None:
            self.drop_after -= 1
        self.packets += 1
        packet = link.waiting[link.other(receiver)].popleft()
        if not self._lost():
            receiver.on_packet(packet[: link.mtu - ATT_HEADER_BYTES])

    def _end(self, link: Connection) -> None:
        if link in self._links:
            self._links.remove(link)
        for end in link.holders:
            end.link = None
            end.on_unlink()
