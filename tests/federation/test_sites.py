"""A hub and its sites in one process, joined by a stand-in for Flower."""

import asyncio
import json
import shutil
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import msgspec
import numpy as np
import pytest
from helpers import eventually, small_tifed, tiny, write_images, write_recordings

from tuiconsole.api import (
    Fleet,
    LinkError,
    Plan,
    TuiconsoleError,
    Watcher,
    load_model,
    resume,
    train,
)
from tuiconsole.federation.carriage import Parcel
from tuiconsole.federation.sites import hub
from tuiconsole.federation.sites.front import Front, Premises
from tuiconsole.federation.sites.hub import Venue, host
from tuiconsole.federation.sites.stock import StockFront
from tuiconsole.profiles.boards import SIMULATED_BY_DEFAULT, load_profile
from tuiconsole.runs.listing import entry_of
from tuiconsole.runs.record import find_run
from tuiconsole.sim.process import ID_PREFIX


class Exchange:
    address = "here"

    def __init__(self, stack):
        self.stack, self.handlers, self.fronts, self.parcels = stack, {}, {}, []
        self.meddle = lambda node, kind, reply: reply

    async def add(self, name, count, data, test=None, profile=None):
        async def open_boards(first):
            fleet = await self.stack.enter_async_context(Fleet(ID_PREFIX + first))
            return await fleet.add_simulated(count, profile)

        front = Front(Premises(name, count, open_boards, data, test, {}), Watcher())
        node = len(self.fronts) + 1
        self.fronts[node], self.handlers[node] = (
            await self.stack.enter_async_context(front),
            front.answer,
        )
        return node

    async def nodes(self):
        return set(self.handlers)

    async def ask(self, node, kind, parcel):
        def carried(parcel):
            return Parcel(json.loads(json.dumps(parcel.fields)), dict(parcel.arrays))

        if node not in self.handlers:
            raise LinkError("it has gone")
        reply = carried(await self.handlers[node](kind, carried(parcel)))
        self.parcels.append(reply)
        reply = self.meddle(node, (kind, parcel.fields.get("index")), reply)
        return await reply if asyncio.iscoroutine(reply) else reply


@pytest.fixture
async def exchange(monkeypatch):
    async with AsyncExitStack() as stack:
        exchange = Exchange(stack)

        @asynccontextmanager
        async def opened(venue):
            yield exchange

        monkeypatch.setattr(hub, "open_switchboard", opened)
        yield exchange


def digests(result):
    return {board["weights_sha256"] for board in result["boards"]}


async def on_one_console(count, plan):
    async with Fleet() as fleet:
        return await train(await fleet.add_simulated(count), plan)


def halves(folder):
    data = write_recordings(folder / "all", 4)
    for site, wearers in (("a", "01"), ("b", "23")):
        for wearer in wearers:
            shutil.copytree(data / f"w{wearer}", folder / site / f"w{wearer}")
    return data, folder / "a", folder / "b"


@pytest.mark.parametrize(
    "options",
    [{}, {"merge": "integer", "layers": "single"}, {"merge": "median"}, {"split": "classes:1"}],
)
async def test_two_levels_give_the_bits_of_one(fleet, exchange, tmp_path, options):
    data = write_images(tmp_path / "x.npz")
    await exchange.add("a", 3, data)
    await exchange.add("b", 2, data)
    result = await host(fleet, Plan(small_tifed(), sites=2, **options), Venue())
    assert entry_of(find_run()).boards == 5
    alone = await on_one_console(5, Plan(small_tifed(), data, **options))
    assert digests(result) == digests(alone) and result["accuracy"] == pytest.approx(
        alone["accuracy"]
    )
    assert [board["id"] for board in result["boards"]] == [board["id"] for board in alone["boards"]]


async def test_a_ledger_over_sites_with_data_of_their_own_is_the_pooled_one(
    fleet, exchange, tmp_path
):
    data, a, b = halves(tmp_path)
    await exchange.add("a", 2, a, data)
    await exchange.add("b", 2, b)
    result = await host(fleet, Plan(tiny(origins=2), sites=2), Venue())
    (merged,) = np.load(find_run().folder / "weights.npz").values()
    await on_one_console(4, Plan(tiny(), data))
    pooled, *_ = np.load(find_run().folder / "weights.npz").values()
    np.testing.assert_allclose(merged, pooled, atol=1e-3 * np.abs(pooled).max())
    assert digests(result) == {await fleet.boards[0].weights_sha256()}
    assert [site["accuracy"] is None for site in result["sites"]] == [False, True]


