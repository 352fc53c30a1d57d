"""The serial monitor's keys. While it has them, no letter starts a command by accident."""

from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

from textual import events

from tuiconsole.commands.serial_line import serial_link_of
from tuiconsole.commands.table import BY_NAME
from tuiconsole.ui.dialogue import Order
from tuiconsole.ui.editing import edited
from tuiconsole.ui.monitor.rows import CLOCKS, raw_bytes
from tuiconsole.ui.monitor.view import Entry, Pattern
from tuiconsole.ui.panes.log import PLOT_LINES, LogPane

# Terminals drop an OSC 52 sequence of more than about 100,000 bytes, and base64 adds a third.
_MOST_COPIED = 74_000
_CONSOLE_CHARACTERS = ":?qL"


class Key(NamedTuple):
    names: str
    act: "Callable[[MonitorKeys], object] | str"  # or the name of one of the console's actions
    shown: str = ""
    help: str = ""
    hint: str = ""


class MonitorKeys:
    def __init__(
        self, pane: LogPane, submit: Callable[[Order], None], say: Callable[[str, bool], None]
    ) -> None:
        self.pane, self._submit, self._say = pane, submit, say
        self._view, self.scrolling = pane.view, pane.scrolling
        self.active = False

    def hints(self, width: int) -> list[tuple[str, str]]:
        if self.pane.asking:
            return [("enter", self.pane.asking), ("a|b", "either"), ("!a", "not"), ("esc", "clear")]
        hints, last = [(k.shown, k.hint) for k in MONITOR_KEYS if k.hint], ("?", "help")
        while sum(len(key) + len(word) + 3 for key, word in (*hints, last)) > width and hints:
            hints.pop()
        return [*hints, last]

    async def take(self, event: events.Event) -> bool:
        """Acts on a key, or returns False to leave it to the console."""
        pane = self.pane
        if self.active and pane.asking and isinstance(event, events.Paste):
            pane.typed += " ".join(event.text.splitlines())
        elif not (self.active and isinstance(event, events.Key)) or event.key == "ctrl+c":
            return False
        elif pane.asking:
            self._edit(event)
        elif (key := _BY_KEY.get(event.key)) is None:
            return event.is_printable and (event.character or "") not in _CONSOLE_CHARACTERS
        elif isinstance(key.act, str):
            await pane.app.run_action(key.act)
        else:
            key.act(self)
        pane.fleet.changed()
        return True

    def ask(self, what: str) -> None:
        self.pane.asking = what
        self.pane.typed = self._view.filter.typed if what == "filter" else ""

    def find(self, step: int) -> None:
        if not (search := self.pane.search):
            self.ask("search")
        elif not self.scrolling.find(search, step):
            self._say(f"No line matches '{search.typed}'", True)

    def pause(self) -> None:
        if self._view.paused:
            self.scrolling.follow()
        else:
            self._view.pause()

    def clear(self) -> None:
        self.scrolling.follow()
        self._view.floor = self._view.count

    def mark(self) -> None:
        scrolling = self.scrolling
        scrolling.move_cursor(0)
        unmarked = scrolling.mark is None
        scrolling.mark = scrolling.cursor.line if scrolling.cursor and unmarked else None

    def copy(self, everything: bool = False) -> None:
        scrolling, page = self.scrolling, self.scrolling.page()
        shown = range(page[0][0].line, page[-1][0].line + 1) if page else range(0)
        lines = range(self._view.count) if everything else scrolling.selected() or shown
        entries = self._view.entries(lines.stop - 1, -1)
        texts, size, cut = list[str](), 0, ""
        for entry in takewhile(lambda entry: entry.number in lines, entries):
            text = self._copied(entry)
            if (size := size + len(text.encode()) + 1) > _MOST_COPIED:
                cut = "; the log file has the older ones"
                break
            texts.append(text)
        if not texts:
            self._say("There is nothing to copy", True)
            return
        self.pane.app.copy_to_clipboard("\n".join(reversed(texts)))
        scrolling.mark = None
        lines_copied = f"{len(texts):,} line{'s' * (len(texts) > 1)}"
        self._say(f"Sent {lines_copied} to the terminal's clipboard{cut}", False)

    def toggle(self, setting: str) -> None:
        setattr(self.pane, setting, not getattr(self.pane, setting))

    def next_clock(self) -> None:
        self.pane.clock = CLOCKS[(CLOCKS.index(self.pane.look().clock) + 1) % len(CLOCKS)]

    def stretch_plot(self, step: int) -> None:
        index = PLOT_LINES.index(self.pane.plot_lines) + step
        self.pane.plot_lines = PLOT_LINES[max(0, min(index, len(PLOT_LINES) - 1))]

    def flip_line(self, line: str) -> None:
        link = serial_link_of(board := self.pane.selection.board)
        level = "release" if link and link.lines[line] else "assert"
        self._submit(Order(BY_NAME[line], [level], [board] if board else []))

    def _copied(self, entry: Entry) -> str:
        as_bytes = self.pane.hex and entry.block.kind == "board"
        return raw_bytes(entry).hex(" ") if as_bytes else entry.text

    def _edit(self, event: events.Key) -> None:
        pane = self.pane
        pane.typed = edited(pane.typed, event)
        if event.key not in ("enter", "escape"):
            return
        asked, pane.asking, pattern = pane.asking, "", Pattern(pane.typed)
        self.scrolling.cursor = self.scrolling.mark = None
        if asked == "filter":
            self._view.set_filter(pattern)
            self.scrolling.bottom = None
        else:
            pane.search = pattern
            if pattern:
                self.find(-1)


