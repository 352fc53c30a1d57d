"""Those who play a run's rounds: boards or, at a hub, sites."""

import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import Any, Generic, NamedTuple, TypeVar

from tuiconsole.boards.streams import Data, Progress
from tuiconsole.boards.views import Evaluation, Weights
from tuiconsole.federation.course import Course
from tuiconsole.federation.plan import Watcher
from tuiconsole.federation.roster import Member, P, Roster
from tuiconsole.federation.shared import Shared
from tuiconsole.runs.checkpoint import Checkpoint

T = TypeVar("T")
Stages = Callable[[float, str], None]


class Ending(NamedTuple):
    evaluation: Evaluation | None
    listed: dict[str, Any]  # the result's `boards`, and any other lists
    weights: dict[str, Weights]  # by board id


class Team(ABC, Generic[P]):
    def __init__(self, course: Course, watcher: Watcher, start: Checkpoint, seats: int) -> None:
        self.course, self.watcher = course, watcher
        self.roster: Roster[P] = Roster(course.plan, watcher, seats)
        self.shared = Shared(start.weights, start.others.get("mean"))
        self.tried = self.right = 0  # predictions of the newest round, made before learning

    @property
    def weights(self) -> Weights:
        """The run's model, flat."""
        return self.shared.weights

    @abstractmethod
    def estimate(self) -> tuple[float, float]:
        """The bytes of a round, and the seconds that the links need for them."""

    @abstractmethod
    async def play(self, index: int, progress: Stages) -> list[Member[P]]:
        """One round. Returns those who took part."""

    @abstractmethod
    async def score(self, data: Data | None, progress: Progress) -> Evaluation: ...

    @abstractmethod
    async def admit(self, peer: P, done: int) -> dict[str, Any] | None:
        """Seats one who comes late. Returns its place for the settings, if that is new."""

    @abstractmethod
    async def replace_weights(self, weights: Weights) -> None: ...

    @abstractmethod
    async def undo(self) -> bool:
        """False if there is no merge to take back."""

    @abstractmethod
    async def rest(self) -> None:
        """Shows the merged model during a pause."""

    @abstractmethod
    async def checkpoint(self, done: int) -> Checkpoint: ...

    @abstractmethod
    async def end(self, progress: Stages) -> Ending:
        """Leaves the model saved on the boards, and tests it."""

    @abstractmethod
    async def abandon(self) -> None:
        """Leaves the boards in order when the run is cut short, without waiting for any."""

    async def take_turns(
        self, turn: Callable[[Member[P], Progress], Awaitable[T]], progress: Stages
    ) -> dict[Member[P], T]:
        done = dict.fromkeys(self.roster.members, 0.0)
        self.tried = self.right = 0
        total = 0.0

        async def timed(member: Member[P]) -> T:
            def report(fraction: float) -> None:
                nonlocal total
                total, done[member] = total + fraction - done[member], fraction
                progress(0.9 * total / len(done), "training")

            started = time.monotonic()
            result = await turn(member, report)
            member.row.seconds = time.monotonic() - started
            self.roster.show(member, "waiting")
            return result

        return await self.roster.attend(timed, timed=True)
