"""The frozen integer extractor in plain NumPy, a pixel at a time, to check boards bit for bit."""

import numpy as np


def blocks(placed, weights):
    """For each layer its biases, gains, kernels and table, as views; None for a pool."""
    rest = np.frombuffer(weights, np.uint8)
    for layer in placed:
        if layer.kind == "pool":
            yield None
            continue
        size = 8 + (layer.fan_in + 3) // 4 * 4
        records, rest = np.split(rest, [layer.gives[2] * size])
        records = records.reshape(-1, size)
        table, rest = np.split(rest, [256 * (layer.activation in ("sigmoid", "tanh"))])
        biases, gains = records[:, :4].view("<i4")[:, 0], records[:, 4:8].view("<u4")[:, 0]
        yield biases, gains, records[:, 8 : 8 + layer.fan_in].view(np.int8), table
    assert len(rest) == 0


def extract(placed, weights, images):
    """A row of bytes for each image."""
    values = np.asarray(images, np.int64).reshape(-1, *placed[0].takes)
    for layer, block in zip(placed, blocks(placed, weights), strict=True):
        result = np.zeros((len(values), *layer.gives), np.int64)
        rows, columns = layer.size
        for y, x in np.ndindex(layer.gives[:2]):
            window = values[:, y * layer.stride :, x * layer.stride :][:, :rows, :columns]
            if block is None:
                result[:, y, x] = window.max(axis=(1, 2))
                continue
            biases, gains, kernels, table = block
            sums = (window.reshape(len(values), -1) @ kernels.T + biases).astype(np.int32)
            levels = (sums.astype(np.int64) * gains // 2**24).clip(0, 255)
            result[:, y, x] = table[levels] if len(table) else levels
        values = result
    return values.reshape(len(values), -1).astype(np.uint8)
