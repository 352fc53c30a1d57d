"""The console: lays out the panes, and turns keys into commands.

The other screens are imported when they are opened, so that the first frame need not wait.
"""

import asyncio
import gc
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical

from tuiconsole import system
from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.log import harmless
from tuiconsole.commands import upkeep
from tuiconsole.commands.opening import Boards
from tuiconsole.commands.runner import Runner
from tuiconsole.commands.table import BY_NAME
from tuiconsole.ui import capture_screen, dialogue, filling, takeover, theme
from tuiconsole.ui.capture_screen import CaptureScreen
from tuiconsole.ui.demo import script
from tuiconsole.ui.dialogue import Dialogue, Order
from tuiconsole.ui.dispatch import Dispatcher
from tuiconsole.ui.frames import Frames, HeldScreen
from tuiconsole.ui.input_line import InputLine
from tuiconsole.ui.keys import COMMAND_KEYS, CONSOLE_KEYS
from tuiconsole.ui.monitor.keys import MonitorKeys
from tuiconsole.ui.palette import Palette
from tuiconsole.ui.panes.bars import KeyBar, StatusBar
from tuiconsole.ui.panes.bluetooth import BluetoothPane
from tuiconsole.ui.panes.boards import BoardsPane
from tuiconsole.ui.panes.build import BuildPane
from tuiconsole.ui.panes.curve import CurvePane
from tuiconsole.ui.panes.log import LogPane
from tuiconsole.ui.panes.pane import Pane
from tuiconsole.ui.panes.rounds import RoundsPane
from tuiconsole.ui.panes.score import ScorePane
from tuiconsole.ui.panes.weights import WeightsPane
from tuiconsole.ui.selection import Selection
from tuiconsole.ui.terminal.look import RICHEST, Look
from tuiconsole.ui.terminal.output import PacedApp
from tuiconsole.ui.type_ahead import TypeAhead

_ZOOMS = ("zoom-log", "zoom-weights", "zoom-learning")
_WHILE_TYPING = ("cancel", "scroll_log", "palette", "quit", "redraw")


