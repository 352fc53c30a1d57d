"""The line in which text for a board is typed."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.widgets import Input

_REMEMBERED = 500
_RECALLS = {"up": -1, "down": 1}


class InputLine(Input):
    """Every key acts as it arrives. Left to queue here, `enter` would be overtaken by `esc`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        replace(binding, priority=True) for binding in Binding.make_bindings(Input.BINDINGS)
    ]

    def __init__(self, send: Callable[[str], None]) -> None:
        super().__init__(select_on_focus=False, compact=True)
        self.cursor_blink = False
        self._send = send
        self._history: deque[str] = deque(maxlen=_REMEMBERED)
        self._recalled = 0  # how far back in the history, counted below zero
        self._draft = ""

    def take(self, event: events.Event) -> bool:
        """Enters what is typed or pasted, or returns False to leave the event to the bindings."""
        if isinstance(event, events.Paste):
            self.replace(next(iter(event.text.splitlines()), ""), *self.selection)
        elif isinstance(event, events.Key) and event.is_printable and event.character:
            self.replace(event.character, *self.selection)
        elif isinstance(event, events.Key) and event.key in _RECALLS:
            self._recall(_RECALLS[event.key])
        else:
            return False
        return True

    async def action_submit(self) -> None:
        self._send(self.value)
        if self.value and self.value not in list(self._history)[-1:]:
            self._history.append(self.value)
        self._recalled = 0
        self.clear()

    def _recall(self, step: int) -> None:
        if not self._recalled:
            self._draft = self.value
        self._recalled = max(-len(self._history), min(0, self._recalled + step))
        self.value = self._history[self._recalled] if self._recalled else self._draft
        self.cursor_position = len(self.value)
