"""The simulated and emulated boards of one console, and the air between them."""

import asyncio

from tuiconsole import system
from tuiconsole.errors import InputError
from tuiconsole.profiles.boards import Profile
from tuiconsole.sim import emulator
from tuiconsole.sim.air import Air
from tuiconsole.sim.process import UNNAMED, SimulatedBoard

MAX_SIMULATED = 128


class Simulation:
    def __init__(self) -> None:
        self.processes: list[SimulatedBoard] = []
        self.air = Air()
        self._airing: asyncio.Task[None] | None = None

    async def start(
        self, count: int, profile: Profile, pace: float, loss: float, emulated: bool, ids: int
    ) -> list[SimulatedBoard]:
        """A board's id is `ids` plus its number, which counts from 1."""
        if count and system.WINDOWS:
            raise system.needs_posix("Simulated and emulated boards")
        if emulated and loss:
            raise InputError("An emulated board's UART loses nothing; leave out --sim-loss.")
        image = await emulator.image_for(profile) if emulated and not profile.text else None
        first = len(self.processes) + 1
        if not 0 <= count <= MAX_SIMULATED + 1 - first:
            raise InputError(f"The number of simulated boards must be 1 to {MAX_SIMULATED}.")
        if not 0 <= loss <= 0.5:
            raise InputError("The simulated loss must be 0 to 0.5.")
        if profile.text:
            raise InputError(
                f"Profile {profile.name} is for other firmware, which is not simulated."
            )
        for number in range(first, first + count):
            setup = (ids + number, profile, UNNAMED, pace, loss)
            process = (
                emulator.EmulatedBoard(*setup, image=image) if image else SimulatedBoard(*setup)
            )
            self.processes.append(process)
            self.air.attach(process)
        if count and not self._airing:
            self.air.loss = loss
            self._airing = asyncio.create_task(self.air.run())
        return self.processes[first - 1 :]

    def backends(self) -> tuple[type, type]:
        # Imported here because bleak is slow to load, and most runs do without it.
        from tuiconsole.sim.bleak_backend import backends

        return backends(self.air)

    async def close(self) -> None:
        if self._airing:
            self._airing.cancel()
            await asyncio.wait([self._airing])
        for process in self.processes:
            process.close()
