"""Boards against the published scheme, written out here with the NumPy oracle."""

import numpy as np
import pytest
from helpers import call, objects, small_tifed, write_images
from oracles.dfa import Dfa
from oracles.tifed import noise, published_scheme

from tuiconsole.api import (
    InputError,
    Labelled,
    Plan,
    Watcher,
    load_model,
    load_profile,
    share,
    train,
)


@pytest.mark.parametrize(
    ("layers", "average"),
    [
        ("all", "epoch"),
        ("single", "epoch"),
        ("fixed", "epoch"),
        ("all", "batch"),
        ("single", "buffer"),
    ],
)
async def test_tifed_paper_equals_the_oracle(fleet, tmp_path, layers, average):
    x, y = noise(tmp_path / "x.npz", 300)
    boards = await fleet.add_simulated(3)
    model = load_model("tifed-paper").changed({"average": average})
    result = await train(boards, Plan(model, tmp_path / "x.npz", layers=layers))
    oracle, averages = published_scheme(x, y, 3, layers, average)
    assert oracle.parameters[:784].any() and result["rounds"] == averages
    for board in boards:
        assert np.array_equal(await board.weights(), oracle.parameters)
    assert [board["samples"] for board in result["boards"]] == [100] * 3
    scored = await boards[0].validate(Labelled(x, y))
    assert scored.accuracy == pytest.approx((oracle.predict(x) == y).mean())


async def test_epochs_on_the_buffer_and_single_layers_save_link_traffic(
    fleet, tmp_path, no_resends
):
    data = tmp_path / "x.npz"
    noise(data, 200)

    async def moved(layers, epochs):
        rounds = []
        model = load_model("tifed-paper").changed({"average": "buffer", "buffer_epochs": epochs})
        await train(
            await fleet.add_simulated(2),
            Plan(model, data, layers=layers),
            Watcher(round_ended=rounds.append),
        )
        return rounds[-1]["bytes"]

    whole = await moved("all", 1)
    assert await moved("all", 9) - whole < 2 * 8 * 100  # a request for each epoch
    assert whole - await moved("single", 1) == pytest.approx(318_020, rel=0.02)


async def test_the_rate_falls_in_a_line_and_a_short_buffer_is_learned(fleet):
    (board,) = await fleet.add_simulated(1)
    model = small_tifed(
        input=[4], labels=["a", "b"], slowdown=3, input_zero=9, target=40, nearest=True
    )
    await board.select_model(model)
    x, y = np.random.default_rng(1).integers(0, 256, (17, 4)), np.arange(17) % 2
    await board.train(Labelled(x, y))
    oracle = Dfa(1, 4, [(9, 64, 32), (2, 1024, 0)], 9, 40, True)
    for batches, rates in (([(0, 5), (5, 10)], [600, 100]), ([(10, 15), (15, 17)], [900, 150])):
        for start, stop in batches * 2:
            oracle.train(x[start:stop], y[start:stop], rates)
    assert np.array_equal(await board.weights(), oracle.parameters)
    with pytest.raises(InputError, match="whole numbers from 0 to 255"):
        await board.train(Labelled(x / 255, y))


async def test_boards_share_integer_weights_by_their_counts(fleet):
    a, b = await fleet.add_simulated(2)
    x, y = np.random.default_rng(1).integers(0, 256, (30, 4)), np.arange(30) % 2
    for board, part in ((a, slice(20)), (b, slice(20, 30))):
        await board.select_model(small_tifed(input=[4], labels=["a", "b"]))
        await board.train(Labelled(x[part], y[part]))
    expected = ((2 * (await a.weights()).astype(int) + await b.weights()) / 3).astype(np.int16)
    await share(a, b)
    assert np.array_equal(await a.weights(), expected) and np.array_equal(
        await b.weights(), expected
    )


def test_images_as_floats_give_the_weights_that_bytes_give(tmp_path):
    with np.load(write_images(tmp_path / "bytes.npz")) as kept:
        arrays = dict(kept)
    arrays["x_train"][0, 0, :2] = 0, 255
    np.savez(tmp_path / "bytes.npz", **arrays)
    np.savez(
        tmp_path / "floats.npz", **{k: v / 255 if k[0] == "x" else v for k, v in arrays.items()}
    )
    results = [
        objects(
            call("train", "--sim", 2, "--model", "tifed-small", "--data", tmp_path / name, "--json")
        )[-1]
        for name in ("bytes.npz", "floats.npz")
    ]
    assert results[0]["boards"] == results[1]["boards"] and results[0]["accuracy"] > 0.9


@pytest.mark.parametrize("profile", ["nano33", "esp32"])
async def test_tifed_small_fits(fleet, profile):
    (board,) = await fleet.add_simulated(1, load_profile(profile))
    await board.select_model(load_model("tifed-small"))
    assert board.model.encode() == load_model("tifed-small").encode()
