"""Shares in simulated radio time, at MTU 23, a 15 ms interval and 4 packets an event."""

import asyncio
import os
import statistics
import tempfile

from tuiconsole.api import Fleet, Job, load_model, share_all
from tuiconsole.boards.together import together

REPEATS = 9
# The known posture firmware spends this long in fixed delays on one share.
BASELINE_SECONDS = 32


async def agree(model: str, count: int, loss: float) -> float:
    """Seconds from the command until the console has seen every board confirm."""
    async with Fleet() as fleet:
        boards = await fleet.add_simulated(count)
        await together(board.select_model(load_model(model)) for board in boards)
        await together(board.sense(Job.TRAIN, "moving") for board in boards)
        fleet.air.loss, fleet.air.real_time = loss, True
        started = asyncio.get_running_loop().time()
        await share_all(boards, by_radio=True)
        return asyncio.get_running_loop().time() - started


async def main() -> None:
    print("| share | loss | median s | worst s | baseline / median |\n|---|---|---|---|---|")
    for model, count, repeats in (("posture-sgd", 2, REPEATS), ("posture", 8, 3)):
        for loss in (0, 0.2):
            times = [await agree(model, count, loss) for _ in range(repeats)]
            median = statistics.median(times)
            ratio = f"{BASELINE_SECONDS / median:.0f}" if count == 2 else ""
            row = f"{count} boards, `{model}` | {loss:.0%} | {median:.2f} | {max(times):.2f}"
            print(f"| {row} | {ratio} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TUICONSOLE_HOME"] = folder
        asyncio.run(main())
