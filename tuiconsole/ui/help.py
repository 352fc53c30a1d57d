"""The help screen, made from the command table and the key bindings."""

from collections.abc import Iterable
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from tuiconsole.commands.command import Command
from tuiconsole.commands.table import COMMANDS
from tuiconsole.ui import theme
from tuiconsole.ui.explorer.keys import EXPLORER_KEYS
from tuiconsole.ui.keys import CONSOLE_KEYS
from tuiconsole.ui.monitor.keys import MONITOR_KEYS


class Page(VerticalScroll):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("k", "scroll_up"),
        Binding("j", "scroll_down"),
        Binding("space", "page_down"),
    ]


class Help(ModalScreen[None]):
    AUTO_FOCUS = "VerticalScroll"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,question_mark,ctrl+c", "dismiss", priority=True)
    ]

    def compose(self) -> ComposeResult:
        with Page() as page:
            page.border_title = "Help"
            page.border_subtitle = "↑↓ scroll · space pgdn pgup page · end keys · esc close"
            yield Static("Commands", classes="heading")
            yield _table((c.key, "\n".join((c.name, *_spelled_out(c))), c.help) for c in COMMANDS)
            yield Static("Weights, after W", classes="heading")
            yield _table((key.shown, key.help) for key in EXPLORER_KEYS if key.help)
            yield Static("Serial monitor, after L", classes="heading")
            yield _table((key.shown, key.help) for key in MONITOR_KEYS if key.help)
            yield Static("Keys", classes="heading")
            yield _table(
                (k.key_display or "", k.description) for k in CONSOLE_KEYS if k.description
            )


def _spelled_out(command: Command) -> list[str]:
    """The aliases that the command's name does not give away."""
    return [alias for alias in command.aliases if alias not in command.name]


def _table(rows: Iterable[tuple[str, ...]]) -> Static:
    table = Table.grid(padding=(0, 2))
    for key, *words in rows:
        table.add_row(Text(key, f"bold {theme.ACCENT}"), *map(Text, words))
    return Static(table)
