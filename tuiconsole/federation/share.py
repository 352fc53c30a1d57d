"""CMD_SHARE_WEIGHTS: between two boards, and across a fleet."""

from collections.abc import Sequence

from tuiconsole.boards.board import Board, Progress
from tuiconsole.boards.exchange import RefusedError
from tuiconsole.boards.together import together
from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.wire import messages as wire
from tuiconsole.wire.faults import Fault

# A board that gets its own lost data back has news for all, which takes another pass.
_PASSES = 3


async def share(central: Board, peripheral: Board) -> None:
    """Returns once both boards have confirmed that they hold the same weights."""
    if central is peripheral:
        raise InputError(f"{central.name} cannot share with itself.")
    async with (
        central.doing(f"share with {peripheral.name}"),
        peripheral.doing(f"share with {central.name}"),
    ):
        await _carry(central, peripheral)
        status, _ = await together([central.refresh(), peripheral.refresh()])
    if status.share_step is not wire.ShareStep.CONFIRMED:
        failure = wire.Failure(status.share_fault, status.share_a, status.share_b)
        detail = ""
        if failure.fault is Fault.DIFFERENT_MODELS:
            detail = f" ({'; '.join(central.model.differences(peripheral.model))})"
        raise RefusedError(f"Share of {central.name} and {peripheral.name}", failure, detail)


async def share_all(boards: Sequence[Board], progress: Progress | None = None) -> str:
    """Brings the boards into agreement, and returns the SHA-256 of their weights."""
    if len(boards) < 2:
        raise InputError("A share needs at least two boards.")
    await _check_all_can_merge(boards)
    steps = schedule(len(boards))
    for _ in range(_PASSES):
        for done, step in enumerate(steps, 1):
            pairs = [(boards[a], boards[b]) for a, b in step]
            await together(share(a, b) for a, b in pairs if a.trained or b.trained)
            if progress:
                progress(done / len(steps))
        hashes = set(await together(board.weights_sha256() for board in boards))
        if len(hashes) == 1:
            return hashes.pop()
    raise TuiconsoleError("The boards still differ after sharing; is one of them still training?")


def schedule(count: int) -> list[list[tuple[int, int]]]:
    """Steps of disjoint pairs: a hypercube, which any further boards join first and last."""
    dimensions = count.bit_length() - 1
    corners = 1 << dimensions
    cube = [[(a, a | 1 << d) for a in range(corners) if not a & 1 << d] for d in range(dimensions)]
    further = [(extra - corners, extra) for extra in range(corners, count)]
    return [further, *cube, further] if further else cube


async def _check_all_can_merge(boards: Sequence[Board]) -> None:
    """Refuses before any board changes, rather than halfway through the schedule."""
    await together(board.refresh() for board in boards)
    if not any(board.trained for board in boards):
        raise RefusedError("Share", wire.Failure(Fault.BOTH_UNTRAINED))
    first = boards[0]
    layouts = await together(board.layout(board.model) for board in boards)
    held = await together(board.holdings() for board in boards)
    origins = len({holding.origin for holdings in held for holding in holdings})
    for board, layout in zip(boards, layouts, strict=True):
        if layout.fingerprint != layouts[0].fingerprint:
            detail = f" ({'; '.join(first.model.differences(board.model))})"
            who = f"Share of {first.name} and {board.name}"
            raise RefusedError(who, wire.Failure(Fault.DIFFERENT_MODELS), detail)
        if origins > board.model.origins:
            failure = wire.Failure(Fault.TOO_MANY_ORIGINS, origins, board.model.origins)
            raise RefusedError(board.name, failure)


async def _carry(central: Board, peripheral: Board) -> None:
    """The console stands in for the radio: it passes frames on and reads none of them."""
    start = wire.StartShare(peripheral.number, False, peripheral.connection.chunk)
    await central.connection.ask(start)
    frame = b""
    try:
        while frame := (await central.connection.ask(wire.Carry(frame))).frame:
            frame = (await peripheral.connection.ask(wire.Carry(frame))).frame
    except TuiconsoleError:
        await together(board.stop() for board in (central, peripheral) if board.connected)
        raise
