"""The colours of weights, their legend, and pictures of two pixels to a cell."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from rich.segment import Segment

from tuiconsole.ui import theme
from tuiconsole.ui.cells import Row, figure, ink, muted, width_of

Pixels = NDArray[np.int_]  # places on the scale, or BLANK
BLANK = -1

# Blue against orange stays apart under every common colour blindness; lightness gives the size.
_NEGATIVE = (theme.SURFACE, "#1d5fa8", "#4aa3f0", "#c4e6ff")
_POSITIVE = (theme.SURFACE, "#9c4a16", "#f08c2e", "#ffe2ad")
_STEPS_BETWEEN_STOPS = 5


def _ramp(stops: Sequence[str]) -> list[str]:
    return [
        theme.blend(stops[index], stops[index + 1], step / _STEPS_BETWEEN_STOPS)
        for index in range(len(stops) - 1)
        for step in range(1, _STEPS_BETWEEN_STOPS + 1)
    ]


_SCALE = [*reversed(_ramp(_NEGATIVE)), theme.SURFACE, *_ramp(_POSITIVE)]
_ZERO = len(_SCALE) // 2


def shades(weights: NDArray[np.floating], scale: float) -> Pixels:
    """By square root, or a few large weights would leave all the others dark."""
    levels = np.nan_to_num(weights / (scale or 1)).clip(-1, 1)
    steps = np.rint(np.sign(levels) * np.sqrt(np.abs(levels)) * _ZERO)
    return np.asarray(steps + _ZERO, np.int_)


def stretched(pixels: Pixels, rows: int, columns: int) -> Pixels:
    down, across = (
        np.arange(wanted) * held // wanted
        for wanted, held in zip((rows, columns), pixels.shape, strict=True)
    )
    return np.asarray(pixels[np.ix_(down, across)], np.int_)


def painted(pixels: Pixels) -> list[Row]:
    lines = pixels.tolist() + [[BLANK] * pixels.shape[1]] * (len(pixels) % 2)
    return [list(map(_cell, *lines[y : y + 2])) for y in range(0, len(lines), 2)]


def legend(scale: float, width: int) -> Row:
    low, high = muted(f"-{figure(scale)} "), muted(f" +{figure(scale)}")
    side = max(1, (width - width_of([low, high]) - 3) // 2)
    bar = [ink("━", _SCALE[shade]) for shade in shades(np.linspace(-1, 1, 2 * side), 1)]
    return [low, *bar[:side], muted(" 0 "), *bar[side:], high]


@cache
def _cell(upper: int, lower: int) -> Segment:
    behind = None if lower == BLANK else _SCALE[lower]
    if upper == lower:
        return ink(" ", on=behind)
    return ink("▄", _SCALE[lower]) if upper == BLANK else ink("▀", _SCALE[upper], on=behind)
