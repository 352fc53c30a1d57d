"""The line in which text for a board is typed."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.widgets import Input


class InputLine(Input):
    """Every key acts as it arrives. Left to queue here, `enter` would be overtaken by `esc`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        replace(binding, priority=True) for binding in Binding.make_bindings(Input.BINDINGS)
    ]

    def __init__(self, send: Callable[[str], None]) -> None:
        super().__init__(select_on_focus=False, compact=True)
        self.cursor_blink = False
        self._send = send

    def take(self, event: events.Event) -> bool:
        """Enters what is typed or pasted, or returns False to leave the event to the bindings."""
        if isinstance(event, events.Paste):
            self.replace(next(iter(event.text.splitlines()), ""), *self.selection)
        elif isinstance(event, events.Key) and event.is_printable and event.character:
            self.replace(event.character, *self.selection)
        else:
            return False
        return True

    async def action_submit(self) -> None:
        self._send(self.value)
        self.clear()
