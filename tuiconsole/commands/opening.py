"""The boards named on a command line."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.together import together
from tuiconsole.errors import InputError, LinkError
from tuiconsole.links.serial_link import AbsentPortError
from tuiconsole.profiles.boards import Profile, load_profile

# Starts work, and reports the message that it returns or the error that it raises.
Background = Callable[[Coroutine[Any, Any, str]], object]

_LOOK_SECONDS = 0.25
_CALL_SECONDS = 1.0


@dataclass(frozen=True, kw_only=True)
class Boards:
    """Which boards to open.

    Attributes:
        port: A serial device or pyserial URL. May be repeated.
        baud: The ports' speed. By default the profile's, or 115200.
        address: A Bluetooth address, as `scan` lists them. May be repeated.
        characteristic: The UUID to use for text on a Bluetooth device with other firmware.
        sim: Start this many simulated boards.
        emulated: Run those boards, or one, as a Cortex-M4F under QEMU.
        profile: The boards' profile, by name or as a file.
        sim_loss: Simulated links lose this fraction of their packets.
    """

    port: tuple[str, ...] = ()
    baud: int | None = None
    address: tuple[str, ...] = ()
    characteristic: str | None = None
    sim: int = 0
    emulated: bool = False
    profile: str | None = None
    sim_loss: float = 0.0

    async def open(self, fleet: Fleet, pace: float = 0, later: Background | None = None) -> None:
        """With `later`, absent ports are waited for there, and no port's error stops the rest."""
        if self.baud is not None and not self.port:
            raise InputError("--baud is the speed of the ports named with --port.")
        profile = load_profile(self.profile) if self.profile else None
        await together(self._open_port(fleet, port, profile, later) for port in self.port)
        # Beside real boards, a profile for other firmware is meant for those alone.
        for_others = profile and profile.text and (self.port or self.address or not self.sim)
        simulated = None if for_others else profile
        await fleet.add_simulated(
            self.sim or int(self.emulated),
            simulated,
            pace=pace,
            loss=self.sim_loss,
            emulated=self.emulated,
        )
        for address in self.address:
            await fleet.add_address(address, profile, self.characteristic)

    async def _open_port(
        self, fleet: Fleet, port: str, profile: Profile | None, later: Background | None
    ) -> None:
        try:
            await fleet.add_port(port, profile, self.baud)
        except LinkError as error:
            if later is None:
                raise
            later(_failing(error))
            if isinstance(error, AbsentPortError):
                later(self._wait_for_port(fleet, port, profile))

    async def _wait_for_port(self, fleet: Fleet, port: str, profile: Profile | None) -> str:
        fleet.log.add("console", "note", f"Waiting for {port}")
        is_path = port.startswith(("/", "."))
        while True:
            # The system gives a new port its owner a moment after its name, so look, then wait.
            there = not is_path or Path(port).exists()
            await asyncio.sleep(_LOOK_SECONDS if is_path else _CALL_SECONDS)
            if any(board.connection.link.address == port for board in fleet):
                return f"{port} has come"
            if there and not fleet.workshop.uploading.locked():
                with suppress(AbsentPortError):
                    board = await fleet.add_port(port, profile, self.baud)
                    return f"Connected to {board.name}"


async def _failing(error: LinkError) -> str:
    raise error


NO_BOARDS = Boards()
