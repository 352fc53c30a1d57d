"""A run on the boards of one console."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from tuiconsole.boards.board import Board
from tuiconsole.errors import InputError
from tuiconsole.federation import seating, settings
from tuiconsole.federation.board_team import BoardTeam
from tuiconsole.federation.central import Central
from tuiconsole.federation.course import Course
from tuiconsole.federation.pairwise import Pairwise
from tuiconsole.federation.plan import Plan, Watcher
from tuiconsole.federation.rounds import Rounds
from tuiconsole.runs.checkpoint import Checkpoint
from tuiconsole.runs.record import Run


async def train(
    boards: Sequence[Board], plan: Plan, watcher: Watcher | None = None
) -> dict[str, Any]:
    """Runs the plan, and returns the result that `tuiconsole train --json` prints."""
    if not boards:
        raise InputError("There is no board to train: name one with --port, or use --sim N.")
    watcher, started = watcher or Watcher(), time.monotonic()
    watcher.progress(0, "reading")
    course = await asyncio.to_thread(Course, plan, len(boards))
    for note in dict.fromkeys(course.notes):
        watcher.note(note)
    start = await seating.begin(boards, course, watcher.note)
    with Run.create(settings.describe(course, list(map(settings.place_of, boards)))) as run:
        return await conduct(Rounds(course, run, watcher, started), boards, start)


async def conduct(rounds: Rounds, boards: Sequence[Board], start: Checkpoint) -> dict[str, Any]:
    """The boards hold the checkpoint's states."""
    ids = [place["id"] for place in rounds.run.settings["boards"]]
    async with team_for(rounds.course, rounds.watcher, start, ids) as team:
        for board in boards:
            team.seat(board)
        with rounds.run.logging(boards[0].connection.log, team.roster.names):
            return await rounds.go(team, start)


def team_for(course: Course, watcher: Watcher, start: Checkpoint, ids: Sequence[str]) -> BoardTeam:
    return (Central if course.plan.merges_centrally else Pairwise)(course, watcher, start, ids)
