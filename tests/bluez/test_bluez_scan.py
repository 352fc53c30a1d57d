import asyncio
import subprocess
import sys

import pytest
from helpers import eventually

from tuiconsole.errors import LinkError
from tuiconsole.links import bluetooth_problems as problems
from tuiconsole.links.bluetooth import MAX_SIGHTINGS, Bluetooth, ordered
from tuiconsole.wire import gatt

ADDRESS = "AA:00:00:00:00:01"
ADVERT = {gatt.COMPANY: gatt.ADVERT_PREFIX + (7).to_bytes(8, "little") + bytes(8)}


async def test_a_scan_lists_our_boards_first_and_connects_to_nothing(bluez, bluetooth, scanning):
    bluez.add_device("AA:00:00:00:00:01")
    bluez.add_device("AA:00:00:00:00:02", "Kettle\x1b")
    bluez.add_device("AA:00:00:00:00:03", "tc-7", manufacturer_data=ADVERT)
    await eventually(lambda: len(bluetooth.sightings) == 3)
    seen = ordered(bluetooth.sightings)
    assert [(s.name, s.board) for s in seen] == [("tc-7", 7), ("Kettle", None), ("", None)]
    assert (seen[0].rssi, seen[0].simulated) == (-50, False)
    assert ordered(seen, "KETT") == ordered(seen, "aa:00:00:00:00:02") == [seen[1]]
    assert not any(device.connects for device in bluez.devices)


async def test_callers_share_one_scan_which_ends_with_the_last(bluez, bluetooth):
    bluez.add_device(ADDRESS)
    seen, found = await asyncio.gather(bluetooth.scan_for(0.5), bluetooth.find(ADDRESS.lower()))
    assert [s.address for s in seen] == [found.address] == [ADDRESS]
    assert (bluez.discoveries, bluez.discovering) == (1, False)


async def test_an_absent_device_is_named(bluetooth):
    with pytest.raises(LinkError, match=f"{ADDRESS} was not seen"):
        await bluetooth.find(ADDRESS, 0.05)


async def test_a_crowd_does_not_grow_the_list_without_end(bluez, bluetooth, scanning):
    await eventually(lambda: bluez.discovering)
    for number in range(MAX_SIGHTINGS + 20):
        last = bluez.add_device(f"AA:00:00:00:{number >> 8:02X}:{number & 255:02X}")
        bluez.devices.pop().advertise()
        await eventually(lambda: last.address in bluetooth.sightings)  # noqa: B023
    assert len(bluetooth.sightings) == MAX_SIGHTINGS


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reaches Bluetooth by D-Bus")
async def test_no_dbus():
    with pytest.raises(LinkError) as raised:
        await Bluetooth().scan_for(5)
    assert str(raised.value) == problems.NO_DBUS


async def cause(problem, bluez, private_bus):
    match problem:
        case problems.NO_DBUS:
            await bluez.vanish()
            private_bus.terminate()
            private_bus.wait()
        case problems.NO_BLUETOOTHD:
            await bluez.vanish()
        case problems.NO_ADAPTER:
            bluez.unplug()
        case problems.ADAPTER_OFF:
            bluez.power(False)
        case problems.NO_PERMISSION:
            bluez.refusals["GetManagedObjects"] = "org.freedesktop.DBus.Error.AccessDenied"


@pytest.mark.parametrize("name", ["NO_BLUETOOTHD", "NO_ADAPTER", "ADAPTER_OFF", "NO_PERMISSION"])
async def test_each_failure_says_which_it_is(name, bluez, private_bus, bluetooth):
    await cause(problem := getattr(problems, name), bluez, private_bus)
    for action in (lambda: bluetooth.scan_for(5), lambda: bluetooth.find(ADDRESS)):
        with pytest.raises(LinkError) as raised:
            await action()
        assert str(raised.value) == bluetooth.problem == problem


@pytest.mark.parametrize("name", ["NO_DBUS", "NO_BLUETOOTHD", "NO_ADAPTER", "ADAPTER_OFF"])
async def test_a_running_scan_notices_and_recovers(name, bluez, private_bus, bluetooth, scanning):
    shown = []
    bluetooth.on_change = lambda: shown.append(bluetooth.problem)
    await eventually(lambda: shown)
    await cause(problem := getattr(problems, name), bluez, private_bus)
    await eventually(lambda: problem in shown)
    if problem != problems.NO_DBUS:
        await bluez.vanish()
        await bluez.start()
        bluez.add_device(ADDRESS)
        await eventually(lambda: ADDRESS in bluetooth.sightings and not bluetooth.problem)


def test_bleak_is_not_imported_until_it_is_used():
    code = "import sys, tuiconsole.links.gatt_link; sys.exit('bleak' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
