"""Draws a panel with its cursor, and the rulers around it."""

from rich.cells import cell_len
from rich.segment import Segment

from tuiconsole.boards.views import Window
from tuiconsole.ui import theme
from tuiconsole.ui.cells import Row, distinct, fit, ink, muted, notice, spread
from tuiconsole.ui.explorer.panels import Aim, Panel
from tuiconsole.ui.explorer.tensors import Tensor
from tuiconsole.ui.shades import Shading, painted, stretched

_WIDEST_LABEL = 12
_TICK_GAP = 12


def margin_for(tensor: Tensor) -> int:
    names = tensor.layer.labels or (str(tensor.rows - 1),)
    return min(_WIDEST_LABEL, max(map(cell_len, names))) + 1


def rows_used(window: Window, height: int) -> int:
    """Rows of weights that fit are all equally tall."""
    return height // window.rows * window.rows or height


def picture(
    panel: Panel, aim: Aim, scale: float, shading: Shading, width: int, height: int
) -> list[Row]:
    """A ruler, and then `height` rows."""
    window, (row, column) = panel.window, aim.cursor
    if panel.heatmap is None or not panel.heatmap.cells.size:
        rows = [[], *notice(panel.absence, width, height)]
    else:
        used = rows_used(window, height)
        pixels = stretched(shading(panel.heatmap.cells, scale), 2 * used, width)
        rows = [_ruler(window, width), *painted(pixels)]
        y = _cell_of(row - window.top, window.rows, used)
        x = _cell_of(column - window.left, window.columns, width)
        if 0 <= y < used and 0 <= x < width:
            ((text, style, _),) = rows[1 + y]
            cursor = ink("╳", theme.BACKGROUND, on=theme.VIOLET)
            rows[1 + y] = [Segment(text[:x], style), cursor, Segment(text[x + 1 :], style)]
    return [spread(row, [], width) for row in [*rows, *[[]] * height][: height + 1]]


def row_names(aim: Aim, window: Window, height: int) -> list[Segment]:
    """One for the ruler's row, and one for each row of the picture."""
    labels, margin = aim.tensor.layer.labels, margin_for(aim.tensor) - 1
    short, used = distinct(labels, margin), rows_used(window, height)
    names = [muted(" " * (margin + 1))] * (height + 1)
    rows = range(window.top, window.top + window.rows)
    for row in (*reversed(rows), aim.cursor[0]):
        if row in rows:
            name = fit(short[row] if labels else str(row), margin, right=True) + " "
            here = row == aim.cursor[0]
            colour = theme.ACCENT if here else theme.TEXT if labels else theme.MUTED
            names[1 + _cell_of(row - window.top, window.rows, used)] = ink(name, colour, bold=here)
    return names


def _cell_of(offset: int, count: int, cells: int) -> int:
    """The middle of the cells that show a weight, as the board shrinks and `stretched` widens."""
    if count > cells:
        return ((offset + 1) * cells - 1) // count
    first, end = (-(-index * cells // count) for index in (offset, offset + 1))
    return (first + end - 1) // 2


def _ruler(window: Window, width: int) -> Row:
    text = ""
    for offset in range(0, window.columns, max(1, -(-window.columns * _TICK_GAP // width))):
        x, tick = _cell_of(offset, window.columns, width), str(window.left + offset)
        if x + len(tick) <= width:
            text = text.ljust(x) + tick
    return [muted(text)]
