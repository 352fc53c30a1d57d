import asyncio

import pytest
from helpers import eventually, takes, tiny

from tuiconsole.api import TuiconsoleError, share


async def teach(*boards):
    for seed, board in enumerate(boards):
        await board.select_model(tiny())
        await board.train(takes(board.model, 2, seed))


async def assert_merged(*boards):
    assert [len(await board.holdings()) for board in boards] == [2, 2]
    assert len({await board.weights_sha256() for board in boards}) == 1


@pytest.fixture(params=["central", "peripheral"])
async def pair(request, plug_in, twin):
    """A Nano in that role and a simulated board, the central first."""
    board, _ = await plug_in("nano33")
    await teach(board, twin)
    return (board, twin) if request.param == "central" else (twin, board)


@pytest.mark.parametrize("loss", [0, 0.2])
async def test_it_shares_with_a_simulated_board(fleet, pair, loss):
    fleet.air.loss = loss
    await share(*pair, by_radio=True)
    assert fleet.air.packets > 0
    await assert_merged(*pair)


async def test_lost_links_do_not_use_up_the_controllers_buffers(fleet, pair):
    for carried in range(1, 20, 2):
        fleet.air.drop_after = carried
        with pytest.raises(TuiconsoleError, match="link dropped"):
            await share(*pair, by_radio=True)
    await share(*pair, by_radio=True)
    await assert_merged(*pair)


async def test_boards_with_no_listener_find_each_other(fleet, plug_in):
    boards, processes = zip(*[await plug_in(name) for name in ("nano33", "portenta")], strict=True)
    await teach(*boards)
    for board in boards:
        await board.persist()
    for board, process in zip(boards, processes, strict=True):
        await board.auto_share(seconds=1)
        await board.disconnect()
        process.power_off()
    for process in processes:
        process.power_on()
    await eventually(lambda: all({"green"} in process.lamps() for process in processes))
    for board in boards:
        await board.connect()
    await assert_merged(*boards)


@pytest.mark.parametrize(
    ("name", "mtu", "loss"), [("nano33", 23, 0), ("nano33-rev2", 23, 0.1), ("esp32", 247, 0)]
)
async def test_a_console_works_by_radio(fleet, plug_in, twin, name, mtu, loss):
    board, _ = await plug_in(name)
    fleet.air.mtu, fleet.air.loss = mtu, loss
    assert await fleet.add_address(fleet.air.address_of(board.number)) is board
    assert board.connection.link.kind == "ble"
    for each in (board, twin):
        await each.select_model(tiny(batch=2))
        await each.train(takes(each.model, 3, 0))
    # The weights are asked for while the flash keeps the board from its radio.
    _, weights = await asyncio.gather(board.persist(), board.weights())
    assert weights.tobytes() == (await twin.weights()).tobytes()


async def test_a_host_that_holds_the_port_and_never_reads_does_not_stop_it(fleet, plug_in):
    board, process = await plug_in("nano33")
    await board.disconnect()
    process.restart(fault="deaf-host")
    await fleet.add_address(fleet.air.address_of(board.number))
    await teach(board)
    await board.persist()
    assert board.seen.status.saved
