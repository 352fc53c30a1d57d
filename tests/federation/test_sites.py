"""A hub and its sites in one process, joined by a stand-in for Flower."""

import asyncio
import json
import shutil
from contextlib import AsyncExitStack, asynccontextmanager, suppress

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
from tuiconsole.runs.record import find_run


class Exchange:
    address = "here"

    def __init__(self, stack):
        self.stack, self.handlers, self.fronts, self.parcels = stack, {}, {}, []
        self.meddle = lambda node, kind, reply: reply

    async def add(self, name, count, data, test=None):
        fleet = await self.stack.enter_async_context(Fleet())

        async def open_boards(first):
            fleet.simulated_ids += first
            return await fleet.add_simulated(count)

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
