from itertools import pairwise

from tuiconsole.sim.air import Air
from tuiconsole.sim.medium import DIAL_MS, SETUP_EVENTS, Station


class Probe(Station):
    def __init__(self, air, address):
        super().__init__(address)
        self.air = air
        self.adverts, self.packets, self.links, self.unlinks = [], [], [], []

    def on_advert(self, address, advert):
        self.adverts.append(self.air.now_ms)

    def on_link(self):
        self.links.append(self.air.now_ms)

    def on_unlink(self):
        self.unlinks.append(self.air.now_ms)

    def on_packet(self, packet):
        self.packets.append((self.air.now_ms, packet))


def run(air, ms):
    end = air.now_ms + ms
    while air.now_ms < end:
        air.clock.leap()


def linked(air):
    central, peripheral = Probe(air, "A"), Probe(air, "B")
    air.advertise(peripheral, b"advert")
    air.dial(central, "B")
    run(air, 2000)
    return central, peripheral


def test_adverts_come_every_100_to_110_ms():
    air = Air()
    scanner = Probe(air, "A")
    air.advertise(Probe(air, "B"), b"advert")
    air.scan(scanner, True)
    run(air, 20_000)
    assert {b - a for a, b in pairwise(scanner.adverts)} == set(range(100, 111))


def test_a_central_is_connected_only_after_discovery():
    central, peripheral = linked(Air(interval_ms=30))
    assert central.links[0] - peripheral.links[0] == 30 * SETUP_EVENTS


def test_a_linked_board_is_silent_and_a_call_to_it_fails():
    air = Air()
    linked(air)
    third, start = Probe(air, "C"), air.now_ms
    air.scan(third, True)
    air.dial(third, "B")
    run(air, 2 * DIAL_MS)
    assert (third.adverts, third.links, third.unlinks) == ([], [], [start + DIAL_MS])


def test_packets_are_cut_to_the_mtu_and_rationed():
    air = Air(mtu=30, packets_per_event=2)
    central, peripheral = linked(air)
    for _ in range(5):
        central.send(bytes(40))
    run(air, 100)
    first = peripheral.packets[0][0]
    assert peripheral.packets == [(first + ms, bytes(27)) for ms in (0, 0, 15, 15, 30)]


def test_loss_follows_the_seed():
    def arrivals(seed):
        air = Air(loss=0.2, seed=seed)
        central, peripheral = linked(air)
        for number in range(200):
            central.send(bytes([number]))
        run(air, 1000)
        assert air.packets == 200
        return peripheral.packets

    assert arrivals(1) == arrivals(1) != arrivals(2)
    assert 140 < len(arrivals(1)) < 180


def test_drop_after_carries_exactly_that_many():
    air = Air()
    central, peripheral = linked(air)
    air.drop_after = 5
    for _ in range(9):
        central.send(b"x")
    run(air, 100)
    assert len(peripheral.packets) == 5
    assert central.unlinks == peripheral.unlinks != []


def test_what_was_sent_before_a_hang_up_still_arrives():
    air = Air()
    central, peripheral = linked(air)
    central.send(b"bye")
    air.hang_up(central)
    run(air, 100)
    ((arrived, _),) = peripheral.packets
    assert (central.unlinks, peripheral.unlinks) == ([], [arrived + 15])
