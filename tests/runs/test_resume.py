import asyncio
import json
import random
import resource
import signal
import subprocess
import time
from dataclasses import replace

import msgspec
import numpy as np
import pytest
import tomlkit
from helpers import (
    COMMAND,
    boards_with,
    call,
    eventually,
    objects,
    small_tifed,
    tiny,
    write_images,
    write_recordings,
)

from tuiconsole.api import (
    Fleet,
    InputError,
    Plan,
    TuiconsoleError,
    Watcher,
    load_model,
    resume,
    train,
)
from tuiconsole.boards.state import State
from tuiconsole.federation import rounds
from tuiconsole.home import DRAFT, home
from tuiconsole.links.serial_link import SerialLink
from tuiconsole.runs import thinning
from tuiconsole.runs.checkpoint import Checkpoint
from tuiconsole.runs.record import find_run, run_folders
from tuiconsole.wire.messages import Part


def digests(result):
    return [board["weights_sha256"] for board in result["boards"]]


def with_momentum():
    return load_model("mlp").changed({"momentum": 0.9, "batch": 7, "epochs": 2})


CASES = {
    "ledger": (3, tiny, {}),
    "ema": (3, lambda: tiny("posture-sgd"), {}),
    "ema by radio": (2, lambda: tiny("posture-sgd"), {"share": "ble"}),
    "windows": (2, lambda: load_model("posture-cnn").changed({"epochs": 2}), {}),
    "network": (3, with_momentum, {"merge": "median", "validation": 0.2}),
    "momentum of a lone board": (1, with_momentum, {}),
    "momentum unshared": (2, with_momentum, {"share": "off"}),
    "look-ahead": (3, small_tifed, {}),
    "rotation within a buffer": (3, lambda: small_tifed(average="batch"), {"layers": "single"}),
}


def data_for(model, folder):
    return write_images(folder / "x.npz") if model.input else write_recordings(folder / "data", 3)


async def cut_short(count, plan, after):
    def interrupt(metrics):
        if metrics["round"] == after:
            run.cancel()

    async with Fleet() as fleet:
        run = asyncio.create_task(
            train(await fleet.add_simulated(count), plan, Watcher(round_ended=interrupt))
        )
        await asyncio.wait([run])


@pytest.mark.parametrize("case", CASES)
async def test_a_resumed_run_ends_with_the_unbroken_runs_weights(
    fleet, tmp_path, monkeypatch, case
):
    monkeypatch.setattr(rounds, "_CHECKPOINT_SHARE", np.inf)
    count, model, options = CASES[case]
    plan = Plan(model(), data_for(model(), tmp_path), rounds=5, **options)
    unbroken = await train(await fleet.add_simulated(count), plan)
    await cut_short(count, plan, after=3)
    assert max(find_run().checkpoints()) == 3
    async with Fleet() as fresh:
        resumed = await resume(fresh)
    assert resumed["boards"] == unbroken["boards"]
    assert [line["round"] for line in find_run().metrics()] == [1, 2, 3, 4, 5]


def assert_whole(folder):
    for path in folder.rglob("*"):
        kind = path.suffixes[-3] if path.suffix == DRAFT else path.suffix
        if kind == ".npz":
            with np.load(path) as archive:
                assert all(archive[name] is not None for name in archive.files)
        elif kind == ".json":
            json.loads(path.read_bytes())
        elif kind == ".jsonl":
            assert all(json.loads(line) for line in path.read_bytes().splitlines())
        else:
            assert path.name in ("checkpoints", "log.txt")


def arguments_for(case, folder, count):
    boards, model, options = CASES[case]
    table = json.loads(
        msgspec.json.encode(model()),
        object_hook=lambda d: {k: v for k, v in d.items() if v is not None},
    )
    (folder / "model.toml").write_text(tomlkit.dumps(table))
    flags = [word for key, value in options.items() for word in (f"--{key}", value)]
    data = data_for(model(), folder)
    return [
        "train",
        "--sim",
        boards,
        "--model",
        folder / "model.toml",
        "--data",
        data,
        "--rounds",
        count,
        *flags,
        "--json",
    ]


@pytest.mark.timeout(600)  # some twenty processes in turn, each slow on a busy machine
@pytest.mark.parametrize(
    ("case", "kills"),
    [("ledger", 17), ("momentum of a lone board", 8), ("network", 8), ("look-ahead", 17)],
)
def test_fifty_kills_at_random_moments_lose_nothing(tmp_path, case, kills):
    arguments, chance = arguments_for(case, tmp_path, 60), random.Random(case)
    unbroken = objects(call(*arguments))[-1]
    a_round = unbroken["seconds"] / 60
    command, landed = arguments, 0
    while landed < kills:
        with subprocess.Popen(
            [*COMMAND, *map(str, command)],
            stderr=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            text=True,
        ) as console:
            began = any("will move" in line for line in console.stderr)
            time.sleep(chance.uniform(0, 120 / kills) * a_round)
            console.send_signal(
                chance.choice([signal.SIGKILL] * 4 + [signal.SIGINT, signal.SIGTERM])
            )
        assert began
        assert_whole(find_run().folder)
        finished = find_run().result
        assert not finished or digests(finished) == digests(unbroken)
        command, landed = (arguments, landed) if finished else (["resume"], landed + 1)
    assert digests(objects(call("resume", "--json"))[-1]) == digests(unbroken)
    assert [line["round"] for line in find_run().metrics()] == list(range(1, 61))


