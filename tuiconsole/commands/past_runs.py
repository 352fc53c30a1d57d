"""Commands that take a past run: load it onto boards, or export it."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.commands.command import Call, Choice, Outcome
from tuiconsole.commands.learning import names
from tuiconsole.commands.upkeep import with_backups
from tuiconsole.runs import export as exporting
from tuiconsole.runs import loading
from tuiconsole.runs.history import History
from tuiconsole.runs.listing import list_runs
from tuiconsole.runs.snapshot import BEST, LAST, Snapshot
from tuiconsole.wording import size


def has_weights(file: str) -> bool:
    return not file.lower().endswith(".csv")


def run_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    return [
        Choice(entry.name, ", ".join(filter(None, (entry.model, entry.state, entry.score))))
        for entry in list_runs()
    ]


def round_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    if picked[1:] and not has_weights(picked[1]):
        return []
    history = History(picked[0])
    best = [] if history.best is None else [Choice(BEST, f"round {history.best}")]
    return [
        Choice(LAST),
        *best,
        *(Choice(str(done)) for done in reversed(history.run.checkpoints())),
    ]


def file_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    name = History(picked[0]).entry.name
    return [Choice(f"{name}.{kind}", holds) for kind, holds in exporting.KINDS.items()]


async def load(call: Call) -> Outcome:
    run, when = call.arguments
    snapshot = await asyncio.to_thread(lambda: Snapshot(History(run), when))
    return await load_onto(snapshot, call.boards)


async def load_onto(snapshot: Snapshot, boards: Sequence[Board]) -> Outcome:
    kept, name = await loading.load(snapshot, boards), snapshot.history.entry.name
    outcome = with_backups(f"Round {snapshot.round} of {name} is on {names(boards)}", kept)
    held = [
        {"id": b.id, "name": b.name, "weights_sha256": await b.weights_sha256()} for b in boards
    ]
    outcome.data.update(run=name, round=snapshot.round, boards=held)
    return outcome


async def export(call: Call) -> Outcome:
    run, file, when = call.arguments
    return exported(await asyncio.to_thread(exporting.export, [run], Path(file), when or None))


def exported(result: dict[str, Any]) -> Outcome:
    weights = f", round {result['round']}" if "round" in result else ""
    source = ", ".join(result["runs"]) + weights
    return Outcome(f"Wrote {result['file']} ({size(result['bytes'])}) from {source}", result)
