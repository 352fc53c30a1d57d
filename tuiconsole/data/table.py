"""Delimited text as people save it, with every error traced to its line."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tuiconsole.data import limits
from tuiconsole.data.header import (
    SEARCHED_LINES,
    find_header,
    join_quoted_lines,
    split_cells,
)
from tuiconsole.data.labels import MISSING
from tuiconsole.data.lines import Lines
from tuiconsole.data.notes import Notes
from tuiconsole.data.numerals import decimal_mark, is_numeral, to_number
from tuiconsole.errors import InputError
from tuiconsole.textfile import read_text

_SAMPLED_ROWS = 20
# A spreadsheet's #DIV/0! is no comment. A pasted table may keep its Markdown fence.
_COMMENT = re.compile(r"\s*(?:#(?![A-Z/0]+[!?]|N/A|##|\d)|```)")


_Parsed = tuple[NDArray[np.float64], list[list[str]]]


@dataclass(frozen=True)
class Words:
    """A column of text."""

    names: list[str]  # distinct, in order of first use
    codes: NDArray[np.intp]  # for each row, an index into names


class Table:
    """`is_known` tells names that a header is likely to hold, `is_unit` those of a units row."""

    def __init__(
        self,
        path: Path,
        is_known: Callable[[str], bool],
        is_unit: Callable[[str], bool],
        decimal_mark: str | None = None,
    ) -> None:
        self.path = path
        self._stated_mark = decimal_mark
        text = read_text(path, limits.MAX_FILE_BYTES)
        self._has_quotes, self._has_hashes = '"' in text, "#" in text
        if self._has_quotes:
            text = join_quoted_lines(text)
        self._lines = Lines(text)
        if not any(line.strip() for _, line in self._lines.numbered(0)):
            raise InputError(f"{path} is empty.")
        top = islice(self._lines.numbered(0), SEARCHED_LINES + 1)
        header = find_header([line for _, line in top], is_known)
        if header is None:
            raise InputError(
                f"{path} has no header, such as timestamp,accX,accY,accZ or width,height,label, "
                f"above rows of numbers in its first {SEARCHED_LINES} lines."
            )
        self.names = header.names
        self.header_line = header.line
        self._delimiter = header.delimiter
        self._start = header.line
        self.units = ("",) * len(self.names)
        line, cells = next(self._rows(), (0, []))
        if (
            cells
            and not any(map(is_numeral, cells))
            and (any(map(is_unit, cells)) or not any(map(_stands_for_value, filter(None, cells))))
        ):
            self.units, self._start = tuple(cells), line
        if next(self._rows(), None) is None:
            raise InputError(f"{path} has no rows below its header on line {header.line}.")

    def error(self, row: int, cause: str) -> InputError:
        line, _ = next(islice(self._rows(), row, None))
        return InputError(f"{self.path}, line {line}: {cause}.")

    def header_error(self, cause: str) -> InputError:
        return InputError(f"{self.path}, line {self.header_line}: {cause}.")

    def cells(self, column: int) -> Iterator[str]:
        return (cells[column] for _, cells in self._rows())

    def is_numeric(self, column: int) -> bool:
        return any(map(is_numeral, islice(self.cells(column), _SAMPLED_ROWS)))

    def is_full_of_numbers(self, column: int) -> bool:
        return all(map(is_numeral, islice(self.cells(column), _SAMPLED_ROWS)))

    def mind_last_line(self, notes: Notes) -> None:
        """A logger that loses power stops within a line, which is then of no use."""
        if not self._lines.last_is_open:
            return
        start = max(self._start, self._lines.count - _SAMPLED_ROWS)
        *above, (line, last) = list(self._rows(start)) or [(0, [])]
        if line < self._lines.count or not above or len(last) > len(self.names):
            return
        ends = [cells[-1] for _, cells in above]
        numeric = all(map(is_numeral, ends))
        if all(ends) and not (is_numeral(last[-1]) if numeric else last[-1]):
            self._lines.drop_last()
            notes.add("The last line is cut short, and was passed over", self.path)
        elif numeric and len(ends) > _SAMPLED_ROWS / 2:
            *decimals, own = (len(re.sub(r"^[^.,]*", "", end)) for end in (*ends, last[-1]))
            if len(set(decimals)) == 1 and own < decimals[0]:
                notes.add("The last number is shorter than those above, and may be cut", self.path)

    def read(
        self, columns: Sequence[int], texts: Sequence[int] = ()
    ) -> tuple[NDArray[np.float64], dict[int, Words]]:
        """Rows x `columns`, all finite, and the columns of `texts`."""
        mark = self._decimal_mark(columns)
        numbers = np.empty((self._lines.count - self._start, len(columns)))
        codes = np.empty((len(texts), len(numbers)), np.intp)
        seen = [defaultdict[str, int](count().__next__) for _ in texts]
        done = 0
        # In blocks, so that one odd line does not send a large file down the slow path.
        for first, lines in self._lines.blocks(self._start):
            parsed = self._parse_plain(lines, columns, texts, mark)
            values, words = parsed or self._parse_cell_by_cell(first, lines, columns, texts, mark)
            rows = slice(done, done := done + len(values))
            numbers[rows] = values
            for own, places, cells in zip(codes, seen, words, strict=True):
                own[rows] = list(map(places.__getitem__, cells))
        found = zip(texts, seen, codes, strict=True)
        return numbers[:done], {c: Words(list(names), own[:done]) for c, names, own in found}

    def _rows(self, below: int = 0) -> Iterator[tuple[int, list[str]]]:
        return self._split(self._lines.numbered(below or self._start))

    def _split(self, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, list[str]]]:
        """Line numbers and cells, padded to the header's width."""
        names = list(self.names)
        for number, line in lines:
            cells = split_cells(line, self._delimiter)
            if cells and cells != names and not _COMMENT.match(line):
                yield number, cells + [""] * (len(names) - len(cells))

    def _decimal_mark(self, columns: Sequence[int]) -> str:
        if self._stated_mark:
            return self._stated_mark
        if self._delimiter == "," and not self._has_quotes:
            return "."
        telltale = '"' if self._delimiter == "," else ","
        if not any(telltale in "".join(lines) for _, lines in self._lines.blocks(self._start)):
            return "."
        mark = decimal_mark(cells[column] for _, cells in self._rows() for column in columns)
        if mark is not None:
            return mark
        for row, (_, cells) in enumerate(self._rows()):
            for cell in (cells[column] for column in columns):
                if "," in cell and is_numeral(cell):
                    raise self.error(
                        row,
                        f"the comma in {cell!r} could mark decimals or thousands; "
                        "pass --read decimal=comma or --read decimal=point",
                    )
        return "."

    def _parse_plain(
        self, lines: list[str], columns: Sequence[int], texts: Sequence[int], mark: str
    ) -> _Parsed | None:
        """NumPy's parser is far faster, but gives up on anything unusual."""
        blank = f" \t{self._delimiter}"
        lines = [line for line in lines if line.lstrip(blank)]
        if not lines or (self._has_hashes and any(map(_COMMENT.match, lines))):
            return None
        if mark == ",":
            text = "\n".join(lines)
            if self._delimiter == "," or "." in text:
                return None
            lines = text.replace(",", ".").split("\n")
        # With a field for every column, NumPy checks the width of each row.
        width = len(self.names) + lines[0].endswith(self._delimiter)
        types = dict.fromkeys(texts, "O") | dict.fromkeys(columns, "f8")
        fields = [(str(index), types.get(index, "U1")) for index in range(width)]
        delimiter = None if self._delimiter == " " else self._delimiter
        try:
            rows = np.loadtxt(
                lines,
                fields,
                comments=None,
                delimiter=delimiter,
                quotechar='"',
                ndmin=1,
            )
        except ValueError:
            return None
        # An unclosed quote swallows lines, and a cell past the header shifts the others.
        swallowed = len(rows) != len(lines)
        if swallowed or (width > len(self.names) and (rows[str(width - 1)] != "").any()):
            return None
        values = np.column_stack([rows[str(column)] for column in columns])
        words = [rows[str(column)].tolist() for column in texts]
        if mark == ",":
            words = [[cell.replace(".", ",") for cell in cells] for cells in words]
        # NumPy keeps the quotes of a cell that begins with a space.
        quoted = self._has_quotes and any('"' in "".join(cells) for cells in words)
        return (values, words) if np.isfinite(values).all() and not quoted else None

    def _parse_cell_by_cell(
        self, first: int, lines: list[str], columns: Sequence[int], texts: Sequence[int], mark: str
    ) -> _Parsed:
        values = []
        words: list[list[str]] = [[] for _ in texts]
        width = len(self.names)
        # A row may leave out a closing remark, but a lost number would shift the others.
        fewest = width if self.is_numeric(width - 1) and self._delimiter != " " else 0
        for line, cells in self._split(enumerate(lines, first)):
            written = lines[line - first].count(self._delimiter) + 1
            if len(cells) > width or written < fewest:
                raise InputError(
                    f"{self.path}, line {line}: the header has {width} cells, "
                    f"but this row has {min(written, len(cells))}."
                )
            values += [self._number(line, column, cells[column], mark) for column in columns]
            for own, column in zip(words, texts, strict=True):
                own.append(cells[column])
        return np.array(values).reshape(-1, len(columns)), words

    def _number(self, line: int, column: int, cell: str, mark: str) -> float:
        try:
            number = to_number(cell, mark)
        except ValueError:
            cause = f"holds {cell[:40]!r}, which is not a number" if cell else "is empty"
            if is_numeral(cell):
                cause += f" with the file's decimal mark {mark!r}"
        else:
            if abs(number) < float("inf"):
                return number
            cause = f"holds {cell[:40]!r}, which is not a finite number"
        raise InputError(f"{self.path}, line {line}: column {self.names[column]!r} {cause}.")


def _stands_for_value(cell: str) -> bool:
    """NaN, #DIV/0! or a date is a bad row; `-`, `kg` and `$` are units."""
    return cell.lower() in MISSING or cell[0] == "#" or cell.lstrip("+-")[:1].isdigit()
