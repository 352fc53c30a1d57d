"""Numbers as spreadsheets spell them: 1234.5, 1234,5, 1,234.5, 1.234,5 and 1 234,5."""

import re
from collections.abc import Iterable

_NUMERAL = re.compile(r"[+\-\u2212]?[.,]?\d[\d.,' \u00a0\u202f\u2019]*(?:[eE][+\-]?\d+)?")
_EITHER_WAY = re.compile(r"[+\-\u2212]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = {
    mark: re.compile(
        rf"[+\-]?[1-9]\d{{0,2}}(?:[{other}' \u00a0\u202f\u2019]\d{{3}})+(?:[{mark}]\d*)?"
    )
    for mark, other in (".,", ",.")
}


def is_numeral(cell: str) -> bool:
    return _NUMERAL.fullmatch(cell) is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most cells prove, or None if they fit both, as 1,234 does."""
    proofs = {".": 0, ",": 0}
    for cell in cells:
        position = max(cell.rfind("."), cell.rfind(","))
        if position < 0 or not is_numeral(cell) or _EITHER_WAY.fullmatch(cell):
            continue
        mark = cell[position]
        if cell.count(mark) > 1:
            mark = "," if mark == "." else "."
        proofs[mark] += 1
        if proofs[mark] > 100:
            break
    return max(proofs, key=proofs.__getitem__) if any(proofs.values()) else None


def to_number(cell: str, mark: str) -> float:
    """Raises ValueError unless the cell is a number with that decimal mark."""
    cell = cell.replace("\u2212", "-")
    if _GROUPED[mark].fullmatch(cell):
        cell = re.sub(rf"[^\d\-{mark}]", "", cell)
    elif "_" in cell or (mark == "," and "." in cell):
        raise ValueError(cell)
    return float(cell.replace(",", ".") if mark == "," else cell)
