import asyncio

import pytest
from helpers import boards_with, eventually, hashes, takes, tiny

from tuiconsole.api import (
    Fleet,
    Plan,
    TuiconsoleError,
    Watcher,
    load_profile,
    share,
    share_all,
    train,
)
from tuiconsole.wire import messages as wire
from tuiconsole.wire.messages import ShareStep

BOTH_FORMS = pytest.mark.parametrize("name", ["posture", "posture-sgd"])


@BOTH_FORMS
async def test_a_lossy_radio_ends_where_the_console_would(name):
    digests = []
    for by_radio in (False, True):
        async with Fleet() as fleet:
            boards = await boards_with(fleet, tiny(name), 3, 1, 2, 0, 4)
            fleet.air.loss = 0.2
            digests.append(await share_all(boards, by_radio=by_radio))
            assert (fleet.air.packets > 0) == by_radio
    assert digests[0] == digests[1]


@BOTH_FORMS
async def test_a_link_dropped_at_any_packet_leaves_both_boards_whole_and_truthful(fleet, name):
    boards = a, b = await boards_with(fleet, tiny(name, neurons=1), 4, 2)
    old = await hashes(boards)
    states = [await board.connection.get(wire.Part.STATE) for board in boards]
    await share(a, b, by_radio=True)
    merged, packets, outcomes = await a.weights_sha256(), fleet.air.packets, set()

    for carried in range(packets):
        for board, state in zip(boards, states, strict=True):
            await board.connection.put(wire.Part.STATE, state)
        shares_before = [(await board.refresh()).shares for board in boards]
        fleet.air.drop_after = carried
        try:
            await share(a, b, by_radio=True)
            succeeded = True
        except TuiconsoleError as error:
            assert "link dropped" in str(error)
            succeeded = False
        fleet.air.drop_after = None
        found = await hashes(boards)
        for board, before, now, count in zip(boards, old, found, shares_before, strict=True):
            status = board.seen.status
            step = status.share_step if status.shares > count else ShareStep.NONE
            assert now == (
                merged if step in (ShareStep.CONFIRMED, ShareStep.UNCONFIRMED) else before
            )
            if step is ShareStep.CONFIRMED:
                assert found == [merged, merged]
            elif step is not ShareStep.NONE:
                assert status.led is not wire.Led.SUCCESS
            outcomes.add(step)
        assert succeeded == (a.seen.status.share_step is ShareStep.CONFIRMED)
        await share(a, b, by_radio=True)
        assert await hashes(boards) == [merged, merged]
    assert {ShareStep.FAILED, ShareStep.UNCONFIRMED, ShareStep.CONFIRMED} <= outcomes


async def test_sixteen_origins_fit_a_nano_and_a_seventeenth_drops_nothing(fleet):
    *sixteen, extra = boards = await fleet.add_simulated(17, load_profile("nano33"))
    for seed, board in enumerate(boards):
        await board.train(takes(board.model, 1, seed))
    agreed = await share_all(sixteen, by_radio=True)
    with pytest.raises(TuiconsoleError, match="data from 17 boards would not fit"):
        await share(extra, sixteen[0], by_radio=True)
    assert await sixteen[0].weights_sha256() == agreed
    assert [len(await board.holdings()) for board in (sixteen[0], extra)] == [16, 1]


@pytest.mark.parametrize("schedule", [{"seconds": 1}, {"batches": 1}])
async def test_auto_share_finds_peers_with_no_console(fleet, schedule):
    boards = await boards_with(fleet, tiny(), 1, 2, 3, 1)
    stranger = boards.pop()
    await stranger.select_model(tiny(seed=2))
    for board in (*boards, stranger):
        await board.auto_share(**schedule)
        await board.disconnect()
    await eventually(lambda: fleet.air.packets > 100)
    for board in (*boards, stranger):
        await board.connect()
    async with asyncio.timeout(60):
        for board in boards:
            await board.until(lambda status: status.pooled == 48)
    assert len(set(await hashes(boards))) == 1
    assert (await stranger.refresh()).shares == 0


async def test_training_goes_on_while_boards_share_by_themselves(fleet):
    boards = await boards_with(fleet, tiny(), 1, 1, 1)
    for board in boards:
        await board.auto_share(batches=1)
    for seed in range(15):
        await asyncio.gather(*(board.train(takes(board.model, 2, seed)) for board in boards))
    await share_all(boards)
    assert [holding.batches for holding in await boards[0].holdings()] == [31] * 3


async def test_a_typed_share_goes_by_radio(fleet):
    a, b = await boards_with(fleet, tiny(), 1, 2)
    for board, answer in ((b, ""), (a, b.id)):
        board.send_text("SHARE")
        board.send_text(answer)
    await a.until(lambda status: status.share_step is ShareStep.CONFIRMED)
    assert await a.weights_sha256() == await b.weights_sha256()


async def test_a_peer_whose_radio_is_off_is_named(fleet):
    a, b = await boards_with(fleet, tiny(), 1, 2)
    await b.select_mode(wire.Mode.USB)
    with pytest.raises(TuiconsoleError, match="not in range, or its radio is off"):
        await share(a, b, by_radio=True)
    await share(a, b)
    assert (fleet.air.packets, len(set(await hashes([a, b])))) == (0, 1)


async def test_an_automatic_share_never_answers_for_an_ordered_one(fleet):
    a, b, c = await boards_with(fleet, tiny(), 1, 2, 3)
    await b.select_model(tiny(seed=2))
    await a.connection.ask(wire.StartShare(b.number, True, 0, 77))
    await a.auto_share(seconds=1)
    status = await a.until(lambda s: s.share_step is ShareStep.CONFIRMED)
    assert (status.share_peer, status.order, status.order_step) == (c.number, 77, ShareStep.FAILED)
    with pytest.raises(TuiconsoleError, match="different models"):
        await share(a, b, by_radio=True)


@pytest.mark.parametrize("packets", [0, 5, 30])
async def test_a_cancelled_share_makes_way_for_one_with_another_peer(fleet, packets):
    a, b, c = await boards_with(fleet, tiny(), 1, 2, 3)
    fleet.air.real_time, fleet.air.interval_ms = True, 5
    await a.connection.ask(wire.StartShare(b.number, True, 0))
    await eventually(lambda: fleet.air.packets >= packets)
    await a.stop()
    await share(a, c, by_radio=True)
    assert await a.weights_sha256() == await c.weights_sha256()


async def test_averaged_models_that_share_by_themselves_end_with_equal_hashes(fleet):
    boards = await boards_with(fleet, tiny("posture-sgd"), 1, 2, 3, 4, 5)
    for board in boards:
        await board.auto_share(seconds=1)
    async with asyncio.timeout(100):
        while len(set(await hashes(boards))) > 1:
            await asyncio.sleep(0.05)
    assert (await boards[0].refresh()).pooled == 15 * 8


async def test_a_run_turns_auto_share_off(fleet):
    boards, notes = await boards_with(fleet, tiny(), 0, 0), []
    await boards[0].auto_share(batches=1)
    await train(boards, Plan(tiny(), share="off", rounds=2), Watcher(note=notes.append))
    assert len(set(await hashes(boards))) == 2
    assert (await boards[0].refresh()).auto_batches == 0
    assert any("`auto-share 1 batches` turns that on again" in note for note in notes)
