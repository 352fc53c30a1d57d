"""What an operator sees of rounds that are under way, and how they steer them."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tuiconsole.boards.board import Board
from tuiconsole.errors import InputError


@dataclass
class Row:
    """One board, in the newest round."""

    name: str
    state: str = "waiting"
    trouble: str = ""  # why it was left out
    layer: int | None = None  # the only one that it trains
    loss: float | None = None
    distance: float | None = None  # of its weights from the merged ones, relative to their length
    bytes: int = 0
    seconds: float = 0.0


@dataclass
class Control:
    """Requests take effect between two rounds."""

    on_change: Callable[[], None] = lambda: None
    rows: list[Row] = field(default_factory=list)
    title: str = ""
    folder: Path | None = None
    done: int = 0
    rounds: int = 0
    seconds_left: float | None = None
    moved: int = 0  # bytes
    event: str = ""  # the newest check, roll-back or undo
    running: bool = False
    resting: bool = False  # it has reached the pause
    allowed: int | None = None  # rounds to run before a pause
    joining: list[Any] = field(default_factory=list)  # boards or, at a hub, sites
    undoing: bool = False
    before_merge: dict[Board, bytes] = field(default_factory=dict)  # states, once it has ended
    woken: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def paused(self) -> bool:
        return self.allowed is not None

    def pause(self) -> None:
        self._allow(0)

    def step(self) -> None:
        """Runs one more round, or ends the one under way, and pauses."""
        self._allow(int(self.resting or not self.running))

    def proceed(self) -> None:
        self._allow(None)

    def join(self, newcomer: Any) -> None:
        self.joining.append(newcomer)
        self.woken.set()

    def undo(self) -> None:
        """Takes back the last round's merge."""
        if not self.resting:
            raise InputError("Pause the rounds first, so that it is clear which merge to undo.")
        self.undoing = True
        self.woken.set()

    def _allow(self, rounds: int | None) -> None:
        self.allowed = rounds
        self.woken.set()
        self.on_change()
