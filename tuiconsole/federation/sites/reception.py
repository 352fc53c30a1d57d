"""The hub's side of its sites: who has come, which seats they have, and who has gone."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from tuiconsole.errors import LinkError, TuiconsoleError
from tuiconsole.federation.carriage import Parcel, Switchboard
from tuiconsole.federation.course import Part
from tuiconsole.federation.sites import letters
from tuiconsole.profiles.models import Model

_LOOK_SECONDS = 0.2
_DISMISS_SECONDS = 10


@dataclass(eq=False)
class Site:
    """`boot` is its Flower node, or 0 while it is away."""

    switchboard: Switchboard
    name: str
    boards: int
    fingerprint: str
    part: Part | None = None
    columns: Sequence[str] = ()
    offer: letters.Offer | None = None
    boot: int = 0
    samples: int = 0
    bytes_moved: int = 0
    problem: str = "it has not come"
    _asking: set["asyncio.Task[Parcel]"] = field(default_factory=set)

    @property
    def id(self) -> str:
        return self.name

    @property
    def connected(self) -> bool:
        return bool(self.boot)

    def place(self) -> dict[str, Any]:
        keys = ("id", "name", "boards", "fingerprint", "part", "columns")
        return {key: getattr(self, key) for key in keys}

    def move_to(self, node: int) -> None:
        self.boot, self.problem = node, "it has gone"
        # A site that has left may have answered first, and the switchboard knows whether it did.
        for task in self._asking if node else ():
            task.cancel()

    async def ask(self, kind: str, parcel: Parcel) -> Parcel:
        node = self.boot
        self._asking.add(task := asyncio.create_task(self.switchboard.ask(node, kind, parcel)))
        try:
            await asyncio.wait([task])
            if task.cancelled():
                raise LinkError(f"{self.name}: it has started again.")
            reply = task.result()
        except LinkError:
            if self.boot == node:
                self.move_to(0)
            raise
        finally:
            self._asking.discard(task)
            task.cancel()
        self.bytes_moved += parcel.size + reply.size
        return reply


async def dismiss(switchboard: Switchboard, node: int, reason: str) -> None:
    """Otherwise the site would wait for ever. It answers with the error that it ends with."""
    with suppress(TuiconsoleError, TimeoutError):
        async with asyncio.timeout(_DISMISS_SECONDS):
            await switchboard.ask(node, "dismiss", letters.pack(letters.Objection(reason)))


class Reception:
    """A site that comes back with the same data and number of boards has its old seats."""

    def __init__(self, switchboard: Switchboard, model: Model, note: Callable[[str], None]) -> None:
        self.sites: list[Site] = []
        self.on_newcomer: Callable[[Site], None] = lambda site: None
        self._switchboard, self._model, self._note = switchboard, model, note

    def expect(self, places: Sequence[dict[str, Any]]) -> None:
        self.sites = [
            Site(
                self._switchboard,
                p["name"],
                p["boards"],
                p["fingerprint"],
                Part(*p["part"]),
                p["columns"],
            )
            for p in places
        ]

    async def wait_for(self, count: int) -> None:
        while sum(site.connected for site in self.sites) < count:
            await asyncio.sleep(_LOOK_SECONDS / 10)

    async def watch(self) -> None:
        """Until cancelled."""
        greeted: set[int] = set()
        async with asyncio.TaskGroup() as group:
            while True:
                online = await self._switchboard.nodes()
                for site in self.sites:
                    if site.boot and site.boot not in online:
                        site.move_to(0)
                # A node that was given up for lost may be heard again.
                greeted &= online
                for node in online - greeted:
                    greeted.add(node)
                    group.create_task(self._greet(node))
                await asyncio.sleep(_LOOK_SECONDS)

    async def _greet(self, node: int) -> None:
        survey = letters.pack(letters.Survey(letters.VERSION, self._model))
        try:
            reply = await self._switchboard.ask(node, "survey", survey)
            offer = letters.unpack(reply, letters.Offer)
        except TuiconsoleError as error:
            self._note(f"A site cannot take part: {error}")
            return
        if reason := self._other_columns(offer):
            self._note(f"Site {offer.name} cannot take part: {reason}.")
            await dismiss(self._switchboard, node, reason)
            return
        alike = [
            s for s in self.sites if (s.boards, s.fingerprint) == (offer.boards, offer.fingerprint)
        ]
        named = (site for site in alike if site.name == offer.name)
        site = next(named, None) or next((site for site in alike if not site.connected), None)
        if site is None:
            taken = any(other.name == offer.name for other in self.sites)
            name = f"{offer.name}-{len(self.sites) + 1}" if taken else offer.name
            site = Site(self._switchboard, name, offer.boards, offer.fingerprint)
            self.sites.append(site)
        site.offer, site.columns, displaced = offer, offer.columns, site.boot
        site.move_to(node)
        self._note(f"Site {site.name} is here, with {site.boards} board(s).")
        if site.part is None:
            self.on_newcomer(site)
        if displaced:
            await dismiss(self._switchboard, displaced, "another has come with its name and data")

    def _other_columns(self, offer: letters.Offer) -> str:
        """Boards know columns by their place alone, and would mix them up."""
        for site in self.sites:
            odd = sorted(set(site.columns) ^ set(offer.columns))
            if odd and site.columns and offer.columns and (site.connected or site.part):
                return f"its table and {site.name}'s differ in the columns {', '.join(odd)[:200]}"
        return ""


def number(sites: Sequence[Site], first_seat: int = 0) -> None:
    """Gives the sites' boards their seats. Those with the same data each get a part of it."""
    for place, site in enumerate(sites):
        twins = [other for other in sites if other.fingerprint == site.fingerprint]
        first_hand = sum(other.boards for other in twins[: twins.index(site)])
        seat = first_seat + sum(other.boards for other in sites[:place])
        site.part = Part(seat, first_hand, sum(other.boards for other in twins), fitted=True)
