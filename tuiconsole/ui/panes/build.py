"""The end of PlatformIO's output. It takes the weights' place, so that the log stays in view."""

import re

from tuiconsole.ui import theme
from tuiconsole.ui.cells import Row, ink, notice, wrap
from tuiconsole.ui.panes.pane import Pane

_FAILURE = re.compile(r"\b[Ee]rror\b|FAILED")
# Build folders are long, and only the file's name tells these lines apart.
_FOLDERS = re.compile(r"^(Compiling|Archiving|Indexing|Linking|Checking size) .*/")
_RULE = re.compile(r"([=*-])\1{11,}")


class BuildPane(Pane):
    def draw(self, width: int, height: int) -> list[Row]:
        workshop = self.fleet.workshop
        self.caption(workshop.title, "esc cancels, then closes")
        totals = wrap(workshop.totals, width) if workshop.totals else []
        rows: list[Row] = [
            [ink(part, theme.RED if _FAILURE.search(line) else theme.MUTED)]
            for line in list(workshop.lines)[-height:]
            for part in wrap(_RULE.sub(r"\1\1", _FOLDERS.sub(r"\1 ", line)), width)
        ]
        rows += ([ink(part, theme.GREEN)] for part in totals)
        return rows[-height:] or notice("Starting PlatformIO", width, height)
