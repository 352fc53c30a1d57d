"""Continues a run from its last checkpoint."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.together import together
from tuiconsole.errors import InputError, LinkError
from tuiconsole.federation import seating, settings
from tuiconsole.federation.course import Course
from tuiconsole.federation.plan import Plan, Watcher
from tuiconsole.federation.rounds import Rounds
from tuiconsole.federation.sites import hub
from tuiconsole.federation.training import conduct
from tuiconsole.profiles.boards import load_profile
from tuiconsole.runs.listing import reading
from tuiconsole.runs.orphans import orphans
from tuiconsole.runs.record import Run, find_run
from tuiconsole.sim.process import ID_PREFIX
from tuiconsole.sim.simulation import MAX_SIMULATED


async def resume(
    fleet: Fleet,
    run: str | Path | None = None,
    watcher: Watcher | None = None,
    moved: Mapping[str, Path | None] | None = None,
) -> dict[str, Any]:
    """Opens those of the run's boards that the fleet lacks. A finished run gives its result."""
    watcher, started = watcher or Watcher(), time.monotonic()
    record = find_run(run)
    for orphan in orphans():
        if orphan.run == record.folder.resolve():
            watcher.note(f"Taking {orphan.summary} over at its next checkpoint.")
            await orphan.take_over()
    with Run(record.folder) as record:
        if record.result:
            watcher.note(f"Run {record.folder.name} has finished already.")
            return record.result
        with reading(record.folder):
            plan, checkpoint = (
                settings.plan_of(record.settings, moved or {}),
                record.rewind(watcher.note),
            )
            places = record.settings["boards"]
        if "hub" in record.settings:
            return await hub.resume(fleet, record, plan, checkpoint, watcher)
        watcher.progress(0, "reading")
        course = await asyncio.to_thread(_course, record, plan)
        boards = await _reopen(fleet, places, watcher)
        if not boards:
            raise LinkError("None of the run's boards is there; name them with --port.")
        origins = max(state.model.origins for state in checkpoint.states.values())
        course.model = course.model.changed({"origins": origins})
        await together(seating.restore(board, checkpoint, watcher.note) for board in boards)
        rounds = Rounds(course, record, watcher, started)
        rounds.watcher.note(f"Run {record.folder.name} goes on after round {checkpoint.round}.")
        return await conduct(rounds, boards, checkpoint)


def _course(run: Run, plan: Plan) -> Course:
    recorded = run.settings
    with reading(run.folder):
        seats = int(recorded["seats"])
    course = Course(plan, seats)
    for key, lesson in course.sources.items():
        if lesson and key in recorded and lesson.source.fingerprint != recorded[key]["fingerprint"]:
            raise InputError(f"The {key} is no longer what run {run.folder.name} began with.")
    for _ in recorded["boards"][seats:]:
        course.add_seat()
    return course


async def _reopen(
    fleet: Fleet, places: Sequence[Mapping[str, Any]], watcher: Watcher
) -> list[Board]:
    for place in sorted(places, key=lambda place: place["id"]):
        known = next((board for board in fleet if board.id == place["id"]), None)
        number = int(place["id"], 16) - ID_PREFIX
        try:
            if known:
                await fleet.reconnect(known)
            elif 0 < number <= MAX_SIMULATED:
                # A console numbers its own simulated boards in the order in which it starts them.
                count, profile = number - len(fleet.simulated), load_profile(place["profile"])
                await fleet.add_simulated(count, profile, emulated=place["emulated"])
            elif place["link"] == "ble":
                await fleet.add_address(place["address"])
            else:
                await fleet.add_port(place["address"])
        except LinkError as error:
            watcher.note(f"{place['name']} is left out: {error}")
    found = {board.id: board for board in fleet.connected}
    return [found[place["id"]] for place in places if place["id"] in found]
