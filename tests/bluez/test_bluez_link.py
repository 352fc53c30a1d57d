import asyncio

import pytest
from helpers import eventually

from tuiconsole.errors import LinkError
from tuiconsole.links.gatt_channel import UART_RX, UART_TX
from tuiconsole.links.gatt_link import GattLink
from tuiconsole.wire import gatt

ADDRESS = "AA:00:00:00:00:01"
FIRST, SECOND = (f"0000ffe{n}-0000-1000-8000-00805f9b34fb" for n in (1, 2))
OURS = {gatt.TO_BOARD: ["write", "write-without-response"], gatt.FROM_BOARD: ["notify"]}
UART = {UART_RX: ["write-without-response"], UART_TX: ["notify"]}
ONE = {FIRST: ["read", "write", "notify"]}
TWO = ONE | {SECOND: ["write", "notify"]}


class Terminal(GattLink):
    async def start(self):
        self.received, self.losses = [], []
        await self.open(self.received.append, self.losses.append)
        return self


@pytest.fixture
async def connect(bluetooth):
    links = []

    async def connect(address=ADDRESS, characteristic=None):
        links.append(link := Terminal(bluetooth, address, characteristic))
        return await link.start()

    yield connect
    for link in links:
        await link.close()


@pytest.mark.parametrize("mtu", [23, 247])
async def test_our_packets_go_both_ways_whole_and_in_order(bluez, connect, mtu):
    device = bluez.add_device(ADDRESS, "", OURS, mtu=mtu)
    device.on_write = lambda _, data: device.notify(gatt.FROM_BOARD, data)
    link = await connect(ADDRESS.lower())
    packets = [bytes([n // 2]) * gatt.PACKET_BYTES for n in range(40)]
    for packet in packets:
        link.write(packet)
    await eventually(lambda: len(link.received) == len(packets))
    assert link.received == device.writes == packets
    assert device.write_types == {"command"}


async def test_a_stream_is_split_at_the_mtu_of_the_moment(bluez, connect):
    device = bluez.add_device(ADDRESS, "", UART)
    link = await connect()
    link.write(bytes(50))
    await eventually(lambda: len(device.writes) == 3)
    device.set_mtu(247)
    device.notify(UART_TX, b"x" * 244)
    await eventually(lambda: link.received == [b"x" * 244])
    link.write(bytes(300))
    await eventually(lambda: len(device.writes) == 5)
    assert [len(piece) for piece in device.writes] == [20, 20, 10, 244, 56]


@pytest.mark.parametrize(
    ("characteristics", "chosen", "picked"),
    [
        (OURS | UART | TWO, FIRST, gatt.FROM_BOARD),
        (UART | TWO, SECOND.upper(), SECOND),
        (TWO, "ffe1", FIRST),
        (UART | TWO, None, UART_TX),
        (ONE | {SECOND: ["notify"]}, None, FIRST),
    ],
)
async def test_picking(bluez, connect, characteristics, chosen, picked):
    device = bluez.add_device(ADDRESS, "", characteristics)
    link = await connect(characteristic=chosen)
    assert device.subscribed == {picked}
    assert (link.ours, link.message_based) == (picked == gatt.FROM_BOARD, picked in TWO)


@pytest.mark.parametrize(
    ("characteristics", "chosen", "candidates"),
    [(TWO, None, [FIRST, SECOND]), ({FIRST: ["read"]}, None, []), (ONE, "nonsense", [FIRST])],
)
async def test_an_unclear_pick_lists_the_candidates(
    bluez, connect, characteristics, chosen, candidates
):
    device = bluez.add_device(ADDRESS, "", characteristics)
    with pytest.raises(LinkError) as raised:
        await connect(characteristic=chosen)
    assert raised.value.candidates == candidates
    assert all(uuid in str(raised.value) for uuid in candidates)
    assert not device.connected


async def test_one_characteristic_carries_whole_messages_without_their_echoes(bluez, connect):
    device = bluez.add_device(ADDRESS, "", ONE, lambda uuid, data: device.notify(uuid, data))
    link = await connect()
    for line in (b"TRAIN\r\n", b"\n", SECOND.encode() + b"\n"):
        link.write(line)
    await eventually(lambda: len(device.writes) == 3)
    assert device.writes == [b"TRAIN", b"", SECOND.encode()]
    for message in (b"Label: ", b"TRAIN", b"DONE\n"):
        device.notify(FIRST, message)
    await eventually(lambda: len(link.received) >= 3)
    assert link.received == [b"Label: ", b"TRAIN\n", b"DONE\n"]


async def test_connects_take_turns_and_pause_the_scan(bluez, connect, scanning):
    devices = [bluez.add_device(f"AA:00:00:00:00:0{n}", "", OURS) for n in range(5)]
    await asyncio.gather(*(connect(device.address) for device in devices[:4]))
    await eventually(lambda: bluez.discovering)
    assert [device.connects for device in devices] == [1, 1, 1, 1, 0]
    assert not bluez.overlaps


async def test_a_refused_connect_can_be_tried_again(bluez, connect):
    bluez.add_device(ADDRESS, "", OURS)
    bluez.refusals["Connect"] = "org.bluez.Error.Failed"
    with pytest.raises(LinkError, match=f"Cannot connect to {ADDRESS}"):
        await connect()
    bluez.refusals.clear()
    assert (await connect()).ours


async def test_a_connect_that_never_answers_ends(bluez, connect, monkeypatch):
    monkeypatch.setattr("tuiconsole.links.bluetooth._CONNECT_SECONDS", 0.2)
    device = bluez.add_device(ADDRESS, "", OURS)
    device.connect = lambda: bluez.change(device.path, Connected=True)  # and no services follow
    with pytest.raises(LinkError, match="no answer"):
        await connect()


@pytest.mark.parametrize("how", ["drop", "failed write", "bluetoothd vanishes", "close"])
async def test_a_loss_is_reported_once_and_the_link_opens_again(bluez, connect, how):
    device = bluez.add_device(ADDRESS, "", OURS)
    link = await connect()
    if how == "drop":
        device.drop()
    elif how == "failed write":
        bluez.refusals["WriteValue"] = "org.bluez.Error.Failed"
        link.write(b"lost")
    elif how == "bluetoothd vanishes":
        await bluez.vanish()
        await bluez.start()
    await eventually(lambda: link.losses or how == "close")
    await link.close()
    assert (len(link.losses), device.connected) == (how != "close", False)

    bluez.refusals.clear()
    await link.start()
    link.write(b"again")
    await eventually(lambda: device.writes == [b"again"])
    assert not link.losses
