"""The boards named on a command line."""

from dataclasses import dataclass

from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.together import together
from tuiconsole.profiles.boards import load_profile


@dataclass(frozen=True, kw_only=True)
class Boards:
    """Which boards to open.

    Attributes:
        port: A serial device or pyserial URL. May be repeated.
        address: A Bluetooth address, as `scan` lists them. May be repeated.
        characteristic: The UUID to use for text on a Bluetooth device with other firmware.
        sim: Start this many simulated boards.
        emulated: Run those boards, or one, as a Cortex-M4F under QEMU.
        profile: The boards' profile, by name or as a file.
        sim_loss: Simulated links lose this fraction of their packets.
    """

    port: tuple[str, ...] = ()
    address: tuple[str, ...] = ()
    characteristic: str | None = None
    sim: int = 0
    emulated: bool = False
    profile: str | None = None
    sim_loss: float = 0.0

    async def open(self, fleet: Fleet, pace: float = 0) -> None:
        profile = load_profile(self.profile) if self.profile else None
        await together(fleet.add_port(port, profile) for port in self.port)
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


NO_BOARDS = Boards()
