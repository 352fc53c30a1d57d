import asyncio
import json
import subprocess
import sys

import pytest
from arduino_build import VENDOR_FLAGS
from helpers import LABELS, eventually, reboot, takes, tiny, write_recordings

from tuiconsole.api import load_model, load_profile, share

EVERY_BOARD = pytest.mark.parametrize("name", VENDOR_FLAGS)


@EVERY_BOARD
async def test_it_greets_with_its_profiles_facts(plug_in, name):
    board, process = await plug_in(name)
    profile, welcome = load_profile(name), board.connection.welcome
    assert (welcome.profile, welcome.arena) == (name, profile.arena)
    assert welcome.payload < welcome.window == profile.serial.buffer
    assert (board.number, board.simulated, board.has_radio) == (process.id, False, True)
    assert board.model.name == profile.model
    assert process.events("baud") == [str(profile.serial.baud)]


@EVERY_BOARD
@pytest.mark.parametrize("model_name", ["posture", "posture-sgd"])
async def test_streamed_training_gives_a_simulated_boards_bits(plug_in, twin, name, model_name):
    board, _ = await plug_in(name)
    model = load_model(model_name).changed({"labels": LABELS, "batch": 2})
    for each in (board, twin):
        await each.select_model(model)
        await each.train(takes(model, 3, 0))
    assert (await board.weights()).any()
    assert await board.weights_sha256() == await twin.weights_sha256()


@EVERY_BOARD
async def test_what_was_persisted_outlasts_a_power_cut(fleet, plug_in, name):
    board, _ = await plug_in(name)
    key = board.connection.welcome.key_tag
    # Over two sectors, and a third time so that a used slot is written again.
    await board.select_model(tiny(neurons=50))
    for seed in range(3):
        await board.train(takes(board.model, 1, seed))
        await board.persist()
        saved = await board.weights_sha256()
        await board.train(takes(board.model, 1, seed + 1))
        await reboot(fleet, board)
        assert await board.weights_sha256() == saved
        assert board.connection.welcome.key_tag == key != 0


@pytest.mark.parametrize("name", ["nano33", "esp32"])
async def test_the_watchdog_resets_a_board_that_hangs(plug_in, name):
    board, process = await plug_in(name)
    process.restart(fault="stuck-flash")
    await board.connect()
    saving = asyncio.create_task(board.select_model(tiny()))
    await eventually(lambda: process.events("reset"))
    saving.cancel()
    await asyncio.gather(saving, return_exceptions=True)


async def test_it_recovers_from_more_than_its_buffer_holds(plug_in):
    board, process = await plug_in("esp32")
    board.send_text("x" * 4000)
    await eventually(lambda: process.events("overflow"))
    await board.select_model(tiny())
    await board.train(takes(board.model, 1, 0))
    assert board.trained


@pytest.mark.parametrize(
    ("name", "fault"), [("nano33", "no-radio"), ("nano33", "no-noise"), ("portenta", "no-noise")]
)
async def test_without_a_radio_or_its_seed_a_board_shares_by_cable(plug_in, twin, name, fault):
    board, _ = await plug_in(name, fault=fault)
    assert not board.has_radio
    for seed, each in enumerate((board, twin)):
        await each.select_model(tiny())
        await each.train(takes(each.model, 1, seed))
    await share(board, twin)
    assert await board.weights_sha256() == await twin.weights_sha256()


def test_the_command_line_trains_four_kinds_of_board_to_the_same_bits(power_up, tmp_path):
    ports = [word for name in VENDOR_FLAGS for word in ("--port", power_up(name).port)]
    data = write_recordings(tmp_path / "data", 4)
    command = [sys.executable, "-m", "tuiconsole", "train", *ports, "--data", data, "--json"]
    done = subprocess.run([*command, "--rounds", "1"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    boards = json.loads(done.stdout.splitlines()[-1])["boards"]
    assert len({board["id"] for board in boards}) == 4
    assert all(board["samples"] for board in boards)
    assert len({board["weights_sha256"] for board in boards}) == 1
