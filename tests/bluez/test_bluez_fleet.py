"""The whole console, through bleak's BlueZ backend."""

import asyncio
import json
import sys

import pytest
from helpers import boards_with, tiny

from tuiconsole.api import Fleet
from tuiconsole.links import bluetooth_problems as problems
from tuiconsole.links.gatt_link import GattLink
from tuiconsole.links.sealed_link import KeyRefusedError
from tuiconsole.wire import gatt

ADDRESS = "AA:00:00:00:00:01"


def add_board(bluez, number, on_write=None):
    characteristics = {gatt.TO_BOARD: ["write-without-response"], gatt.FROM_BOARD: ["notify"]}
    advert = {gatt.COMPANY: gatt.ADVERT_PREFIX + number.to_bytes(8, "little") + bytes(8)}
    return bluez.add_device(ADDRESS, "tc", characteristics, on_write, manufacturer_data=advert)


async def scan():
    command = [sys.executable, "-m", "tuiconsole", "scan", "--json", "--seconds", "0.5"]
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*command, stdout=pipe, stderr=pipe)
    output, complaints = await process.communicate()
    assert b"Traceback" not in complaints
    return process.returncode, output.decode(), complaints.decode()


async def test_the_scan_command_lists_devices_or_says_why_not(bluez):
    bluez.add_device("AA:00:00:00:00:00", "Kettle")
    add_board(bluez, 7)
    status, output, _ = await scan()
    listed = [(device["name"], device["board"]) for device in json.loads(output)["devices"]]
    assert (status, listed) == (0, [("tc", f"{7:016x}"), ("Kettle", None)])

    bluez.power(False)
    status, output, complaints = await scan()
    assert status == 1
    assert problems.ADAPTER_OFF in output + complaints


@pytest.fixture
async def bridged(bluez, fleet):
    """A trained and keyed simulated board, whose radio is relayed to a device of the fake."""
    [board] = await boards_with(fleet, tiny(), 3)
    radio = GattLink(fleet.simulated_bluetooth, fleet.air.address_of(board.number))
    device = add_board(bluez, board.number, lambda _, packet: radio.write(packet))
    await radio.open(lambda packet: device.notify(gatt.FROM_BOARD, packet), lambda _: device.drop())
    yield board
    await radio.close()


async def test_the_right_key_reads_the_weights(bridged):
    async with Fleet() as console:
        board = await console.add_address(ADDRESS)
        assert (board.id, board.connection.link.kind) == (bridged.id, "ble")
        assert await board.weights_sha256() == await bridged.weights_sha256()


async def test_a_wrong_key_is_refused(bridged, bluez, tmp_path, monkeypatch):
    monkeypatch.setenv("TUICONSOLE_HOME", str(tmp_path))
    async with Fleet() as console:
        with pytest.raises(KeyRefusedError, match="another fleet's key"):
            await console.add_address(ADDRESS)
        assert not console.boards
    assert not bluez.devices[0].connected
