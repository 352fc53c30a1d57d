"""Random networks, and a check of a board's gradients on them."""

import itertools
import random

import numpy as np
import pytest
from oracles import network as oracle

from tuiconsole.api import InputError, Labelled, load_model

HIDDEN = ("linear", "sigmoid", "tanh", "relu")
ENDINGS = [
    ("cross-entropy", "softmax", False),
    ("binary-cross-entropy", "sigmoid", False),
    ("binary-cross-entropy", "sigmoid", True),
    ("mse", "linear", True),
    *(("mse", activation, False) for activation in HIDDEN),
]
BODIES = ["", "d", "dd", "c", "cp", "p", "ccd", "cpc", "pcd", "cpcp", "cppd"]


def network(layers, shape, **changes):
    usual = {"labels": ("a", "b", "c"), "input_offset": 0, "input_scale": 1, "batch": 1}
    return load_model("mlp").changed(usual | {"input": shape, "layers": layers} | changes)


def random_network(body, ending, activation, dice):
    """Draws sizes until the layers fit their input."""
    loss, last, reconstructs = ending
    largest = 5 if reconstructs else 11
    while True:
        shape = (dice.randint(2, largest), dice.randint(2, largest), dice.randint(1, 3))
        layers = []
        for letter in body:
            layer = {"kind": {"d": "dense", "c": "conv", "p": "pool"}[letter]}
            if letter != "p":
                layer |= {"units": dice.randint(1, 6), "activation": activation}
            if letter != "d":
                layer |= {"size": (dice.randint(1, 5), dice.randint(1, 5))}
                layer |= {"stride": dice.randint(1, 3)}
            layers.append(layer)
        try:
            return network(
                [*layers, {"kind": "dense", "activation": last}],
                shape if "c" in body or "p" in body else (dice.randint(1, 19),),
                loss=loss,
                reconstructs=reconstructs,
                batch=dice.choice([1, 2, 5]),
                learning_rate=0.25,
                seed=dice.randrange(1000),
            )
        except InputError:
            continue


def examples(model, count, seed=0):
    generator = np.random.default_rng(seed)
    x = generator.uniform(0, 1, (count, *model.input)).astype(np.float32)
    return Labelled(x, generator.integers(0, 3, count))


async def assert_gradient(board, model):
    await board.select_model(model)
    # One step moves the biases off zero.
    await board.train(examples(model, model.batch, 1))
    data, before = examples(model, model.batch), await board.weights()
    await board.train(data)
    expected = oracle.gradient(model, before, *data)
    found = (before - await board.weights()) / model.network.learning_rate
    tolerance = 2e-3 * abs(expected).max() + 2e-5
    # On a ReLU's corner or a tie in a pool, the slopes to the left and right differ.
    smooth = abs(expected - oracle.gradient(model, before, *data, step=-1e-6)) < tolerance / 10
    assert smooth.mean() > 0.8
    np.testing.assert_allclose(found[smooth], expected[smooth], atol=tolerance, err_msg=model)
    losses = [oracle.loss(model, before.astype(float), *pair) for pair in zip(*data, strict=True)]
    assert board.seen.status.loss == pytest.approx(np.mean(losses), rel=2e-3, abs=1e-4)


async def check_gradients(board, body, seed):
    """`body` has a letter for each hidden layer: dense, conv or pool."""
    dice = random.Random(body + seed)
    for ending, activation in zip(ENDINGS, itertools.cycle(dice.sample(HIDDEN, 4))):
        await assert_gradient(board, random_network(body, ending, activation, dice))
