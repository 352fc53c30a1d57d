"""The colours of weights, their legend, and pictures of two pixels to a cell.

A cell of a picture is a private-use character that names its two shades. So a row passes through
Textual as one segment, and the terminal's filter draws it with whatever the terminal has.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from rich.segment import Segment

from tuiconsole.ui import theme
from tuiconsole.ui.cells import Row, figure, ink, muted, width_of

Pixels = NDArray[np.int_]  # places on the scale, or BLANK
Shading = Callable[[NDArray[np.floating], float], Pixels]
BLANK = -1
LEGEND_BAR = "━"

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


SCALE = [*reversed(_ramp(_NEGATIVE)), theme.SURFACE, *_ramp(_POSITIVE)]
ZERO = len(SCALE) // 2

_FIRST_CODE, _CODES = 0x100000, len(SCALE) + 1
_SLACK = 0.75


def shades(weights: NDArray[np.floating], scale: float) -> Pixels:
    return np.asarray(np.rint(_places(weights, scale)), np.int_)


def _places(weights: NDArray[np.floating], scale: float) -> NDArray[np.floating]:
    """By square root, or a few large weights would leave all the others dark."""
    levels = np.nan_to_num(weights / (scale or 1)).clip(-1, 1)
    return np.asarray((np.sign(levels) * np.sqrt(np.abs(levels)) + 1) * ZERO)


class Steady:
    """Shades that stay until their weight has clearly left them: flicker is what costs bytes."""

    def __init__(self) -> None:
        self._shown: Pixels = np.zeros(0, np.int_)

    def __call__(self, weights: NDArray[np.floating], scale: float) -> Pixels:
        places = _places(weights, scale)
        pixels: Pixels = np.rint(places).astype(np.int_)
        if pixels.shape == self._shown.shape:
            pixels = np.where(np.abs(places - self._shown) < _SLACK, self._shown, pixels)
        self._shown = pixels
        return pixels


def stretched(pixels: Pixels, rows: int, columns: int) -> Pixels:
    down, across = (
        np.arange(wanted) * held // wanted
        for wanted, held in zip((rows, columns), pixels.shape, strict=True)
    )
    return np.asarray(pixels[np.ix_(down, across)], np.int_)


def painted(pixels: Pixels) -> list[Row]:
    if len(pixels) % 2:
        pixels = np.vstack([pixels, np.full_like(pixels[:1], BLANK)])
    codes = (_FIRST_CODE + (pixels[::2] - BLANK) * _CODES + pixels[1::2] - BLANK).astype("<u4")
    return [[Segment(line.tobytes().decode("utf-32-le"), ink("").style)] for line in codes]


def pixels_in(character: str) -> tuple[int, int] | None:
    """The upper and the lower, if it is a cell of a picture."""
    upper, lower = divmod(ord(character) - _FIRST_CODE, _CODES)
    return (upper + BLANK, lower + BLANK) if 0 <= upper < _CODES else None


class Scale:
    """The weight that gets the lightest shade: the largest one, unless it has been locked."""

    def __init__(self) -> None:
        self.locked, self._reach = False, 0.0

    def of(self, largest: float) -> float:
        if not self.locked:
            self._reach = largest
        return self._reach

    def toggle(self) -> None:
        self.locked = not self.locked and 0 < self._reach < np.inf

    def stretch(self, factor: float) -> None:
        if 1e-30 < self._reach * factor < 1e30:
            self.locked, self._reach = True, self._reach * factor

    def legend(self, width: int, if_zero: str) -> Row:
        if not self._reach:
            return [muted(if_zero)]
        lock = [ink("locked ", theme.ORANGE)] if self.locked else []
        return lock + legend(self._reach, width - width_of(lock))


def legend(scale: float, width: int) -> Row:
    low, high = muted(f"-{figure(scale)} "), muted(f" +{figure(scale)}")
    side = max(1, (width - width_of([low, high]) - 3) // 2)
    bar = [ink(LEGEND_BAR, SCALE[shade]) for shade in shades(np.linspace(-1, 1, 2 * side), 1)]
    return [low, *bar[:side], muted(" 0 "), *bar[side:], high]
