"""CMD_SHARE_WEIGHTS: between two boards, and across a fleet."""

import asyncio
import random
import time
from collections.abc import Sequence

from tuiconsole.boards.board import Board
from tuiconsole.boards.exchange import RefusedError
from tuiconsole.boards.streams import Progress
from tuiconsole.boards.together import together
from tuiconsole.errors import InputError, LinkError, TuiconsoleError
from tuiconsole.links.sealed_link import KeyRefusedError
from tuiconsole.wire import messages as wire
from tuiconsole.wire.faults import Fault

# A board that gets its own lost data back has news for all, which takes another pass.
_PASSES = 3
_ATTEMPTS = 3
# In bytes of arena. A larger network would take minutes by radio, and seconds by cable.
_LARGEST_BY_RADIO = 40_000
_PASSING_FAULTS = (Fault.LINK_DROPPED, Fault.PEER_SILENT, Fault.PEER_NOT_FOUND, Fault.NO_SESSION)
_RETURN_SECONDS = 120
_LET_GO = "let go for a share"


async def share(central: Board, peripheral: Board, by_radio: bool | None = None) -> None:
    """Returns once both boards have confirmed that they hold the same weights.

    By default it goes by radio where the boards can reach each other, or else through the console.
    """
    if central is peripheral:
        raise InputError(f"{central.name} cannot share with itself.")
    for board in (central, peripheral):
        if board.connection.problem == _LET_GO:
            await _come_back(board)
    if by_radio is None:
        by_radio = can_use_radio([central, peripheral])
    async with (
        central.doing(f"share with {peripheral.name}"),
        peripheral.doing(f"share with {central.name}"),
    ):
        # Boards share by themselves too, so this share's outcome is filed under a number.
        order = random.getrandbits(32) | 1
        await (_by_radio if by_radio else _carry)(central, peripheral, order)
        status, _ = await together([central.refresh(), peripheral.refresh()])
    if status.order != order or status.order_step is not wire.ShareStep.CONFIRMED:
        failure = wire.Failure(status.order_fault, status.order_a, status.order_b)
        if status.order != order:
            failure = wire.Failure(Fault.NO_SESSION)
        detail = ""
        if status.order_step is wire.ShareStep.UNCONFIRMED:
            detail = f"; {central.name} has merged, so share again to confirm it"
        if failure.fault is Fault.DIFFERENT_MODELS:
            detail = _differences(central, peripheral)
        raise RefusedError(f"Share of {central.name} and {peripheral.name}", failure, detail)


def can_use_radio(boards: Sequence[Board]) -> bool:
    reaches = {_reach(board) for board in boards}
    return len(reaches) == 1 and None not in reaches


def _reach(board: Board) -> tuple[bool, int] | None:
    """Equal for boards that can share by radio; None for one that cannot, or should not."""
    welcome, status, model = board.connection.welcome, board.seen.status, board.seen.model
    if not (welcome and status and welcome.has_radio and welcome.key_tag):
        return None
    too_large = model and not model.echo_state and status.arena_used > _LARGEST_BY_RADIO
    # A simulated board hears only those of the console that started it.
    alone = board.simulated and "ble" not in board.links
    if too_large or alone or status.mode is wire.Mode.USB:
        return None
    return board.simulated, welcome.key_tag


def _differences(a: Board, b: Board) -> str:
    return f" ({'; '.join(a.model.differences(b.model))}); `select model` gives them the same"


async def share_all(
    boards: Sequence[Board], progress: Progress | None = None, by_radio: bool | None = None
) -> str:
    """Brings the boards into agreement, and returns the SHA-256 of their weights."""
    if len(boards) < 2:
        raise InputError("A share needs at least two boards.")
    await _check_all_can_merge(boards)
    steps = schedule(len(boards))
    for _ in range(_PASSES):
        if progress:
            progress(0)
        for done, step in enumerate(steps, 1):
            pairs = [(boards[a], boards[b]) for a, b in step]
            await together(
                _share_with_retries(a, b, by_radio) for a, b in pairs if a.trained or b.trained
            )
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


async def check_same_model(boards: Sequence[Board]) -> None:
    layouts = await together(board.layout(board.model) for board in boards)
    for board, layout in zip(boards, layouts, strict=True):
        if layout.fingerprint != layouts[0].fingerprint:
            detail = _differences(boards[0], board)
            who = f"{boards[0].name} and {board.name}"
            raise RefusedError(who, wire.Failure(Fault.DIFFERENT_MODELS), detail)


async def _check_all_can_merge(boards: Sequence[Board]) -> None:
    """Refuses before any board changes, rather than halfway through the schedule."""
    await together(board.refresh() for board in boards)
    if not any(board.trained for board in boards):
        raise RefusedError("Share", wire.Failure(Fault.BOTH_UNTRAINED))
    await check_same_model(boards)
    held = await together(board.holdings() for board in boards)
    origins = len({holding.origin for holdings in held for holding in holdings})
    for board in boards:
        if origins > board.model.origins:
            failure = wire.Failure(Fault.TOO_MANY_ORIGINS, origins, board.model.origins)
            raise RefusedError(board.name, failure)


async def _share_with_retries(central: Board, peripheral: Board, by_radio: bool | None) -> None:
    for _ in range(_ATTEMPTS - 1):
        try:
            return await share(central, peripheral, by_radio)
        except RefusedError as error:
            if error.fault not in _PASSING_FAULTS:
                raise
    return await share(central, peripheral, by_radio)


async def _by_radio(central: Board, peripheral: Board, order: int) -> None:
    """The console gives the command and collects the outcome; no data passes through it."""
    await central.connection.ask(wire.StartShare(peripheral.number, True, 0, order))
    # A board holds one radio link at a time. The central is silent until the share is over, so
    # coming back to it first cannot take the peripheral from it.
    away = [board for board in (central, peripheral) if board.connection.link.kind == "ble"]
    try:
        await together(board.disconnect() for board in away)
        if central in away:
            await _come_back(central)
        await central.until(lambda s: s.order != order or s.order_step >= wire.ShareStep.CONFIRMED)
        if peripheral in away:
            await _come_back(peripheral)
        await peripheral.until(lambda s: not s.sharing or s.share_peer != central.number)
    finally:
        for board in away:
            if not board.connected:
                board.connection.problem = _LET_GO
                note = "is out of the console's reach, and may still finish the share"
                board.connection.log.add(board.name, "note", note)


async def _come_back(board: Board) -> None:
    deadline = time.monotonic() + _RETURN_SECONDS
    while True:
        try:
            return await board.connect()
        except LinkError as error:
            if isinstance(error, KeyRefusedError) or time.monotonic() > deadline:
                raise
            await asyncio.sleep(0.1)


async def _carry(central: Board, peripheral: Board, order: int) -> None:
    """The console stands in for the radio: it passes frames on and reads none of them."""
    start = wire.StartShare(peripheral.number, False, peripheral.connection.chunk, order)
    await central.connection.ask(start)
    frame = b""
    try:
        while frame := (await central.connection.ask(wire.Carry(frame))).frame:
            frame = (await peripheral.connection.ask(wire.Carry(frame))).frame
    except TuiconsoleError:
        await together(board.stop() for board in (central, peripheral) if board.connected)
        raise
