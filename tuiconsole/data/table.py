"""Delimited text as people save it, with every error traced to its line."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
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
from tuiconsole.data.numerals import decimal_mark, is_numeral, to_number
from tuiconsole.errors import InputError
from tuiconsole.textfile import read_text

_SAMPLED_ROWS = 20
_CHUNK_ROWS = 20_000
# A spreadsheet's #DIV/0! is no comment. A pasted table may keep its Markdown fence.
_COMMENT = re.compile(r"\s*(?:#(?![A-Z/0]+[!?]|N/A|##|\d)|```)")


class Table:
    """`is_known` tells names that a header is likely to hold, `is_unit` those of a units row."""

    def __init__(
        self,
        path: Path,
        is_known: Callable[[str], bool],
        is_unit: Callable[[str], bool],
    ) -> None:
        self.path = path
        text = read_text(path, limits.MAX_FILE_BYTES).rstrip("\n\x1a")  # DOS ends with Ctrl-Z.
        self._lines = text.split("\n")
        if '"' in text:
            join_quoted_lines(self._lines)
        if not any(map(str.strip, self._lines)):
            raise InputError(f"{path} is empty.")
        header = find_header(self._lines, is_known)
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
        says_units = any(map(is_unit, cells)) or set(cells) - {""} == {"-"}
        if says_units and not any(map(is_numeral, cells)):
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

    def numbers(self, columns: Sequence[int]) -> NDArray[np.float64]:
        """Rows x columns, all finite."""
        mark = self._decimal_mark(columns)
        parts: list[NDArray[np.float64]] = []
        # In chunks, so that one odd line does not send a large file down the slow path.
        for start in range(self._start, len(self._lines), _CHUNK_ROWS):
            stop = start + _CHUNK_ROWS
            part = self._parse_plain(self._lines[start:stop], columns, mark)
            if part is None:
                part = self._parse_cell_by_cell(start, stop, columns, mark)
            parts.append(part)
        return np.concatenate(parts)

    def _rows(self, start: int = 0, stop: int | None = None) -> Iterator[tuple[int, list[str]]]:
        """Line numbers and cells, padded to the header's width."""
        start = start or self._start
        names = list(self.names)
        for number, line in enumerate(islice(self._lines, start, stop), start + 1):
            cells = split_cells(line, self._delimiter)
            if cells and cells != names and not _COMMENT.match(line):
                yield number, cells + [""] * (len(names) - len(cells))

    def _decimal_mark(self, columns: Sequence[int]) -> str:
        quoted_only = self._delimiter == ","
        if ('"' if quoted_only else ",") not in "".join(self._lines[self._start :]):
            return "."
        mark = decimal_mark(cells[column] for _, cells in self._rows() for column in columns)
        if mark is not None:
            return mark
        for row, (_, cells) in enumerate(self._rows()):
            for cell in (cells[column] for column in columns):
                if "," in cell and is_numeral(cell):
                    raise self.error(
                        row,
                        f"the comma in {cell!r} could mark decimals or thousands; save the file "
                        "with decimal points and no thousands separators",
                    )
        return "."

    def _parse_plain(
        self, lines: list[str], columns: Sequence[int], mark: str
    ) -> NDArray[np.float64] | None:
        """NumPy's parser is far faster, but gives up on anything unusual."""
        blank = f" \t{self._delimiter}"
        lines = [line for line in lines if line.lstrip(blank)]
        if not lines:
            return None
        if mark == ",":
            text = "\n".join(lines)
            if self._delimiter == "," or "." in text:
                return None
            lines = text.replace(",", ".").split("\n")
        # With a field for every column, NumPy checks the width of each row.
        width = len(self.names) + lines[0].endswith(self._delimiter)
        fields = [(str(index), "f8" if index in columns else "U1") for index in range(width)]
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
        return values if np.isfinite(values).all() else None

    def _parse_cell_by_cell(
        self, start: int, stop: int, columns: Sequence[int], mark: str
    ) -> NDArray[np.float64]:
        values = []
        width = len(self.names)
        # A row may leave out a closing remark, but a lost number would shift the others.
        fewest = width if self.is_numeric(width - 1) and self._delimiter != " " else 0
        for line, cells in self._rows(start, stop):
            written = self._lines[line - 1].count(self._delimiter) + 1
            if len(cells) > width or written < fewest:
                raise InputError(
                    f"{self.path}, line {line}: the header has {width} cells, "
                    f"but this row has {min(written, len(cells))}."
                )
            values += [self._number(line, column, cells[column], mark) for column in columns]
        return np.array(values).reshape(-1, len(columns))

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
