"""Gets boards ready for a run: at its start, when it is resumed, and when one joins."""

from collections.abc import Callable, Sequence

from tuiconsole.boards.board import Board
from tuiconsole.boards.state import State
from tuiconsole.boards.together import together
from tuiconsole.federation.share import share_all
from tuiconsole.profiles.models import Model
from tuiconsole.wire.messages import Part

Note = Callable[[str], None]


async def give_model(boards: Sequence[Board], model: Model, note: Note) -> None:
    # A model that is too large for one board changes none.
    await together(board.fitting_layout(model) for board in boards)
    replaced = await together(board.select_model(model) for board in boards)
    for board, backup in zip(boards, replaced, strict=True):
        if backup:
            note(f"{board.name} had another model; `restore {backup}` brings it back.")
        elif board.trained:
            kept = f"`restore {await board.back_up()}` brings back what it had"
            note(f"{board.name} has this model already, and adds to what it has learned; {kept}.")


async def pool_learning(boards: Sequence[Board]) -> None:
    """A round weighs boards by that round alone, so what they knew before is merged first."""
    if any(board.trained for board in boards):
        digests = await together(board.weights_sha256() for board in boards)
        if len(set(digests)) > 1:
            await share_all(boards, by_radio=False)


async def restore(board: Board, state: State, momentum: bytes, note: Note) -> None:
    if backup := await board.back_up():
        note(f"{board.name} goes back to the checkpoint; `restore {backup}` undoes that.")
    await board.load(state.encode())
    await board.connection.stage(Part.MOMENTUM, momentum)
