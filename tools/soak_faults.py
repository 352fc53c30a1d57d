"""What the soak does to its boards: a noisy cable, which is also pulled, and resets."""

import asyncio
import itertools
import random
from collections import Counter
from collections.abc import Callable, Sequence

from tuiconsole.errors import LinkError
from tuiconsole.links.link import Link
from tuiconsole.sim.process import SimulatedBoard

LOSS = 0.02  # of frames and of the radio's packets
_DAMAGED = 0.01  # of reads and writes
_LONGEST_ABSENCE_SECONDS = 1.5
_FIRST_GAP_SECONDS = 0.4
_GAP_GROWTH = 1.6


class BadCable:
    """A link that now and then flips, drops or repeats bytes."""

    kind = "usb"
    reliable = False

    def __init__(self, link: Link, dice: random.Random, counts: Counter[str]) -> None:
        self.address, self.plugged = link.address, True
        self._link, self._dice, self._counts = link, dice, counts
        self._on_lost: Callable[[str], None] | None = None

    async def open(self, on_data: Callable[[bytes], None], on_lost: Callable[[str], None]) -> None:
        await self._link.open(lambda data: on_data(self._damaged(data)), on_lost)
        if not self.plugged:
            raise LinkError(f"Cannot open {self.address}: it is unplugged.")
        self._on_lost = on_lost

    def write(self, data: bytes) -> None:
        self._link.write(self._damaged(data))

    async def close(self) -> None:
        self._on_lost = None
        await self._link.close()

    def pull(self) -> None:
        self.plugged = False
        if self._on_lost:
            self._on_lost("unplugged")

    def _damaged(self, data: bytes) -> bytes:
        if not self.plugged:
            return b""
        if not data or self._dice.random() >= _DAMAGED:
            return data
        self._counts["corruptions"] += 1
        at = self._dice.randrange(len(data))
        end = at + self._dice.randint(1, 8)
        flipped = bytes(byte ^ 1 << self._dice.randrange(8) for byte in data[at:end])
        return data[:at] + self._dice.choice([flipped, b"", 2 * data[at:end]]) + data[end:]


async def disturb(
    victims: Sequence[tuple[SimulatedBoard, BadCable]],
    dice: random.Random,
    counts: Counter[str],
) -> None:
    """Until cancelled. A board that is unplugged may have a battery, and may not.

    The gaps grow: a fleet's share starts again after each fault, so it needs one long enough.
    """

    async def unplug(board: SimulatedBoard, cable: BadCable, battery: bool) -> None:
        cable.pull()
        if not battery:
            board.power_off()
        try:
            await asyncio.sleep(dice.uniform(0, _LONGEST_ABSENCE_SECONDS))
        finally:
            if not battery:
                board.power_on()
            cable.plugged = True

    async with asyncio.TaskGroup() as group:
        for count in itertools.count():
            await asyncio.sleep(dice.expovariate(1 / _FIRST_GAP_SECONDS) * _GAP_GROWTH**count)
            board, cable = dice.choice(victims)
            if not cable.plugged:
                continue
            counts[fault := dice.choice(["resets", "unpluggings"])] += 1
            if fault == "resets":
                board.power_off()
                board.power_on()
            else:
                group.create_task(unplug(board, cable, dice.random() < 0.5))
