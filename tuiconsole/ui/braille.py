"""Line plots in braille, which has two by four dots to a cell."""

from collections.abc import Sequence
from itertools import pairwise

from tuiconsole.ui.cells import Row, ink

_BLANK = 0x2800
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


class Plot:
    def __init__(self, width: int, height: int) -> None:
        self._width, self._height = width, height
        self._cells: dict[tuple[int, int], tuple[int, str]] = {}

    def line(self, points: Sequence[tuple[float, float]], colour: str) -> None:
        """Joins points whose coordinates run from 0 to 1. A cell takes its last line's colour."""
        right, bottom = 2 * self._width - 1, 4 * self._height - 1
        dots = [(round(x * right), round((1 - y) * bottom)) for x, y in points]
        for (x0, y0), (x1, y1) in pairwise(dots[:1] + dots):
            steps = max(abs(x1 - x0), abs(y1 - y0), 1)
            for step in range(1, steps + 1):
                x, y = (round(a + (b - a) * step / steps) for a, b in ((x0, x1), (y0, y1)))
                bits, _ = self._cells.get((x // 2, y // 4), (0, colour))
                self._cells[x // 2, y // 4] = (bits | _DOTS[y % 4][x % 2], colour)

    def rows(self) -> list[Row]:
        rows = [[ink(" ")] * self._width for _ in range(self._height)]
        for (x, y), (bits, colour) in self._cells.items():
            if 0 <= x < self._width and 0 <= y < self._height:
                rows[y][x] = ink(chr(_BLANK + bits), colour)
        return rows
