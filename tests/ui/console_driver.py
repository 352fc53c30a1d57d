"""Drives the console by its keys, and reads what is on its screen."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import numpy as np
from textual import events
from textual.keys import _character_to_key

from tuiconsole.boards.fleet import Fleet
from tuiconsole.commands.opening import Boards
from tuiconsole.ui.app import ConsoleApp
from tuiconsole.ui.terminal.look import RICHEST, Look

LARGE, SMALL = (120, 40), (80, 24)
_PATIENCE_SECONDS = 30


def digits(folder: Path, count: int = 60) -> str:
    x = np.random.default_rng(0).integers(0, 256, (count, 28, 28), np.uint8)
    np.savez(folder / "digits.npz", x=x, y=np.arange(count) % 10)
    return str(folder / "digits.npz")


class Operator:
    def __init__(self, app: ConsoleApp) -> None:
        self.app, self.fleet = app, app.fleet

    @property
    def screen(self) -> str:
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def press(self, *keys: str) -> None:
        """All at once, as a fast typist or a slow connection delivers them."""
        for key in keys:
            name, character = (_character_to_key(key), key) if len(key) == 1 else (key, None)
            self.app.post_message(events.Key(name, character))

    async def until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, f"Still waiting, with this screen:\n{self.screen}"
            await asyncio.sleep(0.03)

    async def sees(self, *texts: str) -> None:
        await self.until(lambda: all(map(self.screen.__contains__, texts)))

    async def does(self, *keys: str, outcome: str) -> None:
        """Presses keys, and waits for the console's message about them."""
        log, before = self.fleet.log, self.fleet.log.count
        self.press(*keys)
        await self.until(
            lambda: any(
                line.source == "console" and outcome in line.text
                for line in list(log.lines)[before:]
            )
        )
        await self.back_at_the_panes()

    async def back_at_the_panes(self) -> None:
        await self.until(lambda: len(self.app.screen_stack) == 1)


@asynccontextmanager
async def console(
    sim: int = 0,
    size: tuple[int, int] = LARGE,
    *,
    port: tuple[str, ...] = (),
    demo: bool = False,
    pace: float = 0,
    look: Look = RICHEST,
) -> AsyncIterator[Operator]:
    async with Fleet() as fleet:
        app = ConsoleApp(fleet, Boards(sim=sim, port=port), demo, pace, look)
        async with app.run_test(size=size):
            operator = Operator(app)
            await operator.until(lambda: sum(b.seen.model is not None for b in fleet) == sim)
            yield operator


async def start_paused(operator: Operator, data: str) -> None:
    """Single-layer rounds on all boards. A pause, typed ahead, holds them at the start."""
    await operator.does("a", "m", *"tifed", "enter", outcome="tifed is on")
    await operator.does(":", *"layers", "enter", *"single", "enter", outcome="one layer")
    await operator.sees("training mode: single layer")
    operator.press("f", *data, "enter", "enter", "enter", "g")
    await operator.sees("paused   round 0/", "g go on · n step · u undo")
