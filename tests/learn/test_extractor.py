"""The frozen extractor equals its oracle bit for bit, and follows the network that it came from."""

from types import SimpleNamespace

import numpy as np
import pytest
from drivers import PROCESSORS, driver, words
from oracles import network
from oracles.extractor import blocks, extract

from tuiconsole.profiles.extractor import Extractor, frozen_size, place_frozen
from tuiconsole.profiles.network import ACTIVATIONS, KINDS, Layer, Network
from tuiconsole.runs.quantiser import quantise

DENSE, CONV, POOL = range(3)


@pytest.fixture(scope="module", params=PROCESSORS)
def run(request, tmp_path_factory):
    return driver("extractor", request.param, tmp_path_factory.mktemp("extractor"))


def case(shape, layers, weights=b"", images=b"", features=None):
    count = 0 if features is None else len(features)
    request = words(*shape, len(layers), *np.ravel(layers), count) + weights + bytes(images)
    expected = bytes(features) if count else b""
    return SimpleNamespace(settings=(shape, layers), request=lambda: request, expected=expected)


def oracle_case(placed, weights, images):
    layers = [
        (KINDS.index(s.kind), ACTIVATIONS.index(s.activation), s.gives[2], *s.size, s.stride)
        for s in placed
    ]
    return case(placed[0].takes, layers, weights, images, extract(placed, weights, images))


def random_layers(rng):
    shape, layers = (*rng.integers(1, 20, 2).tolist(), int(rng.integers(1, 6))), ()
    for _ in range(rng.integers(1, 6)):
        height, width, _ = place_frozen(layers, shape)[-1].gives if layers else shape
        size = tuple(int(rng.integers(1, min(side, 5) + 1)) for side in (height, width))
        stride = rng.choice([None, None, 1, 2, 3])
        conv = Layer("conv", int(rng.integers(1, 11)), size, stride, rng.choice(ACTIVATIONS[:4]))
        layers += (conv if rng.random() < 0.6 else Layer("pool", 0, size, stride),)
    placed = place_frozen(layers, shape)
    return placed if frozen_size(placed) else random_layers(rng)


def random_network(seed):
    """Its layers, its quantised form, some images and their features in floats."""
    rng = np.random.default_rng(seed)
    placed = random_layers(rng)
    shape = placed[0].takes
    offsets, scales = rng.uniform(90, 160, shape[2]), rng.uniform(0.01, 0.02, shape[2])
    scaling = Network((), input_offset=tuple(offsets), input_scale=tuple(scales))
    drawn = [rng.normal(0, s.fan_in**-0.5, (s.fan_in + 1) * s.gives[2]) for s in placed if s.fan_in]
    parameters, images = np.concatenate(drawn), rng.integers(0, 256, (30, *shape), np.uint8)
    model = SimpleNamespace(shape=shape, network=scaling, layers=placed)
    floats = np.array([network.forward(model, parameters, image) for image in images])
    return placed, quantise(scaling, placed, parameters, images), images, floats


@pytest.fixture(scope="module")
def networks():
    return [random_network(seed) for seed in range(60)]


def test_any_geometry_equals_the_oracle(run, networks):
    assert all(run([oracle_case(placed, q.weights, x[:3]) for placed, q, x, _ in networks]))


def test_any_bytes_serve_as_weights(run):
    def arbitrary(seed):
        rng = np.random.default_rng(seed)
        placed = random_layers(rng)
        choices = np.arange(256) if seed % 2 else [0, 0, 0x7F, 0x80, 0xFF]
        weights = rng.choice(choices, frozen_size(placed)).astype(np.uint8)
        for *_, table in filter(None, blocks(placed, weights)):
            table.sort()
        images = rng.integers(0, 256, (2, *placed[0].takes), np.uint8)
        return oracle_case(placed, weights.tobytes(), images)

    assert all(run(list(map(arbitrary, range(60)))))


