"""Line plots in braille, which has two by four dots to a cell."""

from collections.abc import Sequence
from itertools import pairwise

from rich.segment import Segment

from tuiconsole.ui.cells import Row, ink

Points = Sequence[tuple[float, float]]  # both coordinates run from 0 to 1

BLANK = 0x2800
DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


class Plot:
    def __init__(self, width: int, height: int) -> None:
        self._width, self._height = width, height
        self._cells: dict[tuple[int, int], tuple[int, str]] = {}
        self._marks: dict[tuple[int, int], Segment] = {}

    def mark(self, points: Points, colour: str) -> None:
        """Gives each point a whole cell, in front of the lines."""
        self._marks |= {(x // 2, y // 4): ink("●", colour) for x, y in self._dots(points)}

    def line(self, points: Points, colour: str) -> None:
        dots = self._dots(points)
        for (x0, y0), (x1, y1) in pairwise(dots[:1] + dots):
            steps = max(abs(x1 - x0), abs(y1 - y0), 1)
            for step in range(1, steps + 1):
                x, y = (round(a + (b - a) * step / steps) for a, b in ((x0, x1), (y0, y1)))
                bits, _ = self._cells.get((x // 2, y // 4), (0, colour))
                self._cells[x // 2, y // 4] = (bits | DOTS[y % 4][x % 2], colour)

    def rows(self) -> list[Row]:
        cells = {at: ink(chr(BLANK + bits), colour) for at, (bits, colour) in self._cells.items()}
        cells |= self._marks
        empty = ink(" ")
        return [[cells.get((x, y), empty) for x in range(self._width)] for y in range(self._height)]

    def _dots(self, points: Points) -> list[tuple[int, int]]:
        right, bottom = 2 * self._width - 1, 4 * self._height - 1
        return [(round(x * right), round((1 - y) * bottom)) for x, y in points]
