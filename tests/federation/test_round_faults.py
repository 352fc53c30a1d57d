"""Boards that die, stall or go bad in the middle of a round."""

import asyncio
import signal
import zlib

import numpy as np
import pytest
from helpers import eventually, hashes, reboot, small_tifed, tiny, write_images, write_recordings

from tuiconsole.api import (
    Fleet,
    Labelled,
    LinkError,
    Plan,
    Watcher,
    load_model,
    load_profile,
    train,
)
from tuiconsole.boards import exchange
from tuiconsole.boards.connection import Connection
from tuiconsole.boards.exchange import RefusedError
from tuiconsole.federation import roster
from tuiconsole.federation.central import send_weights
from tuiconsole.wire import messages as wire
from tuiconsole.wire.messages import Part


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(exchange, "PATIENCE_SECONDS", 1.0)


class Follower:
    def __init__(self):
        self.notes, self.rounds = [], []
        self.watcher = Watcher(note=self.notes.append, round_ended=self.rounds.append)
        self.control = self.watcher.control

    def left_out(self):
        return {m["round"]: m["left_out"] for m in self.rounds if "left_out" in m}


def in_round(follower, number, board, act):
    """Acts when the board has learned its part of that round, and has yet to hand it in."""
    refresh = board.seen.refresh

    async def refresh_after_acting(request=None):
        if isinstance(request, wire.Conclude) and follower.control.done + 1 == number:
            board.seen.refresh = refresh
            if asyncio.iscoroutine(acting := act()):
                await acting
        return await refresh(request)

    board.seen.refresh = refresh_after_acting


def network():
    return load_model("mlp").changed({"learning_rate": 0.02, "epochs": 4})


async def test_a_killed_board_is_left_out_and_catches_up_when_it_returns(fleet, tmp_path):
    boards, follower = await fleet.add_simulated(3), Follower()
    process = fleet.simulated[1]
    in_round(follower, 2, boards[1], lambda: (process.power_off(), follower.control.pause()))
    run = asyncio.create_task(
        train(boards, Plan(small_tifed(), write_images(tmp_path / "x.npz")), follower.watcher)
    )
    await eventually(lambda: follower.control.resting)
    process.power_on()
    await eventually(lambda: boards[1].connected)
    follower.control.proceed()
    result = await run
    assert list(follower.left_out()) == [2] and "no answer" in follower.left_out()[2]["sim2"]
    assert [board["missed_rounds"] for board in result["boards"]] == [[], [2], []]
    assert len(set(await hashes(boards))) == 1 and result["accuracy"] > 0.9


async def test_a_board_that_stays_dead_is_named_in_the_result(fleet, tmp_path):
    boards, follower = await fleet.add_simulated(3), Follower()
    in_round(follower, 3, boards[0], fleet.simulated[0].power_off)
    result = await train(
        boards, Plan(network(), write_images(tmp_path / "x.npz")), follower.watcher
    )
    dead, *living = result["boards"]
    assert (dead["weights_sha256"], dead["missed_rounds"]) == (None, [3, 4])
    assert living[0]["weights_sha256"] == living[1]["weights_sha256"] and result["accuracy"] > 0.9
    assert sum("sim1 is left out" in note for note in follower.notes) == 1


async def test_a_ledger_makes_up_for_missed_rounds_exactly(fleet, tmp_path):
    plan = Plan(tiny(), write_recordings(tmp_path / "data", 3))
    boards, follower = await fleet.add_simulated(3), Follower()
    unbroken = await train(boards, plan)
    for board in boards:
        await board.install(tiny("posture-sgd"))
    process = fleet.simulated[2]
    in_round(follower, 2, boards[2], lambda: (process.power_off(), follower.control.pause()))
    run = asyncio.create_task(train(boards, plan, follower.watcher))
    await eventually(lambda: follower.control.resting)
    process.power_on()
    await eventually(lambda: boards[2].connected)
    follower.control.proceed()
    await run
    assert list(follower.left_out()) == [2]
    assert set(await hashes(boards)) == {unbroken["boards"][0]["weights_sha256"]}


