"""Lays convolution kernels out as tiles."""

import math

import numpy as np

from tuiconsole.ui.shades import BLANK, Pixels

Kernel = tuple[int, int, int]  # rows, columns and input channels

_LARGEST_ZOOM = 8


def capacity(kernel: Kernel, height: int, width: int, zoom: int = 1) -> int:
    """How many tiles a picture of this many pixels holds."""
    return math.prod(_grid(kernel, height, width, zoom))


def tiled(kernels: Pixels, kernel: Kernel, height: int, width: int) -> Pixels:
    """All the kernels as large as they fit, or else the first of them."""
    zooms = range(_LARGEST_ZOOM, 1, -1)
    zoom = next((z for z in zooms if capacity(kernel, height, width, z) >= len(kernels)), 1)
    down, across = _grid(kernel, height, width, zoom)
    kernels = kernels[: down * across]
    down = math.ceil(len(kernels) / across)
    across = math.ceil(len(kernels) / down)  # so that the last row is about as full as the others
    picture = np.full((height, width), BLANK)
    gap = _gap(kernel)
    for index, weights in enumerate(kernels):
        tile = _tile(weights, kernel, zoom)
        tall, wide = tile.shape
        # Even rows of pixels start a cell, which terminals draw without seams.
        top = index // across * min(tall + 2 - tall % 2, (height - tall) // max(1, down - 1))
        left = index % across * min(wide + gap + 1, (width - wide) // max(1, across - 1))
        picture[top : top + tall, left : left + wide] = tile
    return picture


def _tile(weights: Pixels, kernel: Kernel, zoom: int) -> Pixels:
    """Channels lie side by side. Those of a kernel along time, one column each, need no gaps."""
    planes = weights.reshape(kernel).transpose(0, 2, 1).repeat(zoom, 0).repeat(zoom, 2)
    if kernel[1] == 1:
        return planes.reshape(len(planes), -1)
    apart = np.pad(planes, ((0, 0), (0, 0), (0, 1)), constant_values=BLANK)
    return apart.reshape(len(planes), -1)[:, :-1]


def _gap(kernel: Kernel) -> int:
    """Wider between kernels than between the channels of one."""
    return 3 if min(kernel[1:]) > 1 else 1


def _grid(kernel: Kernel, height: int, width: int, zoom: int) -> tuple[int, int]:
    tall, wide = _tile(np.zeros(kernel, np.int_), kernel, zoom).shape
    return (height + 1) // (tall + 1), (width + _gap(kernel)) // (wide + _gap(kernel))
