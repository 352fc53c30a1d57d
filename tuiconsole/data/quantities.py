"""The measured quantities, their units, and how people spell those."""

import re
from functools import lru_cache
from math import pi

# How many of the standard unit, which comes first, make one of each unit.
SCALES: dict[str, dict[str, float]] = {
    "acc": {"g": 1, "m/s2": 1 / 9.80665, "mg": 1e-3},
    "gyr": {"deg/s": 1, "rad/s": 180 / pi, "mdps": 1e-3},
    "mag": {"uT": 1, "gauss": 100, "mG": 0.1, "nT": 1e-3, "mT": 1e3},
    "time": {"ms": 1, "s": 1e3, "us": 1e-3, "ns": 1e-6},
}
STANDARD = {quantity: next(iter(scales)) for quantity, scales in SCALES.items()}

# ? is any character outside ASCII: a guessed code page can garble the signs for square,
# degree and micro.
_SPELLINGS = {
    "acc": {"g": "gs?", "m/s2": r"mp?s(ec)?(2|\?|s)", "mg": "mg|millig"},
    "gyr": {
        "deg/s": r"dps|(deg|degrees?|\?)p?s(ec(ond)?)?",
        "rad/s": "rad(ians?)?(p?s(ec(ond)?)?)?1?",
        "mdps": "mdps|mdegs",
    },
    "mag": {
        "uT": r"(u|\?|micro)t(esla)?",
        "gauss": "g|gs|gauss",
        "mG": "mg|mgauss|milligauss",
        "nT": "nt",
        "mT": "mt",
    },
    "time": {
        "ms": "ms|msec|millis(econds?)?",
        "s": "s|secs?|seconds?",
        "us": r"(u|\?)s(ec)?|micros(econds?)?",
        "ns": "ns|nanos(econds?)?",
    },
}
# Values in these can look just like values in one of the units above.
_UNCONVERTED = re.compile(
    r"min(ute)?s?|h|hrs?|hours?|days?|ticks?|samples?|frames?|rp[ms]|revs?(s|sec|min)?|hz"
    r"|(ft|in|cm|mm)p?s(ec)?(2|\?|s)|m?gal|t|tesla|raw|lsbs?|counts?|adc|bits?|m?v|volts?"
)


@lru_cache(maxsize=1024)
def unit_named(quantity: str, spelling: str) -> str | None:
    plain, units = _plain(spelling), _SPELLINGS[quantity].items()
    return next((unit for unit, pattern in units if re.fullmatch(pattern, plain)), None)


def is_unconverted(spelling: str) -> bool:
    return bool(_UNCONVERTED.fullmatch(_plain(spelling)))


def _plain(spelling: str) -> str:
    in_ascii = re.sub(r"[^\0-\x7f]+", "?", spelling.strip()).lower()
    return re.sub(r"per|[^a-z0-9?]", "", in_ascii)


def is_unit(spelling: str) -> bool:
    return any(unit_named(quantity, spelling) for quantity in SCALES)
