import asyncio
import itertools
import re
import struct
import zlib
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from helpers import RawPort, boards_with, reboot, recording, takes, tiny

from tuiconsole.api import InputError, Job, Mode, TuiconsoleError, bench, share
from tuiconsole.federation.central import send_weights
from tuiconsole.federation.seating import read_state
from tuiconsole.wire import messages as wire

BOTH_FORMS = pytest.mark.parametrize("name", ["posture", "posture-sgd"])


@pytest.mark.parametrize("earlier_saves", [1, 2])
async def test_power_cut_at_any_byte_of_a_save_leaves_the_old_or_the_new(fleet, earlier_saves):
    (board,) = await boards_with(fleet, tiny(neurons=1), 1)
    for seed in range(earlier_saves):
        await board.train(takes(board.model, 2, seed))
        await board.persist()
    old = await board.weights_sha256()
    await board.disconnect()
    process = fleet.simulated[0]
    flash, raw, outcomes = process.storage.read_bytes(), RawPort(process), set()

    def restart(**options):
        process.power_off()
        process.options = options
        process.power_on()
        raw.ask(wire.Hello())

    for budget in itertools.count():
        process.storage.write_bytes(flash)
        restart(power=budget)
        raw.ask(wire.Feed(Job.TRAIN, 0, True, recording("moving", 8, 9).tobytes()))
        new = raw.ask(wire.GetDigest()).sha256.hex()
        confirmed = raw.ask(wire.Persist()) == wire.Done()
        restart()
        found = raw.ask(wire.GetDigest()).sha256.hex()
        assert found == new if confirmed else found in (old, new)
        outcomes.add(found)
        if confirmed:
            break
    raw.close()
    assert len(outcomes) == 2
    assert budget > 500


@BOTH_FORMS
async def test_a_saved_model_goes_on_as_if_never_stopped(fleet, name):
    model = tiny(name)
    stopped, unbroken = await boards_with(fleet, model, 0, 0)
    for board in (stopped, unbroken):
        await board.train(takes(model, 3, 1))
    await stopped.persist()
    await reboot(fleet, stopped)
    for board in (stopped, unbroken):
        await board.train(takes(model, 3, 2))
    assert await stopped.weights_sha256() == await unbroken.weights_sha256()


@BOTH_FORMS
async def test_reset_outlasts_a_reboot_and_its_backup_undoes_it(fleet, name):
    (board,) = await boards_with(fleet, tiny(name), 3)
    await board.persist()
    learned = await board.weights_sha256()
    backup = await board.reset()
    await reboot(fleet, board)
    assert not (await board.weights()).any()
    await board.restore(backup)
    assert await board.weights_sha256() == learned


async def test_another_model_is_backed_up_and_a_compatible_one_keeps_the_weights(fleet):
    (board,) = await boards_with(fleet, tiny(), 3)
    learned = await board.weights_sha256()
    assert await board.select_model(tiny(origins=30, batch=4)) is None
    assert (board.model.origins, await board.weights_sha256()) == (30, learned)
    backup = await board.select_model(tiny("posture-sgd"))
    await reboot(fleet, board)
    assert (board.model.name, board.trained) == ("posture-sgd", False)
    await board.restore(backup)
    assert (board.model.name, await board.weights_sha256()) == ("posture", learned)
    backup.write_bytes(backup.read_bytes()[:-1])
    with pytest.raises(InputError, match="damaged"):
        await board.restore(backup)


async def test_a_confirmed_mode_is_saved_and_an_unconfirmed_one_is_undone(fleet):
    (board,) = await fleet.add_simulated(1)
    await board.select_mode(Mode.USB)
    await reboot(fleet, board)
    assert (board.seen.status.mode, board.seen.status.led) == (Mode.USB, wire.Led.USB)
    await board.connection.ask(wire.SetMode(Mode.BLE, 1500))
    with pytest.raises(TuiconsoleError, match="switched off"):
        await board.connection.ask(wire.ConfirmMode())
    await board.until(lambda status: status.mode is Mode.USB)


async def test_a_bench_leaves_the_board_as_it_was(fleet):
    (board,) = await boards_with(fleet, tiny(), 3)
    before = await board.connection.get(wire.Part.STATE)
    result = await bench(board, tiny("posture-sgd"))
    assert set(result) >= {"train_us", "infer_us", "ram_bytes"}
    await reboot(fleet, board)
    assert await board.connection.get(wire.Part.STATE) == before
    with pytest.raises(TuiconsoleError, match="busy"):
        await board.connection.ask(wire.Bench(1))


async def test_a_board_saves_by_itself_after_learning_and_then_spares_its_flash(fleet):
    (board,) = await fleet.add_simulated(1)
    await board.sense(Job.TRAIN, "sitting")
    await board.until(lambda status: status.saved)
    learned = await board.weights_sha256()
    await board.sense(Job.TRAIN, "moving")
    await asyncio.sleep(2.5)
    await reboot(fleet, board)
    assert await board.weights_sha256() == learned


async def test_a_bit_that_rots_in_the_newest_save_brings_the_older_one_back(fleet):
    (board,) = await boards_with(fleet, tiny("posture-sgd"), 1)
    await board.persist()
    older = await board.weights_sha256()
    await board.train(takes(board.model, 3, 1))
    await board.persist()
    flash = bytearray(fleet.simulated[0].storage.read_bytes())
    flash[flash.index(await board.connection.get(wire.Part.WEIGHTS))] ^= 1
    await reboot(fleet, board, flash)
    assert await board.weights_sha256() == older


async def test_saves_go_on_past_the_highest_sequence_number(fleet):
    (board,) = await boards_with(fleet, tiny(), 1)
    await board.persist()
    flash = bytearray(fleet.simulated[0].storage.read_bytes())
    sequences = {
        match.start(): int.from_bytes(match[1], "little")
        for match in re.finditer(rb"(?s)TCST\x01\0\0\0(....)", flash)
    }
    for at, sequence in sequences.items():
        struct.pack_into("<I", flash, at + 8, 0xFFFFFFFF - max(sequences.values()) + sequence)
        struct.pack_into("<I", flash, at + 28, zlib.crc32(flash[at : at + 28]))
    await reboot(fleet, board, flash)
    for seed in (1, 2):
        assert board.trained
        await board.train(takes(board.model, 1, seed))
        await board.persist()
        saved = await board.weights_sha256()
        await reboot(fleet, board)
        assert await board.weights_sha256() == saved


async def test_sums_that_have_overflowed_do_not_replace_the_saved_model(fleet):
    a, b = await boards_with(fleet, tiny(), 1, 0)
    state = await read_state(a)
    state = replace(state, numbers=np.full(len(state.numbers) // 4, 3e38, "<f4").tobytes())
    await a.load(state.encode())
    state = await read_state(a)
    # With no life in common, the two entries of the same board are added up.
    await b.load(replace(state, origins=state.origins[:28] + bytes(12)).encode())
    with suppress(TuiconsoleError):
        await share(a, b, by_radio=False)
    with pytest.raises(TuiconsoleError, match="diverge"):
        await a.persist()
    await reboot(fleet, a)
    assert (await read_state(a)).numbers == state.numbers


async def test_weights_that_a_bench_has_cleared_do_not_count_as_saved(fleet):
    (board,) = await fleet.add_simulated(1)
    await board.select_model(tiny("posture-sgd"))
    raw = (await board.weights() + 1).tobytes()
    await send_weights(board, raw, zlib.crc32(raw))
    await board.persist()
    await board.connection.ask(wire.Bench(1))
    assert not (await board.refresh()).saved
