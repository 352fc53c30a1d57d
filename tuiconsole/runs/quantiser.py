"""Turns a network's leading convolutions and pools into int8 ones that work on bytes."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from tuiconsole.boards.streams import are_bytes
from tuiconsole.profiles.extractor import GAIN_BITS, LEVELS, TABULATED, kernel_record
from tuiconsole.profiles.network import Network, Placed

Array = NDArray[Any]

_TOP = LEVELS - 1
_FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "linear": lambda z: z,
    "relu": lambda z: np.maximum(z, 0),
    "sigmoid": lambda z: (1 + np.tanh(z / 2)) / 2,
    "tanh": np.tanh,
}
# Sums outside these give outputs within half a level of the one at the edge.
_WORTH_TELLING_APART = {"relu": (0, np.inf), "sigmoid": (-6.3, 6.3), "tanh": (-3.15, 3.15)}
# Rare extremes are clipped, so that they do not coarsen all the other values.
_CLIPPED = 1e-4
_MOST_IMAGES = 1000
_MOST_VALUES = 16_000_000
_LARGEST_SUM = 2**30
_TINY = 1e-12


class Quantised(NamedTuple):
    weights: bytes
    images: int  # that it was calibrated on
    mean: int  # of their features
    # On those images: the RMS difference of integer and float features, over the floats' deviation.
    error: float


class _Map(NamedTuple):
    """Images x height x width x channels. In each channel, a level means low + step x level."""

    floats: Array
    levels: Array
    low: Array
    step: Array


def leading(layers: Sequence[Placed]) -> list[Placed]:
    return list(takewhile(lambda layer: layer.kind != "dense", layers))


def quantise(
    network: Network, layers: Sequence[Placed], parameters: Array, images: Array
) -> Quantised:
    """`layers` lead the network, whose `parameters` are flat."""
    sample = _some_of(images, layers).reshape(-1, *layers[0].takes).astype(np.float64)
    now, rest, frozen = _input(sample, network), parameters.astype(np.float64), b""
    for index, layer in enumerate(layers):
        if layer.kind == "pool":
            now = now._replace(floats=_pool(now.floats, layer), levels=_pool(now.levels, layer))
            continue
        kernels = layer.gives[2]
        weights, biases, rest = np.split(rest, np.cumsum([kernels * layer.fan_in, kernels]))
        pools = takewhile(lambda later: later.kind == "pool", layers[index + 1 :])
        now, block = _convolve(now, layer, pools, weights.reshape(kernels, -1), biases)
        frozen += block
    error = np.sqrt(np.mean((now.low + now.step * now.levels - now.floats) ** 2))
    return Quantised(
        frozen,
        len(now.levels),
        round(now.levels.mean()),
        float(error / max(now.floats.std(), _TINY)),
    )


def _some_of(images: Array, layers: Sequence[Placed]) -> Array:
    """Drawn at random, as a file may be sorted by label."""
    widest = max(math.prod(s.gives[:2]) * max(s.fan_in, s.gives[2]) for s in layers)
    count = max(1, min(_MOST_IMAGES, _MOST_VALUES // max(widest, images[0].size)))
    return images[np.random.default_rng(0).permutation(len(images))[:count]]


def _input(images: Array, network: Network) -> _Map:
    """Floats are spread over a byte's range, as they will be for the head."""
    low, step = np.zeros(images.shape[3]), np.ones(images.shape[3])
    if not are_bytes(images):
        low = images.min(axis=(0, 1, 2))
        step = _step(low, images.max(axis=(0, 1, 2)))
    offset, scale = np.asarray(network.input_offset), np.asarray(network.input_scale)
    levels = np.rint((images - low) / step)
    return _Map((images - offset) * scale, levels, (low - offset) * scale, step * scale)


def _windows(values: Array, layer: Placed) -> Array:
    """Images x height x width x window rows x window columns x channels."""
    windows = sliding_window_view(values, layer.size, (1, 2))
    return np.moveaxis(windows[:, :: layer.stride, :: layer.stride], 3, 5)


def _pool(values: Array, layer: Placed) -> Array:
    return np.asarray(_windows(values, layer).max(axis=(3, 4)))


def _convolve(
    before: _Map, layer: Placed, pools: Iterable[Placed], weights: Array, biases: Array
) -> tuple[_Map, bytes]:
    floats, patches = (_windows(v, layer).reshape(-1, layer.fan_in) for v in before[:2])
    sums = (floats @ weights.T + biases).reshape(-1, *layer.gives)
    # Only what the pools that follow keep needs levels.
    low, step = _grid(reduce(_pool, pools, sums), layer.activation)

    # The same sums, less `low`, from levels.
    pixels = math.prod(layer.size)
    biases = biases + weights @ np.tile(before.low, pixels) - low
    weights = weights * np.tile(before.step, pixels)
    reach = np.abs(weights).sum(axis=1) * _TOP + np.abs(biases)
    # What a weight of 1 means: as fine as int8, a 32-bit sum and an exact gain allow.
    unit = np.max([np.abs(weights).max(axis=1) / 127, reach / _LARGEST_SUM, step / 2**16], axis=0)
    rounded = np.rint(weights / unit[:, None])
    # The bias takes up what rounding the weights costs on average, and rounds the level.
    biases += (weights - rounded * unit[:, None]) @ patches.mean(axis=0) + step / 2

    records = np.zeros(len(weights), kernel_record(layer))
    records["bias"] = np.rint(biases / unit)
    records["gain"] = np.rint(unit / step * 2**GAIN_BITS).clip(0, 2**32 - 1)
    records["weights"][:, : layer.fan_in] = rounded
    scaled = (patches @ rounded.T + records["bias"]) * records["gain"]
    levels, block = (scaled // 2**GAIN_BITS).clip(0, _TOP), records.tobytes()

    function = _FUNCTIONS[layer.activation]
    if layer.activation in TABULATED:
        outputs = function(low[0] + step[0] * np.arange(LEVELS))
        low, step = (np.full_like(low, v) for v in (outputs[0], _step(outputs[0], outputs[-1])))
        table = np.rint((outputs - low[0]) / step[0])
        levels, block = table[levels.astype(int)], block + table.astype(np.uint8).tobytes()
    return _Map(function(sums), levels.reshape(sums.shape), low, step), block


def _grid(sums: Array, activation: str) -> tuple[Array, Array]:
    """For each kernel, the sum that level 0 means, and the step. Kernels share a table's."""
    ends = np.quantile(sums, [_CLIPPED, 1 - _CLIPPED], axis=(0, 1, 2))
    low, high = ends.clip(*_WORTH_TELLING_APART.get(activation, (-np.inf, np.inf)))
    if activation in TABULATED:
        low, high = np.full_like(low, low.min()), np.full_like(high, high.max())
    return low, _step(low, high)


def _step(low: Array, high: Array) -> Array:
    return np.asarray(np.maximum((high - low) / _TOP, _TINY))