class ConsoleApp(PacedApp):
    TITLE = "tuiconsole"
    CSS_PATH = "console.tcss"
    AUTO_FOCUS = None
    ENABLE_COMMAND_PALETTE = False
    # Below these the Bluetooth pane has no room beside the others.
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (116, "wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "short"), (36, "tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [*CONSOLE_KEYS, *COMMAND_KEYS]

    def __init__(
        self,
        fleet: Fleet,
        boards: Boards,
        demo: bool = False,
        pace: float = upkeep.WATCHABLE_PACE,
        look: Look = RICHEST,
    ) -> None:
        super().__init__(look)
        self.register_theme(theme.THEME)
        # Assigning the theme would parse every stylesheet a second time.
        self.set_reactive(ConsoleApp.theme, theme.THEME.name)
        self.stylesheet.set_variables(self.get_css_variables())
        self.fleet, self.selection = fleet, Selection(fleet)
        self.runner = Runner(fleet, interactive=True)
        self.runner.show_capture = partial(capture_screen.show, self)
        self.status = StatusBar(self.selection, self.runner)
        self._dispatcher = Dispatcher(self.runner, self.status, self.run_worker)
        self._boards_pane, self._log_pane = BoardsPane(self.selection), LogPane(self.selection)
        self._weights_pane = WeightsPane(self.selection)
        self._bluetooth_pane = BluetoothPane(self.selection, self._dispatcher.submit)
        self._input_line = InputLine(self._send)
        self._monitor = MonitorKeys(self._log_pane, self._dispatcher.submit, self.status.show)
        self._rounds_pane = RoundsPane(self.selection)
        self._to_open, self._demo, self._pace = boards, demo, pace
        self._zoom, self._frames = "", Frames(self, fleet, self._draw_frame)
        self._panes: list[Pane] = []
        self._type_ahead = TypeAhead(self, self._capture_is_changing, self._route)
        self.is_orphaned = False
        self._mark_stale = self._frames.mark_stale

    def compose(self) -> ComposeResult:
        yield self._boards_pane
        yield self._rounds_pane
        with Horizontal(id="columns"):
            with Vertical(id="left"):
                yield BuildPane(self.selection)
                yield self._weights_pane
                yield self._bluetooth_pane
                with Vertical(id="serial"):
                    yield self._log_pane
                    yield self._input_line
            with Vertical(id="learning"):
                yield CurvePane(self.selection)
                yield ScorePane(self.selection)
        yield self.status
        yield KeyBar(self.selection, self._bluetooth_pane, self._monitor, self._weights_pane)

    def on_mount(self) -> None:
        self._panes = list(self.query(Pane))
        self.fleet.listeners.append(self._mark_stale)
        self.screen.screen_layout_refresh_signal.subscribe(self, lambda _: self._mark_stale())
        self.watch(self.screen, "focused", self._mark_stale)

    def on_ready(self) -> None:
        self.run_worker(self._frames.run())
        self.run_worker(self._open_boards())
        self.run_worker(self.fleet.watch())

    async def on_unmount(self) -> None:
        if not self.is_orphaned:
            await self.runner.stop()
        self.fleet.listeners.remove(self._mark_stale)

    def get_default_screen(self) -> HeldScreen:
        return HeldScreen(id="_default")

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            await self._type_ahead.take(event)
        else:
            await super().on_event(event)

    def _capture_is_changing(self) -> bool:
        listens = isinstance(self.screen, CaptureScreen) and not self.screen.leaving
        return not listens and any(work.command.needs_operator for work in self.runner.running)

    async def _route(self, event: events.Key | events.Paste) -> None:
        """Widgets get their keys here, so that these stay in order with the bindings."""
        self._frames.hurry()
        is_redraw = isinstance(event, events.Key) and event.key == "ctrl+l"
        if isinstance(screen := self.screen, Palette | CaptureScreen) and not is_redraw:
            screen.take(event)
            await asyncio.sleep(0)  # a command that this has started begins before the next key
            return
        if len(self.screen_stack) == 1:
            pane = self._bluetooth_pane
            if pane.active and isinstance(event, events.Key) and pane.take(event):
                return
            if self.focused and self._input_line.take(event):
                return
            if self._weights_pane.take(event):
                return
            if not self.focused and await self._monitor.take(event):
                return
        await super().on_event(event)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Keys belong to the palette or the help while one is open."""
        if len(self.screen_stack) > 1:
            return action == "redraw"
        return not self.focused or action in _WHILE_TYPING

    async def action_palette(self) -> None:
        await self._hold(dialogue.from_palette(self.selection))

    async def action_command(self, name: str) -> None:
        await self._hold(dialogue.from_key(BY_NAME[name], self.selection))

    async def action_help(self) -> None:
        from tuiconsole.ui.help import Help

        await self.push_screen(Help())

    async def action_runs(self) -> None:
        from tuiconsole.ui.runs_screen import RunsScreen

        await self.push_screen(RunsScreen(self.status, self._hold))

    def action_select(self, step: int) -> None:
        self.selection.move(step)

    def action_mark(self) -> None:
        self.selection.toggle_mark()

    def action_mark_all(self) -> None:
        self.selection.toggle_all()

    def action_scroll_log(self, pages: int) -> None:
        self._log_pane.scroll_pages(pages)

    def action_scroll_log_to_end(self, direction: int) -> None:
        self._log_pane.scroll_to_end(direction)

    def action_monitor(self) -> None:
        self._enlarge("" if self._monitor.active else "zoom-log")
        self._monitor.active = self._zoom == "zoom-log"

    def action_bluetooth(self) -> None:
        self._enlarge("")
        self._bluetooth_pane.activate(True)

    def action_layer(self, step: int) -> None:
        self._weights_pane.step_layer(step)

    def action_explore(self) -> None:
        if self._weights_pane.exploring:
            self._enlarge("")
        else:
            self._fill("weights")
            self._weights_pane.explore(True)

    def action_compare(self) -> None:
        self._weights_pane.next_view()

    def action_zoom(self) -> None:
        zooms, control = ["", *_ZOOMS], self.fleet.control
        if control.rows:
            zooms.insert(1 if control.running else len(zooms), "zoom-rounds")
        following = zooms.index(self._zoom) + 1 if self._zoom in zooms else 0
        self._enlarge(zooms[following % len(zooms)])

    async def action_fill(self) -> None:
        if self.screen.query(".set-aside"):
            self._enlarge("")
        else:
            await self.push_screen(Palette(filling.QUESTION, self._fill))

    def _fill(self, name: str) -> None:
        screen = self._boards_pane.screen
        self._enlarge("zoom-log" if name == "log" else "filled")
        filling.fill(screen, screen.query_one(filling.PANES[name]))
        self._bluetooth_pane.activate(name == "bluetooth")

    def action_type(self) -> None:
        self._bluetooth_pane.activate(False)
        if self._zoom != "zoom-log":
            self._enlarge("")
        self.screen.set_focus(self._input_line)

    def action_cancel(self) -> None:
        if self.focused:
            self.screen.set_focus(None)
        elif self.screen.query(".set-aside"):
            self._enlarge("")
        elif self.runner.running:
            self.runner.cancel_all()
        else:
            self.fleet.workshop.show("")

    def _send(self, text: str) -> None:
        board = self.selection.board
        order = Order(BY_NAME["send"], [text], [board] if board and board.connected else [])
        self._dispatcher.submit(order, quietly=True)

    def _enlarge(self, zoom: str) -> None:
        self._zoom, self._monitor.active = zoom, False
        screen = self._boards_pane.screen
        filling.fill(screen, None)
        self._weights_pane.explore(False)
        self._bluetooth_pane.activate(False)
        screen.update_classes({name: name == zoom for name in (*_ZOOMS, "zoom-rounds")})
        self._rounds_pane.set_class(zoom == "zoom-rounds", "enlarged")
        self._mark_stale()

    async def _hold(self, questions: Dialogue) -> None:
        if first := self._dispatcher.advance(questions):
            await self.push_screen(Palette(first, partial(self._dispatcher.advance, questions)))

    async def _open_boards(self) -> None:
        with self._dispatcher.reporting_errors():
            # First, because the job has the boards' ports.
            taken = None if self._demo else await takeover.offer(self, self._dispatcher.report)
            await self._to_open.open(self.fleet, self._pace, self._dispatcher.later)
            if taken:
                self._dispatcher.submit(Order(BY_NAME["resume"], [str(taken)], []))
            if self._demo:
                self._dispatcher.submit(*script(self.fleet))
        only_terminals = self.fleet.boards and not any(b.speaks_frames for b in self.fleet)
        if only_terminals and not (self._zoom or self._bluetooth_pane.active):
            self._enlarge("zoom-log")
        self._bluetooth_pane.may_scan = True
        with self._dispatcher.reporting_errors():
            found = await asyncio.to_thread(upkeep.port_choices, self.fleet, (), ())
            self._boards_pane.found = found
        self._mark_stale()

    def _draw_frame(self) -> None:
        control = self.fleet.control
        rounds = control.running and bool(control.rows) and not self._zoom
        self._boards_pane.screen.set_class(rounds, "rounds")
        self.query_one("#left").set_class(bool(self.fleet.workshop.title), "building")
        for pane in self._panes:
            pane.sync()
        board = self.selection.board
        hint = f"send text to {harmless(board.name) if board else 'a board'}"
        key = "i" if self._monitor.active else "/"
        self._input_line.placeholder = hint if self.focused else f"{key} {hint}"


async def run_console(
    fleet: Fleet, boards: Boards, gone: asyncio.Event, *, demo: bool = False, look: Look = RICHEST
) -> Runner:
    """Runs until quit, or until the terminal is `gone`, when the runner keeps its jobs."""
    gc.freeze()  # or each full collection would walk every module, while the keys wait
    fleet.air.real_time = True
    app = ConsoleApp(fleet, boards, demo, look=look)

    async def leave() -> None:
        await gone.wait()
        app.is_orphaned = not demo
        app.exit()

    system.on_terminate(partial(app.call_later, app.leave))
    leaving = asyncio.create_task(leave())
    await app.run_async()
    leaving.cancel()
    return app.runner
