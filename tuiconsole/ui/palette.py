"""The palette: one screen that asks a dialogue's questions in turn."""

from collections.abc import Callable

from rich.cells import cell_len
from textual import events
from textual.app import ComposeResult
from textual.screen import ModalScreen

from tuiconsole.ui import theme
from tuiconsole.ui.cells import Row, fit, highlighted, ink, muted, window_around, wrap
from tuiconsole.ui.dialogue import Question
from tuiconsole.ui.panes.pane import Canvas

_MOVES = {"up": -1, "down": 1, "shift+tab": -1, "tab": 1}
_ROWS_AROUND = 8


class Menu(Canvas):
    def __init__(self, question: Question) -> None:
        super().__init__()
        self.ask(question)

    def ask(self, question: Question) -> None:
        self.question = question
        self.filter("")

    def filter(self, typed: str) -> None:
        self.typed, self.offers, self.position = typed, self.question.offers(typed), 0

    def draw(self, width: int, height: int) -> list[Row]:
        question = self.question
        self.caption(question.title, "↑↓ choose · enter accept · esc close")
        rows = [[ink(line, theme.ORANGE)] for line in wrap(question.detail, width) if line]
        rows += [self._prompt(width), [ink("─" * width, theme.LINE)]]
        room = max(1, self.screen.size.height - _ROWS_AROUND)
        shown = window_around(self.position, len(self.offers), room)
        rows += [self._offer(index, width) for index in shown]
        if not self.offers and self.typed:
            rows.append([muted("  Nothing that applies now matches.")])
        self.want_rows(len(rows))
        return rows

    def _prompt(self, width: int) -> Row:
        hint = "type to filter"
        if free_text := self.question.free_text:
            hint = f"choose, or type {free_text}" if self.question.choices else free_text
        tail = ink(self.typed[-(width - 3) :], bold=True)
        cursor = ink(" ", on=theme.ACCENT)
        return [ink("› ", theme.ACCENT), tail, cursor, muted("" if self.typed else f" {hint}")]

    def _offer(self, index: int, width: int) -> Row:
        choice, current = self.offers[index], index == self.position
        column = min(width * 2 // 3, max(cell_len(offer.value) for offer in self.offers))
        row = [
            ink("▌ " if current else "  ", theme.ACCENT),
            ink(fit(choice.value, column) + "  ", bold=current),
            muted(fit(choice.help, width - column - 7)),
            ink(f" {self.question.keys.get(choice.value, '')}", theme.ACCENT, bold=True),
        ]
        return highlighted(row, width) if current else row


class Palette(ModalScreen[None]):
    """The app hands it each key in turn, so that those after its last reach the next screen."""

    def __init__(self, question: Question, answer: Callable[[str], Question | None]) -> None:
        super().__init__()
        self.menu, self._answer = Menu(question), answer

    def compose(self) -> ComposeResult:
        yield self.menu

    def take(self, event: events.Key | events.Paste) -> None:
        menu = self.menu
        if isinstance(event, events.Paste):
            menu.filter(menu.typed + " ".join(event.text.splitlines()))
        elif event.key in ("escape", "ctrl+c"):
            self.dismiss()
        elif event.key == "enter" and menu.offers:
            if question := self._answer(menu.offers[menu.position].value):
                menu.ask(question)
            else:
                self.dismiss()
        elif event.key in _MOVES and menu.offers:
            menu.position = (menu.position + _MOVES[event.key]) % len(menu.offers)
        elif event.key == "backspace":
            menu.filter(menu.typed[:-1])
        elif event.key == "ctrl+u":
            menu.filter("")
        elif event.is_printable and event.character:
            menu.filter(menu.typed + event.character)
        menu.sync()