async def test_a_stalled_board_times_out(fleet, tmp_path, monkeypatch):
    monkeypatch.setattr(exchange, "PATIENCE_SECONDS", 60)
    boards, follower = await fleet.add_simulated(3), Follower()
    process = fleet.simulated[0].process
    in_round(
        follower,
        2,
        boards[0],
        lambda: (process.send_signal(signal.SIGSTOP), follower.control.pause()),
    )
    plan = Plan(small_tifed(), write_images(tmp_path / "x.npz"), timeout=1)
    run = asyncio.create_task(train(boards, plan, follower.watcher))
    await eventually(lambda: follower.left_out())
    process.send_signal(signal.SIGCONT)
    follower.control.proceed()
    await run
    assert follower.left_out() == {2: {"sim1": "it took over 1 seconds"}}
    assert len(set(await hashes(boards))) == 1


async def test_without_a_quorum_the_run_stops_and_says_how_to_go_on(fleet, tmp_path, monkeypatch):
    monkeypatch.setattr(roster, "RETURN_SECONDS", 0.2)
    boards, follower = await fleet.add_simulated(2), Follower()
    in_round(follower, 2, boards[1], fleet.simulated[1].power_off)
    with pytest.raises(LinkError, match="1 of 2 answered, and the quorum is 2; missing: sim2"):
        await train(
            boards,
            Plan(small_tifed(), write_images(tmp_path / "x.npz"), quorum=1),
            follower.watcher,
        )
    assert "`resume " in follower.notes[-1]


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda raw: np.float32("nan").tobytes() + raw[4:], "NaN"),
        (lambda raw: raw[:-4], "weights, not"),
    ],
)
async def test_a_poisoned_update_is_left_out_and_named(fleet, tmp_path, spoil, reason):
    boards, follower = await fleet.add_simulated(3), Follower()
    connection = boards[1].connection
    get = connection.get

    async def spoiled(*what):
        connection.get = get
        return spoil(await get(*what))

    in_round(follower, 2, boards[1], lambda: setattr(connection, "get", spoiled))
    result = await train(
        boards, Plan(network(), write_images(tmp_path / "x.npz")), follower.watcher
    )
    assert list(follower.left_out()) == [2] and reason in follower.left_out()[2]["sim2"]
    assert result["accuracy"] > 0.9


async def test_an_update_of_another_round_is_left_out(fleet, tmp_path):
    boards, follower = await fleet.add_simulated(3), Follower()

    async def go_stale():
        raw = await boards[2].connection.get(Part.WEIGHTS)
        await send_weights(boards[2], raw, zlib.crc32(raw), tag=2)

    in_round(follower, 3, boards[2], go_stale)
    await train(boards, Plan(network(), write_images(tmp_path / "x.npz")), follower.watcher)
    assert follower.left_out() == {3: {"sim3": "its update is of another round"}}


def poison(follower, board):
    """Finite weights of the right round, and all wrong."""

    async def act():
        raw = (
            np.random.default_rng(0)
            .normal(0, 50, len(await board.weights()))
            .astype("<f4")
            .tobytes()
        )
        await send_weights(board, raw, zlib.crc32(raw), board.seen.status.round)

    in_round(follower, 4, board, act)


async def test_the_median_withstands_a_bad_board_that_ruins_the_mean(fleet, tmp_path):
    accuracy = {}
    for rule in ("weighted", "median"):
        boards, follower = await fleet.add_simulated(3), Follower()
        poison(follower, boards[0])
        plan = Plan(network(), write_images(tmp_path / "x.npz"), merge=rule)
        accuracy[rule] = (await train(boards, plan, follower.watcher))["accuracy"]
        far, *near = (row.distance for row in follower.control.rows)
        assert far > max(near)
    assert accuracy["weighted"] < 0.6 < 0.9 < accuracy["median"]


