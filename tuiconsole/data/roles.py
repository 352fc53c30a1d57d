"""Finds the columns of a table that hold no measurements: label, wearer, trial and index."""

import re
from collections.abc import Sequence

from tuiconsole.data.columns import identify
from tuiconsole.data.labels import composed
from tuiconsole.data.notes import printable
from tuiconsole.data.table import Table

LABELS = ("label", "labels", "class", "target")  # The earliest wins.
# In a table of features, these are labels only if they hold words.
LIKELY_LABELS = ("activity", "gesture", "species", "category")
_PEOPLE = ("wearer", "subject", "participant", "user", "person")
WEARERS = tuple(name + ending for name in _PEOPLE for ending in ("", "id"))
TRIALS = tuple(name + end for name in ("trial", "recording", "session") for end in ("", "id"))

# pandas leaves its index unnamed, and calls it "Unnamed: 0" after reading it back.
_INDEX = re.compile(r"|#|unnamed: \d+|(?:(?:row|sample)[ _]?)?(?:id|idx|index)")


def plain_name(name: str) -> str:
    return " ".join(composed(name).split())


def feature_key(name: str) -> str:
    return plain_name(name).casefold()


def role_key(name: str) -> str:
    return re.sub(r"[\s*:_\-]", "", feature_key(name))


def is_index(name: str) -> bool:
    return _INDEX.fullmatch(feature_key(name)) is not None


def is_known(name: str) -> bool:
    """Whether a header is likely to hold this name."""
    return role_key(name) in (*LABELS, *LIKELY_LABELS, "y") or identify(name).quantity is not None


def column_among(table: Table, names: Sequence[str]) -> int | None:
    keys = list(map(role_key, table.names))
    return next((keys.index(name) for name in names if name in keys), None)


def column_named(table: Table, name: str) -> int:
    column = column_among(table, [role_key(name)])
    if column is None:
        names = printable(", ".join(table.names)[:200])
        raise table.header_error(f"there is no column {name!r} among {names}")
    return column
