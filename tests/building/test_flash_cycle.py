"""Real PlatformIO, a pretend uploader, and boards that come back late on a new port."""

import asyncio
import os
import subprocess

import pytest
from helpers import boards_with, eventually, reboot, takes, tiny
from pretend_usb import BOOTLOADER, BRIDGE, RUNNING, needs_compiler, pretend_usb, write_profile

from tuiconsole.api import Fleet
from tuiconsole.boards import backups, belongings, flashing, keyring
from tuiconsole.boards.port_search import move
from tuiconsole.build import platformio
from tuiconsole.commands.runner import Runner
from tuiconsole.commands.table import BY_NAME
from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.home import home
from tuiconsole.wire import messages as wire

pytestmark = needs_compiler


@pytest.fixture
async def usb(monkeypatch):
    async with pretend_usb(monkeypatch) as usb:
        yield usb


@pytest.fixture
async def fleet(usb):
    """Watched, as in the console, so that the watcher has its chance to get in the way."""
    async with Fleet() as fleet:
        watching = asyncio.create_task(fleet.watch())
        yield fleet
        assert watching.cancel()


async def flash(fleet, *arguments):
    return await Runner(fleet).run(BY_NAME["flash"], arguments)


async def trained(fleet, usb, number):
    board = await fleet.add_port(usb.plug(number))
    await board.select_model(tiny())
    await board.train(takes(tiny(), 3, number))
    return board


async def learned(board):
    return board.name, board.model, await board.weights_sha256(), await board.holdings()


def key_tag(board):
    return board.connection.welcome.key_tag


async def test_boards_come_back_late_elsewhere_with_all_that_they_had(fleet, usb):
    first, second = await trained(fleet, usb, 1), await fleet.add_port(usb.plug(2))
    await second.select_model(tiny(neurons=4))
    await second.auto_share(batches=7)
    await second.select_mode(wire.Mode.USB)
    _, bystander = usb.plug_silent(BRIDGE)
    before, old_ports = await learned(first), list(usb.boards)
    usb.returns_after = 2

    results = (await flash(fleet)).data["results"]

    assert sorted(usb.uploads) == sorted(old_ports)
    assert {result["new_port"] for result in results} == set(usb.boards)
    assert results[0]["ram"] == {"used": 1000, "total": 10000}
    assert fleet.connected == [first, second]
    assert await learned(first) == before
    assert first.seen.status.saved
    assert second.model.encode() == tiny(neurons=4).encode()
    assert (second.seen.status.auto_batches, second.seen.status.mode) == (7, wire.Mode.USB)
    assert key_tag(first) == key_tag(second) == keyring.tag(keyring.current())
    assert list((home() / "backups").iterdir()) == backups.backups() != []
    with pytest.raises(BlockingIOError):
        os.read(bystander, 1)


async def test_unsaved_learning_returns_to_a_board_whose_storage_survives(fleet, usb):
    board = await trained(fleet, usb, 1)
    await board.persist()
    await board.train(takes(tiny(), 2, 9))
    before, usb.erases = await learned(board), False
    await flash(fleet, board.name)
    assert await learned(board) == before


async def test_a_board_in_ble_mode_is_restored_over_usb(fleet):
    (board,) = await boards_with(fleet, tiny(), 3)
    await board.select_mode(wire.Mode.BLE)
    before, kept = await learned(board), await belongings.keep(board)
    for erased in (False, True):
        await board.disconnect()
        board.connection.link = board.links["usb"]
        await reboot(fleet, board, b"" if erased else None)
        assert await belongings.restore(board, kept) == []
        assert (board.seen.status.mode, board.connection.link.kind) == (wire.Mode.BLE, "ble")
        assert await learned(board) == before


async def test_a_board_of_another_fleet_does_not_join_ours(fleet, usb):
    board = await trained(fleet, usb, 1)
    await board.connection.ask(wire.SetKey(key_tag(board), bytes(range(32))))
    await board.connect()
    await flash(fleet)
    assert any("in no fleet until `give key`" in line.text for line in fleet.log.lines)
    await board.disconnect()
    async with Fleet() as later:
        again = await later.add_port(*usb.boards)
        assert key_tag(again) == 0 and again.trained


@pytest.mark.parametrize("usb_id", [BOOTLOADER, RUNNING])
async def test_a_blank_board_or_one_with_other_firmware(fleet, usb, usb_id):
    port, _ = usb.plug_silent(usb_id)
    if usb_id == RUNNING:
        with pytest.raises(TuiconsoleError, match="runs other firmware"):
            await flash(fleet)
        assert usb.uploads == []
    await flash(fleet, *[port] * (usb_id == RUNNING))
    (board,) = fleet.boards
    assert (board.name, board.model.name) == ("sim-0b1a", "posture")
    assert key_tag(board) == keyring.tag(keyring.current())


async def test_nothing_is_guessed(fleet, usb):
    bridge, _ = usb.plug_silent(BRIDGE)
    with pytest.raises(InputError, match=f"{bridge}: a USB bridge could be anything"):
        await flash(fleet, "all", "gadget")
    write_profile(usb.profiles, "gadget2")
    usb.plug_silent(BOOTLOADER)
    with pytest.raises(TuiconsoleError, match="with --profile: gadget, gadget2"):
        await flash(fleet)
    (simulated,) = await fleet.add_simulated(1)
    with pytest.raises(TuiconsoleError, match="needs no flashing"):
        await flash(fleet, simulated.name)
    assert usb.uploads == []


