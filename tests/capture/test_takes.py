import asyncio

import numpy as np
import pytest
from helpers import boards_with, call, eventually, hashes, objects, reboot, tiny

from tuiconsole.api import Capture, InputError, load_model, read_recordings, share
from tuiconsole.capture.session import DroppedError, Phase
from tuiconsole.wire import messages as wire

SMALL = {"window": 72, "hop": 72}


def hurried(board, folder=None, seconds=3):
    capture = Capture(board, folder)
    capture.set_countdown(0)
    capture.set_seconds(seconds)
    return capture


@pytest.mark.parametrize("name", ["posture", "posture-sgd", "posture-cnn"])
async def test_files_hold_what_was_learned_and_undo_is_exact(fleet, tmp_path, name):
    board, twin = await fleet.add_simulated(2)
    for each in (board, twin):
        await each.select_model(load_model(name).changed(SMALL))
    async with hurried(board, tmp_path) as capture:
        history = []
        for label in ("sitting", "moving", "standing"):
            history.append(await board.weights_sha256())
            assert (await capture.record(label)).windows == 2
        for _ in range(2):
            await capture.undo()
            assert await board.weights_sha256() == history.pop()
        await capture.record("standing")
    kept = {each.label: each.samples for each in read_recordings(tmp_path).recordings}
    assert (list(kept), len(list(tmp_path.iterdir()))) == (["sitting", "standing"], 2)
    for take in kept.items():
        await twin.train([take])
        await twin.persist()
    await reboot(fleet, board)
    assert len(set(await hashes([board, twin]))) == 1


@pytest.mark.parametrize("batches", [0, 1])
async def test_a_share_does_not_bring_an_undone_take_back(fleet, batches):
    boards = board, peer = await boards_with(fleet, tiny(**SMALL), batches, 2)
    await share(board, peer) if batches else None
    expected = await peer.weights_sha256()
    async with hurried(board) as capture:
        for label in ("sitting", "moving"):
            await capture.record(label)
        await share(board, peer)
        await capture.undo()
        await capture.undo()
        with pytest.raises(InputError, match="no take"):
            await capture.undo()
        await share(peer, board)
        assert await hashes(boards) == [expected] * 2
        await capture.record("sitting")
    await share(board, peer)
    assert (await peer.refresh()).pooled == 8 * (batches + 2) + 2


async def test_it_predicts_live_and_predicting_changes_nothing(fleet):
    (board,) = await fleet.add_simulated(1)
    async with hurried(board, seconds=11) as capture:
        for label in ("moving", "sitting") * 2:
            await capture.record(label)
        before = await board.weights_sha256()
        for label in ("moving", "sitting"):
            capture.source.cue(label)
            for _ in range(3):
                await capture.watch()
            assert capture.prediction == label
        assert await board.weights_sha256() == before


@pytest.mark.parametrize("cause", ["drop", "restart", "overrun"])
async def test_a_broken_take_leaves_nothing(fleet, tmp_path, cause):
    (board,) = await fleet.add_simulated(1, pace=1)
    # At this rate the window lasts less than the time between two reads.
    await board.select_model(tiny(rate_hz=2000) if cause == "overrun" else tiny(**SMALL))
    async with hurried(board, tmp_path, 60) as capture:
        taking = asyncio.create_task(capture.record("moving"))
        if cause != "overrun":
            await eventually(lambda: capture.phase is Phase.RECORDING and capture.fraction)
            capture.drop() if cause == "drop" else await board.stop()
        with pytest.raises(DroppedError, match="dropped" if cause == "drop" else "lost"):
            await taking
    assert ((await board.refresh()).samples, list(tmp_path.iterdir())) == (0, [])


async def test_a_take_by_radio_is_the_take_by_cable(fleet):
    fleet.air.interval_ms, fleet.air.loss = 2, 0.1
    (board,) = await fleet.add_simulated(1)
    rows = []
    for kind in ("usb", "ble"):
        await reboot(fleet, board)
        await board.use_link(kind)
        await board.connection.ask(wire.Listen(0))
        read = b""
        while len(read) < 24 * 300:
            reply = await board.connection.ask(wire.GetSamples(len(read) // 24))
            assert reply.first == len(read) // 24
            read += reply.data
        rows.append(np.frombuffer(read, "<f4")[:1800])
    np.testing.assert_equal(*rows)
    async with hurried(board) as capture:
        assert (await capture.record("moving")).windows == 1


async def test_own_classes_keep_a_backup_and_read_back_as_themselves(fleet, tmp_path):
    (board,) = await boards_with(fleet, tiny(**SMALL), 1)
    before, labels = await board.weights_sha256(), ["=1+1", "e\u0301tire 2", "01", "[b]-x"]
    async with hurried(board, tmp_path) as capture:
        for bad in ("a.b", "../up", "a\\b", "~$a", "a\u202eb", "OK", "語" * 90):
            with pytest.raises(InputError, match="label"):
                await capture.set_classes(["ok", bad])
        backup = await capture.set_classes(labels)
        for label in capture.labels:
            await capture.record(label)
    assert read_recordings(tmp_path).labels == ("01", "=1+1", "[b]-x", "étire 2")
    await board.restore(backup)
    assert await board.weights_sha256() == before


async def test_a_take_that_cannot_be_kept_is_not_learned(fleet, tmp_path):
    (board,) = await fleet.add_simulated(1)
    async with hurried(board, folder := tmp_path / "takes") as capture:
        folder.rmdir()
        folder.touch()
        with pytest.raises(FileExistsError):
            await capture.record("moving")
        assert (capture.takes, (await board.refresh()).samples) == ([], 0)


def test_a_script_records_a_folder_that_trains(tmp_path):
    lines = ["classes walk, sit", *(f"record {c} 11 {tmp_path}" for c in ("walk", "sit") * 2)]
    objects(call("run", "-", "--sim", 1, "--json", stdin="\n".join(lines)))
    assert len(list(tmp_path.glob("*-simulated.csv"))) == 4
    trained = call("train", "--sim", 1, "--data", tmp_path, "--test", tmp_path, "--json")
    assert objects(trained)[-1]["boards"][0]["samples"] == 16
