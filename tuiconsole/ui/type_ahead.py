"""Keeps the keys that are typed while a screen is on its way in or out."""

from collections import deque
from collections.abc import Awaitable, Callable

from textual import events
from textual.app import App

_POLL_SECONDS = 0.02

Typed = events.Key | events.Paste


class TypeAhead:
    def __init__(
        self,
        app: App[None],
        waiting: Callable[[], bool],
        route: Callable[[Typed], Awaitable[None]],
    ) -> None:
        self._app, self._waiting, self._route = app, waiting, route
        self._held: deque[Typed] = deque()

    async def take(self, event: Typed) -> None:
        if isinstance(event, events.Key) and event.key in ("escape", "ctrl+c") and self._waiting():
            self._held.clear()  # or a wait that never ends could not be cancelled
        elif self._held or self._waiting():
            if not self._held:
                self._app.set_timer(_POLL_SECONDS, self._release)
            self._held.append(event)
            return
        await self._route(event)

    async def _release(self) -> None:
        while self._held and not self._waiting():
            await self._route(self._held.popleft())
        if self._held:
            self._app.set_timer(_POLL_SECONDS, self._release)
