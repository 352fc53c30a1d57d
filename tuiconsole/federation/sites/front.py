"""A site: it fronts one machine's boards, and answers a hub for all of them."""

import asyncio
import statistics
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from tuiconsole.boards.board import Board
from tuiconsole.boards.exchange import RefusedError
from tuiconsole.boards.state import State
from tuiconsole.boards.together import together
from tuiconsole.data.examples import Examples
from tuiconsole.data.roles import feature_key
from tuiconsole.errors import InputError, LinkError, TuiconsoleError
from tuiconsole.federation import lessons, merge, seating
from tuiconsole.federation.board_team import BoardTeam
from tuiconsole.federation.carriage import Parcel
from tuiconsole.federation.central import Central
from tuiconsole.federation.course import Course, Part
from tuiconsole.federation.plan import Plan, Watcher
from tuiconsole.federation.rounds import scores
from tuiconsole.federation.sites import letters
from tuiconsole.federation.sites.letters import pack, unpack
from tuiconsole.federation.training import team_for
from tuiconsole.profiles.models import Model


@dataclass(frozen=True)
class Premises:
    """`open_boards` is told the number of the first, so that simulated ones take theirs from it.

    It is called again if a later run numbers them otherwise.
    """

    name: str
    count: int
    open_boards: Callable[[int], Awaitable[list[Board]]]
    data: Path | None
    test: Path | None
    units: lessons.Units


