"""The echo state models of docs/posture.md in plain float64 NumPy, to check boards against."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

OTHER, ACCELEROMETER, GYROSCOPE, MAGNETOMETER = range(4)
KIND_BY_PREFIX = {"acc": ACCELEROMETER, "gyr": GYROSCOPE, "mag": MAGNETOMETER}
MEAN_UNIT = {ACCELEROMETER: 0.5, GYROSCOPE: 30.0, MAGNETOMETER: 200.0}
DEVIATION_UNIT = {ACCELEROMETER: 1.0, GYROSCOPE: 100.0, MAGNETOMETER: 100.0}
REST_VARIANCE = 0.05**2
FEATURE_LIMIT = 8.0
UNSEEN_MARGIN = 16.0


class Random:
    """The boards' generator."""

    def __init__(self, seed: int) -> None:
        self._state = seed

    def next(self) -> int:
        self._state = x = (self._state + 0x9E3779B9) % 2**32
        x = (x ^ x >> 16) * 0x85EBCA6B % 2**32
        x = (x ^ x >> 13) * 0xC2B2AE35 % 2**32
        return x ^ x >> 16

    def uniform(self, *shape: int) -> Array:
        """Numbers in [-1, 1), drawn row by row."""
        draws = np.array([self.next() >> 8 for _ in range(int(np.prod(shape)))], dtype=float)
        return np.asarray(draws.reshape(shape) / 2**23 - 1)


def features(window: Array, kinds: Sequence[int], feature_set: str, rate_hz: float) -> Array:
    """The features of one window of samples x channels."""
    means, deviations = window.mean(axis=0), window.std(axis=0)
    if feature_set == "raw":
        return np.column_stack([means, deviations]).ravel()
    values: list[float] = []
    accelerometer = _axes(window, kinds, ACCELEROMETER)
    if accelerometer is not None:
        gravity = accelerometer.mean(axis=0)
        up = gravity / np.sqrt(gravity @ gravity + 1e-4)
        if feature_set == "gait":
            values += _gait(accelerometer, _axes(window, kinds, GYROSCOPE), up, rate_hz)
        values += list(3 * up**2 - 1)
    for kind, mean in zip(kinds, means, strict=True):
        values.append(mean / MEAN_UNIT[kind] if kind else np.sign(mean) * np.log1p(abs(mean)))
    for kind, sd in zip(kinds, deviations, strict=True):
        values.append(_level(sd / DEVIATION_UNIT[kind]) if kind else np.log(sd + 0.01) / 2)
    return np.array(values).clip(-FEATURE_LIMIT, FEATURE_LIMIT)


def _axes(window: Array, kinds: Sequence[int], kind: int) -> Array | None:
    columns = [column for column, found in enumerate(kinds) if found == kind][:3]
    return window[:, columns] / DEVIATION_UNIT[kind] if len(columns) == 3 else None


def _level(amplitude: float) -> float:
    return float(np.log(amplitude + 0.01) + 2.5) / 1.5


def _standardised(x: Array) -> Array:
    return np.asarray((x - x.mean(axis=0)) / np.sqrt(x.var(axis=0).sum() + REST_VARIANCE))


def _correlation(later: Array, earlier: Array, lag: int) -> float:
    overlap = len(later) - lag
    return float(np.sum(_standardised(later)[lag:] * _standardised(earlier)[:overlap])) / overlap


def _shape(x: Array) -> list[float]:
    skew = np.mean(_standardised(x) ** 3)
    roughness = (np.mean(np.diff(x) ** 2) + REST_VARIANCE / 4) / (x.var() + REST_VARIANCE)
    return [_level(x.std()), 2 * x.std(), skew / np.hypot(1, skew / 2), np.log(roughness) / 2 + 0.7]


