"""An ASCII stand-in, of the same width, for any character."""

import unicodedata

from rich.cells import cell_len

from tuiconsole.ui.braille import BLANK, DOTS

# Terminals disagree about what it joins, and tmux carries it over to whatever is drawn next.
JOINER = "\u200d"

_GROUPS = {
    "-": "─–—−",
    "=": "━═↔",
    "|": "│┃║▏▕",
    ".": "·…▂▁",
    ":": "▄▃",
    "I": "▆▅",
    "#": "█▇■▀▉▊▋▎▍",
    ">": "▌›→▶▸»",
    "<": "‹←◀«",
    "^": "↑▲",
    "v": "↓▼",
    "*": "●•",
    "+": "✓",
    "o": "○°",
    "x": "×",
    "@": "╳",
    "u": "µμ",
    '"': "“”„",
    "'": "‘’",
}
_STAND_INS = {glyph: plain for plain, glyphs in _GROUPS.items() for glyph in glyphs}
_BOX_DRAWING = range(0x2500, 0x2580)


def in_ascii(character: str) -> str:
    if character.isascii():
        return character
    if character in _STAND_INS:
        return _STAND_INS[character]
    if 0 <= (dots := ord(character[0]) - BLANK) < 256:
        return _for_braille(dots)
    if ord(character[0]) in _BOX_DRAWING:
        return "+"
    bare = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    width = cell_len(character)
    return bare[:width].ljust(width, "?") if bare.isprintable() else "?" * width


def _for_braille(dots: int) -> str:
    """Keeps the height at which a line crosses the cell."""
    rows = [row for row, pair in enumerate(DOTS) if dots & sum(pair)]
    if not rows:
        return " "
    return "|" if rows[-1] - rows[0] > 1 else "'-._"[(rows[0] + rows[-1]) // 2]
