"""What a column's name says: `Accel_X (m/s^2)` is channel accX in m/s2."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from tuiconsole.data.labels import MISSING
from tuiconsole.data.quantities import unit_named

TIME = "timestamp"
IMU_CHANNELS = tuple(sensor + axis for sensor in ("acc", "gyr", "mag") for axis in "XYZ")

_GAP = r"[\W_]*"
_ACCELERATION = "acceleration|accelerometer|accel|accl|acc"
_ROTATION = f"gyroscope|gyro|gyr|rotation{_GAP}rate|angular{_GAP}(?:velocity|rate)"
_MAGNETISM = f"magnetometer|magnetic{_GAP}field|magnetic|magnet|magn|mag"


def _with_axis(sensor: str, letter: str = "") -> list[str]:
    before = f"{sensor}|{letter}" if letter else sensor
    return [
        f"(?:{before}){_GAP}(?P<axis>[xyz])(?:{_GAP}axis)?",
        f"(?P<axis>[xyz])(?:{_GAP}axis)?{_GAP}(?:{sensor})",
    ]


# Where several columns name one channel, the earliest pattern wins.
_PATTERNS = [
    (quantity, re.compile(f"{_GAP}(?:{pattern})(?P<rest>.*)", re.IGNORECASE))
    for quantity, patterns in [
        ("time", [f"time{_GAP}stamp", f"(?:elapsed{_GAP})?time(?:{_GAP}elapsed)?"]),
        ("time", [f"(?P<unit>seconds|millis|micros|ms)(?:{_GAP}elapsed)?"]),
        ("time", [f"elapsed|epoch|date{_GAP}time|ts", "t(?![a-z])"]),
        ("acc", _with_axis(_ACCELERATION, "a")),
        ("acc", _with_axis(f"(?:user|linear|lin){_GAP}(?:{_ACCELERATION})")),
        ("gyr", _with_axis(_ROTATION, "g")),
        ("mag", _with_axis(_MAGNETISM, "m")),
    ]
    for pattern in patterns
]
_BRACKETED = re.compile(r"\s*[(\[].*[)\]]\s*")


@dataclass(frozen=True)
class Column:
    name: str  # TIME, one of IMU_CHANNELS, or any other name as written
    quantity: str | None = None
    unit: str | None = None
    rank: int = 0
    remark: str = ""  # what stands in the place of a unit, if that is no known one

    @property
    def key(self) -> str:
        return self.name.casefold()

    @property
    def stated_unit(self) -> str:
        """As written, unless it is a known one. Empty for such as `-` and `N/A`."""
        says_nothing = self.remark.lower() in MISSING or not any(map(str.isalpha, self.remark))
        return self.unit or ("" if says_nothing else self.remark)


@lru_cache(maxsize=1024)
def identify(heading: str) -> Column:
    heading = " ".join(unicodedata.normalize("NFC", heading).split())
    plain = unicodedata.normalize("NFKC", heading)
    for rank, (quantity, pattern) in enumerate(_PATTERNS):
        if match := pattern.fullmatch(plain):
            rest = match["rest"]
            unit = unit_named(quantity, match.groupdict().get("unit") or rest)
            if unit or not rest.strip(" *:_") or _BRACKETED.fullmatch(rest):
                name = TIME if quantity == "time" else quantity + match["axis"].upper()
                return Column(name, quantity, unit, rank, "" if unit else rest.strip(" *:_()[]"))
    return Column(heading)


def quantity_of(channel: str) -> str | None:
    return channel[:3] if channel in IMU_CHANNELS else None
