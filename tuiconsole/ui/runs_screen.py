"""The runs screen: past runs, their curves and weights, and what can be done with them."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import ModalScreen

from tuiconsole.commands.past_runs import has_weights
from tuiconsole.commands.table import BY_NAME
from tuiconsole.errors import InputError
from tuiconsole.runs.listing import CUT_SHORT, Entry, list_runs
from tuiconsole.ui import dialogue
from tuiconsole.ui.cells import Row
from tuiconsole.ui.dialogue import Dialogue, Order
from tuiconsole.ui.filling import fill
from tuiconsole.ui.panes.bars import StatusBar, key_hints
from tuiconsole.ui.panes.pane import Canvas
from tuiconsole.ui.panes.past_runs import RunCurves, RunList, RunWeights
from tuiconsole.ui.run_browser import RunBrowser

_LISTING_SECONDS = 2
_STATUS_SECONDS = 0.2
_FAR = 10**9
# Keys, action, and the hint if it has one.
_KEYS = (
    ("up,k", "move(-1)", ()),
    ("down,j", "move(1)", ()),
    ("pageup", "move(-10)", ()),
    ("pagedown", "move(10)", ()),
    ("home", f"move({-_FAR})", ()),
    ("end", f"move({_FAR})", ()),
    ("space", "mark", ("space", "mark")),
    ("c", "curve", ("c", "curve")),
    ("left", "round(-1)", ("←→", "round")),
    ("right", "round(1)", ()),
    ("w", "layer", ("w", "layer")),
    ("z,Z", "fill", ()),
    ("l", "load", ("l", "load")),
    ("r", "resume", ("r", "resume")),
    ("e", "export", ("e", "export")),
    ("escape,q,ctrl+c", "dismiss", ("esc", "back")),
)


class RunsFoot(Canvas):
    """The console's own status line, and this screen's keys."""

    def __init__(self, status: StatusBar) -> None:
        super().__init__()
        self._status = status

    def draw(self, width: int, height: int) -> list[Row]:
        hints = key_hints(*(hint for *_, hint in _KEYS if hint))
        return [*(self._status.draw(width, 1) or [[]]), hints]


class RunsScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(keys, action, priority=True) for keys, action, _ in _KEYS
    ]

    def __init__(self, status: StatusBar, hold: Callable[[Dialogue], Awaitable[None]]) -> None:
        """`hold` asks a dialogue's questions, and then runs its command."""
        super().__init__()
        self.browser, self._hold, self._selection = RunBrowser(), hold, status.selection
        self._foot = RunsFoot(status)
        self.browser.take(list_runs())

    def compose(self) -> ComposeResult:
        yield RunList(self.browser)
        with Horizontal():
            yield RunCurves(self.browser)
            yield RunWeights(self.browser)
        yield self._foot

    def on_mount(self) -> None:
        self.set_interval(_STATUS_SECONDS, self._foot.sync)
        self.run_worker(self._follow())

    def action_move(self, step: int) -> None:
        self.browser.move(step)
        self._redraw()

    def action_mark(self) -> None:
        self.browser.toggle_mark()
        self._redraw()

    def action_curve(self) -> None:
        self.browser.curve += 1
        self._redraw()

    def action_round(self, step: int) -> None:
        self.browser.step_round(step)
        self._redraw()

    def action_layer(self) -> None:
        self.browser.layer += 1
        self._redraw()

    def action_fill(self) -> None:
        panes = [None, *self.query("RunList, RunCurves, RunWeights")]
        now = next((pane for pane in panes if pane and pane.has_class("enlarged")), None)
        fill(self, panes[(panes.index(now) + 1) % len(panes)])

    async def action_load(self) -> None:
        await self._hold(self._loading())

    async def action_resume(self) -> None:
        await self._hold(self._resuming())

    async def action_export(self) -> None:
        await self._hold(self._exporting())

    def _loading(self) -> Dialogue:
        entry = self._chosen()
        if not (snapshot := self.browser.snapshot):
            raise InputError(self.browser.problem)
        command = replace(BY_NAME["load"], confirm="Replace the model? A backup is kept.")
        return (
            yield from dialogue.begun(command, self._selection, entry.name, str(snapshot.round))
        )

    def _resuming(self) -> Dialogue:
        if (entry := self._chosen()).state != CUT_SHORT:
            raise InputError(f"Run {entry.name} is {entry.state}; only one cut short resumes.")
        self.dismiss()
        return (yield from dialogue.begun(BY_NAME["resume"], self._selection, entry.name))

    def _exporting(self) -> Dialogue:
        command, snapshot = BY_NAME["export"], self.browser.snapshot
        without_round = replace(command, arguments=command.arguments[:2])
        order = yield from dialogue.begun(without_round, self._selection, self._chosen().name)
        if order and snapshot and has_weights(order.arguments[1]):
            return Order(command, [*order.arguments, str(snapshot.round)], [])
        return order and order._replace(command=command)

    def _chosen(self) -> Entry:
        if not self.browser.entry:
            raise InputError("There is no run yet.")
        return self.browser.entry

    async def _follow(self) -> None:
        while True:
            await asyncio.sleep(_LISTING_SECONDS)
            self.browser.take(await asyncio.to_thread(list_runs))
            self._redraw()

    def _redraw(self) -> None:
        for canvas in self.query(Canvas):
            canvas.sync()
