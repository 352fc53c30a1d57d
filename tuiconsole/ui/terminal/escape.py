"""Tells the escape key from the start of a sequence by what follows it, not by a pause."""

import re
import sys
from collections.abc import Iterable

from textual._xterm_parser import XTermParser
from textual.driver import Driver
from textual.message import Message

_AFTER_ESCAPE = re.compile("(?<=\x1b)")
_SEQUENCE_STARTS = ("[", "O")


class EscapeParser(XTermParser):
    """Textual takes `esc` and a key within 0.1 s for alt and that key, or drops both.

    A quick hand types them so, and a slow line delivers them so. No key here uses alt.
    """

    _after_escape = False

    def feed(self, data: str) -> Iterable[Message]:
        for piece in filter(None, _AFTER_ESCAPE.split(data)) if data else [""]:
            if self._after_escape and not piece.startswith(_SEQUENCE_STARTS):
                self._timeout_time = self._timeout_time and float("-inf")
                yield from self.tick()
            yield from super().feed(piece)
            self._after_escape = piece.endswith("\x1b")


def install(driver: type[Driver]) -> None:
    """A driver has no hook for its parser."""
    vars(sys.modules[driver.__module__])["XTermParser"] = EscapeParser
