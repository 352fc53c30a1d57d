import numpy as np
import pytest
from gradient_check import BODIES, check_gradients, examples, network
from helpers import eventually, reboot, recording, takes
from oracles import network as oracle

from tuiconsole.api import (
    InputError,
    Job,
    Labelled,
    TuiconsoleError,
    load_model,
    load_profile,
    share,
)
from tuiconsole.boards.views import area_under_curve
from tuiconsole.wire import messages as wire


def small(**changes):
    layers = [
        {"kind": "conv", "units": 3, "size": 3, "activation": "tanh"},
        {"kind": "pool", "size": 2},
        {"kind": "dense", "activation": "softmax"},
    ]
    return network(layers, (7, 6, 2), **changes)


async def board_with(fleet, model, profile=None):
    (board,) = await fleet.add_simulated(1, profile)
    await board.select_model(model)
    return board


@pytest.mark.parametrize("body", BODIES)
async def test_gradients_match_finite_differences_over_random_shapes(fleet, body):
    (board,) = await fleet.add_simulated(1)
    await check_gradients(board, body, seed="")


async def test_momentum_and_a_last_partial_batch_follow_the_oracle(fleet):
    model = small(batch=6, momentum=0.9, learning_rate=0.1, input_offset=(0.5, 0.2), input_scale=2)
    board, (x, y) = await board_with(fleet, model), examples(model, 20)
    expected, velocity = (await board.weights()).astype(float), 0
    for at in range(0, 20, 6):
        velocity = 0.9 * velocity + oracle.gradient(model, expected, x[at : at + 6], y[at : at + 6])
        expected -= 0.1 * velocity
    await board.train(Labelled(x, y))
    np.testing.assert_allclose(await board.weights(), expected, atol=5e-4)
    predicted = [oracle.forward(model, expected, example).argmax() for example in x]
    assert (await board.validate(Labelled(x, y))).accuracy == pytest.approx(np.mean(predicted == y))
    assert await board.predict(x[0]) == model.labels[predicted[0]]
    assert (await board.heatmap(99, 99, layer=0)).full_shape == (3, 18)
    assert board.model.encode() == model.encode()


async def test_bytes_and_floats_teach_the_same_on_a_narrow_lossy_link(fleet):
    model = small(input_scale=0.01)
    wide, narrow = await board_with(fleet, model), (await fleet.add_simulated(1, loss=0.1))[0]
    fleet.simulated[1].options = {"window": 128}
    await reboot(fleet, narrow)
    await narrow.select_model(model)
    x, y = examples(model, 12)
    pixels = (x * 255).astype(np.uint8)
    await wide.train(Labelled(pixels.astype(np.float32), y))
    await narrow.train(Labelled(pixels, y))
    assert await wide.weights_sha256() == await narrow.weights_sha256()


@pytest.mark.parametrize(("batch", "momentum"), [(1, 0), (1, 0.9), (8, 0), (8, 0.9)])
async def test_a_diverging_run_stops_and_keeps_the_last_good_weights(fleet, batch, momentum):
    layers = [{"kind": "dense", "units": 9}, {"kind": "dense"}]
    model = network(layers, (6,), loss="mse", learning_rate=50, batch=batch, momentum=momentum)
    board = await board_with(fleet, model)
    good = await board.weights_sha256()
    with pytest.raises(TuiconsoleError, match=r"diverged .* Lower the learning rate"):
        await board.train(examples(model, 4000))
    assert await board.weights_sha256() == good
    # By itself, the board stops early, with finite weights.
    with pytest.raises(TuiconsoleError, match="diverged"):
        await board.feed(Job.TRAIN, examples(model, 4000))
    assert np.isfinite(await board.weights()).all()
    assert (await board.refresh()).samples < 400


@pytest.mark.parametrize("profile", ["portenta", "nano33"])
async def test_networks_merge_by_the_weighted_mean_with_or_without_spare_ram(fleet, profile):
    model = load_model("cnn-nano")
    a, b = [await board_with(fleet, model, load_profile(profile)) for _ in range(2)]
    await a.train(examples(model, 10, 1))
    await b.train(examples(model, 5, 2))
    await a.persist()
    saved, expected = (
        await a.weights_sha256(),
        2 / 3 * await a.weights() + 1 / 3 * await b.weights(),
    )
    await share(a, b, by_radio=False)
    np.testing.assert_allclose(await b.weights(), expected, atol=1e-6)
    assert await a.weights_sha256() == await b.weights_sha256()
    await reboot(fleet, a)
    assert await a.weights_sha256() == saved


