import asyncio

import numpy as np
import pytest
from helpers import boards_with, eventually, takes, tiny

from tuiconsole.api import InputError, Job, Mode, share
from tuiconsole.wire import messages as wire


@pytest.fixture(autouse=True)
def _quick_radio(fleet):
    fleet.air.interval_ms = 2


@pytest.mark.parametrize(("mtu", "loss"), [(23, 0), (23, 0.2), (100, 0), (247, 0)])
async def test_commands_give_the_same_results_as_over_serial(fleet, mtu, loss):
    fleet.air.mtu, fleet.air.loss = mtu, loss
    wired, remote = await fleet.add_simulated(2)
    assert await fleet.add_address(fleet.air.address_of(remote.number).lower()) is remote
    assert (remote.connection.link.kind, len(fleet.boards)) == ("ble", 2)
    results = []
    for board in (wired, remote):
        await board.select_model(tiny(batch=2))
        await board.train(takes(board.model, 3, 0))
        score = await board.validate(takes(board.model, 3, 1))
        await board.persist()
        await board.restore(await board.reset())
        results.append((score.confusion, await board.weights(), (await board.heatmap(3, 2)).cells))
    np.testing.assert_equal(*results)
    await remote.sense(Job.INFER)


@pytest.mark.parametrize("by_ble", [(0,), (1,), (0, 1)])
async def test_the_console_lets_go_for_a_share_and_collects_the_outcome(fleet, by_ble):
    boards = a, b = await boards_with(fleet, tiny(), 1, 2)
    for index in by_ble:
        await boards[index].use_link("ble")
    await share(a, b)
    assert [board.seen.status.share_step for board in boards] == [wire.ShareStep.CONFIRMED] * 2
    assert await a.weights_sha256() == await b.weights_sha256()
    assert all(boards[index].connection.link.kind == "ble" for index in by_ble)


async def test_a_dropped_link_comes_back(fleet):
    (board,) = await fleet.add_simulated(1)
    await board.use_link("ble")
    watching = asyncio.create_task(fleet.watch())
    fleet.air.drop_links()
    await eventually(lambda: not board.connected)
    await eventually(lambda: board.connected)
    watching.cancel()
    assert (await board.refresh()).mode is Mode.BOTH


async def test_a_mode_is_confirmed_over_the_link_that_it_leaves(fleet):
    (board,) = await fleet.add_simulated(1)
    for mode, kind in [(Mode.BLE, "ble"), (Mode.USB, "usb"), (Mode.BLE, "ble"), (Mode.BOTH, "ble")]:
        await board.select_mode(mode)
        assert (board.seen.status.mode, board.connection.link.kind) == (mode, kind)
    del board.links["usb"]
    with pytest.raises(InputError, match="only link"):
        await board.select_mode(Mode.USB)
    with pytest.raises(InputError, match="no text commands by radio"):
        board.send_text("RESET")


async def test_the_button_steps_through_the_modes(fleet):
    (board,) = await fleet.add_simulated(1)
    for mode in (Mode.USB, Mode.BLE, Mode.BOTH):
        await fleet.simulated[0].press(0.2)
        await board.until(lambda status, mode=mode: status.mode is mode)
    assert board.seen.status.led is wire.Led.BOTH


async def test_the_console_falls_back_to_usb_when_the_button_turns_the_radio_off(fleet):
    (board,) = await fleet.add_simulated(1)
    await board.use_link("ble")
    await fleet.simulated[0].press(0.2)
    await eventually(lambda: not board.connected)
    await fleet.reconnect(board)
    assert (board.connection.link.kind, board.seen.status.mode) == ("usb", Mode.USB)
