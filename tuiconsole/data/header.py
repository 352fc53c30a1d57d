"""Splits lines into cells, and finds a table's header and delimiter below any title rows."""

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tuiconsole.data.numerals import is_numeral

SEARCHED_LINES = 100
_DELIMITERS = ",;\t| "
_OPENS_CELL = re.compile(r"""(?:^|[,;\t|])"(?:[^"]|"")*+$""")
_CLOSES_CELL = re.compile(r"""(?:[^"]|"")*+"(?:[,;\t|]|$)""")


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    delimiter: str
    line: int  # counted from 1


def split_cells(line: str, delimiter: str) -> list[str]:
    """The cells of a line, without trailing empty ones. A space stands for any run of them."""
    if '"' in line and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    else:
        cells = line.split(None if delimiter == " " else delimiter)
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def join_quoted_lines(text: str) -> str:
    """Moves the rest of a cell that spans lines up to its first, keeping the line numbers."""
    lines, opened = text.split("\n"), None
    for index, line in enumerate(lines):
        if line.count('"') % 2 == 0:
            continue
        if opened is not None and _CLOSES_CELL.match(line):
            lines[opened] = " ".join(lines[opened : index + 1])
            lines[opened + 1 : index + 1] = [""] * (index - opened)
            opened = None
        else:
            opened = index if _OPENS_CELL.search(line) else None
    return "\n".join(lines)


def find_header(top: Sequence[str], is_known: Callable[[str], bool]) -> Header | None:
    """The row of words with the most known names, else the one above the widest row of numbers."""
    best, best_score = None, (0, 0, False)
    for delimiter in _DELIMITERS:
        if delimiter == " " and best_score[0] > 1:
            break  # Otherwise a title that mentions the columns could outdo the real header.
        words: Header | None = None
        known = rows_of_numbers = 0
        for number, line in enumerate(top, 1):
            cells = split_cells(line, delimiter)
            numerals = sum(map(is_numeral, cells))
            if numerals:
                fits = words is not None and len(cells) == len(words.names)
                score = (known, numerals if fits else 0, fits)
                rows_of_numbers += fits and numerals > 1
            elif any(map(str.isalpha, line)):
                words = Header(tuple(cells), delimiter, number)
                known = sum(map(is_known, cells))
                score = (known, 0, False)
            else:
                continue
            if score > best_score:
                best, best_score = words, score
            if rows_of_numbers > 3:
                break
        if best_score[0] > 2 and best_score[2]:
            break
    return best
