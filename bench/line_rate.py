"""The share of a 921,600-baud line that a weight transfer reaches, in the line's own time."""

import asyncio

from tuiconsole.api import Board, load_model
from tuiconsole.boards.log import Log
from tuiconsole.profiles.boards import load_profile
from tuiconsole.sim.paced_line import LeapingLoop, Limits, paced_board
from tuiconsole.wire.messages import Part

MODEL = "cnn"
PROFILE = load_profile("portenta")
AIM = 0.85


async def shares(limits: Limits) -> tuple[float, float, int]:
    """The share down, the share up, and the bytes that the board's buffer dropped."""
    now = asyncio.get_running_loop().time
    with paced_board(PROFILE, limits) as line:
        board = Board(line, "paced", Log(), lambda: None)
        await board.connect()
        await board.select_model(load_model(MODEL))
        state = await board.connection.get(Part.STATE)
        began = now()
        await board.connection.stage(Part.STATE, state)
        down, began = len(state) / (now() - began), now()
        up = len(await board.connection.get(Part.WEIGHTS)) / (now() - began)
        await board.disconnect()
    return down / limits.bytes_per_second, up / limits.bytes_per_second, line.dropped


async def main() -> None:
    print("| receive buffer | down | up | bytes dropped |\n|---|---|---|---|")
    for name, buffer in (("stock", Limits.buffer), ("ours", PROFILE.serial.buffer)):
        down, up, dropped = await shares(Limits(buffer=buffer))
        print(f"| {name}, {buffer} bytes | {down:.1%} | {up:.1%} | {dropped} |")
    if min(down, up) < AIM:
        raise SystemExit(f"Our buffer reaches less than {AIM:.0%} of the line's rate.")


if __name__ == "__main__":
    with asyncio.Runner(loop_factory=LeapingLoop) as runner:
        runner.run(main())
