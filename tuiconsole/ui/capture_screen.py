"""The capture screen: turns keys into takes, one piece of work at a time."""

import asyncio
import math
from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from textual import events
from textual.app import App, ComposeResult
from textual.containers import Horizontal
from textual.screen import Screen

from tuiconsole.capture.forwarder import Forwarder
from tuiconsole.capture.session import Capture, Phase
from tuiconsole.commands.capturing import about_backup, listed, seconds_in, take_summary
from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.ui import theme
from tuiconsole.ui.cells import Row, clipped, ink, meter, muted, wrap
from tuiconsole.ui.panes.bars import key_hints
from tuiconsole.ui.panes.pane import Canvas
from tuiconsole.ui.panes.signal import CLASS_KEYS, ClassesPane, SignalPane

_FRAME_SECONDS = 1 / 12
_RETRY_SECONDS = 0.3

Step = Callable[[], Awaitable[str]]  # returns what to tell the operator


class Setting(NamedTuple):
    name: str
    prompt: str
    apply: Callable[[str], Awaitable[str]]


class Foot(Canvas):
    """What is going on or being typed, and the keys."""

    def __init__(self, capture: Capture, settings: dict[str, Setting]) -> None:
        super().__init__()
        self._capture, self._settings = capture, settings
        self.message, self.failed = "", False
        self.trouble = ""  # with the signal
        self.editing: Setting | None = None
        self.typed = ""

    def draw(self, width: int, height: int) -> list[Row]:
        hints = [("1-9", "take"), ("u", "undo")]
        hints += [*((key, s.name) for key, s in self._settings.items()), ("esc", "done")]
        if self.editing:
            hints = [("enter", "accept"), ("esc", "leave it")]
        elif self._capture.phase in (Phase.COUNTDOWN, Phase.RECORDING):
            hints = [("esc", "drop this take")]
        rows = [[ink(" "), *clipped(row, width - 1)] for row in [*self._state(width - 2), [], []]]
        return [*rows[:2], key_hints(*hints)]

    def _state(self, width: int) -> list[Row]:
        capture = self._capture
        if self.editing:
            typed = [ink(self.typed[-(width - 3) :], bold=True), ink(" ", on=theme.ACCENT)]
            return [[muted(self.editing.prompt)], [ink("› ", theme.ACCENT), *typed]]
        if capture.phase is Phase.WATCHING:
            colour = theme.RED if self.failed or self.trouble else theme.TEXT
            text = self.trouble or self.message or "Press a class's number to record a take of it."
            return [[ink(line, colour)] for line in wrap(text, width)]
        left = math.ceil((1 - capture.fraction) * capture.countdown)
        words, colour = {
            Phase.COUNTDOWN: (f"Get ready: {capture.label} in {left}", theme.ORANGE),
            Phase.RECORDING: (f"● Recording {capture.label}", theme.RED),
            Phase.LEARNING: (f"Learning {capture.label}", theme.ACCENT),
        }[capture.phase]
        return [[ink(words, colour, bold=True)], meter(capture.fraction, width)]


