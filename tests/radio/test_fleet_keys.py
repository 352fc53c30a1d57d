import stat
import subprocess
import sys

import pytest
from helpers import boards_with, eventually, reboot, takes, tiny

from tuiconsole.api import InputError, LinkError, TuiconsoleError, share
from tuiconsole.boards import keyring, keys
from tuiconsole.home import home
from tuiconsole.links.gatt_link import GattLink
from tuiconsole.wire import messages as wire


async def give_foreign_key(board):
    await board.connection.ask(wire.SetKey(board.connection.welcome.key_tag, bytes(range(32))))
    await board.connect()


async def test_first_contact_gives_a_private_key_that_outlasts_a_reboot(fleet):
    (board,) = await fleet.add_simulated(1)
    await reboot(fleet, board)
    assert board.connection.welcome.key_tag == keyring.tag(keyring.current())
    assert stat.S_IMODE((home() / "fleet.key").stat().st_mode) == 0o600
    assert keyring.current().hex() not in str(list(fleet.log.lines))


async def test_another_fleets_key_is_replaced_only_when_asked(fleet):
    (board,) = await fleet.add_simulated(1)
    await give_foreign_key(board)
    assert not await keys.on_first_contact(board)
    assert "another fleet's key" in fleet.log.lines[-1].text
    await board.connect()
    assert board.connection.welcome.key_tag == keyring.tag(bytes(range(32)))
    await keys.give(board)
    await board.use_link("ble")


async def test_no_key_is_sent_over_the_network_unasked(fleet):
    (board,) = await fleet.add_simulated(1)
    await reboot(fleet, board, b"")
    port, board.connection.link.address = board.connection.link.address, "socket://localhost:1"
    assert not await keys.on_first_contact(board)
    board.connection.link.address = port
    await board.connect()
    assert board.connection.welcome.key_tag == 0


@pytest.mark.parametrize(
    ("key", "to_console", "to_peer"),
    [("wrong", "another fleet's key", "keys differ"), ("none", "no fleet key", "no fleet key")],
)
async def test_a_wrong_key_and_no_key_are_refused(fleet, key, to_console, to_peer):
    ours, other = await boards_with(fleet, tiny(), 1, 2)
    if key == "wrong":
        await give_foreign_key(other)
    else:
        await reboot(fleet, other, b"")
        await other.select_model(tiny())
    before = [await board.weights_sha256() for board in (ours, other)]
    with pytest.raises(LinkError, match=to_console):
        await other.use_link("ble")
    for pair in ((ours, other), (other, ours)):
        with pytest.raises(TuiconsoleError, match=to_peer):
            await share(*pair, by_radio=True)
    assert [await board.weights_sha256() for board in (ours, other)] == before


async def test_a_recorded_reset_cannot_be_replayed(fleet, monkeypatch):
    fleet.air.interval_ms = 2
    (board,) = await boards_with(fleet, tiny(), 2)
    recorded, write = [], GattLink.write
    with monkeypatch.context() as patch:
        patch.setattr(GattLink, "write", lambda link, p: (recorded.append(p), write(link, p)))
        await board.use_link("ble")
        await board.connection.ask(wire.Reset())
        await board.use_link("usb")
    await board.train(takes(board.model, 1, 0))

    lost = []
    stranger = GattLink(fleet.simulated_bluetooth, fleet.air.address_of(board.number))
    await stranger.open(lambda packet: None, lost.append)
    for packet in recorded:
        stranger.write(packet)
    await eventually(lambda: lost)
    await stranger.close()
    assert (await board.refresh()).samples == 8


async def test_rotation_reaches_an_absent_board_when_it_returns(fleet):
    present, absent = await boards_with(fleet, tiny(), 1, 2)
    assert await keys.rotate([present]) == [present]
    with pytest.raises(TuiconsoleError, match="keys differ"):
        await share(present, absent, by_radio=True)
    await absent.use_link("ble")
    await absent.use_link("usb")
    await absent.disconnect()
    await fleet.reconnect(absent)
    await share(present, absent, by_radio=True)


def test_a_key_moves_to_another_console(tmp_path, monkeypatch):
    def key_command(*words):
        return subprocess.run(
            [sys.executable, "-m", "tuiconsole", "key", *words], capture_output=True
        )

    file, key = tmp_path / "lab.key", keyring.current()
    assert key.hex().encode() not in key_command("export", file).stdout
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert key_command("export", file).returncode == 2
    monkeypatch.setenv("TUICONSOLE_HOME", str(tmp_path / "other"))
    old = keyring.current()
    file.write_text(file.read_text(), "utf-16", newline="\r\n")
    assert key_command("import", file).returncode == 0
    assert keyring.all_keys() == [key, old]
    file.write_text(file.read_text("utf-16").replace(key.hex(), old.hex()))
    with pytest.raises(InputError, match="damaged"):
        keyring.read_exported(file)
