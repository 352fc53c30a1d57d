"""Styled rows of text. They are built from segments, so nothing is ever parsed as markup."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import takewhile
from operator import eq

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.segment import Segment
from rich.style import Style

from tuiconsole.boards.log import harmless
from tuiconsole.ui import theme

Row = list[Segment]


@cache
def _style(colour: str, on: str | None, bold: bool) -> Style:
    return Style(color=colour, bgcolor=on, bold=bold)


def ink(text: str, colour: str = theme.TEXT, on: str | None = None, bold: bool = False) -> Segment:
    return Segment(harmless(text), _style(colour, on, bold))


def muted(text: str) -> Segment:
    return ink(text, theme.MUTED)


def figure(value: float) -> str:
    """Three digits, but all those of integer weights and their losses."""
    return f"{value:,.0f}" if 999 < value < 1e5 else f"{value:.3g}"


def meter(fraction: float, length: int) -> Row:
    done = round(fraction * length)
    return [ink("━" * done, theme.ORANGE), ink("━" * (length - done), theme.LINE)]


def width_of(row: Row) -> int:
    return Segment.get_line_length(row)


def fit(text: str, width: int, right: bool = False) -> str:
    """Exactly `width` cells: padded, or cut with an ellipsis."""
    if (spare := width - cell_len(text)) < 0:
        return set_cell_size(text, width - 1) + "…" if width > 0 else ""
    return " " * spare + text if right else text + " " * spare


@lru_cache(maxsize=64)
def distinct(names: tuple[str, ...], width: int) -> tuple[str, ...]:
    """The names in at most `width` cells each, cut so that no two look alike."""
    short = {name: name for name in names if cell_len(name) <= width}
    for name in names:
        others = [other for other in names if other != name]
        if name not in short:
            free = (cut for cut in _cuts(name, others, width) if cut not in short.values())
            short[name] = next(free, "?")
    return tuple(short[name] for name in names)


def _cuts(name: str, others: list[str], width: int) -> Iterator[str]:
    """Its start, if that is its own; or else its first letters and those where the others part."""
    gap = "…" if width > 5 else ""
    partings = sorted({len(list(takewhile(bool, map(eq, name, other)))) for other in others} or {0})
    if cell_len(name[: partings[-1] + 1]) <= width - len(gap):
        yield set_cell_size(name, width - len(gap)).rstrip() + gap
    head = set_cell_size(name, min(partings[-1], width // 2)).rstrip() + gap
    room = max(0, width - cell_len(head))
    for start in (min(partings[-1], len(name) - room), *reversed(partings)):
        yield head + set_cell_size(name[max(0, start) :], room).rstrip()
    for number in range(1, len(others) + 2):
        yield set_cell_size(name, max(0, width - len(str(number)))).rstrip() + str(number)


def clipped(row: Row, width: int) -> Row:
    if width_of(row) <= width:
        return row
    return [*Segment.adjust_line_length(row, max(0, width - 1)), muted("…")]


def spread(left: Row, right: Row, width: int) -> Row:
    return [*left, ink(" " * max(0, width - width_of(left) - width_of(right))), *right]


def highlighted(row: Row, width: int) -> Row:
    backdrop = _style(theme.TEXT, theme.HIGHLIGHT, False)
    return list(Segment.apply_style(spread(row, [], width), backdrop))


def wrap(text: str, width: int) -> list[str]:
    """Breaks at spaces where it can, and keeps the spacing of a board's own tables."""
    lines, width = [], max(2, width)
    while cell_len(text) > width:
        head = chop_cells(text[: 2 * width], width)[0]
        space = text.rfind(" ", width // 2, len(head) + 1)
        lines.append(text[:space] if space > 0 else head)
        text = text[space + 1 :] if space > 0 else text[len(head) :]
    return [*lines, text]


def notice(text: str, width: int, height: int) -> list[Row]:
    """What an empty pane says, in its middle."""
    lines = wrap(text, width)
    above: list[Row] = [[] for _ in range((height - len(lines)) // 2)]
    return above + [[muted(line.center(width))] for line in lines]


def window_around(position: int, count: int, height: int) -> range:
    """The items to show of a list that may be taller than its pane."""
    first = max(0, min(position - height // 2, count - height))
    return range(first, min(count, first + height))
