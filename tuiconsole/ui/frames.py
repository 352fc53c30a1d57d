"""When the panes are drawn: only after a change, and at once after a key."""

import asyncio
import gc
import time
from collections.abc import Callable
from contextlib import suppress
from typing import cast

from textual.screen import Screen

from tuiconsole.boards.fleet import Fleet
from tuiconsole.ui.terminal.output import PacedApp

_FRAME_SECONDS, _FRUGAL_FRAME_SECONDS = 1 / 15, 1 / 8
# The rounds run on the thread that draws, so every frame holds them up.
_ROUNDS_FRAME_SECONDS = 0.3
# For this long after a key, what it has asked of a board is drawn as it arrives.
_KEYED_SECONDS, _KEYED_FRAME_SECONDS = 0.15, 0.02
# Text should go on changing while a large picture trickles out.
_BEHIND_FRAME_SECONDS = 0.5


class HeldScreen(Screen[None]):
    """Textual would paint each step in which the panes first find their sizes."""

    _held = True

    def release(self, draw: Callable[[], None]) -> None:
        for _ in range(2):  # panes ask for their heights, and then fill them
            draw()
            self._refresh_layout()
        draw()
        self._held = False
        self._compositor.update_widgets(set(self.query("*")))
        self._compositor_refresh()

    def _compositor_refresh(self) -> None:
        if not self._held:
            super()._compositor_refresh()


class Frames:
    def __init__(self, app: PacedApp, fleet: Fleet, draw: Callable[[], None]) -> None:
        self._app, self._fleet, self._draw = app, fleet, draw
        self._stale, self._keyed = asyncio.Event(), asyncio.Event()
        self._keyed_at = float("-inf")

    def mark_stale(self) -> None:
        self._stale.set()

    def hurry(self) -> None:
        self._app.hurry()
        self._keyed_at = time.monotonic()
        self._keyed.set()
        self._stale.set()

    async def run(self) -> None:
        self._app.hurry()  # the operator waits for the first frames as for a key
        cast(HeldScreen, self._app.screen_stack[0]).release(self._draw)
        # What start-up has made stays, and later collections need not hold a frame up for it.
        if not gc.isenabled():
            gc.freeze()
            gc.enable()
        while self._app.is_running:
            self._stale.clear()
            self._keyed.clear()
            self._draw()
            drawn_at = time.monotonic()
            await self._stale.wait()
            while (
                not self._keyed.is_set() and (left := drawn_at + self._gap() - time.monotonic()) > 0
            ):
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._keyed.wait(), min(left, _FRAME_SECONDS))

    def _gap(self) -> float:
        control = self._fleet.control
        if time.monotonic() - self._keyed_at < _KEYED_SECONDS:
            return _KEYED_FRAME_SECONDS
        if self._app.behind:
            return _BEHIND_FRAME_SECONDS
        if control.running and not control.resting:
            return _ROUNDS_FRAME_SECONDS
        return _FRUGAL_FRAME_SECONDS if self._app.look.frugal else _FRAME_SECONDS
