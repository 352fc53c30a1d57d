"""What users may say about their data: `--units` and `--read`, or a file that lies with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType

from tuiconsole.data.quantities import SCALES, unit_named
from tuiconsole.errors import InputError
from tuiconsole.profiles.files import read_table

Stated = Mapping[str, object]

NOTHING_STATED: Stated = MappingProxyType({})
OPTIONS_FILE = "tuiconsole.toml"
LABELS_IN_PATHS = ("name", "prefix", "folder")

_KEYS = (*SCALES, "label", "wearer", "rows", "decimal", "rate")
_CHOICES = {"rows": ("samples", "examples"), "decimal": ("point", "comma")}


@dataclass(frozen=True)
class Options:
    units: Mapping[str, str] = field(default_factory=dict)  # spelled as in SCALES
    label: str | None = None  # one of LABELS_IN_PATHS, or a column
    wearer: str | None = None  # a column
    rows: str | None = None
    decimal_mark: str | None = None
    rate_hz: float | None = None  # of files without timestamps


def options_for(path: Path, stated: Stated) -> Options:
    """What is stated outranks the file in the folder of the data."""
    file = (path if path.is_dir() else path.parent) / OPTIONS_FILE
    kept = {}
    if file.is_file():
        table = read_table(file)
        del table["name"]
        kept = _checked(table, f"{file}:")
    chosen = kept | _checked(stated, "--units or --read")
    return Options(
        units={quantity: chosen[quantity] for quantity in SCALES if quantity in chosen},
        label=chosen.get("label"),
        wearer=chosen.get("wearer"),
        rows=chosen.get("rows"),
        decimal_mark={"point": ".", "comma": ","}.get(chosen.get("decimal", "")),
        rate_hz=float(chosen["rate"]) if "rate" in chosen else None,
    )


def _checked(stated: Stated, source: str) -> dict[str, str]:
    chosen = {}
    for name, value in stated.items():
        key = name.strip().lower()
        if key not in _KEYS:
            raise InputError(f"{source} knows {', '.join(_KEYS)}, but not {name!r}.")
        spelled, expected = _spelled(key, str(value).strip())
        if not spelled:
            raise InputError(f"{source} {key} takes {expected}, not {value!r}.")
        chosen[key] = spelled
    return chosen


def _spelled(key: str, text: str) -> tuple[str | None, str]:
    """The value in its one spelling, if it is valid, and what would be."""
    if key in SCALES:
        return unit_named(key, text), f"one of {', '.join(SCALES[key])}"
    text = text.lower()
    if key in _CHOICES:
        return text if text in _CHOICES[key] else None, " or ".join(_CHOICES[key])
    if key == "rate":
        text = text.removesuffix("hz").strip()
        valid = text.replace(".", "", 1).isdecimal() and 0 < float(text) < 1e9
        return text if valid else None, "a number of Hz above 0"
    return text, "the name of a column"
