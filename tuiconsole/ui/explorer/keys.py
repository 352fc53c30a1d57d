"""The explorer's keys. They leave the commands' keys alone, so boards can be driven meanwhile."""

from collections.abc import Callable
from typing import NamedTuple

from tuiconsole.ui.explorer.explorer import Explorer

_FAR = 1 << 16
_LEAP = 10


class Key(NamedTuple):
    names: str
    act: Callable[[Explorer], object]
    shown: str = ""
    help: str = ""
    hint: str = ""


def _moving(down: int, across: int) -> Callable[[Explorer], object]:
    return lambda e: e.viewport.move(down, across)


EXPLORER_KEYS = (
    Key("up,k", _moving(-1, 0), "↑ ↓ ← → k j h l", "Move the cursor; the view follows it"),
    Key("down,j", _moving(1, 0)),
    Key("left,h", _moving(0, -1)),
    Key("right,l", _moving(0, 1)),
    Key("pageup,K", _moving(-_LEAP, 0), "K J H L pgup pgdn", "Move it ten times as far"),
    Key("pagedown,J", _moving(_LEAP, 0)),
    Key("H", _moving(0, -_LEAP)),
    Key("L", _moving(0, _LEAP)),
    Key("home", _moving(-_FAR, -_FAR), "home end", "Go to the first weight, or the last"),
    Key("end", _moving(_FAR, _FAR)),
    Key("plus,equals_sign", lambda e: e.viewport.zoom(1), "+-", "Zoom in, or out", "zoom"),
    Key("minus", lambda e: e.viewport.zoom(-1)),
    Key("0", lambda e: e.viewport.zoom(-_FAR), "0", "Show the whole tensor"),
    Key("right_square_bracket", lambda e: e.step_tensor(1), "[]", "Choose the tensor", "tensor"),
    Key("left_square_bracket", lambda e: e.step_tensor(-1)),
    Key("w", lambda e: e.step_view(1), "w", "Live, change, side by side, difference", "view"),
    Key("S", lambda e: e.scales[e.view].toggle(), "S", "Lock the scale, or free it", "lock"),
    Key("less_than_sign", lambda e: e.scales[e.view].stretch(0.5), "< >", "Halve or double it"),
    Key("greater_than_sign", lambda e: e.scales[e.view].stretch(2)),
    Key("M", Explorer.mark, "M", "Count the change from now", "mark"),
    Key("tab", lambda e: e.selection.move(1), "tab", "Select the next board", "board"),
    Key("shift+tab", lambda e: e.selection.move(-1)),
    Key("O", Explorer.step_other, "O", "Subtract another board"),
)
BY_NAME = {name: key for key in EXPLORER_KEYS for name in key.names.split(",")}
HINTS = [*((k.shown, k.hint) for k in EXPLORER_KEYS if k.hint), ("?", "help"), ("esc", "back")]
