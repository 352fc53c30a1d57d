"""TIFeD's published federation, written out with the NumPy oracle."""

import numpy as np
from oracles.dfa import Dfa

from tuiconsole.data.splits import deal_examples


def noise(path, count):
    random = np.random.default_rng(5)
    x, y = random.integers(0, 256, (count, 28, 28), np.uint8), np.arange(count) % 10
    x[np.arange(count), 2 * y] = 255
    np.savez(path, x=x, y=y)
    return x, y


def published_scheme(x, y, boards, layers, average, units=200, seed=1):
    """Buffers of 50, batches of 25, 5 epochs, lr_inv 2048 and the truncated mean."""
    hands = deal_examples(y, len(x), boards, None, seed)
    workers = [Dfa(seed, 784, [(units, 256, 0), (10, 256, 0)]) for _ in hands]
    averages = 0

    def layer_of(board):
        return {"all": None, "fixed": board % 2, "single": (board + averages) % 2}[layers]

    def merge():
        nonlocal averages
        parts = []
        for layer, span in enumerate([slice(785 * units), slice(785 * units, None)]):
            group = [w for board, w in enumerate(workers) if layer_of(board) in (None, layer)]
            total = sum(worker.parameters[span].astype(np.int64) for worker in group)
            parts.append(np.sign(total) * (np.abs(total) // len(group)))
        for worker in workers:
            worker.parameters = np.concatenate(parts).astype(np.int16)
        averages += 1

    for buffer in range(0, len(hands[0]), 50):
        for epoch in range(5):
            for batch in (0, 25):
                for board, (worker, hand) in enumerate(zip(workers, hands, strict=True)):
                    chosen = hand[buffer + batch : buffer + batch + 25]
                    rates = [2048 * (layer_of(board) in (None, layer)) for layer in (0, 1)]
                    worker.train(x[chosen], y[chosen], rates)
                if average == "batch" or (batch and (average == "epoch" or epoch == 4)):
                    merge()
    return workers[0], averages
