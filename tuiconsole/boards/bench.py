"""What a model costs on a board, by the board's own clock."""

import math
import statistics

from tuiconsole.boards.board import Board
from tuiconsole.profiles.models import Model
from tuiconsole.wire import messages as wire

# Nanoseconds, or instructions, that one measurement should take. The links wait meanwhile.
_BUDGET = 40e6
_MOST_SAMPLES = 1024
_REPEATS = 5


async def bench(board: Board, model: Model) -> dict[str, object]:
    """The board ends with the model that it had; a backup covers the time in between."""
    async with board.doing(f"bench {model.name}"):
        needed = (await board.fitting_layout(model)).needed
        backup, state = await board.back_up(), await board.connection.get(wire.Part.STATE)
        try:
            await board.install(model)
            trial = await _timing(board, wire.Bench(1))
            samples = min(_MOST_SAMPLES, _BUDGET / (trial.features + trial.train + trial.infer + 1))
            # A power of two, so that a slightly different trial leads to the same measurement.
            request = wire.Bench(1 << int(math.log2(max(2, samples / model.batch))))
            repeats = 1 if board.emulated else _REPEATS
            timings = [await _timing(board, request) for _ in range(repeats)]
        finally:
            if backup:
                board.connection.log.add(board.name, "note", f"its model is also kept in {backup}")
            await board.load(state)

    unit, scale, digits = ("instructions", 1, None) if board.emulated else ("us", 1000, 3)
    costs = {
        f"{step}_{unit}": round(
            statistics.median(getattr(t, step) for t in timings) / scale, digits
        )
        for step in ("train", "infer", "features")
    }
    stack = max(timing.stack for timing in timings)
    return {
        "board": board.name,
        "simulated": board.simulated,
        "model": model.name,
        **costs,
        "ram_bytes": needed + stack,
        "stack_bytes": stack,
    }


async def _timing(board: Board, request: wire.Bench) -> wire.Timing:
    timing = await board.connection.ask(request)
    if not all(0 <= cost < math.inf for cost in (timing.features, timing.train, timing.infer)):
        raise board.connection.nonsense("time")
    return timing
