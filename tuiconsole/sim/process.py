"""A simulated board: the firmware as a process of its own, behind a pseudo-terminal."""

import asyncio
import os
import socket
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tuiconsole import system
from tuiconsole.errors import TuiconsoleError
from tuiconsole.profiles.boards import Profile
from tuiconsole.sim.tether import Record, record, tell

ID_PREFIX = 0x51B0A2D0 << 32
# As `storage`: a file without a name, of which nothing is left however the console ends.
UNNAMED = Path("/dev/fd")
_FILES = 2048  # a board takes eight
_TETHER_BYTES = 1 << 17  # macOS would hold 8 kB


def program() -> Path:
    built = Path(__file__).with_name("tuiconsole-board")
    return Path(os.environ.get("TUICONSOLE_SIM_PROGRAM") or built)


@dataclass
class SimulatedBoard:
    """`pace` is how many times faster than life its wearer moves; 0 is as fast as it can."""

    id: int
    profile: Profile
    storage: Path
    pace: float = 0
    loss: float = 0
    options: dict[str, object] = field(default_factory=dict)
    radio: bool = True

    def __post_init__(self) -> None:
        self.powered = False
        self.power_listeners: list[Callable[[], None]] = []
        system.allow_open_files(_FILES)
        self._kept: list[int] = []
        if self.storage == UNNAMED:
            with tempfile.TemporaryFile() as flash:
                self._kept.append(os.dup(flash.fileno()))
            self.storage = UNNAMED / str(self._kept[0])
        # Holding the board's end keeps the port's name across restarts.
        self._board_end, console_end, self.port = system.new_pty()
        try:
            self.power_on()
        finally:
            os.close(console_end)

    def command(self) -> list[str]:
        options = {
            "id": self.id,
            "profile": self.profile.name,
            "arena": self.profile.arena,
            "slot": self.profile.storage,
            "storage": self.storage,
            "pace": self.pace,
            "loss": self.loss,
            "radio": int(self.radio),
        } | self.options
        return [str(program()), *(f"{key}={value}" for key, value in options.items())]

    def power_on(self) -> None:
        command = self.command()
        # The board exits when this socket closes, however the console ends.
        self.tether, far_end = socket.socketpair()
        self.tether.setblocking(False)  # macOS ignores MSG_DONTWAIT when sending
        self.tether.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _TETHER_BYTES)
        # The board holds the console's end open, or its own would hang up between connections.
        console_end = system.open_pty(self.port)
        try:
            with far_end:
                self.process = subprocess.Popen(
                    command,
                    stdin=far_end.fileno(),
                    stdout=self._board_end,
                    pass_fds=[console_end, *self._kept],
                    start_new_session=True,
                )
        except OSError as error:
            raise TuiconsoleError(
                f"Cannot start the simulated board {command[0]}: {error.strerror}."
            ) from error
        finally:
            os.close(console_end)
        self._set_powered(True)

    def power_off(self) -> None:
        self._set_powered(False)
        self._kill()
        self.process.wait()
        self.tether.close()

    async def press(self, seconds: float) -> None:
        """Holds the board's button down, and then leaves it alone for as long."""
        for down in (True, False):
            tell(self.tether, record(Record.BUTTON, bytes([down])))
            await asyncio.sleep(seconds)

    def close(self) -> None:
        self.power_off()
        for descriptor in (self._board_end, *self._kept):
            os.close(descriptor)

    def _kill(self) -> None:
        self.process.kill()

    def _set_powered(self, powered: bool) -> None:
        self.powered = powered
        for listener in self.power_listeners:
            listener()
