"""A Textual app whose frames go through the grid, at the pace of the terminal."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress

from rich.console import RenderableType
from textual import events
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual.app import App
from textual.filter import LineFilter
from textual.screen import Screen

from tuiconsole.ui.terminal import escape
from tuiconsole.ui.terminal.grid import Grid
from tuiconsole.ui.terminal.look import Look
from tuiconsole.ui.terminal.pace import QUESTION, Pace

_RETRY_SECONDS = 0.01
_LAST_ANSWER_SECONDS = 1.0
_TOGETHER = "\x1b[?2026h{}\x1b[?2026l"


class PacedApp(App[None]):
    def __init__(self, look: Look) -> None:
        super().__init__()
        escape.install(self.driver_class)
        self.look, self.grid = look, Grid(look, 0, 0)
        self._output_pace = Pace(look.frugal)
        self._retry: asyncio.TimerHandle | None = None
        self._leaving = False
        # Textual's own way with NO_COLOR, shades of grey, would hide what the colours meant.
        self.no_color = False
        self.set_class(look.frugal, "frugal", update=False)
        if look.frugal:
            self.animation_level = "none"

    @property
    def behind(self) -> bool:
        """Whether a frame that is drawn now would only replace one that is still waiting."""
        return bool(self.grid.waiting) and not self.is_headless

    def get_line_filters(self) -> Sequence[LineFilter]:
        return ()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.CursorPosition):
            self._output_pace.answered()
            self._send_changes()
            return
        if isinstance(event, events.Resize):  # also sent on return from the background
            self.action_redraw()
        await super().on_event(event)

    def hurry(self) -> None:
        """Call it on every key."""
        self._output_pace.keyed(time.monotonic())

    def action_redraw(self) -> None:
        self.grid.forget()
        self._send_soon()

    async def action_quit(self) -> None:
        self.leave()

    def leave(self) -> None:
        self._leaving = True
        self.run_worker(self._exit_once_answered())

    async def _exit_once_answered(self) -> None:
        """An answer that comes after the exit would be typed into the shell."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAST_ANSWER_SECONDS):
                while self._output_pace.awaited:
                    await asyncio.sleep(_RETRY_SECONDS)
        self.exit()

    def _display(self, screen: Screen[object], renderable: RenderableType | None) -> None:
        if not self._batch_count and isinstance(renderable, LayoutUpdate | ChopsUpdate):
            if self.grid.size != screen.outer_size:
                self.grid = Grid(self.look, *screen.outer_size)
                if isinstance(renderable, ChopsUpdate):
                    renderable = screen._compositor.render_full_update()
            self._take(renderable)
            self._send_changes()
        self.post_display_hook()

    def _take(self, update: LayoutUpdate | ChopsUpdate) -> None:
        if isinstance(update, LayoutUpdate):
            for y, line in enumerate(update.strips, update.region.y):
                self.grid.put(update.region.x, y, (part for strip in line for part in strip))
            return
        for y, left, right in update.spans:
            for end, (x, strip) in zip(update.chop_ends[y], update.chops[y].items(), strict=False):
                if strip is not None and x < right and end > left:
                    self.grid.put(x, y, strip)

    def _send_changes(self) -> None:
        # Textual's queue of writes blocks the whole program once it is full.
        writer = getattr(self._driver, "_writer_thread", None)
        if not (writer and writer.is_alive() and self._running) or self._leaving:
            return
        pace, now = self._output_pace, time.monotonic()
        if writer._queue.empty():
            room = pace.room(now)
            if room is not None and (text := self.grid.changes(room)):
                text = _TOGETHER.format(text) if self._sync_available else text
                writer.write(text + QUESTION * pace.sending(len(text.encode()), now))
            elif pace.asks_again(now):
                writer.write(QUESTION)
        if self.grid.waiting:
            self._send_soon(_RETRY_SECONDS)

    def _send_soon(self, seconds: float = 0) -> None:
        if self._retry:
            self._retry.cancel()
        self._retry = asyncio.get_running_loop().call_later(seconds, self._send_changes)
