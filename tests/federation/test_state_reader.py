"""States that are put together from entries read before are those that the boards hold."""

from tuiconsole.api import Fleet, Job, share_all
from tuiconsole.boards.connection import Connection
from tuiconsole.federation.seating import read_state
from tuiconsole.federation.state_reader import StateReader
from tuiconsole.wire.messages import Part


async def test_only_a_boards_own_entry_is_read_after_the_first_round(monkeypatch):
    reader, get, sizes = StateReader(), Connection.get, []

    async def counted(self, part, *span):
        content = await get(self, part, *span)
        sizes.extend([len(content)] * (part is Part.STATE))
        return content

    async def read_and_check(board):
        whole = await read_state(board)
        sizes.clear()
        assert await reader.read(board) == whole
        return sum(sizes) / len(whole.numbers)

    monkeypatch.setattr(Connection, "get", counted)
    async with Fleet() as fleet:
        boards = await fleet.add_simulated(4)
        for turn in range(3):
            for board in boards:
                await board.sense(Job.TRAIN, "sitting")
                assert await read_and_check(board) == 1 / 4 or turn == 0
            await share_all(boards, by_radio=False)
            assert [await read_and_check(board) for board in boards] == [0] * 4
        await boards[0].forget(boards[1].id)
        assert await read_and_check(boards[0]) == 0
        for board in boards[2:]:
            await board.sense(Job.TRAIN, "moving")
        await share_all(boards, by_radio=False)
        assert await read_and_check(boards[0]) > 1


async def test_an_entry_that_changes_while_it_is_read_is_not_trusted(monkeypatch):
    reader, get = StateReader(), Connection.get
    async with Fleet() as fleet:
        (board,) = await fleet.add_simulated(1)

        async def learning_meanwhile(self, part, *span):
            if span:
                await board.sense(Job.TRAIN, "moving")
            return await get(self, part, *span)

        await board.sense(Job.TRAIN, "sitting")
        await reader.read(board)
        await board.sense(Job.TRAIN, "sitting")
        monkeypatch.setattr(Connection, "get", learning_meanwhile)
        assert await reader.read(board) == await read_state(board)