def test_only_convolutions_and_pools_that_fit_are_laid_out(run):
    unit = (CONV, 0, 1, 1, 1, 1)
    odd = [(DENSE, 0, 2, 1, 1, 1), (3, 0, 2, 1, 1, 1), (CONV, 4, 2, 1, 1, 1), (POOL, 1, 0, 1, 1, 1)]
    odd += [
        (CONV, 0, 0, 1, 1, 1),
        (CONV, 0, 1, 5, 1, 1),
        (CONV, 0, 1, 1, 0, 1),
        (POOL, 0, 0, 1, 1, 0),
    ]
    refused = [case((4, 4, 1), layers) for layers in ([], [unit] * 13, *([s] for s in odd))]
    refused += [case((0, 4, 1), [unit]), case((65535,) * 3, [unit])]
    refused += [case((255, 255, 4000), [(CONV, 0, 65535, 255, 255, 1)])]
    assert not any(run(refused))
    assert all(run([case((4, 4, 1), [unit] * 12)]))


def test_integer_features_follow_the_floats_as_closely_as_is_reported(networks):
    errors = []
    for placed, quantised, images, floats in networks:
        # Levels are on a scale of their channel's own, which a fitted line recovers.
        channels = placed[-1].gives[2]
        levels = extract(placed, quantised.weights, images).reshape(-1, channels).T
        misses = []
        for level, wanted in zip(levels, floats.reshape(-1, channels).T, strict=True):
            terms = np.column_stack([level, np.ones(len(level))])
            misses.append(terms @ np.linalg.lstsq(terms, wanted)[0] - wanted)
        assert np.sqrt(np.mean(np.square(misses))) <= quantised.error * floats.std() + 1e-9
        assert quantised.mean == round(levels.mean())
        errors.append(quantised.error)
    assert np.median(errors) < 0.02
    assert max(errors) < 0.1


def test_a_network_of_floats_gives_the_extractor_of_the_same_images_as_bytes():
    placed = place_frozen((Layer("conv", 4, 3, 1, "relu"),), (8, 8, 2))
    rng = np.random.default_rng(0)
    images, parameters = rng.integers(0, 256, (60, 8, 8, 2), np.uint8), rng.normal(0, 1, 76)
    of_bytes = Network((), input_offset=128, input_scale=1 / 64)
    of_floats = Network((), input_offset=-0.5, input_scale=4)
    wanted = quantise(of_bytes, placed, parameters, images)
    assert quantise(of_floats, placed, parameters, images / 256 - 1) == wanted


@pytest.mark.parametrize("activation", ACTIVATIONS[:4])
@pytest.mark.parametrize("odd", [(0, 0), (0, -5), (1e-30, 3), (1e-9, 1e4), (-100, 0)])
def test_a_dead_or_extreme_kernel_leaves_its_neighbour_sound(activation, odd):
    placed = place_frozen((Layer("conv", 2, 1, 1, activation),), (1, 1, 1))
    images = np.arange(256, dtype=np.uint8)
    parameters = np.array([odd[0], 0.01, odd[1], -1])
    with np.errstate(all="raise", under="ignore"):
        quantised = quantise(Network(()), placed, parameters, images)
    assert len(set(extract(placed, quantised.weights, images)[:, 1])) > 50
    assert quantised.error < 0.03


@pytest.mark.parametrize(
    ("layer", "cause"),
    [
        (Layer("dense", 2), "layer 1 .dense.: only convolutions and pools"),
        (Layer("conv", 2, 3, activation="softmax"), "none with softmax"),
        (Layer("conv", 2, 5), "larger than its 4×4 input"),
        (Layer("conv", 2, 3), "has 3 bytes of `weights`, but its layers need 40"),
    ],
)
def test_a_model_file_is_told_why_its_extractor_does_not_fit(layer, cause):
    with pytest.raises(ValueError, match=cause):
        Extractor((layer,), b"abc").place((4, 4, 1))
