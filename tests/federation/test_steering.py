"""What an operator does to rounds, and what a plan refuses."""

import asyncio

import numpy as np
import pytest
from helpers import (
    boards_with,
    eventually,
    hashes,
    small_tifed,
    tiny,
    write_images,
    write_recordings,
)

from tuiconsole.api import InputError, Plan, Watcher, load_model, share, train
from tuiconsole.commands.runner import Runner
from tuiconsole.commands.table import BY_NAME
from tuiconsole.runs.checkpoint import Checkpoint
from tuiconsole.runs.record import find_run


def checkpointed(done):
    return Checkpoint.read(find_run().checkpoints()[done]).weights


async def paused_after(control, done):
    await eventually(lambda: control.resting and control.done == done and not control.undoing)


async def test_pause_step_and_undo(fleet, tmp_path):
    boards, watcher = await fleet.add_simulated(2), Watcher()
    control = watcher.control
    control.step()
    run = asyncio.create_task(
        train(boards, Plan(small_tifed(), write_images(tmp_path / "x.npz")), watcher)
    )
    await paused_after(control, 1)
    control.step()
    await paused_after(control, 2)
    assert not np.array_equal(checkpointed(1), checkpointed(2))
    control.undo()
    await eventually(lambda: np.array_equal(checkpointed(1), checkpointed(2)))
    control.proceed()
    assert (await run)["rounds"] == 12
    with pytest.raises(InputError, match="Pause the rounds first"):
        control.undo()


@pytest.mark.parametrize("kind", ["tifed", "ledger"])
async def test_a_board_joins_in_mid_run_and_takes_over_data(fleet, tmp_path, kind):
    if kind == "tifed":
        plan = Plan(small_tifed(origins=2), write_images(tmp_path / "x.npz"), rounds=4)
    else:
        plan = Plan(tiny(origins=2), write_recordings(tmp_path / "data", 2))
    *boards, late = await fleet.add_simulated(3)
    watcher = Watcher()
    watcher.control.step()
    run = asyncio.create_task(train(boards, plan, watcher))
    await paused_after(watcher.control, 1)
    watcher.control.join(late)
    watcher.control.proceed()
    first, second, third = (board["samples"] for board in (await run)["boards"])
    assert third == pytest.approx(second * 3 / 8, rel=0.25) and first + third == pytest.approx(
        second, rel=0.1
    )
    assert len(set(await hashes(fleet.boards))) == 1
    assert len(await late.holdings()) == 3


@pytest.mark.parametrize("model", ["posture", "posture-sgd"])
async def test_undo_takes_back_a_share(fleet, model):
    boards, runner = await boards_with(fleet, tiny(model), 2, 3), Runner(fleet)
    before = await hashes(boards)
    await runner.run(BY_NAME["share"], ["sim1", "sim2"])
    assert all(board.seen.status.saved for board in boards) and await hashes(boards) != before
    await runner.run(BY_NAME["undo"])
    assert await hashes(boards) == before
    with pytest.raises(InputError, match="no merge to undo"):
        await runner.run(BY_NAME["undo"])


async def test_an_undone_round_is_not_brought_back_by_the_next_share(fleet, tmp_path):
    *boards, bystander = await fleet.add_simulated(3)
    runner = Runner(fleet)
    for board in fleet:
        await board.select_model(small_tifed())
    await runner.run(BY_NAME["select training mode"], ["single"])
    await runner.run(BY_NAME["federate"], [str(write_images(tmp_path / "x.npz"))], boards)
    assert find_run().settings["layers"] == "single"
    await bystander.select_model(boards[0].model)
    await share(boards[0], bystander)
    merged = await bystander.weights_sha256()
    await runner.run(BY_NAME["undo"])
    undone = await boards[0].weights_sha256()
    await share(bystander, boards[0])
    assert undone != merged and set(await hashes(fleet.boards)) == {undone}


async def test_earlier_learning_is_not_diluted_by_a_blank_board(fleet, tmp_path):
    data, model = write_images(tmp_path / "x.npz"), small_tifed()
    old, blank = await fleet.add_simulated(2)
    await train([old], Plan(model, data))
    learned = await old.weights()
    await train([blank, old], Plan(model, data))
    assert np.array_equal(checkpointed(0), learned)


async def test_the_estimate_comes_first_and_is_near_the_bytes_moved(fleet, tmp_path, no_resends):
    notes = []
    plan = Plan(load_model("tifed-small"), write_images(tmp_path / "x.npz", side=28), rounds=8)
    result = await train(await fleet.add_simulated(2), plan, Watcher(note=notes.append))
    estimate = float(notes[0].split("about ")[1].split(" MB")[0]) * 1e6
    assert result["bytes"] == pytest.approx(estimate, rel=0.2)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("posture", {"merge": "median"}, "merges exactly"),
        ("posture-sgd", {"merge": "ledger"}, "has no ledger"),
        ("posture-sgd", {"merge": "integer"}, "float weights"),
        ("posture-sgd", {"merge": "mode"}, "Unknown merge rule"),
        ("posture-sgd", {"merge": "median", "share": "ble"}, "needs the console"),
        ("posture-sgd", {"layers": "single"}, "TIFeD"),
        ("posture", {"quorum": 0}, "quorum"),
        ("posture", {"timeout": float("nan")}, "timeout"),
        ("posture", {"validation": 0.1}, "needs data"),
    ],
)
def test_a_plan_that_cannot_work_is_refused(model, options, message):
    with pytest.raises(InputError, match=message):
        Plan(load_model(model), **options)


async def test_a_few_boards_of_a_large_fleet_train_on_with_new_ones(fleet, tmp_path):
    plan = Plan(small_tifed(origins=2), write_images(tmp_path / "x.npz"))
    boards = await fleet.add_simulated(5)
    await train(boards[:4], plan)
    result = await train(boards[3:], plan)
    assert [board["samples"] for board in result["boards"]] == [180, 120]


async def test_the_test_set_is_refused_as_validation_data_under_any_name(fleet, tmp_path):
    with np.load(data := write_images(tmp_path / "x.npz")) as kept:
        np.savez(tmp_path / "copy.npz", x=kept["x_test"][:30], y=kept["y_test"][:30])
    boards, notes = await fleet.add_simulated(1), []
    with pytest.raises(InputError, match="is in the test set"):
        await train(boards, Plan(small_tifed(), data, validation=tmp_path / "copy.npz"))
    await train(boards, Plan(small_tifed(), data, validation=data), Watcher(note=notes.append))
    assert "is in the training data" in notes[0]
    with pytest.raises(InputError, match="a board for each of 2"):
        await train(boards, Plan(small_tifed(), data, layers="fixed"))
