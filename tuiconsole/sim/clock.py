"""The simulated radio's time, which either keeps to the wall clock or leaps to the next timer."""

import asyncio
import heapq
import itertools
import time
from collections.abc import Callable

# Time that a busy machine lost beyond this is written off, not made up in a burst.
_MOST_LAG_MS = 100


def _wall_ms() -> int:
    return round(time.monotonic() * 1000)


class Clock:
    def __init__(self) -> None:
        self._now = 0
        self._origin = _wall_ms()
        self._timers: list[tuple[int, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._alarm: asyncio.Event | None = None  # there is one while time flows by itself

    @property
    def now_ms(self) -> int:
        if self._alarm:
            self._now = max(self._now, min(_wall_ms() - self._origin, self._timers[0][0]))
        return self._now

    def after(self, delay_ms: int, action: Callable[[], None]) -> None:
        heapq.heappush(self._timers, (self.now_ms + delay_ms, next(self._order), action))
        self.wake()

    def wake(self) -> None:
        if self._alarm:
            self._alarm.set()

    def leap(self) -> None:
        """Runs the next timers at once."""
        self._now = self._timers[0][0]
        self._origin = _wall_ms() - self._now
        self._run_due()

    async def flow(self) -> None:
        """Runs the next timers when the wall clock reaches them, unless woken before."""
        self._origin = max(self._origin, _wall_ms() - self._now - _MOST_LAG_MS)
        self._alarm = asyncio.Event()
        delay_ms = self._timers[0][0] + self._origin - _wall_ms()
        timer = asyncio.get_running_loop().call_later(delay_ms / 1000, self._alarm.set)
        try:
            await self._alarm.wait()
        finally:
            timer.cancel()
            self._now, self._alarm = self.now_ms, None
        self._run_due()

    def _run_due(self) -> None:
        while self._timers and self._timers[0][0] <= self._now:
            heapq.heappop(self._timers)[2]()
