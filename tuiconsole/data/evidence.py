"""What one file's values prove about their unit. None means that they prove nothing."""

import numpy as np
from numpy.typing import NDArray

from tuiconsole.data.quantities import SCALES
from tuiconsole.data.readings import Readings
from tuiconsole.data.timing import typical_step

_FASTEST_RAD_S = 70  # 4,000 deg/s, the widest range of common gyroscopes
_FASTEST_HZ = 8000
_TILT_SPAN_MS = 200
_UNIX_MS = (1e12, 4e12)  # the years 2001 to 2096

# Standard deviations between which walking and running lie.
_SLOWEST_GAIT_RAD_S = 0.5
_FASTEST_GAIT_RAD_S = 6
_GAIT_G = 0.2


def time_unit(readings: Readings) -> str | None:
    """The unit that gives a rate at which an IMU could run, or a date of our time."""
    times = readings.times
    if times is None or (step := typical_step(times)) is None:
        return None
    step *= float(np.mean(times[1:] > times[:-1]))  # A coarse clock stamps several rows alike.
    if step < 1000 / _FASTEST_HZ:
        return "s"
    if 1 < step <= 1000:
        return "ms"
    for unit in ("us", "ns"):
        if step > 1000 and _UNIX_MS[0] < times[0] * SCALES["time"][unit] < _UNIX_MS[1]:
            return unit
    if step > 1000 and readings.channels_of("acc") + readings.channels_of("gyr"):
        return "us" if step < 1e6 else "ns"
    return None


def acceleration_unit(readings: Readings) -> str | None:
    """The unit in which a constant pull, or a steady one that turns, is 1 g."""
    axes = readings.axes("acc")
    pull = np.linalg.norm(axes.mean(axis=0, dtype=np.float64))
    magnitudes = np.sort(np.linalg.norm(axes, axis=1))
    low, middle, high = magnitudes[np.array([1, 5, 9]) * len(axes) // 10]
    for unit, scale in SCALES["acc"].items():
        constant = 0.75 < pull * scale < 1.3 and middle * scale < 2.5
        steady = low * scale > 0.7 and high * scale < 1.4
        # One axis may catch a tenth of gravity, which in m/s2 looks like 1 g.
        if (constant or steady) and (unit != "g" or axes.shape[1] == 3):
            return unit
    return None


def rotation_unit(readings: Readings) -> str | None:
    """The unit in which the gyroscope explains how gravity turns. Needs times in ms."""
    rotation = readings.axes("gyr")
    peak = np.sort(np.abs(rotation), axis=None)[rotation.size * 99 // 100]
    if peak > 100 * _FASTEST_RAD_S:
        return "mdps"
    if peak > _FASTEST_RAD_S:
        return "deg/s"
    step = None if readings.times is None else typical_step(readings.times)
    if step is None or rotation.shape[1] < 3 or len(readings.channels_of("acc")) < 3:
        return None
    radians_per_unit = _fit_to_tilt(readings.axes("acc"), rotation, step)
    return "rad/s" if radians_per_unit is not None and 0.5 < radians_per_unit < 2 else None


def could_be_radians(readings: Readings) -> bool:
    """Whether lively motion comes with smooth turns that would be implausibly slow in deg/s."""
    if not readings.channels_of("acc"):
        return False
    rotation = readings.axes("gyr")
    variance = rotation.var(axis=0).sum()
    return bool(
        _SLOWEST_GAIT_RAD_S**2 < variance < _FASTEST_GAIT_RAD_S**2
        and np.square(np.diff(rotation, axis=0)).sum() < variance * len(rotation)
        and np.linalg.norm(readings.axes("acc"), axis=1).std() > _GAIT_G
    )


def _fit_to_tilt(
    acceleration: NDArray[np.float32], rotation: NDArray[np.float32], step_ms: float
) -> float | None:
    """Gravity g, seen from a sensor that turns at w, moves at g x w. Fits the factor between."""
    span = max(1, round(_TILT_SPAN_MS / step_ms))
    blocks = len(rotation) // span
    if blocks < 10:
        return None
    gravity, turn = (
        values[: blocks * span].reshape(blocks, span, 3).mean(axis=1, dtype=np.float64)
        for values in (acceleration, rotation)
    )
    seen = np.diff(gravity, axis=0)
    turn = (turn[1:] + turn[:-1]) / 2
    expected = np.cross(gravity[1:] + gravity[:-1], turn) * (span * step_ms / 2000)
    agreement, expected_power = (seen * expected).sum(), np.square(expected).sum()
    # The bar for the correlation rises in short files, where chance could reach it.
    bar = max(0.5, 3 / np.sqrt(blocks + 2))
    if agreement <= bar * np.sqrt(expected_power * np.square(seen).sum()):
        return None
    return float(agreement / expected_power)
