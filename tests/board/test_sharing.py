import asyncio

import msgspec
import numpy as np
import pytest
from helpers import LABELS, boards_with, hashes, reboot, takes, tiny
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.esn import EchoState

from tuiconsole.api import Fleet, TuiconsoleError, share, share_all
from tuiconsole.wire import messages as wire

BOTH_FORMS = pytest.mark.parametrize("name", ["posture", "posture-sgd"])


async def batches(board):
    return [holding.batches for holding in await board.holdings()]


def assert_pooled(weights, model, learned):
    oracle = EchoState(msgspec.to_builtins(model) | {"hop": model.stride})
    for label, samples in learned:
        oracle.train(samples, LABELS.index(label))
    np.testing.assert_allclose(weights, oracle.weights(), atol=2e-3 * abs(weights).max())


async def test_ten_batches_against_five_weigh_two_thirds_and_one_third(fleet):
    a, b = await boards_with(fleet, tiny("posture-sgd"), 10, 5)
    expected = 2 / 3 * await a.weights() + 1 / 3 * await b.weights()
    await share(a, b)
    np.testing.assert_allclose(await a.weights(), expected, atol=1e-7)
    assert await a.weights_sha256() == await b.weights_sha256()


async def test_a_model_that_contains_the_other_is_adopted(fleet):
    a, b = await boards_with(fleet, tiny("posture-sgd"), 10, 5)
    await share(a, b)
    await b.train(takes(b.model, 2, 7))
    ahead = await b.weights_sha256()
    await share(a, b)
    assert await hashes([a, b]) == [ahead, ahead]


@BOTH_FORMS
async def test_a_repeated_share_changes_nothing(fleet, name):
    a, b = await boards_with(fleet, tiny(name), 10, 5)
    await share(a, b)
    await a.persist()
    once = await hashes([a, b])
    for pair in [(a, b), (b, a)] * 10:
        await share(*pair)
    assert await hashes([a, b]) == once
    assert await batches(a) == await batches(b) == [10, 5]
    assert a.seen.status.saved


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), max_size=14))
def test_any_order_of_shares_equals_pooled_training(moves):
    """A move from a board to itself trains it instead."""

    async def play():
        model = tiny()
        async with Fleet() as fleet:
            boards = await boards_with(fleet, model, 3, 1, 2, 1)
            learned = [t for seed, n in enumerate((3, 1, 2, 1)) for t in takes(model, n, seed)]
            for seed, (a, b) in enumerate(moves, 10):
                if a == b:
                    learned += takes(model, 1, seed)
                    await boards[a].train(learned[-1:])
                else:
                    await share(boards[a], boards[b])
            await share_all(boards)
            assert len(set(await hashes(boards))) == 1
            assert_pooled(await boards[0].weights(), model, learned)

    asyncio.run(play())


@BOTH_FORMS
@pytest.mark.parametrize("counts", [(2, 0, 1), (0, 0, 0, 0, 3), (1, 2, 3, 1, 2, 3)])
async def test_any_number_of_boards_come_to_agree(fleet, name, counts):
    boards = await boards_with(fleet, tiny(name), *counts)
    assert [await share_all(boards)] * len(boards) == await hashes(boards)
    assert await batches(boards[-1]) == [count for count in counts if count]


@BOTH_FORMS
@pytest.mark.parametrize("storage", ["older", "lost", "lost, then saved again"])
async def test_a_board_gets_its_own_data_back_and_adds_to_it(fleet, name, storage):
    model = tiny(name)
    a, b = await boards_with(fleet, model, 3, 2)
    await a.persist()
    await a.train(takes(model, 4, 5))
    await share(a, b)
    await reboot(fleet, a, None if storage == "older" else b"")
    await a.select_model(model)
    await a.train(takes(model, 4, 6))
    if storage == "lost, then saved again":
        await a.persist()
        await reboot(fleet, a)
    for _ in range(2):
        await share(b, a)
        assert await batches(a) == await batches(b) == [11, 2]
    if name == "posture":
        learned = [t for n, seed in [(3, 0), (2, 1), (4, 5), (4, 6)] for t in takes(model, n, seed)]
        assert_pooled(await b.weights(), model, learned)