def test_a_full_disk_stops_the_run_and_leaves_the_last_checkpoint(tmp_path):
    arguments = arguments_for("look-ahead", tmp_path, 2000)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    done = subprocess.run(
        [*COMMAND, *map(str, arguments), "--profile", "esp32"],
        capture_output=True,
        text=True,
        preexec_fn=limit,
    )
    assert done.returncode == 1 and "Cannot write to" in done.stderr and "is intact" in done.stderr
    assert_whole(find_run().folder)
    assert Checkpoint.read(max(find_run().checkpoints().values())).round > 0


async def test_changed_data_is_refused_and_moved_data_is_taken(fleet, tmp_path):
    data = write_images(tmp_path / "x.npz")
    await cut_short(2, Plan(small_tifed(), data), after=2)
    moved = data.rename(tmp_path / "y.npz")
    write_images(data, seed=1)
    with pytest.raises(InputError, match="no longer what run"):
        await resume(fleet)
    with pytest.raises(InputError, match="began without --test"):
        await resume(fleet, moved={"data": moved, "test": moved})
    result = await resume(fleet, moved={"data": moved})
    assert await resume(fleet) == json.loads(json.dumps(result))


async def test_a_running_run_cannot_be_resumed(fleet, tmp_path):
    await cut_short(1, Plan(small_tifed(), write_images(tmp_path / "x.npz")), after=1)
    with find_run(), pytest.raises(TuiconsoleError, match="still running"):
        await resume(fleet)


async def test_newer_formats_are_refused(fleet, tmp_path):
    await cut_short(1, Plan(small_tifed(), write_images(tmp_path / "x.npz")), after=1)
    (folder,) = run_folders()
    np.savez(folder / "checkpoints" / "round-000009.npz", index=np.bytes_('{"format": 2}'))
    with pytest.raises(InputError, match="format 2, which needs a newer"):
        await resume(fleet)
    find_run().change_settings(format=2)
    with pytest.raises(InputError, match="format 2, which needs a newer"):
        await resume(fleet)
    assert folder.parent == home() / "runs"


def test_thinning_keeps_a_spread_the_last_and_the_best():
    kept = []
    for done in range(1001):
        kept.append(done)
        kept = [k for k in kept if k not in thinning.spare(kept, 1000, 333)]
    assert kept == sorted([0, *range(1, 1000, 50), 333, 998, 999, 1000])


@pytest.mark.parametrize("case", ["ledger", "look-ahead"])
async def test_a_board_that_joined_is_there_after_a_resume(fleet, tmp_path, case):
    model = CASES[case][1]().changed({"origins": 2})
    plan, watcher = Plan(model, data_for(model, tmp_path), rounds=4), Watcher()
    async with Fleet() as first:
        *boards, late = await first.add_simulated(3)
        watcher.control.step()
        run = asyncio.create_task(train(boards, plan, watcher))
        await eventually(lambda: watcher.control.resting)
        watcher.control.join(late)
        await eventually(lambda: len(find_run().settings["boards"]) == 3)
        run.cancel()
        await asyncio.wait([run])
    result = await resume(fleet)
    assert len(set(digests(result))) == 1 and all(board["samples"] for board in result["boards"])


async def test_a_board_that_misses_one_resume_is_back_at_the_next(fleet, tmp_path):
    plan = Plan(tiny(), write_recordings(tmp_path / "data", 3), rounds=6)
    async with Fleet() as other:
        unbroken = await train(await other.add_simulated(3), plan)
    await cut_short(3, plan, after=2)
    async with Fleet() as second:
        *_, away = await second.add_simulated(3)
        await away.disconnect()
        away.connection.link = SerialLink(str(tmp_path / "unplugged"))
        del away.links["ble"]
        away.links["usb"] = away.connection.link
        watcher = Watcher()
        watcher.control.step()
        run = asyncio.create_task(resume(second, watcher=watcher))
        await eventually(lambda: watcher.control.resting)
        assert len(watcher.control.rows) == 2
        run.cancel()
        await asyncio.wait([run])
    assert digests(await resume(fleet)) == digests(unbroken)


async def test_damage_is_named_and_an_older_checkpoint_serves(fleet, tmp_path):
    plan = Plan(small_tifed(), write_images(tmp_path / "x.npz"))
    unbroken = await train(await fleet.add_simulated(2), plan)
    await cut_short(2, plan, after=3)
    run = find_run()
    (run.folder / "checkpoints" / "round-000011.npz").write_bytes(b"PK half")
    settings, run.settings = run.settings, {k: v for k, v in run.settings.items() if k != "seats"}
    run.change_settings()
    with pytest.raises(InputError, match="is damaged: 'seats' is missing"):
        await resume(fleet)
    run.change_settings(**settings)
    moved = plan.data.rename(tmp_path / "y.npz")
    with pytest.raises(InputError, match="with --data"):
        await resume(fleet)
    assert digests(await resume(fleet, moved={"data": moved})) == digests(unbroken)
    assert (run.folder / "checkpoints" / "round-000011.damaged").exists()


async def test_a_checkpoint_gives_back_all_that_it_was_given(fleet, tmp_path):
    (board,) = await boards_with(fleet, tiny("posture-sgd"), 2)
    state = replace(State.decode(await board.connection.get(Part.STATE)), generation=7)
    weights = np.arange(3, dtype=np.float32)
    kept = Checkpoint(4, weights, {"a": state}, {"a": b"1234"}, {"bytes": 9}, {"mean": -weights})
    (tmp_path / "4.npz").write_bytes(kept.encode())
    np.testing.assert_equal(vars(Checkpoint.read(tmp_path / "4.npz")), vars(kept))
