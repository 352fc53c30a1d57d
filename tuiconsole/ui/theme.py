"""The console's colours. The stylesheet gets them as variables, and panes draw with them."""

from textual.color import Color
from textual.theme import Theme

BACKGROUND = "#0e131b"
SURFACE = "#171f2c"
HIGHLIGHT = "#223047"
LINE = "#35435a"
MUTED = "#8391a7"
TEXT = "#dbe3ef"
ACCENT = "#5fd7d0"
ORANGE = "#ffb454"
RED = "#ff6b72"
GREEN = "#7fdc8b"
BLUE = "#5aa9ff"
VIOLET = "#cf9bff"

BOARD_COLOURS = (ACCENT, VIOLET, "#f2d675", BLUE, "#ff9ec4", GREEN, "#c9b79c", "#a8b8ff")

THEME = Theme(
    name="tuiconsole",
    primary=ACCENT,
    accent=ORANGE,
    foreground=TEXT,
    background=BACKGROUND,
    surface=SURFACE,
    error=RED,
    success=GREEN,
    variables={"line": LINE, "muted": MUTED},
)


def blend(start: str, end: str, fraction: float) -> str:
    return Color.parse(start).blend(Color.parse(end), fraction).hex
