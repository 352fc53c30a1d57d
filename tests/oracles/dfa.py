"""Integer direct feedback alignment in plain NumPy, to check boards against bit for bit."""

from itertools import pairwise
from math import isqrt

import numpy as np
from oracles.esn import Random


def product(a, b):
    """Exact: every sum that a valid model can make is under 2**53."""
    return (a.astype(np.float64) @ b.astype(np.float64)).astype(np.int64)


def activate(v):
    """The outputs and their inverse slopes."""
    pieces = [v < -127, v <= -75, v <= -32, v <= 31, v <= 74, v <= 127]
    outputs = np.select(pieces, [-127, v // 4 - 88, v - 32, 2 * v, v + 32, v // 4 + 88], 128)
    return outputs, np.select(pieces, [128, 8, 2, 1, 2, 8], 128)


class Dfa:
    """`layers` holds (units, divisor, feedback). `parameters` is flat, and may be replaced."""

    def __init__(self, seed, inputs, layers, input_zero=128, target=16, nearest=False):
        self.input_zero, self.target, self.nearest = input_zero, target, nearest
        self.widths = [inputs, *(units for units, _, _ in layers)]
        self.divisors = [divisor for _, divisor, _ in layers]
        count = sum((fan_in + 1) * units for fan_in, units in pairwise(self.widths))
        self.parameters = np.zeros(count, np.int16)
        random, classes = Random(seed), self.widths[-1]
        self.feedback = []
        for units, _, feedback in layers[:-1]:
            r = feedback or isqrt(12 * 32767 // (classes + units))
            draws = [random.next() % (2 * r) - r for _ in range(classes * units)]
            self.feedback.append(np.reshape(draws, (classes, units)))

    def outputs(self, x):
        return self._forward(x)[0][-1]

    def predict(self, x):
        return self.outputs(x).argmax(axis=1)

    def squared_errors(self, x, y):
        return (self._errors(self.outputs(x), y) ** 2).sum(axis=1)

    def train(self, x, y, rate_divisors):
        """One mini-batch. Gives how many were right, and the squared error, before the update."""
        values, slopes = self._forward(x)
        errors = self._errors(values[-1], y)
        signals = [*(product(errors, feedback) for feedback in self.feedback), errors]
        updated = []
        for (weights, biases), inputs, signal, slope, rate in zip(
            self._layers(), values[:-1], signals, slopes, rate_divisors, strict=True
        ):
            if rate:
                deltas = self._divide(signal, slope)
                weights = weights - self._divide(product(deltas.T, inputs), int(rate))
                biases = biases - self._divide(deltas.sum(axis=0), int(rate))
            updated += [weights.ravel(), biases]
        self.parameters = np.concatenate(updated).clip(-32768, 32767).astype(np.int16)
        return int((values[-1].argmax(axis=1) == y).sum()), int((errors**2).sum())

    def _divide(self, a, d):
        return (a + d // 2) // d if self.nearest else a // d

    def _errors(self, outputs, y):
        return outputs - self.target * np.eye(self.widths[-1], dtype=np.int64)[np.asarray(y)]

    def _layers(self):
        rest = np.asarray(self.parameters)
        for fan_in, units in pairwise(self.widths):
            weights, biases, rest = np.split(rest, [units * fan_in, units * (fan_in + 1)])
            yield weights.reshape(units, fan_in), biases

    def _forward(self, x):
        """The input and each layer's outputs; each layer's inverse slopes."""
        values = [np.asarray(x, np.int64).reshape(-1, self.widths[0]) - self.input_zero]
        slopes = []
        for (weights, biases), divisor in zip(self._layers(), self.divisors, strict=True):
            sums = product(values[-1], weights.T) + biases
            outputs, slope = activate(self._divide(sums, divisor * weights.shape[1]))
            values.append(outputs)
            slopes.append(slope)
        return values, slopes
