"""Class labels: how they are spelled, compared and ordered."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from tuiconsole.data.numerals import is_numeral
from tuiconsole.textfile import has_control

MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "inf", "-inf", "?"}

_WHOLE = re.compile(r"([+\-]?[0-9]{1,20})(?:[.,]0+)?")
# numpy.savetxt writes 1 as 1.000000000000000000e+00.
_SCIENTIFIC = re.compile(r"[+\-]?[0-9]\.[0-9]+[eE]\+0[0-9]")


def text_fault(text: str) -> str | None:
    """Bytes that could not be decoded are surrogates, as in the name of a file."""
    if any(unicodedata.category(character) == "Cs" for character in text):
        return "has bytes that are not UTF-8"
    return "has a control character" if has_control(text) else None


def label_fault(label: str) -> str | None:
    """Why a tidied cell is no label."""
    if fault := text_fault(label):
        return f"the label {label[:40]!r} {fault}"
    if is_numeral(label) and not label.lstrip("-").isdecimal():
        return f"the label {label[:40]} is neither a whole number nor a name"
    return None


def composed(name: str) -> str:
    """macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", name)


def label_key(label: str) -> str:
    """Walking and walking are one class. The handwritten letters A and a are two."""
    return label.lower() if len(label) > 1 else label


def commonest_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """For each label, the spelling that its class goes by."""
    commonest = {label_key(label): label for label in sorted(counts, key=lambda x: (counts[x], x))}
    return {label: commonest[label_key(label)] for label in counts}


def tidied(text: str) -> str:
    """1, 1.0 and 01 are one class, as a spreadsheet turns each into the others."""
    text = " ".join(unicodedata.normalize("NFKC", text).replace("\u2212", "-").split())
    if _SCIENTIFIC.fullmatch(text):
        text = str(float(text))
    whole = _WHOLE.fullmatch(text)
    return str(int(whole[1])) if whole else text


def in_order(labels: Iterable[str]) -> tuple[str, ...]:
    ordered = sorted(labels)
    if all(map(_WHOLE.fullmatch, ordered)):
        ordered.sort(key=int)
    return tuple(ordered)
