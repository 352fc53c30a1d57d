"""A network's forward pass in float64, and gradients by finite differences: no backpropagation."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

ACTIVATIONS = {
    "linear": lambda z: z,
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "softmax": lambda z: (e := np.exp(z - z.max(-1, keepdims=True))) / e.sum(-1, keepdims=True),
}


def scaled(model, x):
    x = np.asarray(x, float).reshape(model.shape)
    return (x - np.array(model.network.input_offset)) * np.array(model.network.input_scale)


def forward(model, parameters, x):
    """`parameters` may have a row for each of many networks, and then so has the result."""
    values, used, many = scaled(model, x), 0, parameters.shape[:-1]
    for layer in model.layers:
        if layer.kind == "dense":
            patches = values.reshape(*values.shape[:-3], 1, 1, -1)
        else:
            windows = sliding_window_view(values, layer.size, (-3, -2))
            windows = np.moveaxis(windows[..., :: layer.stride, :: layer.stride, :, :, :], -3, -1)
            if layer.kind == "pool":
                values = windows.max(axis=(-3, -2))
                continue
            patches = windows.reshape(*windows.shape[:-3], -1)
        units, inputs = layer.gives[2], patches.shape[-1]
        end = used + units * inputs
        weights = parameters[..., used:end].reshape(*many, 1, units, inputs)
        biases = parameters[..., end : (used := end + units)].reshape(*many, 1, 1, units)
        values = ACTIVATIONS[layer.activation](patches @ weights.mT + biases)
    assert used == parameters.shape[-1]
    return values.reshape(*many, -1)


def loss(model, parameters, x, label):
    output = forward(model, parameters, x)
    target = np.eye(output.shape[-1])[label] if model.classifies else scaled(model, x).ravel()
    if model.network.loss == "mse":
        return np.mean((output - target) ** 2, -1)
    if model.network.loss == "cross-entropy":
        return -np.log(output[..., label])
    return -np.mean(target * np.log(output) + (1 - target) * np.log(1 - output), -1)


def gradient(model, parameters, xs, labels, step=1e-6):
    """Of the mean loss over the examples."""
    parameters, count = np.asarray(parameters, float), len(parameters)

    def mean_loss(at):
        return np.mean([loss(model, at, x, label) for x, label in zip(xs, labels, strict=True)], 0)

    nudges = (step * np.eye(min(64, count - at), count, at) for at in range(0, count, 64))
    nudged = np.concatenate([mean_loss(parameters + rows) for rows in nudges])
    return (nudged - mean_loss(parameters)) / step