async def test_the_labels_are_those_of_all_sites_and_no_sample_travels(fleet, exchange, tmp_path):
    with np.load(write_images(tmp_path / "x.npz")) as kept:
        x, y = kept["x_train"], kept["y_train"]
    for name, chosen in (("a", y == 2), ("b", y < 2)):
        np.savez(tmp_path / f"{name}.npz", x=x[chosen], y=y[chosen])
        await exchange.add(name, 1, tmp_path / f"{name}.npz")
    plan = Plan(
        load_model("mlp").changed({"learning_rate": 0.02}),
        test=tmp_path / "x.npz",
        sites=2,
        rounds=12,
    )
    result = await host(fleet, plan, Venue())
    assert result["labels"] == ("0", "1", "2") and result["accuracy"] > 0.9
    sent = b"".join(
        array.tobytes() for parcel in exchange.parcels for array in parcel.arrays.values()
    )
    assert not any(example.tobytes() in sent for example in x)


async def test_a_ledger_site_that_dies_and_comes_back_blank_loses_nothing(
    fleet, exchange, tmp_path
):
    _, a, b = halves(tmp_path)
    await exchange.add("a", 2, a)
    doomed, watcher = await exchange.add("b", 2, b), Watcher()

    def die(node, what, reply):
        if (node, what) == (doomed, ("round", 1)):
            del exchange.handlers[node]
            watcher.control.pause()
            raise LinkError("it has gone")
        return reply

    exchange.meddle = die
    run = asyncio.create_task(host(fleet, Plan(tiny(), sites=2), Venue(), watcher))
    await eventually(lambda: watcher.control.resting)
    surveyed = len(exchange.parcels)
    await exchange.add("b again", 2, b)
    await eventually(lambda: len(exchange.parcels) > surveyed)
    watcher.control.proceed()
    result = await run
    assert [site["missed_rounds"] for site in result["sites"]] == [[], [2]]
    assert len({board["samples"] for board in result["boards"]}) == len(digests(result)) == 1


@pytest.mark.parametrize("fault", ["stall", "nan", "shape", "nonsense"])
async def test_a_bad_site_is_left_out_and_named(fleet, exchange, tmp_path, fault):
    data, rounds = write_images(tmp_path / "x.npz"), []
    await exchange.add("a", 1, data)
    bad = await exchange.add("b", 1, data)

    def spoil(node, what, reply):
        if (node, what) != (bad, ("round", 1)):
            return reply
        values = reply.arrays["0"]
        spoiled = {"nan": values * np.nan, "shape": values[1:]}.get(fault, values)
        reply = Parcel({} if fault == "nonsense" else reply.fields, reply.arrays | {"0": spoiled})
        return asyncio.sleep(60) if fault == "stall" else reply

    exchange.meddle = spoil
    result = await host(
        fleet,
        Plan(load_model("mlp"), sites=2, timeout=1),
        Venue(),
        Watcher(round_ended=rounds.append),
    )
    assert [list(metrics.get("left_out", ())) for metrics in rounds] == [[], ["b"], [], []]
    assert len(digests(result)) == 1


@pytest.mark.parametrize("kind", ["ledger", "tifed"])
async def test_a_site_joins_late(fleet, exchange, tmp_path, kind):
    if kind == "ledger":
        model, (_, a, b) = tiny(origins=2), halves(tmp_path)
    else:
        model, a, b = (
            small_tifed(),
            write_images(tmp_path / "a.npz"),
            write_images(tmp_path / "b.npz", seed=1),
        )
    await exchange.add("a", 2, a)
    watcher = Watcher()
    watcher.control.step()
    run = asyncio.create_task(host(fleet, Plan(model, sites=1), Venue(), watcher))
    await eventually(lambda: watcher.control.resting)
    await exchange.add("b", 2, b)
    await eventually(lambda: len(watcher.control.rows) == 2)
    watcher.control.proceed()
    result = await run
    assert len({board["id"] for board in result["boards"] if board["samples"]}) == 4
    assert len(digests(result)) == 1


