import asyncio
import random
import zlib

import pytest

from tuiconsole.api import Board, load_model
from tuiconsole.boards.log import Log
from tuiconsole.boards.traffic import Traffic
from tuiconsole.links.serial_link import SerialLink
from tuiconsole.profiles.boards import load_profile
from tuiconsole.sim.paced_line import LeapingLoop, Limits, paced_board
from tuiconsole.wire.messages import Commit, Home, Part

PROFILE = load_profile("portenta")


def through(limits, scenario):
    async def run():
        with paced_board(PROFILE, limits) as line:
            board = Board(line, "paced", Log(), lambda: None)
            await board.connect()
            await board.select_model(load_model("mlp"))
            await scenario(board.connection, line)
            await board.disconnect()

    with asyncio.Runner(loop_factory=LeapingLoop) as runner:
        runner.run(run())


@pytest.mark.parametrize("buffer", [256, PROFILE.serial.buffer])
@pytest.mark.parametrize("work", [0.0005, 0.05])
def test_a_transfer_is_whole_and_drops_nothing_however_slow_the_board(buffer, work):
    async def scenario(connection, line):
        state = await connection.get(Part.STATE)
        assert len(state) > 4 * buffer
        await connection.put(Part.STATE, state)
        assert await connection.get(Part.STATE) == state
        assert line.dropped == 0
        assert connection.bytes_moved > 3 * len(state)
        assert 0 < connection.bytes_per_second < line.limits.bytes_per_second

    through(Limits(buffer=buffer, work=work), scenario)


def test_a_console_that_ignores_the_window_overflows_the_buffer_and_recovers():
    async def scenario(connection, line):
        state = await connection.get(Part.STATE)
        connection._exchange.window.size = 4096
        await connection.put(Part.STATE, state)
        assert line.dropped > 0

    through(Limits(work=0.01), scenario)


def test_ranges_of_a_part_are_read_and_staged():
    async def scenario(connection, line):
        state, dice = await connection.get(Part.STATE), random.Random(1)
        for _ in range(20):
            start, stop = dice.randrange(len(state) + 300), dice.randrange(len(state) + 300)
            assert await connection.get(Part.STATE, start, stop) == state[start:stop]
        await connection.stage(Part.STATE, state[:1001])
        await connection.stage(Part.STATE, state[1001:], 1001)
        await connection.ask(Commit(Part.STATE, len(state), zlib.crc32(state)))

    through(Limits(), scenario)


def test_a_fast_way_up_says_nothing_of_the_way_down():
    traffic, link = Traffic(), SerialLink("loop://")
    traffic.transferred(link, False, 10**9, 1)
    assert traffic.bytes_per_second(link, Home.EMULATED) == pytest.approx(40_000, rel=0.01)