# A key without help is explained by the one before it.
MONITOR_KEYS = (
    Key("escape", "monitor", "esc", "Leave the monitor", "back"),
    Key("i,enter", "type", "i", "Type lines for the board; ↑ ↓ recall earlier ones", "send"),
    Key("slash", lambda m: m.ask("search"), "/", "Search, from the newest line back", "find"),
    Key("n", lambda m: m.find(-1), "n N", "Go to the next older match, or newer"),
    Key("N", lambda m: m.find(1)),
    Key("f", lambda m: m.ask("filter"), "f", "Show only lines with a, a|b, or !a", "filter"),
    Key("space", MonitorKeys.pause, "space", "Pause, or follow again", "pause"),
    Key("x", lambda m: m.toggle("hex"), "x", "Show the bytes in hex, or the text", "hex"),
    Key("p", lambda m: m.toggle("plot"), "p", "Plot the selected board's numbers", "plot"),
    Key("plus,equals_sign", lambda m: m.stretch_plot(1), "+ -", "Plot more lines, or fewer"),
    Key("minus", lambda m: m.stretch_plot(-1)),
    Key("o", lambda m: m.toggle("alone"), "o", "Show only the selected board, or all", "one"),
    Key("left,h", "select(-1)", "← → h l", "Select a board"),
    Key("right,l", "select(1)"),
    Key("up,k", lambda m: m.scrolling.move_cursor(-1), "↑ ↓ k j", "Pause, and move a cursor"),
    Key("down,j", lambda m: m.scrolling.move_cursor(1)),
    Key("v", MonitorKeys.mark, "v", "Select from the cursor on"),
    Key("y", MonitorKeys.copy, "y", "Copy the selection, or else the page", "copy"),
    Key("Y", lambda m: m.copy(everything=True), "Y", "Copy all the lines, up to 74 kB"),
    Key("t", MonitorKeys.next_clock, "t", "Show times in seconds, milliseconds, or not", "time"),
    Key("c", MonitorKeys.clear, "c", "Clear the screen; the file keeps everything"),
    Key("b", "command('baud')", "b", "Choose the baud rate", "baud"),
    Key("e", "command('ending')", "e", "Choose the line ending"),
    Key("d", lambda m: m.flip_line("dtr"), "d r", "Flip DTR, or RTS"),
    Key("r", lambda m: m.flip_line("rts")),
)

_BY_KEY = {name: key for key in MONITOR_KEYS for name in key.names.split(",")}