@pytest.mark.parametrize("removal", ["reset", "forget"])
async def test_a_removal_spreads_and_a_restore_undoes_it(fleet, removal):
    boards = a, b, _ = await boards_with(fleet, tiny(), 1, 2, 3)
    whole = await share_all(boards)
    remover = a if removal == "reset" else b
    backup = await (a.reset() if removal == "reset" else b.forget(a.id))
    await share_all(boards)
    assert [await batches(board) for board in boards] == [[2, 3]] * 3
    await remover.restore(backup)
    assert await share_all(boards) == whole


@BOTH_FORMS
async def test_the_next_share_does_not_undo_a_restore(fleet, name):
    boards = a, _ = await boards_with(fleet, tiny(name), 1, 2)
    good, backup = await share_all(boards), await a.back_up()
    await a.train(takes(a.model, 5, 9))
    await share_all(boards)
    await a.restore(backup)
    assert await share_all(boards) == good


async def test_a_restore_spares_what_other_boards_have_learned_since(fleet):
    boards = a, b = await boards_with(fleet, tiny(), 1, 2)
    await share(a, b)
    backup = await a.back_up()
    await b.reset()
    await b.train(takes(b.model, 9, 9))
    await share(a, b)
    await a.restore(backup)
    await share(a, b)
    assert [await batches(board) for board in boards] == [[1, 9]] * 2


async def test_a_reset_holds_even_when_the_board_has_lost_count_of_earlier_ones(fleet):
    a, b = await boards_with(fleet, tiny(), 1, 2)
    await b.reset()
    await b.train(takes(b.model, 4, 9))
    await share(a, b)
    await b.select_model(tiny(seed=2))
    await b.select_model(tiny())
    await b.reset()
    await b.train(takes(b.model, 3, 8))
    await share(a, b)
    assert await batches(a) == await batches(b) == [1, 3]


async def test_refused_shares_name_the_cause_and_change_nothing(fleet):
    a, b, c = boards = await boards_with(fleet, tiny(origins=2), 0, 0, 0)
    with pytest.raises(TuiconsoleError, match="neither board has been trained"):
        await share(a, b)
    for seed, board in enumerate(boards):
        await board.train(takes(board.model, 2, seed))
    await share(a, b)
    before = await hashes(boards)
    for attempt in (share(a, c), share(c, a), share_all(boards)):
        with pytest.raises(TuiconsoleError, match="data from 3 boards would not fit"):
            await attempt
    assert await hashes(boards) == before
    await c.select_model(tiny(origins=2, seed=5))
    for attempt in (share(a, c), share_all(boards)):
        with pytest.raises(TuiconsoleError, match=r"different models \(seed 1 and 5\)"):
            await attempt
    assert await hashes([a, b]) == before[:2]
    assert [board.seen.status.led for board in (a, c)] == [wire.Led.FAILURE] * 2


@BOTH_FORMS
async def test_a_share_cut_after_any_frame_is_whole_and_can_be_retried(name):
    async def attempt(frames):
        async with Fleet() as fleet:
            boards = a, b = await boards_with(fleet, tiny(name), 4, 2)
            old = await hashes(boards)
            await a.connection.ask(wire.StartShare(b.number, False, 64))
            frame = b""
            for board in (boards * frames)[:frames]:
                if not (frame := (await board.connection.ask(wire.Carry(frame))).frame):
                    break
            for board in boards:
                await board.stop()
            cut, steps = await hashes(boards), [x.seen.status.share_step for x in boards]
            await share(a, b)
            return old, cut, steps, await hashes(boards)

    *_, unbroken = await attempt(99)
    seen = set()
    for frames in range(1, 20):
        old, cut, steps, retried = await attempt(frames)
        assert retried == unbroken
        for before, after, step in zip(old, cut, steps, strict=True):
            merged = step in (wire.ShareStep.CONFIRMED, wire.ShareStep.UNCONFIRMED)
            assert after == (unbroken[0] if merged else before)
        seen |= set(steps)
    assert {wire.ShareStep.FAILED, wire.ShareStep.UNCONFIRMED, wire.ShareStep.CONFIRMED} <= seen
