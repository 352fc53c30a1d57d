"""Which part of a tensor is shown, and where the cursor is."""

from dataclasses import dataclass

from tuiconsole.boards.views import Window


@dataclass
class Axis:
    length: int = 1  # of the tensor
    cells: int = 1  # on the screen
    fewest: int = 1  # zooming stops at this many weights
    zoom: int = 0
    start: int = 0
    cursor: int = 0

    @property
    def shown(self) -> int:
        return min(self.length, max(self.fewest, -(-self.length >> self.zoom)))

    def move(self, cells: int) -> None:
        """By cells or, where a weight is larger than a cell, by weights."""
        self.cursor += cells * max(1, round(self.shown / self.cells))
        self.settle()

    def settle(self, centred: bool = False) -> None:
        self.cursor = max(0, min(self.length - 1, self.cursor))
        # Panning by half a screen, as each pan is a whole new picture to fetch and to send.
        if centred or not 0 <= self.cursor - self.start < self.shown:
            self.start = self.cursor - self.shown // 2
        self.start = max(0, min(self.length - self.shown, self.start))


class Viewport:
    def __init__(self) -> None:
        self.down, self.across = self.axes = Axis(), Axis()

    @property
    def window(self) -> Window:
        return Window(self.down.start, self.across.start, self.down.shown, self.across.shown)

    @property
    def cursor(self) -> tuple[int, int]:
        return self.down.cursor, self.across.cursor

    def fit(self, shape: tuple[int, int], height: int, width: int) -> None:
        """Zoomed right in, a weight is a row tall and four columns wide, or more."""
        for axis, length, cells, each in zip(
            self.axes, shape, (height, width), (1, 4), strict=True
        ):
            axis.length, axis.cells, axis.fewest = length, max(1, cells), max(1, cells // each)
            axis.settle()

    def move(self, down: int, across: int) -> None:
        self.down.move(down)
        self.across.move(across)

    def zoom(self, step: int) -> None:
        if step > 0 and all(axis.shown <= axis.fewest for axis in self.axes):
            return
        for axis in self.axes:
            axis.zoom = max(0, axis.zoom + step)
            axis.settle(centred=True)
