"""Lets one pane fill the screen, but for the bars at its foot."""

from typing import Any

from textual.screen import Screen
from textual.widget import Widget

from tuiconsole.commands.command import Choice
from tuiconsole.ui.dialogue import Question
from tuiconsole.ui.panes.pane import Canvas

PANES = {
    "weights": "WeightsPane",
    "log": "#serial",
    "learning": "CurvePane",
    "validation": "ScorePane",
    "boards": "BoardsPane",
    "rounds": "RoundsPane",
    "bluetooth": "BluetoothPane",
    "build": "BuildPane",
}
QUESTION = Question("Fill the screen with", [Choice(name) for name in PANES])


def fill(screen: Screen[Any], chosen: Widget | None) -> None:
    """None puts every pane back in its place."""
    around = chosen.ancestors if chosen else []
    kept = {*around, *chosen.walk_children(with_self=True)} if chosen else set()
    for widget in screen.query("*"):
        bar = isinstance(widget, Canvas) and not widget.styles.border
        widget.set_class(bool(chosen) and widget not in kept and not bar, "set-aside")
        widget.set_class(widget is chosen, "enlarged")
        widget.set_class(widget in around, "around")
        if widget is chosen:
            widget.styles.height = None
