import asyncio
import signal

import pytest
from bleak import BleakClient, BleakScanner
from bleak.exc import BleakError

from tuiconsole.profiles.boards import SIMULATED_BY_DEFAULT, load_profile
from tuiconsole.sim.air import Air
from tuiconsole.sim.bleak_backend import backends
from tuiconsole.sim.process import ID_PREFIX, SimulatedBoard
from tuiconsole.wire import gatt


@pytest.fixture
def air():
    return Air(mtu=64, interval_ms=2)


@pytest.fixture
async def boards(air, tmp_path):
    profile = load_profile(SIMULATED_BY_DEFAULT)
    boards = [SimulatedBoard(ID_PREFIX + n, profile, tmp_path / f"{n}") for n in (0xA1, 0xA2)]
    for board in boards:
        air.attach(board)
    running = asyncio.create_task(air.run())
    yield boards
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    for board in boards:
        board.close()


async def connect(air, board):
    lost = asyncio.Event()
    client = BleakClient(air.address_of(board.id), lambda _: lost.set(), backend=backends(air)[1])
    await client.connect()
    return client, lost


async def test_bleak_sees_a_board(air, boards):
    async with BleakScanner(backend=backends(air)[0]) as scanner:
        async for device, data in scanner.advertisement_data():
            if gatt.board_in(data.manufacturer_data) == boards[0].id:
                assert (device.name, device.address) == ("sim-00a1", air.address_of(boards[0].id))
                break


async def test_bleak_connects_and_is_refused_what_the_board_lacks(air, boards):
    client, lost = await connect(air, boards[0])
    assert client.services.get_characteristic(gatt.TO_BOARD).max_write_without_response_size == 61
    with pytest.raises(BleakError):
        await client.write_gatt_char(gatt.TO_BOARD, b"x", response=True)
    with pytest.raises(BleakError):
        await client.read_gatt_char(gatt.FROM_BOARD)
    air.drop_links()
    await lost.wait()
    with pytest.raises(BleakError, match="Not connected"):
        await client.write_gatt_char(gatt.TO_BOARD, b"x", response=False)


async def test_a_power_cut_drops_the_link_and_the_board_comes_back(air, boards):
    board = boards[0]
    for cut in (board.power_off, lambda: board.process.kill()):
        _, lost = await connect(air, board)
        cut()
        await lost.wait()
        board.power_off()
        board.power_on()


async def test_a_stopped_board_does_not_hang_the_others(air, boards):
    _, lost = await connect(air, boards[0])
    air.patience_seconds = 0.5
    boards[0].process.send_signal(signal.SIGSTOP)
    await lost.wait()
    del air.patience_seconds
    await connect(air, boards[1])
    boards[0].process.send_signal(signal.SIGCONT)
    await connect(air, boards[0])


async def test_a_board_exits_when_its_tether_closes(tmp_path):
    board = SimulatedBoard(1, load_profile(SIMULATED_BY_DEFAULT), tmp_path / "flash")
    board.tether.close()
    assert board.process.wait(20) in (0, -signal.SIGPIPE)
    board.close()
