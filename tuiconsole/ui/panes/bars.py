"""The two lines at the foot of the screen: progress or the last message, and the keys."""

from tuiconsole.commands.runner import Runner, Work
from tuiconsole.commands.table import COMMANDS
from tuiconsole.ui import theme
from tuiconsole.ui.cells import Row, fit, ink, meter, muted, spread, width_of
from tuiconsole.ui.explorer import keys as explorer_keys
from tuiconsole.ui.monitor.keys import MonitorKeys
from tuiconsole.ui.panes.bluetooth import BluetoothPane
from tuiconsole.ui.panes.pane import Pane
from tuiconsole.ui.panes.weights import WeightsPane
from tuiconsole.ui.selection import Selection

_ERROR_SECONDS = 4
_ALWAYS = (("L", "log"), ("b", "BLE"), (":", "commands"), ("?", "help"), ("q", "quit"))


def key_hints(*hints: tuple[str, str], enabled: bool = True) -> Row:
    colours = (theme.ACCENT, theme.TEXT) if enabled else (theme.LINE, theme.MUTED)
    return [
        segment
        for key, meaning in hints
        for segment in (ink(f" {key}", colours[0], bold=True), ink(f" {meaning} ", colours[1]))
    ]


class StatusBar(Pane):
    def __init__(self, selection: Selection, runner: Runner) -> None:
        super().__init__(selection)
        self.message, self.failed = "", False
        self._hides_progress = False
        self._runner = runner

    def show(self, message: str, failed: bool = False) -> None:
        self.message, self.failed = message, failed
        self._hides_progress = failed
        if failed:
            self.set_timer(_ERROR_SECONDS, self._reveal_progress)

    def _reveal_progress(self) -> None:
        self._hides_progress = False
        self.sync()

    def draw(self, width: int, height: int) -> list[Row]:
        running = self._runner.running
        if running and not self._hides_progress:
            return [_progress(running[-1], self._fraction(running[-1]), len(running) - 1, width)]
        if not self.message:
            return []
        sign = ink("× ", theme.RED, bold=True) if self.failed else ink("✓ ", theme.GREEN)
        cancel = key_hints(("esc", "cancel")) if running else []
        text = fit(self.message, width - width_of([sign, *cancel]))
        return [[sign, ink(text, theme.RED if self.failed else theme.TEXT), *cancel]]

    def _fraction(self, work: Work) -> float | None:
        """A command counts whole shares; how far a lone one is, only its two boards know."""
        pair = [board for board in self.fleet if board.activity.startswith("share with")]
        lone = work.fraction is None or len(self.fleet.connected) == 2
        if work.command.name != "share weights" or len(pair) != 2 or not lone:
            return work.fraction
        statuses = filter(None, (board.seen.status for board in pair))
        percent = max((status.share_percent for status in statuses if status.sharing), default=0)
        return percent / 100


class KeyBar(Pane):
    def __init__(
        self,
        selection: Selection,
        bluetooth: BluetoothPane,
        monitor: MonitorKeys,
        weights: WeightsPane,
    ) -> None:
        super().__init__(selection)
        self._bluetooth, self._monitor, self._weights = bluetooth, monitor, weights

    def draw(self, width: int, height: int) -> list[Row]:
        if self._bluetooth.active:
            return [key_hints(*self._bluetooth.hints)]
        if self.screen.focused:
            return [key_hints(("enter", "send"), ("↑↓", "history"), ("esc", "back to the keys"))]
        if self._weights.exploring:
            return [key_hints(*explorer_keys.HINTS)]
        if self._monitor.active:
            return [key_hints(*self._monitor.hints(width))]
        always = key_hints(*_ALWAYS)
        keyed = [command for command in COMMANDS if command.key]
        if self.fleet.reachable:
            keyed.sort(key=lambda command: not command.in_footer)
        else:
            keyed = [command for command in keyed if command.applies(self.fleet)]
        row: Row = []
        for command in keyed:
            word = min((command.name, *command.aliases), key=len)
            hint = key_hints((command.key, word), enabled=command.applies(self.fleet))
            if width_of([*row, *hint, *always]) > width:
                break
            row += hint
        return [spread(row, always, width)]


def _progress(work: Work, fraction: float | None, others: int, width: int) -> Row:
    name = work.command.name + (f" (+{others} more)" if others else "")
    left, right = [ink(f"{name} ", theme.ORANGE, bold=True)], key_hints(("esc", "cancel"))
    if fraction is not None:
        fraction, length = min(1.0, fraction), width // 3
        left += meter(fraction, length)
        left.append(ink(f" {fraction:4.0%}  "))
    return [*left, muted(fit(work.stage or "…", width - width_of(left + right))), *right]