@pytest.mark.parametrize("kind", ["ledger", "tifed"])
async def test_the_hubs_run_resumes(fleet, exchange, tmp_path, kind):
    data = (
        write_recordings(tmp_path / "data", 4)
        if kind == "ledger"
        else write_images(tmp_path / "x.npz")
    )
    model = tiny() if kind == "ledger" else small_tifed()
    for name in "ab":
        await exchange.add(name, 2, data)
    exchange.meddle = lambda node, what, reply: (what == ("round", 2) and run.cancel(), reply)[1]
    async with Fleet() as first:
        run = asyncio.create_task(host(first, Plan(model, sites=2), Venue()))
        with suppress(asyncio.CancelledError):
            await run
    exchange.meddle = lambda node, what, reply: reply
    resumed = await resume(fleet)
    assert digests(resumed) == digests(await on_one_console(4, Plan(model, data)))


async def test_a_stock_strategy_gets_plain_means(exchange, tmp_path):
    node = await exchange.add("a", 2, write_images(tmp_path / "x.npz"))
    stock = StockFront(exchange.fronts[node], small_tifed(input=[6, 6], labels=["0", "1", "2"]))
    trained = await stock.answer("stock-train", Parcel({}, {}))
    assert trained.fields["num-examples"] == 480 and trained.arrays["weights"].dtype == np.float32
    assert (await stock.answer("stock-evaluate", Parcel({}, trained.arrays))).fields[
        "accuracy"
    ] > 0.9
    with pytest.raises(TuiconsoleError, match="NaN"):
        await stock.answer(
            "stock-train", Parcel({}, {"weights": trained.arrays["weights"] * np.nan})
        )


def narrowed(data, folder, labels="*", columns=None):
    for path in data.rglob(f"{labels}.1.csv"):
        (copy := folder / path.relative_to(data)).parent.mkdir(parents=True, exist_ok=True)
        rows = [",".join(row.split(",")[:columns]) for row in path.read_text().splitlines()]
        copy.write_text("\n".join(rows))
    return folder


def board_with(arena):
    return msgspec.structs.replace(load_profile(SIMULATED_BY_DEFAULT), arena=arena)


async def test_a_ledger_site_that_stalls_in_the_first_round_counts_nothing_twice(
    fleet, exchange, tmp_path
):
    _, a, b = halves(tmp_path)
    await exchange.add("a", 1, a)
    slow = await exchange.add("b", 1, b)
    exchange.meddle = lambda node, what, reply: (
        asyncio.sleep(60) if (node, what) == (slow, ("round", 0)) else reply
    )
    result = await host(fleet, Plan(tiny(), sites=2, timeout=1), Venue())
    assert result["sites"][1]["missed_rounds"] == [1]
    assert len({board["samples"] for board in result["boards"]}) == 1


async def test_sites_differ_in_channels_labels_and_source(fleet, exchange, tmp_path):
    data, a, b = halves(tmp_path)
    await exchange.add("a", 1, None)
    await exchange.add("b", 1, a)
    await exchange.add("c", 1, narrowed(b, tmp_path / "c", "moving", 4), data)
    result = await asyncio.wait_for(host(fleet, Plan(tiny(), sites=3, quorum=1), Venue()), 30)
    assert result["sites"][2]["accuracy"] is not None and len(digests(result)) == 1


async def test_examples_are_tested_on_labels_that_only_another_site_has(fleet, exchange, tmp_path):
    with np.load(data := write_images(tmp_path / "x.npz")) as kept:
        own = kept["y_train"] < 2
        fewer = dict(kept) | {name: kept[name][own] for name in ("x_train", "y_train")}
    np.savez(tmp_path / "b.npz", **fewer)
    await exchange.add("a", 1, data)
    await exchange.add("b", 1, tmp_path / "b.npz")
    result = await asyncio.wait_for(host(fleet, Plan(small_tifed(), sites=2), Venue()), 30)
    assert result["sites"][0]["accuracy"] == result["sites"][1]["accuracy"]


async def test_only_one_sites_test_set_has_anomalies(fleet, exchange, tmp_path):
    with np.load(data := write_images(tmp_path / "x.npz")) as kept:
        normal = kept["x_train"][kept["y_train"] == 0]
    np.savez(tmp_path / "b.npz", x=normal, y=np.zeros(len(normal), int))
    await exchange.add("a", 1, data)
    await exchange.add("b", 1, tmp_path / "b.npz")
    model = load_model("autoencoder").changed({"labels": ["0"], "epochs": 1})
    result = await host(fleet, Plan(model, sites=2), Venue())
    assert result["auc"] == exchange.fronts[1].result["auc"] is not None


