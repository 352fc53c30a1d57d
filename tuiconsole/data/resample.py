"""Changes the rate of evenly spaced samples, by windowed-sinc interpolation."""

from functools import lru_cache
from math import ceil

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

# Together these keep 75% of the lower rate's band, and damp what would alias by 60 dB.
_HALF_WIDTH = 16
_KAISER_BETA = 6.0
_CUTOFF = 0.87

_PHASES = 512
_CHUNK_VALUES = 500_000


def resample(samples: NDArray[np.float32], from_hz: float, to_hz: float) -> NDArray[np.float32]:
    """Samples at `to_hz`, starting at the same instant."""
    stride = from_hz / to_hz
    kernels = _kernels(max(stride, 1.0))
    phases, taps = len(kernels) - 1, kernels.shape[1]
    positions = np.arange(int((len(samples) - 1) / stride + 1e-6) + 1) * stride
    starts = positions.astype(np.intp)
    phase = np.rint((positions - starts) * phases).astype(np.intp)

    # An odd mirror continues a slope, but would let an end's fast wiggles through the filter.
    padding = ((0, 0), (taps // 2 - 1, taps // 2))
    padded = np.pad(samples.T, padding, "reflect", reflect_type="even" if stride > 1 else "odd")
    windows = sliding_window_view(np.ascontiguousarray(padded), taps, axis=1)

    result = np.empty((len(positions), samples.shape[1]), np.float32)
    chunk = max(1, _CHUNK_VALUES // (taps * samples.shape[1]))
    for first in range(0, len(result), chunk):
        part = slice(first, first + chunk)
        result[part] = np.einsum("crt,rt->rc", windows[:, starts[part]], kernels[phase[part]])
    return result


@lru_cache(maxsize=4)
def _kernels(stretch: float) -> NDArray[np.float32]:
    """One row of weights for each fraction of a sample, from 0 to 1."""
    half = ceil(_HALF_WIDTH * stretch)
    fractions = np.linspace(0, 1, ceil(_PHASES / stretch) + 1)
    offsets = np.arange(1 - half, half + 1) - fractions[:, None]
    window = np.i0(_KAISER_BETA * np.sqrt(1 - np.square(offsets / half)))
    weights = window * np.sinc(offsets * (_CUTOFF / stretch if stretch > 1 else 1))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
