import hashlib

import msgspec
import numpy as np
import pytest
from helpers import LABELS, boards_with, recording, takes, tiny
from oracles.esn import EchoState

from tuiconsole.api import InputError, Job, TuiconsoleError, load_model, load_profile
from tuiconsole.wire import messages as wire


@pytest.mark.parametrize("changes", [{}, {"window": 50, "hop": 20, "neurons": 7, "seed": 9}])
@pytest.mark.parametrize("name", ["posture", "posture-sgd", "posture-large"])
async def test_the_board_matches_the_numpy_oracle(fleet, name, changes):
    model = load_model(name).changed({"labels": LABELS} | changes)
    (board,) = await boards_with(fleet, model, 12)
    oracle = EchoState(msgspec.to_builtins(model) | {"hop": model.stride})
    for label, samples in takes(model, 12, 0):
        oracle.train(samples, LABELS.index(label))
    expected = oracle.weights()
    np.testing.assert_allclose(await board.weights(), expected, atol=2e-3 * abs(expected).max())

    unseen = [(label, recording(label, 1500, 77)) for label in LABELS]
    confusion = np.array([np.bincount(oracle.predict(rows), minlength=3) for _, rows in unseen])
    score = await board.validate(unseen)
    hits, actual, predicted = np.diag(confusion), confusion.sum(1), confusion.sum(0)
    assert score.confusion.tolist() == confusion.tolist()
    assert score.accuracy == pytest.approx(hits.sum() / actual.sum())
    assert score.balanced_accuracy == pytest.approx((hits / actual).mean())
    assert score.precision == pytest.approx((hits / np.maximum(predicted, 1)).mean())
    assert score.f1 == pytest.approx((2 * hits / (actual + predicted)).mean())


@pytest.mark.parametrize("name", ["posture", "posture-sgd"])
async def test_validation_changes_nothing_and_ignores_the_order_of_recordings(fleet, name):
    (board,) = await boards_with(fleet, tiny(name), 6)
    before = await board.connection.get(wire.Part.STATE)
    unseen = [(label, recording(label, 8, seed)) for seed in range(30) for label in LABELS]
    forwards, backwards = await board.validate(unseen), await board.validate(unseen[::-1])
    assert forwards.confusion.tolist() == backwards.confusion.tolist()
    assert await board.connection.get(wire.Part.STATE) == before


async def test_the_hash_and_the_heatmap_describe_the_weights(fleet):
    (board,) = await boards_with(fleet, load_model("posture"), 6)
    weights = await board.weights()
    assert await board.weights_sha256() == hashlib.sha256(weights.tobytes()).hexdigest()
    step = abs(weights).max() / 127
    np.testing.assert_allclose((await board.heatmap(50, 50)).cells, weights, atol=step)
    shrunk = await board.heatmap(3, 7)
    np.testing.assert_allclose(abs(shrunk.cells), abs(weights).reshape(3, 7, 3).max(2), atol=step)
    assert await board.predict(recording("sitting", 200, 5)) == "sitting"


async def test_a_model_that_does_not_fit_is_refused_with_both_sizes(fleet):
    (board,) = await fleet.add_simulated(1, load_profile("esp32"))
    await board.train(takes(board.model, 3, 0))
    before, large = await board.weights_sha256(), load_model("posture-large")
    needed = (await board.layout(large)).needed
    with pytest.raises(TuiconsoleError, match=f"needs {needed} bytes and 96000 are free"):
        await board.select_model(large)
    with pytest.raises(TuiconsoleError, match=f"needs {needed} bytes"):
        await board.connection.put(wire.Part.DESCRIPTION, large.encode())
    assert await board.weights_sha256() == before


async def test_bad_samples_and_labels_change_no_weights(fleet):
    (board,) = await boards_with(fleet, tiny(), 3)
    before, good = await board.weights_sha256(), takes(board.model, 1, 4)
    poisoned = good[0][1].copy()
    poisoned[-1, -1] = np.nan
    with pytest.raises(InputError, match="NaN"):
        await board.train([*good, ("sitting", poisoned)])
    with pytest.raises(InputError, match="Unknown label 'lying'"):
        await board.train([*good, ("lying", good[0][1])])
    with pytest.raises(TuiconsoleError, match="NaN"):
        await board.connection.ask(wire.Feed(Job.TRAIN, 0, True, poisoned.tobytes()))
    with pytest.raises(TuiconsoleError, match="label 3 is unknown"):
        await board.connection.ask(wire.Feed(Job.TRAIN, 3, True, good[0][1].tobytes()))
    assert await board.weights_sha256() == before


async def test_each_simulated_wearer_is_different(fleet):
    boards = await fleet.add_simulated(2)
    for board in boards:
        await board.sense(Job.TRAIN, "moving")
    assert await boards[0].weights_sha256() != await boards[1].weights_sha256()
    assert (await boards[0].validate()).source == "simulated wearer"


async def test_labels_with_joiners_reach_the_board_and_come_back(fleet):
    labels = ("\u0645\u06cc\u200c\u0631\u0648\u062f", "\U0001f3c3\u200d\u2640")
    (board,) = await fleet.add_simulated(1)
    await board.select_model(tiny(labels=labels))
    assert board.model.labels == labels
