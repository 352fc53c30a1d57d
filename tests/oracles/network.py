"""A network's forward pass in float64, and gradients by finite differences: no backpropagation."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

ACTIVATIONS = {
    "linear": lambda z: z,
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "softmax": lambda z: np.exp(z - z.max()) / np.exp(z - z.max()).sum(),
}


def scaled(model, x):
    x = np.asarray(x, float).reshape(model.shape)
    return (x - np.array(model.network.input_offset)) * np.array(model.network.input_scale)


def forward(model, parameters, x):
    values, used = scaled(model, x), 0
    for layer in model.layers:
        if layer.kind == "dense":
            patches = values.reshape(1, 1, -1)
        else:
            windows = sliding_window_view(values, layer.size, (0, 1))
            windows = windows[:: layer.stride, :: layer.stride].transpose(0, 1, 3, 4, 2)
            if layer.kind == "pool":
                values = windows.max(axis=(2, 3))
                continue
            patches = windows.reshape(*windows.shape[:2], -1)
        units, inputs = layer.gives[2], patches.shape[2]
        weights = parameters[used : used + units * inputs].reshape(units, inputs)
        biases = parameters[used + weights.size : used + weights.size + units]
        used += weights.size + units
        values = ACTIVATIONS[layer.activation](patches @ weights.T + biases)
    assert used == len(parameters)
    return values.ravel()


def loss(model, parameters, x, label):
    output = forward(model, parameters, x)
    target = np.eye(len(output))[label] if model.classifies else scaled(model, x).ravel()
    if model.network.loss == "mse":
        return np.mean((output - target) ** 2)
    if model.network.loss == "cross-entropy":
        return -np.log(output[label])
    return -np.mean(target * np.log(output) + (1 - target) * np.log(1 - output))


def gradient(model, parameters, xs, labels, step=1e-6):
    """Of the mean loss over the examples."""
    parameters = np.asarray(parameters, float)

    def mean_loss(at):
        return np.mean([loss(model, at, x, label) for x, label in zip(xs, labels, strict=True)])

    here = mean_loss(parameters)
    return (
        np.array([mean_loss(parameters + step * e) - here for e in np.eye(len(parameters))]) / step
    )