def _gait(accelerometer: Array, gyroscope: Array | None, up: Array, rate_hz: float) -> list[float]:
    def lag(milliseconds: int) -> int:
        return min(max(int(milliseconds * rate_hz / 1000 + 0.5), 1), len(accelerometer) * 3 // 5)

    def split(vectors: Array) -> tuple[Array, Array]:
        return vectors @ up, np.linalg.norm(vectors - np.outer(vectors @ up, up), axis=1)

    def coupling(a: Array, b: Array) -> list[float]:
        lead = _correlation(a, b, lag(100)) - _correlation(b, a, lag(100))
        return [2 * _correlation(a, b, 0), 2 * lead]

    def rhythm(vectors: Array) -> list[float]:
        return [2 * _correlation(vectors, vectors, lag(ms)) for ms in (80, 160, 320, 640)]

    bounce, sway = split(accelerometer)
    repeats = {k: _correlation(bounce, bounce, k) for k in range(lag(300), lag(1500) + 1)}
    period = max(repeats, key=repeats.__getitem__)
    strength = max(repeats[period], 0.0)
    values = _shape(bounce) + _shape(sway) + coupling(bounce, sway) + rhythm(accelerometer)
    values += [2 * strength - 1, strength * (2.5 * period / lag(1500) - 1.5)]
    if gyroscope is not None:
        yaw, swing = split(gyroscope)
        values += [_level(abs(yaw.mean())), _level(yaw.std()), *_shape(swing)]
        values += coupling(bounce, swing) + coupling(sway, swing) + rhythm(gyroscope)
    return values


def _orthonormal(matrix: Array) -> Array:
    """Makes the rows orthonormal, in groups of as many as there are columns."""
    groups = []
    for start in range(0, len(matrix), matrix.shape[1]):
        q, r = np.linalg.qr(matrix[start : start + matrix.shape[1]].T)
        groups.append((q * np.sign(np.diag(r))).T)
    return np.vstack(groups)


def solve_ridge(h: Array, labels: Any, classes: int, ridge: float, discriminant: bool) -> Array:
    """Weights (classes x width) from states whose last column is 1."""
    seen = np.unique(labels)
    weights = np.zeros((classes, h.shape[1]))
    if discriminant:
        x = h[:, :-1]
        means = np.array([x[labels == label].mean(axis=0) for label in seen])
        residuals = x - means[np.searchsorted(seen, labels)]
        covariance = residuals.T @ residuals / len(x) + ridge * np.eye(x.shape[1])
        slopes = np.linalg.solve(covariance, (means - x.mean(axis=0)).T).T
        offsets = -np.sum(slopes * (means + x.mean(axis=0)), axis=1) / 2
        weights[seen] = np.column_stack([slopes, offsets])
    else:
        gram = h.T @ h + ridge * len(h) * np.eye(h.shape[1])
        weights[seen] = np.linalg.solve(gram, h.T @ (labels[:, None] == seen)).T
    unseen = np.setdiff1d(np.arange(classes), seen)
    weights[unseen] = weights[seen].mean(axis=0)
    weights[unseen, -1] -= UNSEEN_MARGIN
    return weights


class EchoState:
    """One board's model, built from a model file's table. Keywords override the file."""

    def __init__(
        self,
        model: Mapping[str, Any],
        *,
        seed: int | None = None,
        channels: Sequence[str] | None = None,
        classes: int | None = None,
    ) -> None:
        self._model = model
        self._settings = settings = model["echo_state"]
        self._ridge = settings["readout"] == "ridge"
        self._classes = classes or len(model["labels"])
        names = channels or model["channels"]
        self._kinds = [KIND_BY_PREFIX.get(name[:3].lower(), OTHER) for name in names]

        neurons = settings["neurons"]
        inputs = len(self.features(np.zeros((model["window"], len(names)))))
        random = Random(model["seed"] if seed is None else seed)
        shaped = _orthonormal if settings["orthogonal"] else np.asarray
        self._input_weights = settings["input_gain"] * shaped(random.uniform(neurons, inputs))
        self._recurrent = settings["recurrent_gain"] * shaped(random.uniform(neurons, neurons))
        self._biases = settings["bias"] * random.uniform(neurons)

        self.ema = np.zeros(inputs)
        self.width = neurons + min(settings["direct"], inputs) + self._ridge
        self._sgd_weights = np.zeros((self._classes, self.width))
        self._states: list[Array] = []
        self._labels: list[int] = []

    def features(self, window: Array) -> Array:
        return features(window, self._kinds, self._settings["features"], self._model["rate_hz"])

    def states(self, samples: Array, learning: bool = False) -> Array:
        """The readout's input for each window of samples x channels, from a reset state."""
        settings, window = self._settings, self._model["window"]
        state = np.zeros(self.width - self._ridge)
        rows = []
        for start in range(0, len(samples) - window + 1, self._model["hop"]):
            u = self.features(np.asarray(samples[start : start + window], dtype=float))
            if learning:
                self.ema += settings["ema_rate"] * (u - self.ema)
            u = u - self.ema
            drive = self._input_weights @ u + self._recurrent @ state[: settings["neurons"]]
            target = np.concatenate([np.tanh(drive + self._biases), u[: settings["direct"]]])
            leak = 1.0 if self._ridge and start == 0 else settings["leak"]
            state = (1 - leak) * state + leak * target
            rows.append(np.append(state, 1.0) if self._ridge else state)
        return np.array(rows).reshape(-1, self.width)

    def train(self, take: Array, label: int) -> None:
        """Learns from one take of samples x channels."""
        for h in self.states(take, learning=True):
            if self._ridge:
                self._states.append(h)
                self._labels.append(label)
            else:
                scores = self._sgd_weights @ h
                odds = np.exp(scores - scores.max())
                error = np.eye(self._classes)[label] - odds / odds.sum()
                self._sgd_weights += self._settings["learning_rate"] * np.outer(error, h)

    def weights(self) -> Array:
        """The readout, classes x width."""
        if not self._states:
            return self._sgd_weights.copy()
        ridge, discriminant = self._settings["ridge"], self._settings.get("discriminant", False)
        states, labels = np.array(self._states), np.array(self._labels)
        return solve_ridge(states, labels, self._classes, ridge, discriminant)

    def predict(self, recording: Array) -> NDArray[np.intp]:
        """The class of each window of a recording."""
        return np.asarray(np.argmax(self.states(recording) @ self.weights().T, axis=1))
