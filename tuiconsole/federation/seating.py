"""Gets boards ready for a run: at its start, when it is resumed, and when one joins."""

from collections.abc import Callable, Sequence

from tuiconsole.boards.board import Board
from tuiconsole.boards.state import State
from tuiconsole.boards.together import together
from tuiconsole.federation.course import Course
from tuiconsole.federation.share import share_all
from tuiconsole.profiles.models import Model
from tuiconsole.runs.checkpoint import Checkpoint
from tuiconsole.wire.messages import Part

Note = Callable[[str], None]


async def begin(
    boards: Sequence[Board], course: Course, note: Note, adds: bool = True
) -> Checkpoint:
    """Gives the boards the course's model, and returns where they start from."""
    await give_model(boards, course.model, note, adds)
    if course.plan.share != "off":
        held = await together(board.holdings() for board in boards)
        origins = {holding.origin for holdings in held for holding in holdings}
        if (count := len(origins | {board.number for board in boards})) > course.model.origins:
            course.model = course.model.changed({"origins": count})
            await together(board.fitting_layout(course.model) for board in boards)
            await together(board.select_model(course.model) for board in boards)
    if course.plan.merges_centrally:
        await _pool_learning(boards)
    read = read_outline if course.plan.merges_centrally else read_state
    states = dict(zip((b.id for b in boards), await together(map(read, boards)), strict=True))
    return Checkpoint(0, (await boards[0].weights()).ravel(), states)


async def give_model(boards: Sequence[Board], model: Model, note: Note, adds: bool = True) -> None:
    """Without `adds`, weights from elsewhere will replace what the boards have learned."""
    # A model that is too large for one board changes none.
    await together(board.fitting_layout(model) for board in boards)
    replaced = await together(board.select_model(model) for board in boards)
    for board, backup in zip(boards, replaced, strict=True):
        await _stop_auto_share(board, note)
        if backup:
            note(f"{board.name} had another model; `restore {backup}` brings it back.")
        elif board.trained:
            kept = f"`restore {await board.back_up()}` brings back what it had"
            fate = "adds to what it has learned" if adds else "takes the server's weights"
            note(f"{board.name} has this model already, and {fate}; {kept}.")


async def _stop_auto_share(board: Board, note: Note) -> None:
    """The board would merge behind the run's back."""
    status = await board.refresh()
    if status.auto_batches or status.auto_seconds:
        await board.auto_share()
        was = (
            f"{status.auto_batches} batches"
            if status.auto_batches
            else f"{status.auto_seconds} seconds"
        )
        note(f"{board.name} stops sharing by itself; `auto-share {was}` turns that on again.")


async def _pool_learning(boards: Sequence[Board]) -> None:
    """A round weighs boards by that round alone, so what they knew before is merged first."""
    if any(board.trained for board in boards):
        digests = await together(board.weights_sha256() for board in boards)
        if len(set(digests)) > 1:
            await share_all(boards, by_radio=False)


async def restore(board: Board, checkpoint: Checkpoint, note: Note) -> None:
    await _stop_auto_share(board, note)
    if backup := await board.back_up():
        note(f"{board.name} goes back to the checkpoint; `restore {backup}` undoes that.")
    await board.stop()
    await board.load(checkpoint.states[board.id].encode())
    await board.connection.stage(Part.MOMENTUM, checkpoint.momentum.get(board.id, b""))


async def read_outline(board: Board) -> State:
    return State.of_outline(await board.connection.get(Part.OUTLINE))


async def read_state(board: Board) -> State:
    private = (await read_outline(board)).private
    return State.decode(await board.connection.get(Part.STATE), len(private))


async def read_momentum(board: Board) -> bytes:
    return await board.connection.get(Part.MOMENTUM) if board.trained else b""


async def summary(board: Board) -> dict[str, object]:
    await board.refresh()
    return last_seen(board) | {"weights_sha256": await board.weights_sha256()}


def last_seen(board: Board) -> dict[str, object]:
    return {
        "id": board.id,
        "name": board.name,
        "simulated": board.simulated,
        "samples": board.samples,
        "weights_sha256": None,
    }