class Front(AsyncExitStack):
    """`finished` is set with the `result`, or with an `error` that no later letter can mend."""

    team: BoardTeam

    def __init__(self, premises: Premises, watcher: Watcher) -> None:
        super().__init__()
        self.premises, self.watcher = premises, watcher
        self.finished = asyncio.Event()
        self.result: dict[str, Any] | None = None
        self.error: TuiconsoleError | None = None
        self._boards: list[Board] = []
        self._first_seat: int | None = None
        self._first_states: dict[tuple[str, bytes], State] = {}

    async def answer(self, kind: str, parcel: Parcel) -> Parcel:
        handlers = {
            "survey": self._survey,
            "setup": self._setup,
            "room": self._room,
            "dismiss": self._dismiss,
            "round": self._round,
            "finish": self._finish,
        }
        if kind not in handlers:
            raise TuiconsoleError(f"This site does not know the message '{kind}'.")
        try:
            return await handlers[kind](parcel)
        except TuiconsoleError as error:
            cannot_begin = kind == "setup" and not isinstance(error, LinkError)
            if cannot_begin or error.exit_status == InputError.exit_status:
                self.error = self.error or error
                self.finished.set()
            raise

    async def form_team(self, model: Model, part: Part, **options: Any) -> None:
        at = self.premises
        if at.data is None:
            options.pop("split", None)
        plan = Plan(model, at.data, at.test, units=at.units, **options)
        course = await asyncio.to_thread(Course, plan, at.count, part)
        for note in dict.fromkeys(course.notes):
            self.watcher.note(note)
        await self.aclose()
        if part.first_seat != self._first_seat:
            self._boards = await at.open_boards(part.first_seat)
            self._first_seat = part.first_seat
        present = [board for board in self._boards if board.connected]
        start = await seating.begin(present, course, self.watcher.note, adds=model.has_ledger)
        team = team_for(course, self.watcher, start, [board.id for board in present])
        self.team = await self.enter_async_context(team)
        for board in present:
            team.seat(board)

    async def collect(self, weights: Any, index: int) -> list[merge.Update]:
        """The boards' updates of an averaged model."""
        assert isinstance(self.team, Central)
        self.team.shared.replace(weights)
        return list((await self.team.collect(index, self.watcher.progress)).values())

    async def conclude(self) -> letters.Outcome:
        ending = await self.team.end(self.watcher.progress)
        if self.team.course.is_live:
            ending = ending._replace(evaluation=await self.team.score(None, lambda _: None))
        about = {"site": self.premises.name, "model": self.team.course.model.name}
        self.result = scores(ending.evaluation, self.team.course.test_name) | about | ending.listed
        if ending.evaluation and self.team.course.test:
            # Its path stays at the site.
            ending = ending._replace(
                evaluation=replace(ending.evaluation, source="sites' test sets")
            )
        score = letters.Score.of(ending.evaluation) if ending.evaluation else None
        return letters.Outcome(ending.listed["boards"], score)

    async def abandon(self) -> None:
        if hasattr(self, "team"):
            await self.team.abandon()

    def loss(self) -> float | None:
        losses = [m.row.loss for m in self.team.roster.present if m.row.loss is not None]
        return statistics.fmean(losses) if losses else None

    async def _survey(self, parcel: Parcel) -> Parcel:
        at = self.premises
        if parcel.fields.get("version") != letters.VERSION:
            raise InputError("The hub runs another version of tuiconsole than this site.")
        model = unpack(parcel, letters.Survey).model
        Plan(model, at.data)  # refuses a model that needs data, where there is none
        if at.data is None:
            return pack(letters.Offer(at.name, at.count, model, model.labels, ""))
        # Other sites may have more labels, so one is enough here, and the test set must wait.
        model, data, _ = await asyncio.to_thread(
            lessons.fit_model,
            model,
            at.data,
            at.test,
            at.units,
            _at_least_two,
            not model.classifies,
        )
        labels = data.source.labels if model.classifies else model.labels
        features = data.source.features if isinstance(data.source, Examples) else ()
        columns = tuple(sorted(map(feature_key, features))) if len(model.input) == 1 else ()
        return pack(
            letters.Offer(at.name, at.count, model, labels, data.source.fingerprint, columns)
        )

    async def _room(self, parcel: Parcel) -> Parcel:
        model = unpack(parcel, letters.Survey).model
        try:
            await together(board.fitting_layout(model) for board in self._boards if board.connected)
        except RefusedError as error:
            return pack(letters.Objection(str(error)))
        return pack(letters.Objection(""))

    async def _dismiss(self, parcel: Parcel) -> Parcel:
        reason = unpack(parcel, letters.Objection).reason.removesuffix(".")
        raise InputError(f"The hub sends this site away: {reason}.")

    async def _setup(self, parcel: Parcel) -> Parcel:
        setup = unpack(parcel, letters.Setup)
        options = {key: setup.options.get(key) for key in ("split", "layers", "merge")}
        await self.form_team(setup.model, setup.part, rounds=setup.rounds, **options)
        course, team = self.team.course, self.team
        if course.model.has_ledger:
            # What the hub has accepted is the truth: the rest is learned again.
            ledger = letters.state_in(parcel)
            kind = course.model.changed({"origins": 1}).encode()
            for member in team.roster.members:
                first = self._first_states.setdefault((member.peer.id, kind), member.state)
                kept = replace(first, origins=b"", numbers=b"") if setup.learned else first
                member.state, member.done, member.adrift = (
                    kept.with_news_of(ledger),
                    setup.learned,
                    True,
                )
        fastest = max(member.peer.connection.bytes_per_second for member in team.roster.members)
        tested = course.test.size(np.arange(len(course.test))) if course.test else 0
        self.watcher.note(f"Ready, with model {course.model.name}.")
        seconds = team.estimate()[1] * course.rounds
        return pack(letters.Ready(course.rounds, seconds, tested / fastest))

    async def _round(self, parcel: Parcel) -> Parcel:
        order = self._take_in(parcel)
        team, members = self.team, self.team.roster.members
        if team.course.model.has_ledger:
            took_part = await team.play(order.index, self.watcher.progress)
            news = State(b"")
            for member in took_part:
                news = news.with_news_of(member.state)
            updates, arrays = [], letters.arrays_of(news.news_for(letters.state_in(parcel)))
        else:
            collected = await self.collect(parcel.arrays["weights"], order.index)
            updates = merge.condense(team.course.plan.rule, collected)
            pooled = members[0].state.with_origins_of(member.state for member in members)
            arrays = letters.arrays_of(replace(pooled, numbers=b""))
        samples = sum(member.peer.samples for member in members)
        self.watcher.round_ended(
            {"round": order.index + 1, "rounds": order.rounds, "samples": samples}
        )
        pieces = [letters.Piece(u.seat, u.start, u.samples, u.summed) for u in updates]
        report = letters.Report(pieces, samples, team.tried, team.right, self.loss())
        return pack(report, **arrays, **{str(i): _narrow(u.values) for i, u in enumerate(updates)})

    async def _finish(self, parcel: Parcel) -> Parcel:
        self._take_in(parcel)
        if not self.team.course.model.has_ledger:
            self.team.shared.replace(parcel.arrays["weights"])
        outcome = await self.conclude()
        self.finished.set()
        return pack(outcome)

    def _take_in(self, parcel: Parcel) -> letters.Round:
        order, course = unpack(parcel, letters.Round), self.team.course
        course.rounds, course.model = order.rounds, order.model or course.model
        ledger = letters.state_in(parcel)
        for member in self.team.roster.members if ledger.origins or order.model else ():
            member.state, member.adrift = member.state.with_news_of(ledger), True
        return order


def _at_least_two(labels: tuple[str, ...]) -> tuple[str, ...]:
    return labels if labels[1:] else (*labels, f"not {labels[0]}"[:64])


def _narrow(values: Any) -> Any:
    """Wide sums mostly fit 32 bits, which halves what travels."""
    fits = values.dtype == np.int64 and np.abs(values).max() < 2**31
    return values.astype(np.int32) if fits else values
