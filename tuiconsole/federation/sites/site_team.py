"""Rounds among sites. A simulated board at the hub holds the model, and solves a ledger."""

import asyncio
from dataclasses import replace
from typing import Any

from tuiconsole.boards.board import Board
from tuiconsole.boards.state import State
from tuiconsole.boards.streams import Data, Progress
from tuiconsole.boards.views import Evaluation, Weights, mean_of, shaped
from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.federation import merge
from tuiconsole.federation.carriage import Parcel
from tuiconsole.federation.course import Course
from tuiconsole.federation.merge import Update
from tuiconsole.federation.plan import Plan, Watcher
from tuiconsole.federation.roster import Member
from tuiconsole.federation.rounds import scores
from tuiconsole.federation.sites import letters
from tuiconsole.federation.sites.letters import pack, unpack
from tuiconsole.federation.sites.reception import Site, dismiss, number
from tuiconsole.federation.team import Ending, Stages, Team
from tuiconsole.profiles.models import Model
from tuiconsole.runs.checkpoint import Checkpoint

Seated = Member[Site]

# What Flower's polling and a first round's learning may add to the time on a site's links.
_USUAL_SECONDS = 15.0
_EXCHANGE_SECONDS = 0.7
_SETUP_SECONDS = 180


async def set_up(
    site: Site, model: Model, plan: Plan, ledger: State, learned: int
) -> letters.Ready:
    assert site.part
    options = {"split": plan.split, "layers": plan.layers, "merge": plan.merge}
    setup = letters.Setup(model, site.part, options, plan.rounds, learned)
    try:
        async with asyncio.timeout(_SETUP_SECONDS):
            reply = await site.ask("setup", pack(setup, **letters.arrays_of(ledger)))
    except TimeoutError:
        raise TuiconsoleError("it takes too long to get ready.") from None
    return unpack(reply, letters.Ready)