async def test_a_board_of_another_profile_is_flashed_only_if_named(fleet, usb):
    write_profile(usb.profiles, "gadget2")
    other, usb.complaint = usb.plug(1), "enough"
    with pytest.raises(InputError, match="another profile than gadget2"):
        await flash(fleet, "all", "gadget2")
    assert any(f"Left out {other}: it runs profile gadget" in line.text for line in fleet.log.lines)
    blank, _ = usb.plug_silent(BOOTLOADER)
    for target in ("all", other):
        with pytest.raises(TuiconsoleError):
            await flash(fleet, target, "gadget2")
    assert usb.uploads == [blank, other]


def during_the_build(monkeypatch, happen):
    build = platformio.build

    async def slow_build(*arguments):
        built = await build(*arguments)
        await happen()
        return built

    monkeypatch.setattr(platformio, "build", slow_build)


async def test_a_board_that_moves_during_the_build_is_flashed_where_it_is(usb, monkeypatch):
    async def replug():
        usb.unplug(old)
        ports.append(usb.plug(1))
        await move(board, board.links["usb"].moved_to(ports[0]))

    async with Fleet() as fleet:
        board, ports = await fleet.add_port(old := usb.plug(1)), []
        during_the_build(monkeypatch, replug)
        usb.complaint = "enough"
        with pytest.raises(TuiconsoleError):
            await flash(fleet)
    assert usb.uploads == ports != []


@pytest.mark.parametrize(("fact", "other"), [("ids", BRIDGE), ("serial_numbers", "B")])
async def test_a_device_that_takes_a_blank_boards_port_is_spared(
    fleet, usb, monkeypatch, fact, other
):
    async def swap():
        getattr(usb, fact)[port] = other

    port, _ = usb.plug_silent(BOOTLOADER)
    usb.serial_numbers[port] = "A"
    during_the_build(monkeypatch, swap)
    with pytest.raises(TuiconsoleError, match="no longer the device that was chosen"):
        await flash(fleet)
    assert usb.uploads == []


async def test_a_busy_port_does_not_stop_the_others(fleet, usb):
    busy, free = usb.plug(1), usb.plug(2)
    usb.occupy(busy)
    with pytest.raises(TuiconsoleError, match=f"1 of 2 failed: {busy}"):
        await flash(fleet)
    assert usb.uploads == [free]
    assert any("another program has it open" in line.text for line in fleet.log.lines)


async def test_a_failed_upload_leaves_the_board_connected(fleet, usb):
    board = await trained(fleet, usb, 1)
    before, usb.complaint = await learned(board), "[Errno 13] Permission denied: 'port'"
    with pytest.raises(TuiconsoleError, match=r"no permission to use /dev/.* Log: .*\.log$"):
        await flash(fleet)
    assert await learned(board) == before
    assert not list(home().glob("backups/*.json"))


async def test_the_next_flash_restores_what_an_unfinished_one_took(usb, monkeypatch):
    async with Fleet() as fleet:
        before = await learned(await trained(fleet, usb, 0xB1A))
        usb.returns_after = None
        with monkeypatch.context() as patch:
            patch.setattr(flashing, "RETURN_SECONDS", 0.3)
            with pytest.raises(TuiconsoleError, match=r"did not come back.*\.state, for `restore`"):
                await flash(fleet)
    usb.returns_after = 0
    usb.plug_silent(BOOTLOADER)
    async with Fleet() as fleet:
        await flash(fleet)
        assert await learned(*fleet.boards) == before


async def test_the_wrong_version_is_a_failure(fleet, usb, monkeypatch):
    monkeypatch.setattr(flashing, "firmware_version", lambda: "9.9")
    usb.plug(1)
    with pytest.raises(TuiconsoleError, match=r"runs firmware .* not 9\.9 for gadget"):
        await flash(fleet)


async def test_cancel_ends_the_uploader_and_the_board_returns(fleet, usb):
    board, usb.hangs = await trained(fleet, usb, 1), True
    work = asyncio.create_task(flash(fleet))
    await eventually(lambda: usb.uploader)
    work.cancel()
    await asyncio.wait([work])

    def ended():
        status = ["ps", "-o", "stat=", "-p", str(usb.uploader)]
        return subprocess.run(status, capture_output=True, text=True).stdout[:1] in ("", "Z")

    await eventually(ended, 5)
    await eventually(lambda: board.connected and board.trained)


async def test_the_watcher_follows_a_board_to_another_port(fleet, usb, monkeypatch):
    monkeypatch.setattr("tuiconsole.boards.exchange.PATIENCE_SECONDS", 1)
    _, bystander = usb.plug_silent(RUNNING)
    board = await fleet.add_port(old := usb.plug(1))
    await asyncio.sleep(0.7)  # until the watcher has taken it on
    name = board.name
    usb.unplug(old)
    await eventually(lambda: not board.connected)
    usb.plug(2)
    new = usb.plug(1)
    await eventually(lambda: board.connected)
    assert (board.name, board.connection.link.address) == (name, new)
    with pytest.raises(BlockingIOError):
        os.read(bystander, 1)
