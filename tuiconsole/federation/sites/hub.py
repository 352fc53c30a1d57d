"""The hub: it waits for sites, fixes the model, and runs the rounds among them."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.state import State
from tuiconsole.boards.together import together
from tuiconsole.data.labels import in_order, label_key
from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.federation import seating, settings
from tuiconsole.federation.carriage import Switchboard, require_flower
from tuiconsole.federation.course import Course, Part
from tuiconsole.federation.plan import Plan, Watcher
from tuiconsole.federation.rounds import Rounds
from tuiconsole.federation.sites import letters
from tuiconsole.federation.sites.reception import Reception, Site, number
from tuiconsole.federation.sites.site_team import SiteTeam, set_up
from tuiconsole.profiles.boards import SIMULATED_BY_DEFAULT, load_profile
from tuiconsole.profiles.models import Model
from tuiconsole.runs.checkpoint import Checkpoint
from tuiconsole.runs.record import Run
from tuiconsole.sim.process import ID_PREFIX

DEFAULT_PORT = 9092
MAX_SITES = 256
_MIRROR_IDS = ID_PREFIX + (1 << 30)
_MIRROR_BYTES = 64_000_000
_STRAGGLER_SECONDS = 20


@dataclass(frozen=True)
class Venue:
    """Without `listen`, only this machine can reach the hub."""

    port: int = DEFAULT_PORT
    listen: str | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.port <= 0xFFFF:
            raise InputError("A port is 0 to 65,535.")


async def host(
    fleet: Fleet, plan: Plan, venue: Venue, watcher: Watcher | None = None
) -> dict[str, Any]:
    """Waits for `plan.sites` sites, runs the plan, and returns a result like `train`'s."""
    watcher = watcher or Watcher()
    _check(plan)
    async with _receiving(venue, plan.model, watcher) as reception:
        await _wait(reception, plan.sites, watcher)
        started = time.monotonic()
        sites = sorted((site for site in reception.sites if site.connected), key=lambda s: s.name)
        reception.sites, reception.on_newcomer = sites.copy(), watcher.control.join
        number(sites)
        plan = replace(plan, model=_agreed(sites, plan))
        course = await asyncio.to_thread(Course, plan, 0, Part(fitted=True))
        mirror = await _mirror(fleet, plan.model)
        ready = await _set_up_all(sites, plan, watcher)
        course.rounds = plan.rounds or max(1, *(answer.rounds for answer in ready.values()))
        course.plan = replace(plan, rounds=course.rounds)
        states = {mirror.id: await seating.read_state(mirror)}
        start = Checkpoint(0, (await mirror.weights()).ravel(), states)
        described = settings.describe(course, [site.place() for site in sites])
        with Run.create(described | {"hub": {"port": venue.port, "listen": venue.listen}}) as run:
            rounds = Rounds(course, run, watcher, started)
            team = SiteTeam(course, rounds.watcher, start, mirror)
            for site in sites:
                team.seat(site, ready.get(site))
            return await rounds.go(team, start)


async def resume(
    fleet: Fleet, run: Run, plan: Plan, start: Checkpoint, watcher: Watcher
) -> dict[str, Any]:
    (state,) = start.states.values()
    plan = replace(plan, model=plan.model.changed({"origins": state.model.origins}))
    course = await asyncio.to_thread(Course, plan, 0, Part(fitted=True))
    async with _receiving(Venue(**run.settings["hub"]), plan.model, watcher) as reception:
        reception.expect(run.settings["boards"])
        reception.on_newcomer = watcher.control.join
        rounds = Rounds(course, run, watcher, time.monotonic())
        team = SiteTeam(course, rounds.watcher, start, await _mirror(fleet, plan.model))
        for site in reception.sites:
            team.seat(site)
        await team.rest()
        await _wait(reception, team.roster.quorum, watcher)
        # The others were most likely waiting too, and are a moment behind.
        await asyncio.wait(
            [waiting := asyncio.create_task(reception.wait_for(team.roster.seats))],
            timeout=_STRAGGLER_SECONDS,
        )
        waiting.cancel()
        return await rounds.go(team, start)


def open_switchboard(venue: Venue) -> Any:
    require_flower()
    # Imported here because Flower is an optional extra.
    from tuiconsole.federation.flower.hub_end import switchboard

    return switchboard(venue.port, venue.listen)


@asynccontextmanager
async def _receiving(venue: Venue, model: Model, watcher: Watcher) -> AsyncIterator[Reception]:
    switchboard: Switchboard
    async with open_switchboard(venue) as switchboard:
        watcher.note(f"The hub is at {switchboard.address}.")
        reception = Reception(switchboard, model, watcher.note)
        try:
            async with asyncio.TaskGroup() as group:
                watching = group.create_task(reception.watch())
                yield reception
                watching.cancel()
        except* TuiconsoleError as errors:
            first: BaseException = errors
            while isinstance(first, BaseExceptionGroup):
                first = first.exceptions[0]
            raise first from None


async def _wait(reception: Reception, count: int, watcher: Watcher) -> None:
    watcher.note(f"Waiting for {count} site(s).")
    watcher.progress(0, f"waiting for {count} site(s)")
    await reception.wait_for(count)


def _check(plan: Plan) -> None:
    if not 1 <= plan.sites <= MAX_SITES:
        raise InputError(f"A hub waits for 1 to {MAX_SITES} sites.")
    if plan.data or plan.share != "console":
        raise InputError("At a hub, the sites have the data, and the hub merges.")
    echo = plan.model.echo_state
    if echo and echo.features == "raw" and (plan.test or plan.validation):
        raise InputError(
            f"Model {plan.model.name} needs each board's own moving average, so only sites can "
            "score it: give them the test set."
        )


def _agreed(sites: Sequence[Site], plan: Plan) -> Model:
    """The first site with data and fewest channels sets shape and scale, and all the labels."""
    offers = [site.offer for site in sites if site.offer]
    model = min(offers, key=lambda offer: (not offer.fingerprint, len(offer.model.channels))).model
    boards = sum(site.boards for site in sites)
    if plan.layers == "fixed" and boards < len(model.layers):
        raise InputError(f"Fixed layers need a board for each of {len(model.layers)}.")
    labels = {label_key(label): label for offer in reversed(offers) for label in offer.labels}
    changes: dict[str, object] = {"origins": max(model.origins, boards * model.has_ledger)}
    if model.classifies and any(offer.fingerprint for offer in offers):
        changes["labels"] = in_order(labels.values())
    return model.changed(changes, "The sites' data")


async def _mirror(fleet: Fleet, model: Model) -> Board:
    roomy = {"arena": _MIRROR_BYTES, "storage": _MIRROR_BYTES}
    profile = msgspec.structs.replace(load_profile(SIMULATED_BY_DEFAULT), **roomy)
    # Its id must be none of those that sites give their simulated boards.
    (board,) = await fleet.add_simulated(1, profile, ids=_MIRROR_IDS)
    board.connection.rename("merged")
    await board.install(model)
    return board


async def _set_up_all(
    sites: Sequence[Site], plan: Plan, watcher: Watcher
) -> dict[Site, letters.Ready]:
    ready, errors = {}, []

    async def attempt(site: Site) -> None:
        try:
            ready[site] = await set_up(site, plan.model, plan, State(b""), 0)
        except TuiconsoleError as error:
            errors.append(f"Site {site.name} is not ready: {error}")
            watcher.note(errors[-1])

    await together(map(attempt, sites))
    if not ready:
        raise TuiconsoleError(errors[0])
    return ready