class SiteTeam(Team[Site]):
    def __init__(self, course: Course, watcher: Watcher, start: Checkpoint, mirror: Board) -> None:
        super().__init__(course, watcher, start, 0)
        self._mirror, self._behind = mirror, start.notes.get("behind", {})
        (self._state,) = start.states.values()
        self._solving = asyncio.Lock()
        self._ready: dict[Seated, tuple[letters.Ready, Model]] = {}

    def seat(self, site: Site, ready: letters.Ready | None = None) -> None:
        member = self.roster.seat(site, self.roster.seats, State(b""), self._behind.get(site.id, 0))
        member.adrift, member.longest = ready is None, _USUAL_SECONDS
        if ready:
            self._note_ready(member, ready)

    async def admit(self, peer: Site, done: int) -> dict[str, Any] | None:
        if not isinstance(peer, Site):
            raise InputError("a hub's rounds take sites, not boards")
        if peer.part:
            raise InputError("it takes part already")
        # Nothing changes until it is ready: a seat counts towards the quorum.
        try:
            model = await self._model_with(peer)
            number([peer], self._boards)
            ready = await set_up(peer, model, self.course.plan, self._ledger, 0)
        except TuiconsoleError as error:
            peer.part = None
            await dismiss(peer.switchboard, peer.boot, str(error))
            raise
        self.course.model = model
        self.seat(peer, ready)
        await self.rest()
        return peer.place()

    def estimate(self) -> tuple[float, float]:
        # A wide sum has twice the bytes of the weights.
        moved = 3 * self.weights.nbytes * self.roster.seats
        seconds = (ready.run_seconds / self.course.rounds for ready, _ in self._ready.values())
        return moved, _EXCHANGE_SECONDS + max(seconds, default=0)

    async def play(self, index: int, progress: Stages) -> list[Seated]:
        async def turn(member: Seated, report_done: Progress) -> list[Update]:
            report_done(0)
            reply = await self._order(member, "round", index)
            report, brought = unpack(reply, letters.Report), letters.state_in(reply)
            updates = self._updates(member, report, reply)
            await self._take_in(brought)
            member.peer.samples, member.row.loss = report.samples, report.loss
            member.done = index + 1
            self.tried, self.right = self.tried + report.tried, self.right + report.right
            report_done(1)
            return updates

        reported = await self.take_turns(turn, progress)
        if not self.course.model.has_ledger:
            updates = [update for own in reported.values() for update in own]
            mean = merge.merge(self.course.plan.rule, updates, self.weights)
            self.shared.advance(mean, self.course.look_ahead(index, self._boards))
            for member, own in reported.items():
                apart = (merge.distance(u.weights, mean[u.start :][: len(u.values)]) for u in own)
                member.row.distance = max(apart, default=None)
        await self.rest()
        return list(reported)

    async def rest(self) -> None:
        model = self.course.model
        numbers = self._state.numbers if model.has_ledger else self.shared.raw
        self._state = replace(self._state, description=model.encode(), numbers=numbers)
        await self._mirror.load(self._state.encode())
        if model.has_ledger:
            self.shared.replace((await self._mirror.weights()).ravel())

    async def score(self, data: Data | None, progress: Progress) -> Evaluation:
        return await self._mirror.validate(data, progress)

    async def replace_weights(self, weights: Weights) -> None:
        self.shared.replace(weights)
        await self.rest()

    async def undo(self) -> bool:
        """A ledger has nothing to take back: the sites would only send their sums again."""
        return not self.course.model.has_ledger and self.shared.undo()

    async def checkpoint(self, done: int) -> Checkpoint:
        notes = {"behind": {member.peer.id: member.done for member in self.roster.members}}
        states, others = {self._mirror.id: self._state}, {"mean": self.shared.mean}
        return Checkpoint(done, self.weights, states, {}, notes, others)

    async def end(self, progress: Stages) -> Ending:
        async def finish(member: Seated) -> letters.Outcome:
            reply = await self._order(member, "finish", self.course.rounds)
            self.roster.show(member, "saved")
            return unpack(reply, letters.Outcome)

        for member, (ready, _) in self._ready.items():
            member.allowance = _USUAL_SECONDS + 4 * ready.test_seconds
        found = await self.roster.attend(finish, timed=True)
        own = {m: outcome.score.evaluation() for m, outcome in found.items() if outcome.score}
        evaluation = mean_of(list(own.values())) if own else None
        if test := self.course.test:
            evaluation = await self.score(test.whole(), lambda done: progress(done, "testing"))
        listed = {
            "boards": [b | {"site": m.peer.name} for m, at in found.items() for b in at.boards],
            "sites": [
                {"name": m.peer.name, "missed_rounds": m.missed, "finished": m in found}
                | {key: scores(own.get(m))[key] for key in ("accuracy", "balanced_accuracy")}
                for m in self.roster.members
            ],
        }
        return Ending(
            evaluation, listed, {self._mirror.id: shaped(self.shared.raw, self.course.model)}
        )

    async def abandon(self) -> None:
        """Sites keep their boards, and wait for the hub to come back."""

    @property
    def _boards(self) -> int:
        return sum(member.peer.boards for member in self.roster.members)

    @property
    def _ledger(self) -> State:
        return self._state if self.course.model.has_ledger else State(b"")

    async def _model_with(self, newcomer: Site) -> Model:
        """A ledger needs room for the newcomer, and must not count its data twice."""
        if not (model := self.course.model).has_ledger:
            return model
        for member in self.roster.members:
            site, offer = member.peer, newcomer.offer
            is_twin = site.fingerprint == newcomer.fingerprint
            is_back = offer and offer.name == site.name and not site.connected
            if site.fingerprint and (is_twin or is_back) and (site.connected or member.done):
                raise InputError(
                    f"its data would be counted twice, since {site.name} has had it; "
                    "a site that comes back needs the same data and number of boards"
                )
        if (origins := self._boards + newcomer.boards) <= model.origins:
            return model
        model = model.changed({"origins": origins})

        async def objection(member: Seated) -> str:
            reply = await member.peer.ask("room", pack(letters.Survey(letters.VERSION, model)))
            return unpack(reply, letters.Objection).reason

        for member, reason in (await self.roster.attend(objection, timed=True)).items():
            if reason:
                raise InputError(f"{member.peer.name} has no room for more boards' sums: {reason}")
        return model

    def _note_ready(self, member: Seated, ready: letters.Ready) -> None:
        self._ready[member] = ready, self.course.model
        member.longest = max(member.longest or 0, ready.run_seconds / self.course.rounds)
        member.adrift = False

    async def _order(self, member: Seated, kind: str, index: int) -> Parcel:
        course, site = self.course, member.peer
        if member.adrift:
            self.roster.show(member, "catching up")
            ready = await set_up(site, course.model, course.plan, self._ledger, member.done)
            self._note_ready(member, ready)
        self.roster.show(member, "training" if kind == "round" else "scoring")
        ready, model = self._ready[member]
        order = letters.Round(index, course.rounds, None if model is course.model else course.model)
        ledger = course.model.has_ledger
        arrays = letters.arrays_of(self._state) if ledger else {"weights": self.weights}
        reply = await site.ask(kind, pack(order, **arrays))
        self._ready[member] = ready, course.model
        return reply

    def _updates(self, member: Seated, report: letters.Report, reply: Parcel) -> list[Update]:
        model, updates = self.course.model, []
        spans = [slice(0, len(self.weights))] if self.course.plan.layers == "all" else model.spans
        for place, piece in enumerate(report.pieces):
            span = next((span for span in spans if span.start == piece.start), None)
            values = reply.arrays.get(str(place))
            if span is None or values is None or values.dtype.kind != self.weights.dtype.kind:
                raise TuiconsoleError("its update is not of this model")
            seat = member.seat * 1024 + piece.seat
            updates.append(Update(seat, piece.start, values, piece.samples, piece.summed))
            if flaw := merge.flaw(updates[-1], span, self.weights):
                raise TuiconsoleError(flaw)
        return [update for update in updates if update.samples]

    async def _take_in(self, brought: State) -> None:
        if not brought.is_well_formed:
            raise TuiconsoleError("its list of origins is damaged")
        if not self.course.model.has_ledger:
            self._state = self._state.with_origins_of([brought])
            return
        # The board refuses sums that are not finite, or not of this model.
        async with self._solving:
            state = replace(self._state, description=self.course.model.encode()).with_news_of(
                brought
            )
            await self._mirror.load(state.encode())
            self._state = state
