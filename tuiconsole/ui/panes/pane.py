"""Widgets that draw whole rows, and send the terminal only those that changed."""

from collections.abc import Hashable
from itertools import zip_longest

from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tuiconsole.boards.log import harmless
from tuiconsole.ui.cells import Row
from tuiconsole.ui.selection import Selection


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._rows: list[Row] = []
        self._drawn_from: Hashable = None
        self._captions = ("", "")

    def draw(self, width: int, height: int) -> list[Row]:
        raise NotImplementedError

    def inputs(self) -> Hashable:
        """What a costly drawing depends on: it is skipped while this stays equal."""
        return object()

    def sync(self) -> None:
        width, height = self.size
        if not (width and height) or (inputs := (self.size, self.inputs())) == self._drawn_from:
            return
        self._drawn_from = inputs
        before, self._rows = self._rows, self.draw(width, height)[:height]
        for y, (old, new) in enumerate(zip_longest(before, self._rows)):
            if old != new:
                self.refresh(Region(0, y, width, 1))

    def caption(self, title: str, subtitle: str = "") -> None:
        if (title, subtitle) != self._captions:
            self._captions = (title, subtitle)
            self.border_title = Content(harmless(title))
            self.border_subtitle = Content(harmless(subtitle)) if subtitle else None

    @property
    def enlarged(self) -> bool:
        return self.has_class("enlarged")

    def want_rows(self, count: int) -> None:
        """Asks the layout for this many rows inside the border."""
        height = count + self.styles.gutter.height
        if not self.enlarged and (self.styles.height is None or self.styles.height.cells != height):
            self.styles.height = height

    def on_resize(self) -> None:
        self.sync()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._backdrop = self.rich_style  # costly, and the same for every line
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        row = self._rows[y] if y < len(self._rows) else []
        strip = Strip(row).simplify().apply_style(self._backdrop)
        return strip.adjust_cell_length(self.size.width, self._backdrop)


class Pane(Canvas):
    """A canvas that shows the fleet. The app calls `sync` when anything there has changed."""

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self.selection, self.fleet = selection, selection.fleet

    @property
    def column_height(self) -> int:
        return self.parent.size.height if isinstance(self.parent, Widget) else 0

    @property
    def has_column_alone(self) -> bool:
        return not any(sibling.display for sibling in self.siblings)

    def titled(self, subject: str) -> str:
        board = self.selection.board
        return f"{subject} · {board.name}" if board else subject
