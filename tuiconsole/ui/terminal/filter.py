"""The one filter between every screen and the terminal: it turns styled text into cells."""

from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len, split_graphemes
from rich.segment import Segment
from rich.style import Style

from tuiconsole.ui import shades, theme
from tuiconsole.ui.terminal.glyphs import JOINER, in_ascii
from tuiconsole.ui.terminal.look import Look
from tuiconsole.ui.terminal.pens import BOLD, DIM, Pen, code, pen_for, triplet

# From the most negative weight to the most positive. The nearest colours would make muddy ramps.
_RAMPS = {
    "256": (195, 117, 75, 33, 26, 25, 17, 234, 52, 94, 130, 166, 208, 215, 223),
    "16": (14, 12, 4, 0, 1, 3, 11),
}
_SIGNS = "%=~- +x*#"
_SIGN_EFFECTS = ((), (DIM,), (), (), (BOLD,))
# Without colours, the unlit part of a meter needs another shape than the lit part.
_UNLIT = {"━": "─", **dict.fromkeys("▂▄▆█■", "·")}
_MOST_REMEMBERED = 2048
_LEGEND = {triplet(colour): shade for shade, colour in enumerate(shades.SCALE)}


class Cell(NamedTuple):
    glyph: str  # empty in the right half of a wide character
    pen: Pen
    pictured: bool = False  # part of a heatmap, which may wait while text goes first


def cells_of(segment: Segment, look: Look) -> list[Cell]:
    table = _table(segment.style or Style.null(), look)
    cells = list(map(table.__getitem__, segment.text))
    if all(cells):
        return cells  # type: ignore[return-value]
    found = []
    for start, end, width in split_graphemes(segment.text)[0]:
        cell = table.cell(segment.text[start:end].partition(JOINER)[0] or " ")
        glyphs = cell.glyph.ljust(width, "?") if look.ascii else (cell.glyph, "")
        found += [cell._replace(glyph=glyph) for glyph in glyphs[:width]]
    return found


class _Table(dict[str, Cell | None]):
    """The cells of one style. A character that is not one cell wide has None."""

    def __init__(self, style: Style, look: Look) -> None:
        self._look, self._pen = look, pen_for(style, look.colours)
        self._colour = triplet(style.color or theme.TEXT)

    def __missing__(self, character: str) -> Cell | None:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        cell = self[character] = self.cell(character) if cell_len(character) == 1 else None
        return cell

    def cell(self, glyph: str) -> Cell:
        if pixels := shades.pixels_in(glyph[0]):
            return self._picture(*pixels)
        pen, colourless = self._pen, self._look.colours == "none"
        if glyph == shades.LEGEND_BAR and (shade := _LEGEND.get(self._colour)) is not None:
            if colourless:
                return _sign(shade)._replace(pictured=False)
            pen = pen._replace(colour=self._code(shade, behind=False))
        elif self._colour == triplet(theme.LINE) and (colourless or self._look.ascii):
            glyph = _UNLIT.get(glyph, glyph)
        return Cell(in_ascii(glyph) if self._look.ascii else glyph, pen)

    def _picture(self, upper: int, lower: int) -> Cell:
        """Where there are no half blocks, a cell shows the larger of its two weights."""
        shown = [shade for shade in (upper, lower) if shade != shades.BLANK]
        if not shown:
            return Cell(" ", self._pen, True)
        larger = max(shown, key=lambda shade: abs(shade - shades.ZERO))
        if self._look.colours == "none":
            return _sign(larger)
        if self._look.ascii or self._code(upper, True) == self._code(lower, True):
            return Cell(" ", Pen(self._pen.colour, self._code(larger, True)), True)
        glyph, front, back = ("▄", lower, upper) if upper == shades.BLANK else ("▀", upper, lower)
        return Cell(glyph, Pen(self._code(front, False), self._code(back, True)), True)

    def _code(self, shade: int, behind: bool) -> str:
        if shade == shades.BLANK:
            return self._pen.backdrop
        if ramp := _RAMPS.get(self._look.colours):
            return code(ramp[len(ramp) // 2 + _level(shade, len(ramp) // 2)], behind)
        return code(triplet(shades.SCALE[shade]), behind)


_table = lru_cache(maxsize=1024)(_Table)


def _level(shade: int, levels: int) -> int:
    return round((shade - shades.ZERO) * levels / shades.ZERO)


def _sign(shade: int) -> Cell:
    level = _level(shade, len(_SIGNS) // 2)
    return Cell(_SIGNS[len(_SIGNS) // 2 + level], Pen(effects=_SIGN_EFFECTS[abs(level)]), True)