@pytest.mark.parametrize(
    "reason", ["counted twice", "Unknown label", "a has no room", "the model needs"]
)
async def test_a_late_site_that_cannot_join_is_told_and_changes_nothing(
    fleet, exchange, tmp_path, reason
):
    _, a, b = halves(tmp_path)
    a, model = narrowed(a, tmp_path / "c", "s*"), tiny(origins=2, neurons=60)
    (probe,) = await fleet.add_simulated(1)
    needed = (await probe.layout(model.changed({"labels": ["sitting", "standing"]}))).needed
    tight, small = board_with(needed + 500), board_with(needed - 500)
    await exchange.add("a", 2, a, profile=tight if "room" in reason else None)
    watcher = Watcher()
    watcher.control.step()
    run = asyncio.create_task(host(fleet, Plan(model, sites=1, quorum=1), Venue(), watcher))
    await eventually(lambda: watcher.control.resting)
    late = {"counted twice": a, "Unknown label": b}.get(reason) or narrowed(b, tmp_path / "d", "s*")
    node = await exchange.add("b", 2, late, profile=small if "needs" in reason else None)
    await eventually(exchange.fronts[node].finished.is_set)
    watcher.control.proceed()
    assert [site["name"] for site in (await run)["sites"]] == ["a"]
    assert reason in str(exchange.fronts[node].error)


async def test_other_columns_and_a_displaced_site_are_sent_away(fleet, exchange, tmp_path):
    rows = "".join(f"{i % 7},{i % 5},{'xy'[i % 2]}\n" for i in range(40))
    for name, header in (("a", "heat,noise"), ("b", "heat,wind")):
        (tmp_path / f"{name}.csv").write_text(f"{header},label\n{rows}")
    notes = []
    first = await exchange.add("a", 1, tmp_path / "a.csv")
    plan = Plan(load_model("mlp"), sites=2)
    run = asyncio.create_task(host(fleet, plan, Venue(), Watcher(note=notes.append)))
    await eventually(lambda: "a is here" in " ".join(notes))
    other = await exchange.add("b", 1, tmp_path / "b.csv")
    await exchange.add("a", 1, tmp_path / "a.csv")
    await eventually(lambda: exchange.fronts[first].error and exchange.fronts[other].error)
    run.cancel()
    await asyncio.wait([run])
    assert "noise, wind" in str(exchange.fronts[other].error)
    assert "with its name" in str(exchange.fronts[first].error)


async def test_a_new_run_numbers_a_waiting_sites_boards_afresh(fleet, exchange, tmp_path):
    _, a, b = halves(tmp_path)
    await exchange.add("b", 1, b)
    exchange.meddle = lambda node, what, reply: (what == ("round", 1) and run.cancel(), reply)[1]
    async with Fleet() as first:
        await asyncio.wait(
            [run := asyncio.create_task(host(first, Plan(tiny(), sites=1), Venue()))]
        )
    await exchange.add("a", 1, a)
    result = await host(fleet, Plan(tiny(), sites=2), Venue())
    assert len({board["id"] for board in result["boards"]}) == 2 and len(digests(result)) == 1


async def test_a_site_with_other_data_never_takes_a_namesakes_seats(fleet, exchange, tmp_path):
    _, a, b = halves(tmp_path)
    for data in (a, b):
        await exchange.add("lab", 1, data)
    result = await asyncio.wait_for(host(fleet, Plan(tiny(), sites=2), Venue()), 30)
    assert [site["name"] for site in result["sites"]] == ["lab", "lab-2"]


async def test_a_site_that_answers_and_leaves_at_once_is_heard(fleet, exchange, tmp_path):
    await exchange.add("a", 1, write_images(tmp_path / "x.npz"))

    def leave(node, what, reply):
        if what[0] != "finish":
            return reply
        del exchange.handlers[node]
        return asyncio.sleep(0.5, reply)

    exchange.meddle = leave
    result = await host(fleet, Plan(small_tifed(), sites=1, rounds=1), Venue())
    assert [site["finished"] for site in result["sites"]] == [True]