async def test_an_autoencoder_reports_its_error_and_finds_anomalies(fleet):
    model = load_model("autoencoder").changed({"input": (5,), "learning_rate": 0.02})
    board, generator = await board_with(fleet, model), np.random.default_rng(0)
    normal = generator.normal(0, 1, (3000, 1)) * [1, -1, 0.5, 0, 1]
    await board.train(Labelled(normal))
    x = np.vstack([normal[:50], generator.normal(0, 1, (50, 5))])
    score = await board.validate(Labelled(x, np.arange(100) // 50))
    errors = [oracle.loss(model, (await board.weights()).astype(float), row, 0) for row in x[:3]]
    assert await board.reconstruction_errors(x[:3]) == pytest.approx(errors, abs=1e-4)
    assert score.loss == pytest.approx((await board.reconstruction_errors(x)).mean(), rel=1e-4)
    assert score.auc > 0.95
    assert area_under_curve(np.array([1, 2, 2, 3]), np.array([False, False, True, True])) == 0.875


async def test_a_network_learns_from_imu_windows(fleet):
    board = await board_with(fleet, load_model("posture-cnn").changed({"learning_rate": 0.02}))
    await board.train(takes(board.model, 60, 0))
    await board.sense(Job.TRAIN, "moving")
    assert await board.predict(recording("sitting", 128, 9)) == "sitting"


async def test_part_of_a_batch_of_windows_is_learned_before_a_share(fleet):
    model = load_model("posture-cnn").changed({"batch": 64})
    a, b = await board_with(fleet, model), await board_with(fleet, model)
    untrained = await b.weights_sha256()
    await a.train([("moving", recording("moving", 300, 0))])
    await share(a, b, by_radio=False)
    assert await b.weights_sha256() != untrained


async def test_an_autoencoder_of_windows_takes_typed_commands_without_a_label(fleet):
    layers = [{"kind": "dense", "units": 4, "activation": "tanh"}, {"kind": "dense"}]
    changes = {"layers": layers, "window": 8, "labels": (), "loss": "mse", "reconstructs": True}
    board = await board_with(fleet, load_model("posture-cnn").changed(changes))
    for command in ("TRAIN", "INFER"):
        board.send_text(command)
        await eventually(lambda c=command: fleet.log.lines[-1].text == f"[CMD={c}]: DONE")
    printed = float(fleet.log.lines[-2].text.split("reconstruction error ")[1])
    assert printed == pytest.approx((await board.refresh()).loss, abs=2e-4)


async def test_the_wrong_kind_or_shape_of_input_changes_nothing(fleet):
    board = await board_with(fleet, small())
    before, (x, y) = await board.weights_sha256(), examples(small(), 4)
    for data, message in [
        (Labelled(x.transpose(0, 2, 1, 3), y), r"takes examples of \(7, 6, 2\)"),
        (Labelled(x, y + 3), "label's index"),
        (Labelled(x * np.inf, y), "NaN, infinite"),
        ([("a", x[0, 0])], "learns from examples"),
    ]:
        with pytest.raises(InputError, match=message):
            await board.train(data)
    for request in (wire.Feed(Job.TRAIN, 0, True, bytes(8)), wire.Sense(Job.TRAIN, 0, 1)):
        with pytest.raises(TuiconsoleError, match="other kind of input"):
            await board.connection.ask(request)
    assert await board.weights_sha256() == before


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        ({"kind": "conv", "units": 2, "size": 9}, r"layer 2 \(conv\): its 9×9 .* 4×4 input"),
        ({"kind": "conv", "size": 3}, r"layer 2 \(conv\): it needs `units`"),
        ({"kind": "dense", "units": 2, "activation": "softmax"}, "layer 2 .* last layer"),
        ({"kind": "lstm"}, r"layers\[1\]`: `kind` is 'lstm'"),
    ],
)
def test_shape_errors_name_the_layer(layer, message):
    layers = [{"kind": "pool", "size": 2}, layer, {"kind": "dense", "activation": "softmax"}]
    with pytest.raises(InputError, match=message):
        network(layers, (8, 8))