async def test_a_clear_drop_on_validation_data_is_rolled_back(fleet, tmp_path):
    boards, follower = await fleet.add_simulated(3), Follower()
    poison(follower, boards[0])
    plan = Plan(network(), write_images(tmp_path / "x.npz"), validation=0.25)
    result = await train(boards, plan, follower.watcher)
    assert [m["round"] for m in follower.rounds if "rejected" in m] == [4]
    assert any("a clear drop" in note for note in follower.notes) and result["accuracy"] > 0.9
    assert sum(board["samples"] for board in result["boards"]) == 4 * 180


async def test_weights_cut_short_are_never_used_or_saved(fleet):
    (board,) = await fleet.add_simulated(1, load_profile("esp32"))
    await board.select_model(load_model("tifed-small"))
    examples = Labelled(np.full((10, 28, 28), 200, np.uint8), np.arange(10))
    await board.train(examples)
    await board.persist()
    saved = await board.weights_sha256()
    await board.connection.stage(Part.WEIGHTS, b"\x55" * 5000)
    assert (await board.refresh()).incomplete
    for attempt in (
        board.persist(),
        board.weights(),
        board.validate(examples),
        board.train(examples),
    ):
        with pytest.raises(RefusedError, match="incomplete"):
            await attempt
    with pytest.raises(RefusedError, match="incomplete or damaged"):
        await board.connection.ask(wire.Adopt(1, True, 0))
    await board.connect()
    assert await board.weights_sha256() == saved


async def test_a_board_with_room_keeps_its_weights_until_the_new_ones_are_sound(fleet):
    (board,) = await fleet.add_simulated(1)
    await board.select_model(network())
    before = await board.weights()
    raw = np.full_like(before, np.nan).tobytes()
    with pytest.raises(RefusedError):
        await send_weights(board, raw, zlib.crc32(raw))
    assert np.array_equal(await board.weights(), before)


@pytest.mark.parametrize(
    ("count", "kind"), [(1, "ledger"), (3, "ledger"), (1, "tifed"), (3, "tifed")]
)
async def test_a_restart_between_rounds_loses_nothing(fleet, tmp_path, count, kind):
    if kind == "ledger":
        plan = Plan(tiny(), write_recordings(tmp_path / "data", 3))
    else:
        plan = Plan(small_tifed(average="epoch"), write_images(tmp_path / "x.npz"))
    async with Fleet() as other:
        unbroken = await train(await other.add_simulated(count), plan)
    boards, follower = await fleet.add_simulated(count), Follower()
    follower.control.step()
    run = asyncio.create_task(train(boards, plan, follower.watcher))
    await eventually(lambda: follower.control.resting)
    await reboot(fleet, boards[0])
    follower.control.proceed()
    assert (await run)["boards"] == unbroken["boards"]
    assert "sim1 has restarted, and catches up." in follower.notes


async def test_a_cancel_in_mid_transfer_leaves_the_merged_model_saved(fleet, tmp_path):
    boards, follower = await fleet.add_simulated(2, load_profile("nano33")), Follower()
    connection = boards[0].connection
    stage = connection.stage

    async def cut(part, content):
        if part is Part.WEIGHTS and follower.control.done == 2:
            await stage(part, content[:5000])
            run.cancel()
            await asyncio.Event().wait()
        await stage(part, content)

    connection.stage = cut
    plan = Plan(load_model("tifed-small"), write_images(tmp_path / "x.npz", side=28))
    run = asyncio.create_task(train(boards, plan, follower.watcher))
    await asyncio.wait([run])
    await reboot(fleet, boards[0])
    assert run.cancelled() and (await boards[0].weights()).any()
    assert len(set(await hashes(boards))) == 1