class CaptureScreen(Screen[None]):
    """The app hands it each key in turn, so that typing ahead of the screen loses nothing."""

    DEFAULT_CSS = """
    CaptureScreen SignalPane, CaptureScreen ClassesPane {
        height: 1fr;
        padding: 0 1;
        border: round $line;
        border-title-color: $foreground;
        border-title-style: bold;
        border-subtitle-color: $muted;
    }
    CaptureScreen SignalPane { width: 1fr; }
    CaptureScreen.simulated SignalPane { border-title-color: $accent; }
    CaptureScreen ClassesPane { width: 26; }
    CaptureScreen Foot { height: 3; }
    """

    def __init__(self, capture: Capture) -> None:
        super().__init__(classes="simulated" if capture.simulated else "")
        self._capture = capture
        anew = " Other classes start the model anew, after a backup." if capture.pupil else ""
        self._settings = {
            "l": Setting("length", "Seconds of a take", self._set_length),
            "d": Setting("countdown", "Seconds of the countdown", self._set_countdown),
            "c": Setting("classes", f"Classes, with commas.{anew}", self._set_classes),
        }
        if isinstance(source := capture.source, Forwarder):
            prompt = f"{len(source.axes)} axes, with commas; a unit as in gyrX(rad/s)"
            self._settings["a"] = Setting("axes", prompt, partial(self._set_axes, source))
        self._class_list, self._foot = ClassesPane(capture), Foot(capture, self._settings)
        self._foot.editing = None if capture.labels else self._settings["c"]
        self._steps: deque[Step] = deque()
        self._taking = self.leaving = False

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield SignalPane(self._capture)
            yield self._class_list
        yield self._foot

    def on_mount(self) -> None:
        self.set_interval(_FRAME_SECONDS, self._draw_frame)

    async def serve(self) -> None:
        """Does what the keys ask for, and watches the signal in between, until it is left."""
        foot = self._foot
        while self._steps or not self.leaving:
            if self._steps:
                try:
                    foot.message, foot.failed = await self._steps.popleft()(), False
                except (TuiconsoleError, OSError) as error:
                    foot.message, foot.failed = str(error), True
                continue
            try:
                await self._capture.watch()
                foot.trouble = ""
            except TuiconsoleError as error:
                foot.trouble = str(error)
                await asyncio.sleep(_RETRY_SECONDS)

    def take(self, event: events.Key | events.Paste) -> None:
        if isinstance(event, events.Paste):
            self._foot.typed += " ".join(event.text.splitlines())
            return
        key = event.key
        if self._foot.editing:
            self._edit(self._foot.editing, event)
        elif key in ("escape", "q", "ctrl+c"):
            self.leaving = self.leaving or key != "escape" or not self._taking
            self._taking = False
            self._capture.drop()
        elif self._taking and self._capture.phase is not Phase.LEARNING:
            return
        elif key in tuple(CLASS_KEYS):
            self._taking = True
            self._steps.append(partial(self._take, key))
        elif key == "u":
            self._steps.append(self._undo)
        elif key == "tab":
            self._class_list.turn_page()
        elif key in self._settings:
            self._foot.editing, self._foot.typed = self._settings[key], ""

    def _edit(self, setting: Setting, event: events.Key) -> None:
        foot = self._foot
        if event.key in ("enter", "escape", "ctrl+c"):
            foot.editing = None
            if event.key == "enter" and foot.typed.strip():
                self._steps.append(partial(setting.apply, foot.typed))
        elif event.key == "backspace":
            foot.typed = foot.typed[:-1]
        elif event.is_printable and event.character:
            foot.typed += event.character

    async def _take(self, key: str) -> str:
        try:
            # Looked up only now, as an earlier step may have changed the classes.
            if not (label := self._class_list.keyed.get(key)):
                raise InputError(f"There is no class {key}; c names the classes.")
            if not self._taking:
                return f"The take of {label} was dropped."
            return take_summary(await self._capture.record(label))
        finally:
            self._taking = any(getattr(step, "func", None) == self._take for step in self._steps)

    async def _undo(self) -> str:
        take = await self._capture.undo()
        return f"Undid a take of {take.label}" + (", and removed its file" if take.path else "")

    async def _set_length(self, typed: str) -> str:
        self._capture.set_seconds(seconds_in(typed))
        return f"Takes last {self._capture.seconds:g} s"

    async def _set_countdown(self, typed: str) -> str:
        self._capture.set_countdown(seconds_in(typed))
        return f"The countdown lasts {self._capture.countdown:g} s"

    async def _set_classes(self, typed: str) -> str:
        backup = await self._capture.set_classes(listed(typed))
        return f"The classes are set{about_backup(backup)}"

    async def _set_axes(self, source: Forwarder, typed: str) -> str:
        source.name_axes(listed(typed))
        return f"The axes are {', '.join(source.channels)}"

    def _draw_frame(self) -> None:
        for canvas in self.query(Canvas):
            canvas.sync()


async def show(app: App[None], capture: Capture) -> None:
    """Until the operator leaves it."""
    screen = CaptureScreen(capture)
    await app.push_screen(screen)
    try:
        await screen.serve()
    finally:
        if screen.is_active:
            screen.dismiss()
