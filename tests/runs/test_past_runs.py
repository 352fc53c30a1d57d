"""Listing, comparing and loading."""

import json
import shutil
from hashlib import sha256

import pytest
from helpers import call, hashes, objects, small_tifed, takes, tiny, write_images
from past_runs import cut_short, edit, run_of, to_earliest_form

from tuiconsole.cli import runs as cli
from tuiconsole.errors import InputError
from tuiconsole.federation.plan import Plan
from tuiconsole.federation.share import share_all
from tuiconsole.federation.training import train
from tuiconsole.runs.history import History
from tuiconsole.runs.listing import list_runs
from tuiconsole.runs.loading import load
from tuiconsole.runs.record import Run
from tuiconsole.runs.snapshot import Snapshot


def digest(snapshot):
    return sha256(snapshot.weights).hexdigest()


async def test_every_run_is_listed_whatever_the_others_are(capsys):
    good = await run_of(tiny(), rounds=3)
    names = ("old", "cut", "held", "newer", "empty", "wrong")
    old, cut, held, newer, empty, wrong = (shutil.copytree(good, good.with_name(n)) for n in names)
    to_earliest_form(old)
    cut_short(cut)
    (cut / "metrics.jsonl").write_bytes((cut / "metrics.jsonl").read_bytes()[:-9])
    cut_short(held)
    edit(newer / "settings.json", format=99)
    (empty / "settings.json").write_text("")
    edit(wrong / "settings.json", boards=7)
    with Run(held):
        entries = {entry.name: entry for entry in list_runs()}
    assert {name: (entry.state, entry.done) for name, entry in entries.items()} == {
        good.name: ("finished", 3),
        "old": ("finished", 3),
        "cut": ("cut short", 2),
        "held": ("running", 3),
        **dict.fromkeys(("newer", "empty", "wrong"), ("unreadable", 0)),
    }
    assert "newer tuiconsole" in entries["newer"].problem
    cli.listing()
    assert len(capsys.readouterr().out.splitlines()) == 8


async def test_any_value_in_any_place_is_read_or_refused():
    run = await run_of(tiny(), rounds=1)
    for path in (run / name for name in ("settings.json", "result.json", "metrics.jsonl")):
        whole = path.read_text()
        for key in json.loads(whole):
            for value in (None, "x", -1e300, [[]], {"a": []}, float("nan")):
                path.write_text(json.dumps(json.loads(whole) | {key: value}) + "\n")
                (entry,) = list_runs()
                assert len(entry.cells()) == 7
                try:
                    History(run)
                except InputError as error:
                    assert run.name in str(error)
        path.write_text(whole)


async def test_a_comparison_shows_what_differs(capsys):
    first, second = await run_of(tiny(), rounds=2), await run_of(tiny(neurons=5), rounds=2)
    (compared,) = objects(call("runs", "compare", first, second.name[-10:], "--json"))
    assert compared["differing"] == {"model.echo_state.neurons": ["3", "5"]}
    to_earliest_form(first)
    cli.compare(first.name, second.name)
    shown = capsys.readouterr().out
    assert "Sensor: balanced accuracy" in shown and "round 1" in shown
    cli.show(second.name)
    assert "(best)" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["posture", "posture-sgd", "tifed"])
async def test_a_checkpoint_goes_onto_more_boards_and_stays_through_a_share(fleet, tmp_path, name):
    boards = await fleet.add_simulated(3)
    data = write_images(tmp_path / "d.npz") if name == "tifed" else None
    model, checked = (small_tifed(), 0.2) if data else (tiny(name), None)
    await train(boards[:2], Plan(model, data, rounds=3, validation=checked))
    final, snapshot = await hashes(boards[:2]), Snapshot(History(), "1")
    kept = await load(snapshot, boards)
    assert await hashes(boards) == [digest(snapshot)] * 3 != [final[0]] * 3
    await share_all(boards, by_radio=False)
    assert await hashes(boards) == [digest(snapshot)] * 3
    assert all([len(await board.holdings()) == 2 for board in boards])
    await boards[0].restore(kept[0])
    assert kept[2] is None and await hashes(boards[:1]) == final[:1]


@pytest.mark.parametrize("loaded", [0, 2], ids=["the run's", "another"])
async def test_a_board_with_later_weights_does_not_reverse_a_load(fleet, loaded):
    boards = await fleet.add_simulated(3)
    await train(boards[:2], Plan(tiny("posture-sgd"), rounds=3))
    snapshot, pair = Snapshot(History(), "1"), [boards[loaded], boards[1]]
    await load(snapshot, pair[:1])
    await share_all(pair, by_radio=False)
    assert await hashes(pair) == [digest(snapshot)] * 2


async def test_what_each_board_learns_after_a_load_counts(fleet):
    model, boards = tiny("posture-sgd"), await fleet.add_simulated(3)
    await train(boards[:2], Plan(model, rounds=3))
    await load(Snapshot(History(), "1"), boards[1:])
    for seed, board in enumerate(boards[1:]):
        await board.train(takes(model, 2, seed))
    before = await hashes(boards[1:])
    await share_all(boards[1:], by_radio=False)
    assert not set(await hashes(boards[1:])) & set(before)


async def test_scripts_and_the_command_line_load_and_export(tmp_path):
    run = await run_of(tiny(), rounds=3)
    best = Snapshot(History(run), "best")
    (loaded,) = objects(call("runs", "load", run, "--round", "best", "--sim", 1, "--json"))
    assert loaded["boards"][0]["weights_sha256"] == digest(best)
    script = f"load latest 1\nexport latest {tmp_path}/m.h best\n"
    *_, last = objects(call("run", "-", "--sim", 1, "--json", stdin=script))
    assert last["boards"][0]["weights_sha256"] == digest(Snapshot(History(run), "1"))
    assert f"kRound = {best.round};" in (tmp_path / "m.h").read_text()