async def test_a_slow_link_is_given_time_for_more_than_it_has_carried_yet(
    fleet, tmp_path, monkeypatch
):
    monkeypatch.setattr(roster, "_GRACE_SECONDS", 0)
    monkeypatch.setattr(Connection, "bytes_per_second", 100)
    boards, follower = await fleet.add_simulated(2), Follower()
    in_round(follower, 2, boards[1], lambda: asyncio.sleep(0.5))
    await train(boards, Plan(small_tifed(), write_images(tmp_path / "x.npz")), follower.watcher)
    assert not follower.left_out()


def once_before(owner, name, act, when=lambda: True):
    call = getattr(owner, name)

    async def after_acting(*arguments):
        if when():
            setattr(owner, name, call)
            await act()
        return await call(*arguments)

    setattr(owner, name, after_acting)


@pytest.mark.parametrize("moment", ["weights", "weights_sha256", "persist", "validate"])
async def test_a_restart_around_the_last_share_changes_no_weight(fleet, tmp_path, moment):
    """`moment` is a call to the first board, before which a board restarts and reconnects."""
    data, test = (write_recordings(tmp_path / name, 2, len(name)) for name in ("data", "tests"))
    plan = Plan(tiny(), data, test, rounds=1, quorum=1)
    a, b = boards = await fleet.add_simulated(2)
    unbroken = await train(boards, plan)
    for board in boards:
        await board.install(tiny("posture-sgd"))
    follower = Follower()

    async def restart():
        if moment == "weights":
            await eventually(lambda: follower.control.rows[1].seconds)
            return await reboot(fleet, b)
        fleet.simulated[0].power_off()
        fleet.simulated[0].power_on()
        return None

    once_before(a, moment, restart, lambda: a.trained)
    result = await train(boards, plan, follower.watcher)
    assert any("has restarted" in note for note in follower.notes)
    assert set(await hashes(boards)) == {unbroken["boards"][0]["weights_sha256"]}
    assert result["confusion"] == unbroken["confusion"]


async def test_a_board_that_was_lost_in_a_share_is_not_busy_when_it_returns(fleet, tmp_path):
    boards = a, b = await fleet.add_simulated(2)

    async def lose_in_a_share():
        await b.connection.ask(wire.StartShare(a.number, False, 200))
        b.connection._exchange._lose("unplugged")

    once_before(a, "holdings", lose_in_a_share, lambda: a.trained)
    await train(boards, Plan(tiny(), write_recordings(tmp_path / "data", 2), rounds=1, quorum=1))
    assert len(set(await hashes(boards))) == 1 and b.seen.status.shares > 1


@pytest.mark.parametrize(
    ("fraction", "seats", "needed"), [(0.5, 3, 2), (0.5, 4, 2), (0.01, 3, 1), (0.28, 25, 7)]
)
def test_a_quorum_is_never_less_than_its_fraction(fraction, seats, needed):
    assert roster.Roster(Plan(tiny(), quorum=fraction), Watcher(), seats).quorum == needed


@pytest.mark.parametrize("name", ["posture", "posture-sgd"])
async def test_a_board_that_returns_during_the_test_has_the_model_or_is_named(
    fleet, tmp_path, name
):
    data, test = (write_recordings(tmp_path / part, 3, len(part)) for part in ("data", "tests"))
    boards, follower = await fleet.add_simulated(3), Follower()
    in_round(follower, 2, boards[2], fleet.simulated[2].power_off)

    async def come_back():
        fleet.simulated[2].power_on()
        await eventually(lambda: boards[2].connected and boards[2].seen.status)

    once_before(boards[0], "validate", come_back)
    result = await train(boards, Plan(tiny(name), data, test, rounds=2), follower.watcher)
    first, _, late = (board["weights_sha256"] for board in result["boards"])
    named = any("sim3 is left out: it missed the last share" in note for note in follower.notes)
    assert (late, named) == ((None, True) if name == "posture" else (first, False))
