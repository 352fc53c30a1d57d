"""Puts a checkpoint onto boards, whichever they are."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tuiconsole.boards.board import Board
from tuiconsole.boards.state import State
from tuiconsole.boards.together import together
from tuiconsole.runs.snapshot import Snapshot
from tuiconsole.wire.messages import Part


async def load(snapshot: Snapshot, boards: Sequence[Board]) -> list[Path | None]:
    """Returns the backup of what each board had."""
    states = {board: _state_for(snapshot, board) for board in boards}
    # A model that is too large for one board changes none.
    await together(board.fitting_layout(snapshot.model) for board in boards)
    kept = await together(board.go_back_to(state.encode()) for board, state in states.items())
    if not snapshot.model.has_ledger:
        await _level(states)
    return kept


def _state_for(snapshot: Snapshot, board: Board) -> State:
    state = snapshot.state
    states = snapshot.checkpoint.states if snapshot.checkpoint else {}
    own = state if snapshot.named else states.get(board.id, state)
    if snapshot.history.alone:
        state = own
    elif not snapshot.model.has_ledger:
        state = replace(state.with_origins_of(states.values()), private=own.private)
    # It must outrank the run's later rounds, even on a board that has never held them.
    went_back = not (snapshot.is_last or snapshot.model.has_ledger)
    return replace(state, generation=state.generation + went_back)


async def _level(states: dict[Board, State]) -> None:
    """In a share, boards of a later generation would wipe out what the others learn next."""
    outlines = await together(board.connection.get(Part.OUTLINE) for board in states)
    generations = [State.of_outline(outline).generation for outline in outlines]
    await together(
        board.load(replace(state, generation=max(generations)).encode())
        for (board, state), generation in zip(states.items(), generations, strict=True)
        if generation < max(generations)
    )
