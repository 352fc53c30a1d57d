"""The main screen's keys. They have priority, so each acts before the next key is routed."""

from textual.binding import Binding

from tuiconsole.commands.table import COMMANDS


def _key(keys: str, action: str, meaning: str = "", shown: str = "") -> Binding:
    return Binding(keys, action, meaning, key_display=shown or keys, priority=True)


# A key without a meaning is explained, in the help, by the one before it.
CONSOLE_KEYS = (
    _key("colon,ctrl+p", "palette", "Open the command palette", ": ctrl+p"),
    _key("up,k", "select(-1)", "Select a board", "↑ ↓ k j"),
    _key("down,j", "select(1)"),
    _key("space", "mark", "Mark the board; keys act on the marked boards, else the selected"),
    _key("a", "mark_all", "Mark all boards, or none"),
    _key("slash,tab", "type", "Type lines for the selected board; esc leaves", "/ tab"),
    _key("pageup", "scroll_log(-1)", "Scroll the log", "pgup pgdn"),
    _key("pagedown", "scroll_log(1)"),
    _key("home", "scroll_log_to_end(-1)", "Go to the log's oldest line, or follow it", "home end"),
    _key("end", "scroll_log_to_end(1)"),
    _key("L", "monitor", "Open the serial monitor: search, filter, hex, plot, copy; esc leaves"),
    _key("b", "bluetooth", "Choose a Bluetooth device to connect or disconnect; esc leaves"),
    _key("left,h", "layer(-1)", "Step through the layers of a network's weights", "← → h l"),
    _key("right,l", "layer(1)"),
    _key("w", "compare", "Show the weights before the last share, after it, the change, or live"),
    _key("W", "explore", "Explore the weights: cursor, zoom, change, other boards; esc leaves"),
    _key("e", "runs", "Explore past runs: compare, load, resume or export them"),
    _key("z", "zoom", "Enlarge the rounds, the log, the weights, the learning panes, or none"),
    _key("Z", "fill", "Choose any pane to fill the screen, or put it back"),
    _key("ctrl+l", "redraw", "Draw the whole screen again"),
    _key("escape,x", "cancel", "Cancel the work under way", "esc x"),
    _key("question_mark", "help", "Show this help", "?"),
    _key("q,ctrl+c", "quit", "Quit", "q ctrl+c"),
)

COMMAND_KEYS = tuple(_key(c.key, f"command({c.name!r})") for c in COMMANDS if c.key)
